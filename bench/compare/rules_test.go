package main

import (
	"math"
	"slices"
	"testing"
)

func TestRulesMatchAHandCalculation(t *testing.T) {
	scores := []float64{4, 0, 2, -6, 3}
	for name, c := range map[string]struct{ got, want []float64 }{
		"2 of 3":    {kthOfLast(scores, 2, 3), []float64{math.Inf(-1), 0, 2, 0, 2}},
		"mean of 2": {movingMean(scores, 2), []float64{2, 2, 1, -2, -1.5}},
		"CUSUM 1":   {cusum(scores, 1), []float64{3, 2, 3, 0, 2}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestNoRuleLooksAhead(t *testing.T) {
	scores := []float64{1, 5, 2, 4, 3, 1, 2, 125}
	for name, rule := range rules(4, []float64{1, 2, 3, 4}) {
		if whole, start := rule(scores), rule(scores[:7]); !slices.Equal(whole[:7], start) {
			t.Errorf("%s: %v, but %v without the last score", name, whole, start)
		}
	}
}
