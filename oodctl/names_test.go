package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
)

func TestNoNameSteersTheTerminal(t *testing.T) {
	const name = "v\x1b]0;title\ax"
	log := rowsCSV(t, name, func(x, _ float64) string { return fmt.Sprint(x) })
	inScoringFolder(t, map[string]string{name + ".csv": twoEpisodes})
	for _, args := range [][]string{
		{"fit", log, "--signal", name, "-o", name + ".yaml"},
		{"score", name + ".csv", "--model", "model.yaml"},
		{"diff", "model.yaml", name + ".yaml"},
		{"score", name + ".missing", "--model", "model.yaml"},
		{name},
	} {
		got := oodctl(args...)
		if said := got.stdout + got.stderr; strings.ContainsAny(said, "\x1b\a") || !strings.Contains(said, "title") {
			t.Errorf("%q: %q", args, said)
		}
	}
}

func TestAHashInAPathDoesNotMergeLogs(t *testing.T) {
	const log = "time,vx\n0,1\n0.25,2\n0.5,2\n"
	inScoringFolder(t, map[string]string{"day#1.csv": log, "day#2.csv": log, "normal.csv": twoEpisodes})
	got := succeed(t, "evaluate", "--model", "model.yaml", "--sweep", "--nominal", "normal.csv",
		"--shifted", "day#1.csv", "--shifted", "day#2.csv").stdout
	if !regexp.MustCompile(`(?m)^day#1.csv +shifted .*\nday#2.csv +shifted `).MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

func TestTheOrderOfModesChangesNothing(t *testing.T) {
	quiet, noisy := "quiet="+simulatedLog(t), "noisy="+simulatedLog(t, "--world", "floor", "--policy", "cautious")
	t.Chdir(t.TempDir())
	fit := func(first, second string) []advice.Signal {
		return succeedJSON[advice.Summary](t, "fit", "--mode", first, "--mode", second, "-o", "model.yaml").Signals
	}
	both := fit(quiet, noisy)
	if diff := cmp.Diff(both, fit(noisy, quiet)); diff != "" {
		t.Error(diff)
	}
	// Named to come first, the quiet mode must not speak for the noisy one.
	if got := fit("a"+quiet, noisy); *got[0].Offset != *both[0].Offset {
		t.Errorf("the least offset is %g, and %g under another name", *both[0].Offset, *got[0].Offset)
	}
}
