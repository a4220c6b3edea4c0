package digest

import (
	"math"
	"testing"
)

// histogramOf counts scores with a threshold of 3.
func histogramOf(scores ...float64) *Histogram {
	histogram := NewHistogram(3)
	for _, score := range scores {
		histogram.Add(score)
	}
	return histogram
}

func TestNoBinStraddlesTheThreshold(t *testing.T) {
	for _, highest := range []float64{4, 14, 29, 100, 1e9} {
		bins := histogramOf(2.999, 3, 3.001, highest).Bins()
		edge := 3 / bins.Width
		if edge != math.Round(edge) || bins.Counts[int(edge)-1] != 2 {
			t.Errorf("up to %g: width %g, counts %v", highest, bins.Width, bins.Counts)
		}
	}
}

func TestRareGlitchesGoToTheLastBinWithoutCoarseningTheRest(t *testing.T) {
	histogram := histogramOf(4000, math.Inf(1), math.NaN())
	for range 997 {
		histogram.Add(1)
	}
	bins := histogram.Bins()
	if shares := bins.Shares(); bins.Width != 0.125 || shares[8] != 0.997 || shares[shownBins-1] != 0.003 {
		t.Errorf("width %g, shares %v", bins.Width, shares)
	}
}

func TestComparedHistogramsShareTheirBins(t *testing.T) {
	low, high := histogramOf(1), histogramOf(20)
	if a, b := low.Bins(high).Width, high.Bins(low).Width; a != b || a*shownBins < 20 {
		t.Errorf("widths %g and %g", a, b)
	}
}
