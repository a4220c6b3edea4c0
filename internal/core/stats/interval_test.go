package stats

import (
	"math"
	"testing"
)

// TestWilsonEndsSolveTheScoreEquation checks the closed form against the
// definition: at either end, the count lies z95 deviations from its mean.
func TestWilsonEndsSolveTheScoreEquation(t *testing.T) {
	for _, c := range [][2]int{{1, 2}, {7, 10}, {139, 200}, {999, 1000}} {
		k, n := float64(c[0]), float64(c[1])
		got := Wilson(c[0], c[1])
		for p, want := range map[float64]float64{got.Low: z95, got.High: -z95} {
			if z := (k - n*p) / math.Sqrt(n*p*(1-p)); math.Abs(z-want) > 1e-9 {
				t.Errorf("%v: the end %g lies at %g deviations, want %g", c, p, z, want)
			}
		}
	}
}

func TestWilsonKeepsAWidthAtTheEdges(t *testing.T) {
	none, all := Wilson(0, 10), Wilson(10, 10)
	if none.Low != 0 || math.Abs(none.High-0.2775) > 1e-4 || all.High != 1 || math.Abs(all.Low-0.7225) > 1e-4 {
		t.Errorf("0 of 10 gives %v and 10 of 10 gives %v", none, all)
	}
	if got := NewRate(0, 0); got != (Rate{Interval: Interval{0, 1}}) {
		t.Errorf("no trials give %v", got)
	}
}

func TestNormalIntervalsOverlapOnlyWhenClose(t *testing.T) {
	a := Normal(0, 1)
	if !a.Contains(1.95) || a.Contains(-1.97) {
		t.Errorf("got %v", a)
	}
	if !a.Overlaps(Normal(3.9, 1)) || a.Overlaps(Normal(4, 1)) || a.Overlaps(Normal(-4, 1)) {
		t.Error("intervals 3.92 errors apart should just touch")
	}
}

func TestHullSpansTheGapBetweenIntervals(t *testing.T) {
	if got := (Interval{3, 4}).Hull(Interval{0, 1}); got != (Interval{0, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestPoissonSequenceEndsWhereTheMixtureIsFortyTimesAsLikely(t *testing.T) {
	const prior = 10
	for _, events := range []float64{0, 1, 12, 1e5} {
		for _, exposure := range []float64{1e-4, 3, 1e5} {
			logGamma, _ := math.Lgamma(events + 1)
			mixture := math.Log(prior) + logGamma - (events+1)*math.Log(exposure+prior)
			odds := func(rate float64) float64 { return math.Exp(mixture - events*math.Log(rate) + rate*exposure) }
			got := PoissonSequence(events, exposure, prior)
			lowFits := events == 0 && got.Low == 0 || math.Abs(odds(got.Low)-40) < 1e-3
			if !got.Contains(events/exposure) || !lowFits || !(math.Abs(odds(got.High)-40) < 1e-3) {
				t.Errorf("%g in %g: %+v", events, exposure, got)
			}
		}
	}
}
