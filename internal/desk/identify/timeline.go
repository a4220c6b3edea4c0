package identify

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

// maxRate, in Hz, is beyond any odometry, and bounds what a step can cost.
const maxRate = 10_000

// timeline is the stretches of a log in which the robot was free to follow
// commands that are known, with one sample in each period.
type timeline struct {
	stretches      [][]ood.Sample
	rate, maxDelay float64
}

func newTimeline(log ood.Log, maxDelay float64) (timeline, error) {
	rate, runs, err := log.Regular()
	if err != nil {
		return timeline{}, fmt.Errorf("too few readings, or the readings never change: %w", err)
	}
	if !(rate > 0 && rate <= maxRate) {
		return timeline{}, fmt.Errorf("the log has %.3g readings a second: is its time in seconds?", rate)
	}
	t := timeline{rate: rate, maxDelay: maxDelay}
	for _, rest := range runs {
		for len(rest) > 0 {
			end := slices.IndexFunc(rest, func(s ood.Sample) bool {
				return s.Inhibited || s.Unaligned || s.Command == nil || !response.Plausible(s.Command...)
			})
			if end < 0 {
				end = len(rest)
			}
			if end > 1 {
				t.stretches = append(t.stretches, rest[:end])
			}
			rest = rest[min(end+1, len(rest)):]
		}
	}
	if t.stretches == nil {
		return timeline{}, errors.New("the log has no readings with commands to fit, outside an inhibit")
	}
	return t, nil
}

// series returns one signal, or several that share a response.
func (t timeline) series(signals ...int) (response.Series, error) {
	var stretches [][]response.Step
	for _, i := range signals {
		for _, stretch := range t.stretches {
			steps := make([]response.Step, len(stretch))
			for k := range stretch {
				steps[k] = stepOf(&stretch[k], i)
			}
			stretches = append(stretches, steps)
		}
	}
	return response.NewSeries(stretches, t.rate, t.maxDelay)
}

func stepOf(s *ood.Sample, signal int) response.Step {
	switch {
	case s.Values == nil:
		return response.Step{Command: s.Command[signal], Reading: math.NaN()}
	case math.IsNaN(s.Values[signal]): // it came, and so is a glitch
		return response.Step{Command: s.Command[signal], Reading: math.Inf(1)}
	}
	return response.Step{Command: s.Command[signal], Reading: s.Values[signal]}
}
