package identify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
)

const (
	// heldOutShare of the readings, the last ones, are kept from the trial fit.
	heldOutShare = 0.3
	// horizonSeconds spans a wheeled robot's response, so that copying the last
	// reading no longer passes for a model.
	horizonSeconds = 1
	// settlingTimes time constants leave under 1% of the last velocity.
	settlingTimes = 5
)

// HeldOut is the root-mean-square error, on the log's last 30%, of a model
// fitted to the rest, lag included.
type HeldOut struct {
	OneStep float64 `json:"one_step"`
	// ManyStep is the error after Steps steps on the commands alone.
	ManyStep float64 `json:"many_step"`
	Steps    int     `json:"steps"`
	// Unchanged is the error over as many steps of having no model, and
	// predicting that the velocity stays as it is.
	Unchanged float64 `json:"unchanged"`
}

// holdOut moves the best fit of the whole series to the best of its beginning.
func holdOut(p *response.Fit) *HeldOut {
	training, test := p.Part(0, 1-heldOutShare), p.Part(1-heldOutShare, 1)
	if training.Count < response.MinSteps {
		return nil
	}
	r, result := p.Refit(training), HeldOut{Steps: p.Steps(horizonSeconds)}
	result.OneStep, _ = errorAfter(test, r, 1)
	result.ManyStep, result.Unchanged = errorAfter(test, r, result.Steps)
	if !response.Plausible(result.OneStep, result.ManyStep, result.Unchanged) {
		return nil
	}
	return &result
}

// errorAfter rolls a response through every window of that many steps. The
// errors are NaN if there is none.
func errorAfter(s response.Series, r response.Response, steps int) (simulated, unchanged float64) {
	lag, simulator := s.Simulator(r)
	var windows float64
	for _, g := range s.Segments {
		commands := g.Delayed(lag)
		for k := range len(g.Readings) - steps {
			first, last := g.Readings[k], g.Readings[k+steps]
			if math.IsNaN(first + last) {
				continue
			}
			simulator.Start(first, commands[k])
			var v float64
			for _, u := range commands[k+1:][:steps] {
				v = simulator.Step(u)
			}
			simulated, unchanged, windows = simulated+(last-v)*(last-v), unchanged+(last-first)*(last-first), windows+1
		}
	}
	return math.Sqrt(simulated / windows), math.Sqrt(unchanged / windows)
}

// standStillNoise measures the readings taken once the robot has had the time
// to stop.
func (t timeline) standStillNoise(s response.Series, signal int, r response.Response) *float64 {
	stopping := r.Delay + settlingTimes*(r.TimeConstant+1/s.Rate)
	if r.Brake > 0 {
		stopping += s.Command / r.Brake
	}
	var parked []float64
	for _, stretch := range t.stretches {
		idle := 0
		for _, sample := range stretch {
			idle++
			if slices.ContainsFunc(sample.Command, func(u float64) bool { return u != 0 }) {
				idle = 0
			}
			if step := stepOf(&sample, signal); idle > s.Steps(stopping) && !s.IsGlitch(step) {
				parked = append(parked, step.Reading)
			}
		}
	}
	if len(parked) < response.MinSteps {
		return nil
	}
	return new(stat.StdDev(parked, nil))
}

// Noise splits what the response leaves unexplained into two standard deviations.
type Noise struct {
	// Sensor is that of a reading about the velocity.
	Sensor float64 `json:"sensor"`
	// Wander is that of the velocity about the response.
	Wander float64 `json:"wander"`
}

// noise relies on the wander alone making neighbouring residuals correlate: by its
// share of the variance, times the share of itself that it keeps over a step. That
// is the response's, unless the residuals clearly show a slower fading.
func noise(s response.Series, r response.Response) Noise {
	const strong = 0.3
	e := s.Residuals(nil, r)
	n, power := float64(len(e)), floats.Dot(e, e)
	if !(power > 0 && response.Plausible(power/n)) {
		return Noise{}
	}
	correlation := func(steps int) float64 { return floats.Dot(e[steps:], e[:len(e)-steps]) / power }
	kept := math.Exp(-1 / (r.TimeConstant * s.Rate))
	if correlation(1) > strong {
		kept = max(kept, min(1, correlation(2)/correlation(1)))
	}
	share := likelyShare(correlation(1), kept, 1/math.Sqrt(n))
	return Noise{Sensor: math.Sqrt((1 - share) * power / n), Wander: math.Sqrt(share * power / n)}
}

// likelyShare is the posterior mean of a share, uniform on [0, 1] beforehand,
// given a measurement of slope*share. A log that says little gives one half.
func likelyShare(measured, slope, standardError float64) float64 {
	// Real residuals may correlate in ways that no share explains. The nearest
	// value that one does explain keeps the weights from underflowing.
	likelihood := distuv.Normal{Mu: max(0, min(slope, measured)), Sigma: standardError}
	const cells = 400
	var sum, total float64
	for i := range cells {
		share := (float64(i) + 0.5) / cells
		weight := likelihood.Prob(slope * share)
		sum, total = sum+weight*share, total+weight
	}
	return sum / total
}

// Gap is how much farther from the log a response's trajectory lies than the best
// fit's does, over the named signals: a root mean square, as a share of the readings'.
func (r Result) Gap(other, best response.Response, names ...string) (float64, error) {
	s, err := r.series(names)
	if err != nil {
		return 0, err
	}
	return math.Sqrt(max(0, s.Unexplained(other)-s.Unexplained(best))), nil
}
