// Package identify measures how a robot responds to its commands. It fits the
// detector's own ood.Response to each axis, and says how far the log pins each
// parameter down.
package identify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Result is what a log shows of a robot.
type Result struct {
	// Period is the usual time between readings, in seconds: one step.
	Period float64         `json:"period"`
	Axes   map[string]Axis `json:"axes"`
	// Skipped says why each other feature was not fitted.
	Skipped  map[string]string `json:"skipped"`
	Warnings []string          `json:"warnings"`

	features []string
	timeline timeline
}

// Identify fits each axis that the log commands, with lags up to maxLag seconds.
// It fails if there is no such axis.
func Identify(log ood.Log, maxLag float64) (Result, error) {
	if !(maxLag >= 0) {
		return Result{}, cli.Usagef("the longest lag must be 0 or more seconds, not %g", maxLag)
	}
	t, err := newTimeline(log, maxLag)
	if err != nil {
		return Result{}, err
	}
	result := Result{
		Period: 1 / t.rate, Axes: map[string]Axis{}, Skipped: map[string]string{}, Warnings: []string{},
		features: log.Features, timeline: t,
	}
	var reasons []string
	for feature, name := range log.Features {
		s, err := t.series(feature)
		if err != nil {
			result.Skipped[name] = err.Error()
			reasons = append(reasons, name+": "+err.Error())
			continue
		}
		p := newProblem(s)
		best := p.search()
		axis := p.axis(best)
		axis.StandStillNoise, axis.HeldOut = s.standStillNoise(feature, axis.Fit), p.holdOut(best)
		if axis.Lag != nil {
			axis.Scan = s.scan()
		}
		result.Axes[name] = axis
		for _, doubt := range p.doubts(axis) {
			result.Warnings = append(result.Warnings, name+": "+doubt)
		}
	}
	if len(result.Axes) == 0 {
		return Result{}, fmt.Errorf("no axis can be identified (%s)", strings.Join(reasons, "; "))
	}
	return result, nil
}

// Shared fits one response to those of the named axes that were fitted alone.
func (r Result) Shared(names ...string) (Axis, error) {
	s, err := r.series(names)
	if err != nil {
		return Axis{}, err
	}
	p := newProblem(s)
	return p.axis(p.search()), nil
}

func (r Result) series(names []string) (series, error) {
	var features []int
	for feature, name := range r.features {
		if _, fitted := r.Axes[name]; fitted && slices.Contains(names, name) {
			features = append(features, feature)
		}
	}
	if len(features) == 0 {
		return series{}, fmt.Errorf("the log does not identify %s", strings.Join(names, " or "))
	}
	return r.timeline.series(features...)
}

// Last returns the last seconds of a log, counted back through its runs.
func Last(log ood.Log, seconds float64) ood.Log {
	tail := ood.Log{Features: log.Features, Signals: log.Signals}
	for _, run := range slices.Backward(log.Runs) {
		first := len(run.Samples) - 1
		for ; first > 0 && seconds > 0; first-- {
			seconds -= max(0, run.Samples[first].Time-run.Samples[first-1].Time)
		}
		run.Samples = run.Samples[max(0, first):]
		if tail.Runs = append(tail.Runs, run); seconds <= 0 {
			break
		}
	}
	slices.Reverse(tail.Runs)
	return tail
}
