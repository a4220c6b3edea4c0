package predict

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// The horizon is long enough to average encoder jitter out, and short enough to act.
	shortestHorizon = 0.2
	longestHorizon  = 2.0
	// A slow ramp is predicted as well as a fast one, and adds at most rampHorizon.
	rampHorizon = 0.3
	// A position follows its command if that leaves at most mostUnexplained of its variance.
	mostUnexplained = 0.5
	// It does so within longestServoDelay seconds. Under a gait, a whole stride later would fit as well.
	longestServoDelay = 0.25
)

// fitLag fits a signal's response to its own command.
func fitLag(d *Drive, i int, signal *Signal, position bool) {
	if !signal.Commanded() {
		// Should a command come, it is all slack: anything from none of it to twice.
		signal.Response, signal.Horizon = response.Response{Gain: 1, TimeConstant: 1}, shortestHorizon
		return
	}
	signal.Response = response.Response{Gain: 1, TimeConstant: shortestHorizon}
	// The search may pass its longest delay by half a step.
	longest := response.LongestDelay - 1/d.Rate
	if position {
		longest = longestServoDelay
	}
	if series, err := response.NewSeries(d.steps(i, signal.Offset), d.Rate, longest); err == nil {
		// A joint that is told to hold still moves with its load. The regression explains that.
		if best := series.Fit().Response(); !position || best.Gain > 0 && series.Unexplained(best) < mostUnexplained {
			signal.Response = best
		}
	}
	// The mean time that the response takes over a step of half the largest command.
	signal.Horizon = signal.Response.Delay + signal.Response.TimeConstant
	if slew := signal.Response.Slew; slew > 0 {
		signal.Horizon += min(signal.reach()/(4*slew), rampHorizon)
	}
	signal.Horizon = stats.Clamp(signal.Horizon, shortestHorizon, longestHorizon)
}

// steps returns one signal and its command in every period, cut at each break.
func (d *Drive) steps(i int, centre float64) (stretches [][]response.Step) {
	var clock response.Metronome
	for _, r := range d.Rows {
		if r.Broken {
			stretches, clock = append(stretches, nil), response.Metronome{}
			r.Interval = 1 / d.Rate
		}
		stretch := &stretches[len(stretches)-1]
		for left := clock.Steps(r.Interval * d.Rate); left > 0; left-- {
			step := response.Step{Command: r.command(i) - centre, Reading: r.Values[i] - centre}
			if left > 1 {
				step.Reading = math.NaN()
			}
			*stretch = append(*stretch, step)
		}
	}
	return slices.DeleteFunc(stretches, func(stretch []response.Step) bool { return len(stretch) < 2 })
}
