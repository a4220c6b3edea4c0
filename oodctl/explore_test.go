package main

import (
	"path/filepath"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

func TestExploreGuardsWithAModelThatItIdentified(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	got := succeedJSON[exploration](t, "explore", "--delay", "2", "-o", path)
	if got.Model.Delay != 2 || got.Model.Thrust == toy.Floor().Thrust || got.Without.Crashes == 0 ||
		10*got.With.Crashes > got.Without.Crashes {
		t.Errorf("got %+v", got)
	}
	if written, err := toy.LoadPolicy(path); err != nil || written != got.With.Policy {
		t.Errorf("wrote %v, %v", written, err)
	}
}
