package main

import (
	"errors"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/report"
	"github.com/ood-monitor/ood_monitor/ood"
)

// evidence is a report.Sink that keeps the evidence of each run.
type evidence [][]float64

func (e *evidence) StartRun(string, time.Time) { *e = append(*e, nil) }

func (e *evidence) Add(_ *ood.Sample, status *ood.Status) {
	run := &(*e)[len(*e)-1]
	*run = append(*run, status.Evidence)
}

// ours fits both methods with their defaults, and dynamics also without its test
// of vibration, to show what rests on that. It matches their false alarms by the
// level of evidence alone, and returns the rate of the readings too.
func (d dataset) ours() (outcomes []outcome, rate float64, err error) {
	options := ood.DefaultDynamicsOptions()
	dynamics, _, errDynamics := ood.FitDynamics(d.train, options)
	options.IgnoreVibration = true
	plain, _, errPlain := ood.FitDynamics(d.train, options)
	gaussian, _, errGaussian := ood.FitGaussian(d.train, ood.DefaultGaussianOptions())
	if err := errors.Join(errDynamics, errPlain, errGaussian); err != nil {
		return nil, 0, err
	}
	for _, method := range []struct {
		name  string
		model ood.Model
	}{{"`dynamics`", dynamics}, {"`dynamics --ignore-vibration`", plain}, {"`gaussian`", gaussian}} {
		var statistic evidence
		scorer := report.NewScorer(method.model, ood.DefaultOptions(), &statistic)
		for _, run := range d.testRuns() {
			if err := scorer.Score(run); err != nil {
				return nil, 0, err
			}
		}
		outcomes = append(outcomes, d.match(method.name, statistic))
	}
	return outcomes, gaussian.Rate, nil
}
