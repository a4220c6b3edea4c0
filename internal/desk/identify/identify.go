// Package identify measures how a robot responds to its commands. It fits the
// detector's own response.Response to each signal, and says how far the log pins each
// parameter down.
package identify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Result is what a log shows of a robot.
type Result struct {
	// Period is the usual time between readings, in seconds: one step.
	Period  float64           `json:"period"`
	Signals map[string]Signal `json:"axes"`
	// Skipped says why each other signal was not fitted.
	Skipped  map[string]string `json:"skipped"`
	Warnings []string          `json:"warnings"`

	signals  []string
	timeline timeline
}

// Identify fits each signal that the log commands, with lags up to maxLag seconds.
// It fails if there is no such signal.
func Identify(log ood.Log, maxLag float64) (Result, error) {
	if !(maxLag >= 0) {
		return Result{}, cli.Usagef("the longest lag must be 0 or more seconds, not %g", maxLag)
	}
	t, err := newTimeline(log, maxLag)
	if err != nil {
		return Result{}, err
	}
	result := Result{
		Period: 1 / t.rate, Signals: map[string]Signal{}, Skipped: map[string]string{}, Warnings: []string{},
		signals: ood.Names(log.Signals), timeline: t,
	}
	var reasons []string
	for signal, name := range result.signals {
		s, err := t.series(signal)
		if err != nil {
			result.Skipped[name] = err.Error()
			reasons = append(reasons, name+": "+err.Error())
			continue
		}
		p := s.Fit()
		modelled := newSignal(p)
		modelled.StandStillNoise, modelled.HeldOut = t.standStillNoise(s, signal, modelled.Fit), holdOut(p)
		if modelled.Lag != nil {
			modelled.Scan = scan(s)
		}
		result.Signals[name] = modelled
		for _, doubt := range doubts(p, modelled) {
			result.Warnings = append(result.Warnings, name+": "+doubt)
		}
	}
	if len(result.Signals) == 0 {
		return Result{}, fmt.Errorf("no signal can be identified (%s)", strings.Join(reasons, "; "))
	}
	return result, nil
}

// Shared fits one response to those of the named signals that were fitted alone.
func (r Result) Shared(names ...string) (Signal, error) {
	s, err := r.series(names)
	if err != nil {
		return Signal{}, err
	}
	return newSignal(s.Fit()), nil
}

func (r Result) series(names []string) (response.Series, error) {
	var signals []int
	for signal, name := range r.signals {
		if _, fitted := r.Signals[name]; fitted && slices.Contains(names, name) {
			signals = append(signals, signal)
		}
	}
	if len(signals) == 0 {
		return response.Series{}, fmt.Errorf("the log does not identify %s", strings.Join(names, " or "))
	}
	return r.timeline.series(signals...)
}

// Last returns the last seconds of a log, counted back through its runs.
func Last(log ood.Log, seconds float64) (ood.Log, error) {
	runs, err := log.Runs()
	kept := len(runs)
	for ; kept > 0 && seconds > 0; kept-- {
		run := runs[kept-1]
		first := len(run) - 1
		for ; first > 0 && seconds > 0; first-- {
			seconds -= max(0, run[first].Time-run[first-1].Time)
		}
		runs[kept-1] = run[first:]
	}
	log.Streams = []ood.Stream{ood.NewStream("", runs[kept:]...)}
	return log, err
}
