package digest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func traceOf(values ...float64) *Trace {
	var trace Trace
	for i, value := range values {
		trace.Add(float64(i), value)
	}
	return &trace
}

func TestShortTraceKeepsEveryPointAndBreaksAtHoles(t *testing.T) {
	got := traceOf(1, 2, math.NaN(), math.Inf(1), 3).Lines()
	want := [][]Point{{{0, 1}, {1, 2}}, {{4, 3}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLongTraceStaysSmallAndKeepsEverySpike(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		values := make([]float64, 2000+rng.IntN(100_000))
		for i := range values {
			values[i] = rng.NormFloat64()
		}
		up, down := rng.IntN(len(values)/2), len(values)-1
		values[up], values[down] = 125, -125

		points := slices.Concat(traceOf(values...).Lines()...)
		if len(points) > 2*maxBuckets {
			t.Fatalf("%d values left %d points", len(values), len(points))
		}
		if !slices.Contains(points, Point{float64(up), 125}) || !slices.Contains(points, Point{float64(down), -125}) {
			t.Fatalf("a spike at %d or %d of %d is lost", up, down, len(values))
		}
		if !slices.IsSortedFunc(points, func(a, b Point) int { return int(a.Time - b.Time) }) {
			t.Fatal("the points are out of order")
		}
	}
}

func TestRaisedLastsUntilTheNextLowPoint(t *testing.T) {
	got := traceOf(0, 1, 1, 0, 0, 1).Raised()
	if diff := cmp.Diff([]Span{{1, 3}, {5, 5}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOneRaisedPointInAMillionIsCovered(t *testing.T) {
	values := make([]float64, 1_000_000)
	values[654_321] = 1
	got := traceOf(values...).Raised()
	if len(got) != 1 || got[0].From > 654_321 || got[0].To < 654_321 || got[0].To-got[0].From > 2000 {
		t.Errorf("got %v", got)
	}
}
