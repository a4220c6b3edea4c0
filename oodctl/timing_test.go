package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/report"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
)

func scoreAgainst(t *testing.T, model, log string) report.Summary {
	t.Helper()
	return succeedJSON[report.Summary](t, "score", log, "--model", model)
}

func fitTo(t *testing.T, log string, flags ...string) string {
	t.Helper()
	model := filepath.Join(t.TempDir(), "model.yaml")
	succeed(t, append([]string{"fit", log, "-o", model}, flags...)...)
	return model
}

// rewriteRows returns a copy of a CSV log whose rows, below the header, were edited.
func rewriteRows(t *testing.T, log string, edit func(rows []string) []string) string {
	t.Helper()
	text, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	lines, path := slices.Collect(strings.Lines(string(text))), filepath.Join(t.TempDir(), "edited.csv")
	if err := os.WriteFile(path, []byte(lines[0]+strings.Join(edit(lines[1:]), "")), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSwappedAndDoubledRowsChangeNoVerdictOnTheWarthog(t *testing.T) {
	swapped := func(rows []string) []string {
		for k := 10; k+1 < len(rows); k += 50 { // every 2.5 s
			rows[k], rows[k+1] = rows[k+1], rows[k]
		}
		return rows
	}
	doubled := func(rows []string) (twice []string) {
		for _, row := range rows {
			twice = append(twice, row, row)
		}
		return twice
	}
	train := shareddata.Path(t, "warthog/asphalt_train.csv")
	for _, model := range []string{"testdata/warthog.yaml", "testdata/warthog_gaussian.yaml",
		fitTo(t, rewriteRows(t, train, doubled), "--false-alarms-per-hour", "6")} {
		for _, name := range []string{"ice.csv", "asphalt_test.csv"} {
			log := shareddata.Path(t, "warthog", name)
			want := scoreAgainst(t, model, log)
			for _, edit := range []func([]string) []string{swapped, doubled} {
				got := scoreAgainst(t, model, rewriteRows(t, log, edit))
				if flaggedFrom(got, 0) != flaggedFrom(want, 0) || got.Alarms > want.Alarms ||
					len(got.Total.Faults) > 0 || math.Abs(got.Total.Driving/want.Total.Driving-1) > 0.03 {
					t.Errorf("%s on %s: %d alarms and %+v, for %d and %+v", model, name, got.Alarms, got.Total, want.Alarms, want.Total)
				}
			}
		}
	}
}

func TestTroubleWithTheInputIsNoAlarmAndHidesNone(t *testing.T) {
	in := func(path string) string { return shareddata.Path(t, "../cases", path) }
	ordered := scoreAgainst(t, in("backward_stamps/model.yaml"), in("backward_stamps/in_order.csv")).Runs[0]
	swapped := scoreAgainst(t, in("backward_stamps/model.yaml"), in("backward_stamps/swapped.csv")).Runs[0]
	kind, _, _ := strings.Cut(ordered.Cause, ":")
	if !(math.Abs(valueOr(swapped.AlarmTime, -1)-valueOr(ordered.AlarmTime, 0)) < 0.1) ||
		!strings.HasPrefix(swapped.Cause, kind) {
		t.Errorf("swapped rows gave %+v, for %+v", swapped, ordered)
	}
	hiccups, wrap, uneven := in("hiccups/model.yaml"), in("smeared_wrap/train.csv"), in("uneven_rate/train.csv")
	for _, c := range []struct{ model, log, fault string }{
		{hiccups, "hiccups/hole.csv", ""},
		{hiccups, "hiccups/stall.csv", ""},
		{hiccups, "hiccups/held_up.mcap", ""},
		{hiccups, "hiccups/whole_seconds.csv", ""},
		{fitTo(t, wrap), "smeared_wrap/test.csv", "impossible values"},
		{fitTo(t, wrap, "--method", "gaussian"), "smeared_wrap/test.csv", "impossible values"},
		{fitTo(t, in("smeared_wrap/test.csv")), "smeared_wrap/train.csv", ""},
		{fitTo(t, uneven), "uneven_rate/train.csv", ""},
	} {
		got := scoreAgainst(t, c.model, in(c.log))
		if faults := got.Total.Faults; got.Alarms > 0 || c.fault == "" && len(faults) > 0 || c.fault != "" && faults[c.fault] == 0 {
			t.Errorf("%s: %+v", c.log, got.Runs[0])
		}
	}
}
