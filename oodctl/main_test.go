package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/cli"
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

func TestUnknownCommandIsAUsageError(t *testing.T) {
	if got := oodctl("fly"); got.status != exitUsage || !strings.Contains(got.stderr, "fly") {
		t.Errorf("got %+v", got)
	}
}
