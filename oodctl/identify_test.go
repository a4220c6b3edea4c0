package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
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
			Gains     []float64 `json:"gains"`
		} `json:"axes"`
	}](t, "identify", excitedLog(t, "floor"))
	for _, name := range []string{"vx", "vy"} {
		a := got.Axes[name]
		if a.Lag != 1 || math.Abs(a.Gain-2.22) > 0.1 || math.Abs(a.Drag-3.43) > 0.15 || math.Abs(a.Residuals[1]-0.0036) > 0.0007 || math.Abs(a.Gains[0]-1.17) > 0.1 {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestIdentifyWritesAWorldAndComparesWithABaseline(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.yaml")
	got := succeed(t, "identify", excitedLog(t, "floor"), "--baseline", excitedLog(t, "nominal"), "-o", path)
	for _, want := range []string{"gain down 1", "one step more delay", "lag 1, gain 2.2"} {
		if !strings.Contains(got.stdout, want) {
			t.Errorf("no %q in\n%s", want, got.stdout)
		}
	}
	if world, err := toy.LoadWorld(path); err != nil || world.Delay != 1 || math.Abs(world.Thrust-2.2) > 0.1 {
		t.Errorf("got %v, %v", world, err)
	}
}

func TestIdentifyGivesNoNumberForWhatASteadyCommandHides(t *testing.T) {
	log, ranges := simulatedLog(t, "--world", "floor", "--excite", "400", "--episodes", "1"), filepath.Join(t.TempDir(), "ranges.yaml")
	got := succeed(t, "identify", log, "--ranges", ranges)
	if !strings.Contains(got.stderr, "cannot reveal the lag") || !strings.Contains(got.stdout, "delay, s           unknown") {
		t.Errorf("got %+v", got)
	}
	if text, err := os.ReadFile(ranges); err != nil || !strings.Contains(string(text), "delay: null") || !strings.Contains(string(text), "gain: [0.") {
		t.Errorf("wrote %s, %v", text, err)
	}
	if got := succeed(t, "identify", log, "--json").stdout; !strings.Contains(got, `"lag": null`) {
		t.Errorf("got %s", got)
	}
}

func TestIdentifyFindsAWarehouseBaseAndItsAddedDelay(t *testing.T) {
	delayed := shareddata.Path(t, "warehouse", "delay.csv")
	before, after := succeedJSON[identification](t, "identify", delayed, "--end", "30"), succeedJSON[identification](t, "identify", delayed, "--start", "32")
	for _, name := range []string{"vx", "wz"} {
		a := before.Signals[name]
		lag, added := float64(*a.Lag)*before.Period, float64(*after.Signals[name].Lag-*a.Lag)*before.Period
		if math.Abs(*a.Gain / *a.Drag - 1) > 0.02 || lag > 0.061 || math.Abs(added-0.15) > 0.011 {
			t.Errorf("%s: a steady gain of %g, a lag of %g s, and then %g s more", name, *a.Gain / *a.Drag, lag, added)
		}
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
	for file, want := range map[string]string{"asphalt_test.csv": "no change beyond noise", "ice.csv": "steady response down"} {
		got := succeedJSON[identification](t, "identify", shareddata.Path(t, "warthog", file), "--baseline", shareddata.Path(t, "warthog", "asphalt_train.csv"))
		if !strings.HasPrefix(got.Changes["wz"].Summary, want) {
			t.Errorf("%s: got %+v", file, got.Changes)
		}
	}
}

func TestIdentifyWithstandsATurtleBotsGlitches(t *testing.T) {
	got := succeedJSON[identification](t, "identify", shareddata.Path(t, "bags", "db3_tb3_humble", "rosbag2_2025_11_25-14_27_38"))
	for _, name := range []string{"vx", "wz"} {
		if a := got.Signals[name]; *a.Lag < 2 || *a.Lag > 6 || *a.Response < 0.8 || *a.Response > 1 ||
			a.HeldOut.ManyStep > a.HeldOut.Unchanged {
			t.Errorf("%s: %+v", name, a)
		}
	}
	if got.Skipped["vy"] == "" || !strings.Contains(strings.Join(got.Warnings, "\n"), "wz: left out") {
		t.Errorf("skipped %v, with the warnings %q", got.Skipped, got.Warnings)
	}
}
