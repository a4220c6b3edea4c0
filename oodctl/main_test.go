package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
)

// outcome is what a user sees of one run of oodctl.
type outcome struct {
	stdout, stderr string
	status         int
}

func oodctl(args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(args, &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), status}
}

// succeed runs oodctl and fails the test unless it exits 0.
func succeed(t *testing.T, args ...string) outcome {
	t.Helper()
	got := oodctl(args...)
	if got.status != 0 {
		t.Fatalf("oodctl %s: exit %d\n%s", strings.Join(args, " "), got.status, got.stderr)
	}
	return got
}

// succeedJSON runs oodctl with --json and decodes its result.
func succeedJSON[T any](t *testing.T, args ...string) T {
	t.Helper()
	var result T
	if err := json.Unmarshal([]byte(succeed(t, append(args, "--json")...).stdout), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestVersionAndHelpNeedNoOtherArgument(t *testing.T) {
	for args, want := range map[string]string{"--version": "oodctl " + cli.Version + "\n", "fit --version": cli.Version, "fit --help": "--output", "": "Start here"} {
		if got := succeed(t, strings.Fields(args)...); !strings.Contains(got.stdout, want) || got.stderr != "" {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}

func TestCompletesCommandsFlagsAndChoices(t *testing.T) {
	if got := succeed(t, "completion", "bash").stdout; !strings.Contains(got, "-C oodctl oodctl") {
		t.Errorf("the set-up is %q", got)
	}
	for line, want := range map[string]string{"oodctl insp": "inspect\n", "oodctl score --fail": "--fail-on-alarm\n", "oodctl fit --method g": "gaussian\n", "oodctl fit my_": ""} {
		t.Setenv("COMP_LINE", line)
		if got := succeed(t).stdout; got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestAWrongCommandLineIsAUsageErrorAndWritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate", "--episodes", "5", "-o", "a.csv")
	succeed(t, "fit", "a.csv", "--method", "gaussian", "-o", "m.yaml")
	const fit, score = "fit a.csv -o out ", "score a.csv --model m.yaml -o out "
	for args, want := range map[string]string{
		"fly": "fly", "fit a.csv": "--output",
		fit + "--method dynamics --fpr 0.1": "mix two methods",
		fit + "--fpr 0":                     "fpr must lie",
		fit + "--count 6":                   "count 6 and window",
		fit + "--false-alarms-per-hour nan": "must be positive",
		fit + "--axes speed":                "not a velocity",
		fit + "--start 5 --end 1":           "leave no time",
		score + "--timeout 0":               "time-out must be positive",
		score + "--report out":              "two outputs",
		"evaluate --model m.yaml --nominal a.csv --rate-tolerance 0.5": "rate tolerance",
		"simulate --episodes 0 -o out":                                 "at least 1",
		"simulate --delay 99 -o out":                                   "delay is 99",
		"explore --margin 9 -o out":                                    "margin is 9",
		"train --fraction 2 -o out":                                    "fraction",
		"transfer --seeds 0":                                           "at least 1",
	} {
		got := oodctl(strings.Fields(args)...)
		if _, err := os.Stat("out"); got.status != exitUsage || !strings.Contains(got.stderr, want) || err == nil {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}
