package chart

import (
	"math"
	"strings"
	"testing"
)

func TestTicksAreRoundNumbersInTheUnitOfTheAxis(t *testing.T) {
	for want, axis := range map[string]Axis{
		"-0.2 0.0 0.2 0.4 0.6": {Range: Range{-0.25, 0.7}},
		"0 2 4 6 8 10":         {Range: Range{0, 36000}, Unit: 3600},
		"0 20 40 60 80 100":    PercentAxis("share", 1),
	} {
		var labels []string
		for _, tick := range axis.ticks(axis.Range, 5) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFenceLeavesOutAGlitchButNotTheDriving(t *testing.T) {
	fence := Fence([]float64{0, 0.1, 125, 0.4, math.NaN(), -0.3, 0.5, math.Inf(1)}, 1)
	if fence.Holds(125) || !fence.Holds(-0.3) || !fence.Holds(0.5) {
		t.Errorf("got %v", fence)
	}
}
