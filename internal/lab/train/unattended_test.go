package train

import (
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

func TestLookaheadSparesNineCrashesInTenAndStillLearns(t *testing.T) {
	for seed := range uint64(10) {
		training := Unattended{World: toy.Floor(), Seed: seed}
		without, err := training.Run()
		if err != nil {
			t.Fatal(err)
		}
		training.Lookahead = &toy.Lookahead{Model: toy.Floor(), Horizon: 0.5, Margin: 0.1, MaxSpeed: 1}
		with, err := training.Run()
		if err != nil {
			t.Fatal(err)
		}
		if without.Crashes < 5 || 10*with.Crashes > without.Crashes || with.Timeouts > 0 || with.Drives != without.Drives {
			t.Errorf("seed %d: without %+v, with %+v", seed, without, with)
		}
		if n := goals(t, toy.Floor(), with.Policy); n < 195 || with.Policy.Speed < 0.9 {
			t.Errorf("seed %d: %v makes %d goals once unguarded", seed, with.Policy, n)
		}
	}
}

func TestRobotThatCannotMoveIsCarriedBackEveryTime(t *testing.T) {
	shift, err := Unattended{World: toy.World{Drag: 1}}.Run()
	if err != nil || shift.Timeouts != shift.Drives || shift.Steps != shift.Drives*toy.MaxSteps {
		t.Errorf("got %+v, %v", shift, err)
	}
}
