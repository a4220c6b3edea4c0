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

	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/robot/governor"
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
	file, err := modelfile.Read("../../../../config/warehouse_model.yaml")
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
	for _, row := range result.Rows[1:] {
		if !worthwhile(row) {
			t.Errorf("%s falls short", row.World)
		}
	}
}

// A weak motor veers one way as it brakes, and the other as it gains speed.
func TestACausesDirectionAgreesWithItsSize(t *testing.T) {
	trials, _, err := study(t, 0).trials("weak_motor")
	must(t, err)
	episodes, err := trials[governed].Run(10)
	must(t, err)
	var directed int
	for _, e := range episodes {
		if higher := strings.Contains(e.Cause.Text, "is higher"); higher || strings.Contains(e.Cause.Text, "is lower") {
			if directed++; higher != strings.HasSuffix(e.Cause.Text, "above normal") {
				t.Error(e.Cause)
			}
		}
	}
	if directed == 0 {
		t.Error("no cause gave a direction")
	}
}

func worthwhile(row Row) bool {
	alone, fixed := row.Unwatched.Crashes.Rate, row.Fixed.Crashes.Rate
	return alone >= 0.3 && fixed <= 0.2*alone && row.Governed.Crashes.Rate <= fixed && row.TimeSaved.Mean >= 0.3
}

func TestTheDocumentedTableIsCurrent(t *testing.T) {
	if !*full {
		t.Skip("needs -full")
	}
	page, err := os.ReadFile("../../../../docs/governor.md")
	must(t, err)
	s := study(t, 50, mujoco.WorldNames()...)
	s.Model, err = Fit(s.Policy, 40, s.Seed)
	must(t, err)
	result, err := s.Run()
	must(t, err)
	t.Log("\n", result)
	var helped int
	for _, row := range result.Rows {
		if worthwhile(row) {
			helped++
		}
		want := fmt.Sprintf("| %s | %d, %d, %d | %.0f, %.0f | %.0f±%.0f%% |", row.World,
			row.Unwatched.Crashes.Count, row.Fixed.Crashes.Count, row.Governed.Crashes.Count,
			row.Fixed.Seconds.Mean, row.Governed.Seconds.Mean, 100*row.TimeSaved.Mean, 100*(row.TimeSaved.Interval.High-row.TimeSaved.Mean))
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if helped < 2 {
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
