package main

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/shareddata"
)

func excitedLog(t *testing.T, world string) string {
	t.Helper()
	return simulatedLog(t, "--world", world, "--excite", "4", "--episodes", "1")
}

func TestIdentifyJSONHasTheFixedShape(t *testing.T) {
	got := succeedJSON[struct {
		Axes map[string]struct {
			Lag       int       `json:"lag"`
			Gain      float64   `json:"gain"`
			Drag      float64   `json:"drag"`
			Residuals []float64 `json:"residuals"`
		} `json:"axes"`
	}](t, "identify", excitedLog(t, "floor"))
	for _, name := range []string{"vx", "vy"} {
		if a := got.Axes[name]; a.Lag != 1 || math.Abs(a.Gain-2.22) > 0.1 || math.Abs(a.Drag-3.43) > 0.15 || math.Abs(a.Residuals[1]-0.0036) > 0.0007 {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestIdentifyWritesAWorldAndComparesWithABaseline(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.yaml")
	got := succeed(t, "identify", excitedLog(t, "floor"), "--baseline", excitedLog(t, "nominal"), "-o", path)
	for _, want := range []string{"gain down 1", "one step more delay", "0    1.17  ", "> 1"} {
		if !strings.Contains(got.stdout, want) {
			t.Errorf("no %q in\n%s", want, got.stdout)
		}
	}
	if world, err := sim.LoadWorld(path); err != nil || world.Delay != 1 || math.Abs(world.Thrust-2.2) > 0.1 {
		t.Errorf("got %v, %v", world, err)
	}
}

func TestIdentifyWarnsOfASteadyCommand(t *testing.T) {
	log := simulatedLog(t, "--world", "floor", "--excite", "400", "--episodes", "1")
	if got := succeed(t, "identify", log); !strings.Contains(got.stderr, "cannot reveal the lag") {
		t.Errorf("got %+v", got)
	}
}

func TestIdentifyNamesWhatItCannotDo(t *testing.T) {
	log := excitedLog(t, "floor")
	refuses(t, map[string][]string{
		"overwrite":    {"identify", log, "-o", log},
		"longest lag":  {"identify", log, "--max-lag=-1"},
		"--last":       {"identify", log, "--last", "0"},
		"usable steps": {"identify", log, "--end", "1"},
		"missing.csv":  {"identify", log, "--baseline", "missing.csv"},
	})
}

func TestIdentifyTellsIceFromAnotherDayOnAsphalt(t *testing.T) {
	for file, want := range map[string]string{"asphalt_test.csv": "no change beyond noise", "ice.csv": "gain down"} {
		got := succeedJSON[identification](t, "identify", shareddata.Path(t, "warthog", file), "--baseline", shareddata.Path(t, "warthog", "asphalt_train.csv"))
		if !strings.HasPrefix(got.Changes["wz"].Summary, want) {
			t.Errorf("%s: got %+v", file, got.Changes)
		}
	}
}

func TestIdentifyWithstandsATurtleBotsGlitches(t *testing.T) {
	got := succeedJSON[identification](t, "identify", shareddata.Path(t, "bags", "db3_tb3_humble", "rosbag2_2025_11_25-14_27_38"))
	for _, name := range []string{"vx", "wz"} {
		if a := got.Axes[name]; a.Lag < 2 || a.Lag > 6 || a.Response < 0.8 || a.Response > 1 || a.HeldOut.ManyStep > a.HeldOut.Unchanged {
			t.Errorf("%s: %+v", name, a)
		}
	}
	if got.Skipped["vy"] == "" || !strings.Contains(strings.Join(got.Warnings, "\n"), "wz: left out") {
		t.Errorf("skipped %v, with the warnings %q", got.Skipped, got.Warnings)
	}
}
