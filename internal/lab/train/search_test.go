package train

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

func TestSearchFindsAnOptimumOnTheEdgeOfACliff(t *testing.T) {
	want := []float64{0.2, 0.7, 1}
	objective := func(p toy.Policy) float64 {
		best := Ranges{}.PolicyAt(want)
		if p.Clearance < best.Clearance {
			return -100
		}
		return p.Speed - p.Clearance - (p.Kp-best.Kp)*(p.Kp-best.Kp)
	}
	for seed := range uint64(20) {
		if got := bestPolicy(DefaultRanges(), newRandom(seed), objective); got.value < objective((Ranges{}).PolicyAt(want))-0.05 {
			t.Errorf("seed %d: got %v", seed, got)
		}
	}
}

func TestSearchNeverEndsWorseThanItsStart(t *testing.T) {
	start := []float64{0.3, 0.3}
	peak := func(x []float64) float64 { return -floats.Distance(x, start, 2) }
	if got := (search{8, 3}).maximize(newRandom(1), start, wideSpread, concurrently(peak)); got.value != 0 {
		t.Errorf("got %v", got)
	}
}
