package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/ood"
)

func TestViewWithCommandsShowsTheEarlierVelocityAndTheMeanCommandSince(t *testing.T) {
	var run []ood.Sample
	for k := range 4 {
		run = append(run, ood.Sample{Values: []float64{float64(k)}, Command: []float64{float64(10 * k)}})
	}
	want := [][]float64{{0, 0, 0}, {1, 0, 10}, {2, 0, 15}, {3, 1, 25}}
	if diff := cmp.Diff(append(want, want...), view{horizon: 2}.rows([][]ood.Sample{run, run})); diff != "" {
		t.Error(diff)
	}
}
