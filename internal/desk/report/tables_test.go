package report

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSummaryOfHundredsOfRunsFitsAScreenAndShowsTheEventfulOnes(t *testing.T) {
	var runs []testRun
	for i := range 500 {
		runs = append(runs, runOf(fmt.Sprint("run", i), 0, 0, 0))
	}
	runs[300], runs[400] = runOf("faulty", 0, math.NaN()), runOf("alarming", 9, 9, 9)
	text := summarise(t, runs...).String()
	for _, want := range []string{"\nfaulty ", "\nalarming ", "and 488 more, 0 of them with an alarm", "1,499"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if lines := strings.Count(text, "\n"); lines > 24 {
		t.Errorf("%d lines", lines)
	}
}

func TestNoLogDropsOutOfSightBehindTheAlarmsOfAnother(t *testing.T) {
	var runs []testRun
	for i := range 20 {
		runs = append(runs, runOf(fmt.Sprint("ice.csv#", i), 0, 9, 9, 9))
	}
	summary := summarise(t, append(runs, runOf("sand.csv#0", 0), runOf("sand.csv#1", 9), runOf("bag", 0))...)
	for i, run := range summary.Runs {
		summary.Runs[i].Log, _, _ = strings.Cut(run.Name, "#")
	}
	tables := summary.tables(terminalRuns)
	want := [][]string{
		{"ice.csv", "80", "8.0 s", "3.00", "20 of 20", "0.30 s"},
		{"sand.csv", "2", "0.2 s", "0.00", "0 of 2", ""},
		{"bag", "1", "0.1 s", "0.00", "0 of 1", ""},
	}
	if diff := cmp.Diff(want, tables[len(tables)-1].Rows); diff != "" {
		t.Error(diff)
	}
}
