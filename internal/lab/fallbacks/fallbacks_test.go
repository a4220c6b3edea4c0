//go:build mujoco

package fallbacks

import (
	"bytes"
	"flag"
	"fmt"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/governor"
	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

var full = flag.Bool("full", false, "run the whole study of docs/governor.md, in about a minute")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// study has the defaults of oodctl fallbacks, and the model that ships.
func study(t *testing.T, episodes int, worlds ...string) Study {
	file, err := modelfile.Read("../../../config/warehouse_model.yaml")
	must(t, err)
	return Study{Worlds: worlds, From: 3, To: 12, Episodes: episodes, Seed: 1, Policy: warehouse.Tight(), Model: file.Model, Governor: governor.DefaultConfig()}
}

func TestTheMonitorRemovesCrashesAndTheGovernorIsQuicker(t *testing.T) {
	result, err := study(t, 8, "nominal", "load", "wet_floor", "delay").Run()
	must(t, err)
	t.Log("\n", result)
	if healthy := result.Rows[0]; healthy.Alarms.Count+healthy.Unwatched.Crashes.Count+healthy.Fixed.Crashes.Count > 0 {
		t.Error("the healthy robot alarms or crashes")
	}
	// Eight episodes can only show that the time saved is real, and agrees with docs/governor.md.
	for i, documented := range []float64{0.35, 0.30, 0.34} {
		row := result.Rows[1+i]
		if alone, fixed := row.Unwatched.Crashes.Rate, row.Fixed.Crashes.Rate; alone < 0.3 || fixed > 0.2*alone || row.Governed.Crashes.Rate > fixed {
			t.Errorf("%s: the crashes fall short", row.World)
		}
		if saved := row.TimeSaved.Interval; saved.Low <= 0 || !saved.Contains(documented) {
			t.Errorf("%s: the governor saves %+v", row.World, saved)
		}
	}
}

// worthwhile takes the three shares of crashes, and the share of time that the governor saves.
func worthwhile(alone, fixed, governed, saved float64) bool {
	return alone >= 0.3 && fixed <= 0.2*alone && governed <= fixed && saved >= 0.3
}

func TestTheDocumentedTableIsCurrent(t *testing.T) {
	if !*full {
		t.Skip("needs -full")
	}
	page, err := os.ReadFile("../../../docs/governor.md")
	must(t, err)
	s := study(t, 50, mujoco.WorldNames()...)
	s.Model, err = Fit(s.Policy, 40, s.Seed)
	must(t, err)
	result, err := s.Run()
	must(t, err)
	t.Log("\n", result)
	var helped int
	for _, row := range result.Rows {
		if worthwhile(row.Unwatched.Crashes.Rate, row.Fixed.Crashes.Rate, row.Governed.Crashes.Rate, row.TimeSaved.Mean) {
			helped++
		}
		want := fmt.Sprintf("| %s | %d, %d, %d | %.0f, %.0f | %.0f±%.0f%% |", row.World,
			row.Unwatched.Crashes.Count, row.Fixed.Crashes.Count, row.Governed.Crashes.Count,
			row.Fixed.Seconds.Mean, row.Governed.Seconds.Mean, 100*row.TimeSaved.Mean, 100*(row.TimeSaved.Interval.High-row.TimeSaved.Mean))
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if helped < 3 {
		t.Errorf("worthwhile for only %d changes", helped)
	}
}

func TestThePictureIsASmallPNG(t *testing.T) {
	var picture bytes.Buffer
	must(t, study(t, 1, "load").Picture(&picture))
	size := picture.Len()
	if _, err := png.Decode(&picture); err != nil || size < 30_000 || size > 200_000 {
		t.Errorf("%d bytes, %v", size, err)
	}
}
