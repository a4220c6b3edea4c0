package identify

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Change is how one signal differs from its baseline. A figure that either log
// does not pin down is nil.
type Change struct {
	// Gain, Drag, Response, Slew and Brake are relative: -0.12 is 12% down.
	Gain     *float64 `json:"gain"`
	Drag     *float64 `json:"drag"`
	Response *float64 `json:"response"`
	Slew     *float64 `json:"slew"`
	Brake    *float64 `json:"brake"`
	// Delay is the added lag in seconds.
	Delay *float64 `json:"delay"`
	// Summary puts in words the changes that lie outside the 95% intervals.
	Summary string `json:"summary"`
}

// Compare gives the change of every signal that both results describe.
func Compare(baseline, now Result) (map[string]Change, error) {
	changes := map[string]Change{}
	for name, after := range now.Signals {
		// A signal has no response if it is missing or never settles.
		if before := baseline.Signals[name]; before.Response != nil && after.Response != nil {
			changes[name] = change(before, after, baseline.Period, now.Period)
		}
	}
	if len(changes) == 0 {
		return nil, errors.New("the two logs have no identified signal in common")
	}
	return changes, nil
}

func change(before, after Signal, periodBefore, periodAfter float64) (c Change) {
	var words []string
	relative := func(what string, from, to *float64, a, b *stats.Interval) *float64 {
		if from == nil || to == nil {
			return nil
		}
		change := *to / *from - 1
		if percent := math.Round(100 * math.Abs(change)); percent > 0 && !a.Overlaps(*b) {
			words = append(words, fmt.Sprintf("%s %s %.0f%%", what, either(change, "up", "down"), percent))
		}
		return &change
	}
	limit := func(what string, from, to *response.Estimate, fitted float64) *float64 {
		switch {
		case to == nil:
			return nil
		case from == nil:
			if fitted == 0 || fitted > 2*to.High {
				words = append(words, fmt.Sprintf("a new %s of %.2g", what, to.Value))
			}
			return nil
		case math.Abs(to.Value/from.Value-1) < notableChange:
			return new(to.Value/from.Value - 1)
		}
		return relative(what, &from.Value, &to.Value, new(from.At95()), new(to.At95()))
	}
	c.Gain = relative("gain", before.Gain, after.Gain, before.GainInterval, after.GainInterval)
	c.Drag = relative("drag", before.Drag, after.Drag, before.DragInterval, after.DragInterval)
	if before.Fit.Slew+after.Fit.Slew > 0 {
		words = nil // under limits, gain and drag only describe the end of each ramp
	}
	c.Response = relative("steady response", before.Response, after.Response, before.ResponseInterval, after.ResponseInterval)
	c.Slew = limit("acceleration limit", before.Posterior.Slew, after.Posterior.Slew, before.Fit.Slew)
	c.Brake = limit("braking limit", before.Posterior.Brake, after.Posterior.Brake, before.Fit.Brake)
	if before.Lag != nil && after.Lag != nil {
		c.Delay = new(float64(*after.Lag)*periodAfter - float64(*before.Lag)*periodBefore)
		if !before.delays(periodBefore).Overlaps(after.delays(periodAfter)) {
			words = append(words, delayWords(*c.Delay, periodAfter))
		}
	}
	c.Summary = cmp.Or(strings.Join(words, ", "), "no change beyond noise")
	return c
}

// It takes these changes to doubt a fit, or to speak of a limit. Smaller ones come
// of driving at other speeds, since no real robot is quite a Response.
const (
	notableChange  = 0.1
	notableSeconds = 0.1
)

// changeWithin compares a series' last quarter, which is what a black box holds
// from after an alarm, with its first. It describes a change that is both
// certain and notable, and otherwise returns "".
func changeWithin(p *response.Fit) string {
	early, late := p.Part(0, 0.25), p.Part(0.75, 1)
	if min(early.Count, late.Count) < response.MinSteps {
		return ""
	}
	first, last := p.FitPart(early), p.FitPart(late)
	weaker := math.Abs(last.Response().Gain/first.Response().Gain-1) > notableChange
	later := math.Abs(last.Response().Delay-first.Response().Delay) > notableSeconds
	if !weaker && !later {
		return ""
	}
	before, after, period := newSignal(first), newSignal(last), 1/p.Rate
	weaker = weaker && before.Response != nil && after.Response != nil && !before.ResponseInterval.Overlaps(*after.ResponseInterval)
	later = later && before.Lag != nil && after.Lag != nil && !before.delays(period).Overlaps(after.delays(period))
	if !weaker && !later {
		return ""
	}
	return change(before, after, period, period).Summary
}

// delays is the plausible lags in seconds. They are widened by a little under
// half a step, so that logs at different rates differ only by a whole one.
func (a Signal) delays(period float64) stats.Interval {
	const slack = 0.4
	return stats.Interval{Low: (float64(a.LagRange[0]) - slack) * period, High: (float64(a.LagRange[1]) + slack) * period}
}

func delayWords(seconds, period float64) string {
	count := "one step"
	if steps := math.Round(math.Abs(seconds) / period); steps > 1 {
		count = fmt.Sprintf("%.0f steps", steps)
	}
	return fmt.Sprintf("%s %s delay", count, either(seconds, "more", "less"))
}

func either(sign float64, positive, negative string) string {
	if sign > 0 {
		return positive
	}
	return negative
}
