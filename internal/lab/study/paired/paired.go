// Package paired evaluates a model on simulated episodes, each driven without
// the monitor and with it.
package paired

import (
	"cmp"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/evaluate"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Simulate drives a trial's episodes with its model and without. The drives
// without it are the condition's runs, so that the scores after an alarm are of
// the same policy as those before.
func Simulate(name string, trial sim.Trial, episodes int) (*evaluate.Condition, error) {
	with, err := trial.Run(episodes)
	if err != nil {
		return nil, err
	}
	model, options := trial.Model, *cmp.Or(trial.Monitor, new(ood.DefaultOptions()))
	trial.Record = true
	without, err := trial.Unwatched().Run(episodes)
	if err != nil {
		return nil, err
	}
	log, err := trial.Log(without).Select(ood.Names(model.Info().Signals))
	if err != nil {
		return nil, err
	}
	condition := evaluate.NewCondition(name, 0, model.Info())
	condition.Outcomes = new(pair(without, with))
	return condition, replay.New(model, options, condition).Streams(log.Streams...)
}

func pair(without, with []sim.Episode) evaluate.Outcomes {
	var avoided, caused int
	var lost []float64
	for i, alone := range without {
		switch watched := with[i]; {
		case alone.Outcome == sim.Crash && watched.Outcome != sim.Crash:
			avoided++
		case alone.Outcome != sim.Crash && watched.Outcome == sim.Crash:
			caused++
		case alone.Outcome == sim.Goal && watched.Outcome == sim.Goal:
			lost = append(lost, float64(watched.Steps-alone.Steps))
		}
	}
	before, after := sim.Summarize(without), sim.Summarize(with)
	outcomes := evaluate.Outcomes{
		GoalsWithout: stats.NewRate(before.Goals, before.Episodes), GoalsWith: stats.NewRate(after.Goals, after.Episodes),
		CrashesAvoided: stats.NewRate(avoided, before.Crashes),
		CrashesCaused:  stats.NewRate(caused, before.Episodes-before.Crashes),
	}
	if len(lost) > 0 {
		outcomes.StepsLost = new(stat.Mean(lost, nil))
	}
	if len(lost) > 1 {
		outcomes.StepsLostInterval = new(stats.Student(lost))
	}
	return outcomes
}
