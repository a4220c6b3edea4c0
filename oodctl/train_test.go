package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
)

func TestTrainWritesThePolicyThatItReports(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	got := succeedJSON[train.Result[train.Ranges, toy.World, toy.Policy]](t, "train", "--strategy", "calibrate",
		"--seed", "2", "--log", excitedLog(t, "floor"), "-o", path)
	if written, err := toy.LoadPolicy(path); err != nil || written != got.Policy ||
		got.Ranges.Delay != (train.Range{1, 1}) {
		t.Errorf("reported %+v, and wrote %v, %v", got, written, err)
	}
	if floor := succeedJSON[sim.Summary](t, "simulate", "--world", "floor", "--policy", path); floor.Goals < 190 {
		t.Errorf("got %+v", floor)
	}
}

func TestSPOTAPrintsItsRoundsAndSaysWhatItIgnored(t *testing.T) {
	ranges := filepath.Join(t.TempDir(), "ranges.yaml")
	if err := os.WriteFile(ranges, []byte("delay: [0, 1]"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := succeed(t, "train", "--strategy", "spota", "--beta", "100", "--confidence", "0.9", "--ranges", ranges, "--world", "floor")
	for _, want := range []string{"delay 0 to 1", "90% bound", "\n16 ", "optimism", "uses neither"} {
		if !strings.Contains(got.stdout+got.stderr, want) {
			t.Errorf("no %q in %+v", want, got)
		}
	}
}

func TestTrainNamesWhatItCannotDo(t *testing.T) {
	log := excitedLog(t, "floor")
	refuses(t, map[string][]string{
		"--log or --world": {"train", "--strategy", "both"},
		"adversarial":      {"train", "--strategy", "magic"},
		"together":         {"train", "--strategy", "both", "--log", log, "--world", "floor"},
		"overwrite":        {"train", "--strategy", "both", "--log", log, "-o", log},
		"missing.yaml":     {"train", "--ranges", "missing.yaml"},
		"fraction":         {"train", "--strategy", "cvar", "--fraction", "2"},
	})
}
