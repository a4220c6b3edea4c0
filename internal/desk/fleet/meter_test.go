package fleet

import (
	"math"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

// metered returns the totals of a minute at 10 Hz, in which a current is predicted
// to be 1 when empty and 2 when loaded.
func metered(at func(second float64) (value float64, mode string, uncertain bool)) totals {
	m := newMeter(ood.Info{Signals: []ood.Signal{{Name: "current"}}, Rate: 10})
	m.StartRun(replay.Origin{})
	for k := range 600 {
		value, mode, uncertain := at(float64(k) / 10)
		m.Add(&ood.Sample{Time: float64(k) / 10, Values: []float64{value}}, &ood.Status{
			Interval: 0.1, Elapsed: float64(k) / 10,
			Scored: true, Driving: true, Mode: mode, ModeUncertain: uncertain, Noise: []float64{0.1}, Ignorance: []float64{0},
			Predictions: []float64{map[string]float64{"empty": 1, "loaded": 2}[mode]},
		})
	}
	return m.result()
}

func gainIn(t totals, mode string) float64 {
	gain := t.sums[mode][0].ratio(Gain)
	return gain.sum / gain.weight
}

func TestLoadIsNoWearWhileTheMonitorIsStillFindingTheMode(t *testing.T) {
	got := metered(func(second float64) (float64, string, bool) {
		switch {
		case second < 30:
			return 1.03, "empty", false
		case second < 42:
			return 2.06, "empty", second > 33.5
		}
		return 2.06, "loaded", false
	})
	if empty, loaded := gainIn(got, "empty"), gainIn(got, "loaded"); math.Abs(empty-0.03)+math.Abs(loaded-0.03) > 1e-9 {
		t.Errorf("gains of %g and %g", empty, loaded)
	}
}

func TestRobotThatFitsNoModeIsMeasuredAndAGlitchBarelyCounts(t *testing.T) {
	got := metered(func(second float64) (float64, string, bool) {
		if second == 20 {
			return 1e9, "empty", true
		}
		return 1.4, "empty", true
	})
	if gain := gainIn(got, "empty"); math.Abs(gain-0.4) > 0.005 {
		t.Errorf("a gain of %g", gain)
	}
}
