// Package identify measures how a robot responds to its commands. For each axis
// it fits, by least squares,
//
//	v[k] = v[k-1] + period (gain u[k-lag] - drag v[k-1])
//
// at every lag, and takes the lag with the smallest residual.
package identify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/ood"
)

// Result is what a log shows of a robot.
type Result struct {
	// Period is the median time between readings, in seconds: one step.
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
		return Result{}, fmt.Errorf("the longest lag must be 0 or more seconds, not %g", maxLag)
	}
	t, err := newTimeline(log, maxLag)
	if err != nil {
		return Result{}, err
	}
	result := Result{
		Period: t.period, Axes: map[string]Axis{}, Skipped: map[string]string{}, Warnings: []string{},
		features: log.Features, timeline: t,
	}
	var reasons []string
	for feature, name := range log.Features {
		s := t.series(feature)
		axis, err := t.fitAxis(s)
		if err != nil {
			result.Skipped[name] = err.Error()
			reasons = append(reasons, name+": "+err.Error())
			continue
		}
		result.Axes[name] = axis
		for _, doubt := range t.doubts(s, axis) {
			result.Warnings = append(result.Warnings, name+": "+doubt)
		}
	}
	if len(result.Axes) == 0 {
		return Result{}, fmt.Errorf("no axis can be identified (%s)", strings.Join(reasons, "; "))
	}
	return result, nil
}

// Last returns the last seconds of a log, counted back through its runs.
func Last(log ood.Log, seconds float64) ood.Log {
	tail := ood.Log{Features: log.Features}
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
