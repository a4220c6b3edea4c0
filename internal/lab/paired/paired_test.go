package paired

import (
	"math"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/evaluate"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestPairsAreComparedEpisodeByEpisode(t *testing.T) {
	goal := func(steps int) sim.Episode { return sim.Episode{Outcome: sim.Goal, Steps: steps} }
	crash, timeout := sim.Episode{Outcome: sim.Crash, Steps: 18}, sim.Episode{Outcome: sim.Timeout, Steps: 120}
	got := pair(
		[]sim.Episode{crash, crash, crash, goal(40), goal(40), goal(40)},
		[]sim.Episode{goal(50), timeout, crash, crash, goal(41), goal(45)})
	for _, c := range []struct {
		rate      stats.Rate
		count, of int
	}{{got.GoalsWithout, 3, 6}, {got.GoalsWith, 3, 6}, {got.CrashesAvoided, 2, 3}, {got.CrashesCaused, 1, 3}} {
		if c.rate.Count != c.count || c.rate.Of != c.of {
			t.Errorf("got %v, want %d/%d", c.rate, c.count, c.of)
		}
	}
	if *got.StepsLost != 3 || math.Abs(got.StepsLostInterval.High-6.92) > 0.01 {
		t.Errorf("%g steps lost, in %v", *got.StepsLost, *got.StepsLostInterval)
	}
}

func TestSimulatedRunsAlarmWhereTheWatchedEpisodesDo(t *testing.T) {
	// It watches vy alone, which is the robot's second feature.
	model := &ood.Gaussian{Features: []string{"vy"}, Rate: 4, Mean: []float64{0}, Covariance: []float64{0.01}, Threshold: 2.5, Window: 3, Count: 2}
	trial := sim.Trial{World: sim.Floor(), Policy: sim.Tight(), Seed: 3, Model: model}
	condition, err := Simulate("floor", trial, 40)
	if err != nil {
		t.Fatal(err)
	}
	watched, err := trial.Run(40)
	if err != nil {
		t.Fatal(err)
	}
	if sim.Summarize(watched).Alarms == 0 {
		t.Fatal("no episode alarms, so there is nothing to compare")
	}
	result, err := evaluate.Evaluate(model.Info(), nil, condition)
	if err != nil {
		t.Fatal(err)
	}
	runs := result.Shifted[0].Runs
	for i, episode := range watched {
		got := runs[i].AlarmTime
		if (got != nil) != episode.Alarmed || got != nil && *got != float64(episode.AlarmStep)*sim.Period {
			t.Errorf("episode %d: %+v, but the run is %+v", i, episode, runs[i])
		}
	}
}
