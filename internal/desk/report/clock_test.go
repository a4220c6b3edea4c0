package report

import (
	"math"
	"testing"
)

func TestGapsAndJumpsCountAsOnePeriod(t *testing.T) {
	clock := NewClock(4)
	for _, c := range []struct{ time, seconds, elapsed float64 }{
		{math.NaN(), 0.25, 0},
		{10, 0.25, 0},
		{10.5, 0.5, 0.5},
		{10.5, 0, 0.5},
		{10.25, 0, 0.5},
		{10.75, 0.25, 0.75},
		{100, 0.25, 90},
		{math.Inf(1), 0.25, 90},
		{5, 0.25, -5},
	} {
		if seconds := clock.Tick(c.time); seconds != c.seconds || clock.Elapsed() != c.elapsed {
			t.Errorf("at %g: %g s and %g elapsed, want %+v", c.time, seconds, clock.Elapsed(), c)
		}
	}
}
