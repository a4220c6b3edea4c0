package paired

import (
	"math"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/evaluate"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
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
	// Student's t with one degree of freedom is 12.706, and the standard error is 2.
	if *got.StepsLost != 3 || math.Abs(got.StepsLostInterval.High-28.41) > 0.01 {
		t.Errorf("%g steps lost, in %v", *got.StepsLost, *got.StepsLostInterval)
	}
}

func TestSimulatedRunsAlarmWhereTheWatchedEpisodesDo(t *testing.T) {
	// It watches vy alone, which is the robot's second signal.
	model := modeltest.Unit(4, 3, 2, "vy")
	fitted.Open(model).Gaussian.Covariance[0], fitted.Open(model).Threshold = 0.01, 2.5
	trial := toy.NewRobot(toy.Floor(), 3).Trial(toy.Tight(), nil)
	trial.Model = model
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
		if (got != nil) != episode.Alarmed || got != nil && *got != episode.FlagTime {
			t.Errorf("episode %d: %+v, but the run is %+v", i, episode, runs[i])
		}
	}
}
