package evaluate

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/interval"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/report"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Outcomes compares episodes in pairs: one start and one noise, driven without
// the monitor and with it.
type Outcomes struct {
	GoalsWithout interval.Rate `json:"goals_without_monitor"`
	GoalsWith    interval.Rate `json:"goals_with_monitor"`
	// CrashesAvoided is out of the episodes that crashed without the monitor,
	// and CrashesCaused out of those that did not.
	CrashesAvoided interval.Rate `json:"crashes_avoided"`
	CrashesCaused  interval.Rate `json:"crashes_caused"`
	// StepsLost is the mean of the extra steps, in the pairs that both reach the
	// goal. It is nil with no such pair, and its interval with fewer than two.
	StepsLost         *float64           `json:"steps_lost"`
	StepsLostInterval *interval.Interval `json:"steps_lost_interval"`
}

// Simulate drives a trial's episodes with its model and without. The drives
// without it are the condition's runs, so that the scores after an alarm are of
// the same policy as those before.
func Simulate(name string, trial sim.Trial, episodes int) (*Condition, error) {
	with, err := trial.Run(episodes)
	if err != nil {
		return nil, err
	}
	model := trial.Model
	trial.Model, trial.Record = nil, true
	without, err := trial.Run(episodes)
	if err != nil {
		return nil, err
	}
	condition := NewCondition(name, 0, model.Info())
	condition.outcomes = new(pair(without, with))
	scorer := report.NewScorer(model, cmp.Or(trial.Monitor, ood.DefaultOptions()), condition)
	for _, episode := range without {
		if err := scorer.Score(narrow(episode.Run, model.Info().Features)); err != nil {
			return nil, err
		}
	}
	return condition, nil
}

// narrow leaves a simulated run with only these of its features.
func narrow(run ood.Run, features []string) ood.Run {
	pick := func(all []float64) []float64 {
		picked := make([]float64, len(features))
		for i, feature := range features {
			picked[i] = all[slices.Index(sim.Features(), feature)]
		}
		return picked
	}
	for i := range run.Samples {
		sample := &run.Samples[i]
		sample.Values, sample.Command = pick(sample.Values), pick(sample.Command)
	}
	return run
}

func pair(without, with []sim.Episode) Outcomes {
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
	outcomes := Outcomes{
		GoalsWithout: interval.NewRate(before.Goals, before.Episodes), GoalsWith: interval.NewRate(after.Goals, after.Episodes),
		CrashesAvoided: interval.NewRate(avoided, before.Crashes), CrashesCaused: interval.NewRate(caused, before.Episodes-before.Crashes),
	}
	if len(lost) > 0 {
		outcomes.StepsLost = new(stat.Mean(lost, nil))
	}
	if len(lost) > 1 {
		standardError := stat.StdErr(stat.StdDev(lost, nil), float64(len(lost)))
		outcomes.StepsLostInterval = new(interval.Normal(*outcomes.StepsLost, standardError))
	}
	return outcomes
}
