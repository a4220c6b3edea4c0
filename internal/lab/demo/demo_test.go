package demo

import (
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestTheNodesDoWhatTheSimulatorPredicts(t *testing.T) {
	story, err := Run()
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		got   trial
		world toy.World
		model ood.Model
	}{
		"nominal":         {story.nominal, toy.Nominal(), ood.Model{}},
		"nominal watched": {story.nominalWatched, toy.Nominal(), story.model},
		"floor":           {story.floor, toy.Floor(), ood.Model{}},
		"floor watched":   {story.floorWatched, toy.Floor(), story.model},
	} {
		if len(c.got) != tried {
			t.Fatalf("%s: got %d drives", name, len(c.got))
		}
		for seed, got := range c.got {
			again := toy.NewRobot(c.world, uint64(seed)).Trial(toy.Tight(), nil)
			again.Model = c.model
			episodes, err := again.Run(1)
			if err != nil {
				t.Fatal(err)
			}
			want := episodes[0]
			if got.outcome != want.Outcome.String() || got.cause != want.Cause.Text || got.after.Seconds() != want.FlagTime {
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
