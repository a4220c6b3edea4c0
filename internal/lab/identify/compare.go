package identify

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/interval"
)

// Change is how one axis differs from its baseline.
type Change struct {
	// Gain, Drag and Response are relative: -0.12 is 12% down.
	Gain     float64 `json:"gain"`
	Drag     float64 `json:"drag"`
	Response float64 `json:"response"`
	// Delay is the added lag in seconds.
	Delay float64 `json:"delay"`
	// Summary puts in words the changes that lie outside the intervals.
	Summary string `json:"summary"`
}

// Compare gives the change of every axis that both results describe.
func Compare(baseline, now Result) (map[string]Change, error) {
	changes := map[string]Change{}
	for name, after := range now.Axes {
		// An axis has no response if it is missing or never settles.
		if before := baseline.Axes[name]; before.Response != 0 && after.Response != 0 {
			changes[name] = change(before, after, baseline.Period, now.Period)
		}
	}
	if len(changes) == 0 {
		return nil, errors.New("the two logs have no identified axis in common")
	}
	return changes, nil
}

func change(before, after Axis, periodBefore, periodAfter float64) Change {
	c := Change{
		Gain: after.Gain/before.Gain - 1, Drag: after.Drag/before.Drag - 1, Response: after.Response/before.Response - 1,
		Delay: float64(after.Lag)*periodAfter - float64(before.Lag)*periodBefore,
	}
	var words []string
	note := func(what string, change float64, a, b interval.Interval) {
		if percent := math.Round(100 * math.Abs(change)); percent > 0 && !a.Overlaps(b) {
			words = append(words, fmt.Sprintf("%s %s %.0f%%", what, either(change, "up", "down"), percent))
		}
	}
	note("gain", c.Gain, before.GainInterval, after.GainInterval)
	note("drag", c.Drag, before.DragInterval, after.DragInterval)
	note("steady response", c.Response, before.ResponseInterval, after.ResponseInterval)
	if !before.delays(periodBefore).Overlaps(after.delays(periodAfter)) {
		words = append(words, delayWords(c.Delay, periodAfter))
	}
	c.Summary = cmp.Or(strings.Join(words, ", "), "no change beyond noise")
	return c
}

// notableChange of the steady response is what it takes to doubt a fit. Smaller
// ones come of driving at other speeds, since no real robot is quite linear.
const notableChange = 0.1

// changeWithin compares a series' last quarter, which is what a black box holds
// from after an alarm, with its first. It describes a change that is both
// certain and notable, and otherwise returns "".
func (t timeline) changeWithin(s series) string {
	early, late := s, s
	quarter := len(s.rows) / 4
	early.rows, late.rows = s.rows[:quarter], s.rows[len(s.rows)-quarter:]
	before, errBefore := t.fitAxis(early)
	after, errAfter := t.fitAxis(late)
	if errBefore != nil || errAfter != nil || before.Response == 0 || after.Response == 0 {
		return ""
	}
	c := change(before, after, t.period, t.period)
	if math.Abs(c.Response) > notableChange && !before.ResponseInterval.Overlaps(after.ResponseInterval) ||
		math.Abs(c.Delay) > vagueSeconds && !before.delays(t.period).Overlaps(after.delays(t.period)) {
		return c.Summary
	}
	return ""
}

// delays is the plausible lags in seconds. They are widened by a little under
// half a step, so that logs at different rates differ only by a whole one.
func (a Axis) delays(period float64) interval.Interval {
	const slack = 0.4
	return interval.Interval{Low: (float64(a.LagRange[0]) - slack) * period, High: (float64(a.LagRange[1]) + slack) * period}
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
