package ood

import (
	"math"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
)

func TestCadenceIsMeasuredThroughRepeatsSwapsAndGaps(t *testing.T) {
	for name, c := range map[string]struct {
		time func(k int) float64
		each int // times that a reading is logged
		rate float64
		want fitted.Cadence
	}{
		"even": {func(k int) float64 { return float64(k) / 20 }, 1, 20,
			fitted.Cadence{Slowest: 20, Fastest: 20, Longest: 0.075}},
		"doubled": {func(k int) float64 { return float64(k) / 20 }, 2, 20,
			fitted.Cadence{Slowest: 20, Fastest: 20, Longest: 0.075}},
		"gaps": {func(k int) float64 {
			return float64(k)/20 + float64(k/100)*60
		}, 1, 20, fitted.Cadence{Slowest: 20, Fastest: 20, Longest: 0.075}},
		"loops": {func(k int) float64 { return float64(k%100) / 20 }, 1, 20,
			fitted.Cadence{Slowest: 20, Fastest: 20, Longest: 0.075}},
		"swaps": {func(k int) float64 {
			return float64(k+map[int]int{50: 1, 51: -1}[k%100]) / 20
		}, 1, 20, fitted.Cadence{Slowest: 19, Fastest: 20, Longest: 0.075}},
		"bursts": {func(k int) float64 { return float64(k-k%5) / 50 }, 1, 50,
			fitted.Cadence{Slowest: 48, Fastest: 54, Longest: 0.15}},
		"uneven": {func(k int) float64 {
			return float64(k)/20 + float64(max(0, k-500))*0.15
		}, 1, 8, fitted.Cadence{Slowest: 5, Fastest: 20, Longest: 0.3}},
	} {
		var v intervals
		for k := range 1001 * c.each {
			v.add(Sample{Time: c.time(k / c.each), Values: []float64{float64(k / c.each)}}, k == 0)
		}
		rate, got, err := v.measure()
		off := max(math.Abs(got.Slowest/c.want.Slowest-1), math.Abs(got.Fastest/c.want.Fastest-1), math.Abs(got.Longest/c.want.Longest-1))
		if err != nil || !(math.Abs(rate-c.rate) < 1e-6 && off < 0.03) {
			t.Errorf("%s: %g Hz, %+v, %v", name, rate, got, err)
		}
	}
}

func TestCadenceMustMakeSense(t *testing.T) {
	for _, c := range []fitted.Cadence{{Slowest: -1}, {Slowest: 2, Fastest: 1}, {Longest: -1}, {Fastest: math.Inf(1)},
		{Longest: math.NaN()}} {
		m := newProbe().model
		m.Cadence = c
		if err := m.check(); err == nil || !strings.Contains(err.Error(), "cadence") {
			t.Errorf("took %+v", c)
		}
	}
}
