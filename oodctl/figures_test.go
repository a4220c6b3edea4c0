package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
)

var realRobots = []string{"armpi", "crazyflie_rates", "dart", "husky", "robotino", "warthog"}

type manifest struct {
	Commands []string
	Shifts   map[string]string
}

func readManifest(t *testing.T, robot string) (m manifest) {
	t.Helper()
	text, err := os.ReadFile(shareddata.Path(t, "robots", robot, "manifest.json"))
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// fitRealRobots returns a model of each, at the default settings.
func fitRealRobots(t *testing.T) (models []string) {
	t.Helper()
	for _, robot := range realRobots {
		flags := []string{"--signal", "auto"}
		for _, name := range readManifest(t, robot).Commands {
			if !strings.HasPrefix(name, "cmd_") {
				flags = append(flags, "--command", name)
			}
		}
		models = append(models, fitTo(t, shareddata.Path(t, "robots", robot, "train.csv"), flags...))
	}
	return models
}

// figures are shares. Those of the changed runs are means over each robot's changes, and then over
// the robots. Those of the healthy runs are of all of them together.
type figures struct {
	flagged, latched            float64
	events, alarms, flaggedTime float64
	// rows has one of a table for each robot.
	rows []string
}

func scoreRealRobots(t *testing.T, models []string) (f figures) {
	t.Helper()
	var runs, readings float64
	for k, robot := range realRobots {
		var changes []string
		shifts := slices.Sorted(maps.Keys(readManifest(t, robot).Shifts))
		for _, shift := range shifts {
			got := scoreAgainst(t, models[k], shareddata.Path(t, "robots", robot, shift+".csv"))
			weight, flagged := 1/float64(len(got.Runs)*len(shifts)*len(realRobots)), flaggedFrom(got, 0)
			f.flagged, f.latched = f.flagged+weight*float64(flagged), f.latched+weight*float64(got.Alarms)
			changes = append(changes,
				fmt.Sprintf("%s %d/%d/%d", strings.ReplaceAll(shift, "_", " "), flagged, got.Alarms, len(got.Runs)))
		}
		got := scoreAgainst(t, models[k], shareddata.Path(t, "robots", robot, "normal.csv"))
		runs, readings = runs+float64(len(got.Runs)), readings+float64(got.Total.Samples)
		f.events, f.alarms = f.events+float64(flaggedFrom(got, 0)), f.alarms+float64(got.Alarms)
		f.flaggedTime += float64(got.Total.Fallback)
		f.rows = append(f.rows, fmt.Sprintf("| %d/%d/%d | %s |", flaggedFrom(got, 0), got.Alarms, len(got.Runs),
			strings.Join(changes, ", ")))
	}
	f.events, f.alarms, f.flaggedTime = f.events/runs, f.alarms/runs, f.flaggedTime/readings
	return f
}

func (f figures) row() string {
	return fmt.Sprintf("%.0f%% | %.0f%% | %.1f%% | %.1f%% | %.1f%% |",
		100*f.flagged, 100*f.latched, 100*f.events, 100*f.alarms, 100*f.flaggedTime)
}

func expectOnPage(t *testing.T, name, want string) {
	t.Helper()
	if page, err := os.ReadFile(filepath.Join("..", name)); err != nil || !strings.Contains(string(page), want) {
		t.Errorf("%s lacks %s (%v)", name, want, err)
	}
}

func TestSixRealRobotsGiveTheFiguresOfTheREADME(t *testing.T) {
	t.Parallel()
	f := scoreRealRobots(t, fitRealRobots(t))
	if f.flagged < 0.65 || f.latched < 0.2 || f.events > 0.12 || f.alarms > 0.01 || f.flaggedTime > 0.02 {
		t.Errorf("got %s, want at least 65%% and 20%%, and at most 12%%, 1%% and 2%%", f.row())
	}
	for _, row := range append(f.rows, f.row()) {
		expectOnPage(t, "README.md", row)
	}
}
