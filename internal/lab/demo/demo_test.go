package demo

import (
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func TestTheNodesDoWhatTheSimulatorPredicts(t *testing.T) {
	story, err := Run()
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		got  trial
		want sim.Trial
	}{
		"nominal":         {story.nominal, sim.Trial{World: sim.Nominal()}},
		"nominal watched": {story.nominalWatched, sim.Trial{World: sim.Nominal(), Model: story.model}},
		"floor":           {story.floor, sim.Trial{World: sim.Floor()}},
		"floor watched":   {story.floorWatched, sim.Trial{World: sim.Floor(), Model: story.model}},
	} {
		if len(c.got) != tried {
			t.Fatalf("%s: got %d drives", name, len(c.got))
		}
		for seed, got := range c.got {
			c.want.Policy, c.want.Seed = sim.Tight(), uint64(seed)
			episodes, err := c.want.Run(1)
			if err != nil {
				t.Fatal(err)
			}
			want := episodes[0]
			if got.outcome != want.Outcome.String() || got.cause != want.Cause || got.after.Seconds() != float64(want.AlarmStep)*sim.Period {
				t.Errorf("%s, seed %d: got %s and %q after %v, want %+v", name, seed, got.outcome, got.cause, got.after, want)
			}
		}
	}
}

func TestANodeThatCannotStartIsNamed(t *testing.T) {
	if _, err := watch(wiring("floor", 0, "missing.yaml")); err == nil || !strings.Contains(err.Error(), "ood_monitor") {
		t.Errorf("got %v", err)
	}
}

func TestAlarmsAreSortedAndQuietDrivesLeftOut(t *testing.T) {
	got := trial{{cause: "late", after: time.Minute}, {}, {cause: "early", after: time.Second}}.alarms()
	if len(got) != 2 || got[0].cause != "early" {
		t.Errorf("got %+v", got)
	}
}
