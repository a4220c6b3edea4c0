package ood_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestASinkingGainIsWarnedOfBeforeItTrips(t *testing.T) {
	model := toyModel(t, ood.DefaultDynamicsOptions().FalseAlarmsPerHour)
	for seed := range uint64(10) {
		monitor, work, world := watch(t, model), newShift(10*seed), toy.Nominal()
		var s ood.Sample
		warned := math.Inf(1)
		for !monitor.Latch().Tripped && s.Time < 12*3600 {
			world.Thrust = toy.Nominal().Thrust * (1 - 0.01*s.Time/3600)
			work.robot.SetWorld(world)
			work.next(&s)
			if status := monitor.Step(s); status.Drifting && !status.Fallback && status.Drift[0] < 0 {
				warned = min(warned, s.Time)
			}
		}
		t.Logf("warned after %.1f h, tripped after %.1f h", warned/3600, s.Time/3600)
		if !monitor.Latch().Tripped || math.Abs(warned/3600-2) > 0.3 || math.Abs(s.Time/3600-4.4) > 0.6 {
			t.Errorf("seed %d: warned at %g s, and at %g s the latch is %+v", seed, warned, s.Time, monitor.Latch())
		}
	}
}

func TestTheTrendSurvivesARestartAndItsWarningDoesNotLatch(t *testing.T) {
	model, r := roverModel(t), newRover(2)
	before := watch(t, model)
	r.gain = 0.975
	expectQuiet(t, before, r.drive(3600))
	want := before.Status()
	if !want.Drifting || math.Abs(want.Drift[0]+0.025) > 0.007 {
		t.Fatalf("a gain 2.5%% low shows as %.4f", want.Drift)
	}
	after := watch(t, model)
	if err := after.RestoreTrend(before.Trend()); err != nil {
		t.Fatal(err)
	}
	if got := after.Status(); !got.Drifting || !slices.Equal(got.Drift, want.Drift) {
		t.Errorf("restored %v, want %v", got.Drift, want.Drift)
	}
	r.gain = 1
	expectQuiet(t, after, r.drive(3600))
	if got := after.Status(); got.Drifting {
		t.Errorf("an hour after the repair the drift is %.4f", got.Drift)
	}
}

func TestRestoreTrendRefusesAnotherModelsOrADamagedOne(t *testing.T) {
	two := []float64{1, 1}
	dynamics, gaussian := watch(t, roverModel(t)), watch(t, unit())
	for name, trend := range map[string]ood.Trend{
		"short":    {Cross: two[:1], Power: two, Seconds: 1},
		"NaN":      {Cross: []float64{1, math.NaN()}, Power: two, Seconds: 1},
		"negative": {Cross: two, Power: []float64{1, -1}, Seconds: 1},
		"backward": {Cross: two, Power: two, Seconds: -1},
	} {
		if dynamics.RestoreTrend(trend) == nil {
			t.Errorf("took a trend that is %s", name)
		}
	}
	if gaussian.RestoreTrend(ood.Trend{Cross: two, Power: two, Seconds: 1}) == nil {
		t.Error("a gaussian model took a trend")
	}
	if err := gaussian.RestoreTrend(gaussian.Trend()); err != nil {
		t.Errorf("its own empty trend: %v", err)
	}
}
