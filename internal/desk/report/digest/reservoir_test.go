package digest

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func sampleOfCount(size, count int) []float64 {
	reservoir := NewReservoir[float64](size)
	for i := range count {
		if slot := reservoir.Next(); slot != nil {
			*slot = float64(i)
		}
	}
	return reservoir.Items
}

func TestReservoirKeepsAllOfAShortStream(t *testing.T) {
	if got := sampleOfCount(5, 3); !slices.Equal(got, []float64{0, 1, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestReservoirFavoursNeitherEndOfALongStream(t *testing.T) {
	got := sampleOfCount(1000, 100_000)
	// The mean of a fair sample has a standard error of 913.
	if mean := stat.Mean(got, nil); len(got) != 1000 || math.Abs(mean-50_000) > 3000 {
		t.Errorf("%d items with mean %g", len(got), mean)
	}
}
