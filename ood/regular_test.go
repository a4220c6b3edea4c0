package ood

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRegularFillsLossesDropsRepeatsAndCutsAtBreaks(t *testing.T) {
	var run []Sample
	for _, time := range []float64{0, 0.1, 0.3, 0.3, 0.4, 9, 9.1, 2, 2.1} {
		run = append(run, Sample{Time: time, Values: []float64{time}})
	}
	var even []Sample // sets the rate
	for k := range 100 {
		even = append(even, Sample{Time: float64(k) / 10, Values: []float64{float64(k)}})
	}
	rate, runs, err := NewLog(Velocities("vx"), run, even).Regular()
	if err != nil || rate < 9.8 || rate > 10 {
		t.Fatalf("rate %g, %v", rate, err)
	}
	runs = runs[:len(runs)-1]
	got := make([][][]float64, len(runs))
	for i, run := range runs {
		for _, s := range run {
			got[i] = append(got[i], s.Values)
		}
	}
	if diff := cmp.Diff([][][]float64{{{0}, {0.1}, nil, {0.3}, {0.4}}, {{9}, {9.1}}, {{2}, {2.1}}}, got); diff != "" {
		t.Error(diff)
	}
}
