package predict

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// The horizon is long enough to average encoder jitter out, and short enough to act.
	shortestHorizon = 0.2
	longestHorizon  = 2.0
	// A slow ramp is predicted as well as a fast one, and adds at most rampHorizon.
	rampHorizon = 0.3
	// slownessCost is added to the loss, as a share of it, for each second of
	// response time. It decides where the commands never change.
	slownessCost = 0.01
	// slewBenefit is the share of the loss that an acceleration limit must remove
	// to be believed.
	slewBenefit = 0.02
	// Five parameters gain nothing from more than fitSteps steps, so a longer log
	// is thinned, in stretches of at most stretchSteps.
	fitSteps     = 30_000
	stretchSteps = 3000
)

// fitLag fits an axis's response to its own command.
func fitLag(d *Drive, i int, axis *Axis, resamples [][]float64) {
	if !axis.Commanded() {
		// Should a command come, it is all slack: anything from none of it to twice.
		axis.Response, axis.Horizon = Response{Gain: 1, TimeConstant: 1}, shortestHorizon
		return
	}
	fit := newResponseFit(d, i, *axis)
	axis.Response = fit.search()
	for _, draws := range resamples {
		member, _ := fit.refine(axis.Response, draws)
		axis.Ensemble = append(axis.Ensemble, member)
	}
	axis.MaxStep = largestStep(d, i, *axis)
	// The mean time that the response takes over a step of half the largest command.
	axis.Horizon = axis.Response.Delay + axis.Response.TimeConstant
	if slew := axis.Response.Slew; slew > 0 {
		axis.Horizon += min(axis.reach()/(4*slew), rampHorizon)
	}
	axis.Horizon = stats.Clamp(axis.Horizon, shortestHorizon, longestHorizon)
}

// largestStep is the farthest that a command was ever ahead of the response.
func largestStep(d *Drive, i int, axis Axis) float64 {
	f, largest := newFollower(axis.Response, d.Rate), 0.0
	for _, r := range d.Rows {
		u := stats.Clamp(r.at(i, 0), axis.MinCommand, axis.MaxCommand)
		if r.Broken {
			f.x = u
		}
		largest = max(largest, math.Abs(u-f.x))
		f.follow(u)
	}
	return largest
}

// step is one feature at one tick of the model.
type step struct {
	command, value float64
	// block is negative for a step that does not count.
	block int
}

// responseFit minimises the error of a free-running simulation. A regression on
// the last reading would be biased by that reading's noise; this is not.
type responseFit struct {
	rate      float64
	axis      Axis
	stretches [][]step
	everyOnce []float64 // the weight of each block, in a fit to all of them
	// scale is the error beyond which the loss levels off, so that a glitch or a
	// stall has no pull: half of a large reading.
	scale float64
}

func newResponseFit(d *Drive, i int, axis Axis) *responseFit {
	f := &responseFit{rate: d.Rate, axis: axis, everyOnce: slices.Repeat([]float64{1}, d.Blocks)}
	f.scale = axis.Scale / 2
	var all [][]step
	var clock Metronome
	idle, total := math.MaxInt32, 0
	for _, r := range d.Rows {
		if idle++; r.Active {
			idle = 0
		}
		parked := float64(idle) > longestHorizon*d.Rate
		if r.Broken || len(all[len(all)-1]) >= stretchSteps {
			all, clock, r.Interval = append(all, nil), Metronome{}, 1/d.Rate
		}
		stretch := &all[len(all)-1]
		if parked {
			// One step is kept, to start the next stretch from rest.
			if len(*stretch) > 1 {
				all = append(all, nil)
			}
			all[len(all)-1] = []step{{value: r.Values[i], block: -1}}
			continue
		}
		for left := clock.Steps(r.Interval * d.Rate); left > 0; left-- {
			s := step{command: r.at(i, 0), value: r.Values[i], block: r.Block}
			if left > 1 {
				s.block = -1 // its reading was lost
			}
			*stretch = append(*stretch, s)
			total++
		}
	}
	all = slices.DeleteFunc(all, func(stretch []step) bool { return len(stretch) < 2 })
	for k := 0; k < len(all); k += total/fitSteps + 1 {
		f.stretches = append(f.stretches, all[k])
	}
	return f
}

// loss is the Geman-McClure loss of a response, with each block weighted.
func (f *responseFit) loss(r Response, weights []float64) float64 {
	follower, total := newFollower(r, f.rate), 0.0
	for _, stretch := range f.stretches {
		follower.x = stats.Clamp(stretch[0].value/r.Gain, f.axis.MinCommand, f.axis.MaxCommand)
		for k := 1; k < len(stretch); k++ {
			due := max(0, k-follower.lag)
			follower.follow((1-follower.blend)*stretch[due].command + follower.blend*stretch[max(0, due-1)].command)
			if s := &stretch[k]; s.block >= 0 {
				off := (s.value - follower.velocity()) / f.scale
				total += weights[s.block] * (1 - 1/(1+off*off))
			}
		}
	}
	return total * (1 + slownessCost*(r.Delay+r.TimeConstant))
}

// search scans delays and time constants, since the loss has local minima in
// the delay, and refines the best with no, one and two acceleration limits.
func (f *responseFit) search() Response {
	gain := f.roughGain()
	best, least := Response{Gain: gain, TimeConstant: shortestHorizon}, math.Inf(1)
	for delay := 0.0; delay <= longestDelay; delay += max(1/f.rate, 0.05, delay/4) {
		for _, timeConstant := range []float64{0.03, 0.1, 0.3, 1, 3} {
			r := Response{Gain: gain, Delay: delay, TimeConstant: timeConstant}
			if loss := f.loss(r, f.everyOnce); loss < least {
				best, least = r, loss
			}
		}
	}
	free, least := f.refine(best, f.everyOnce)
	best, least = free, least*(1-slewBenefit)
	for _, crossing := range []float64{0.3, 1.5} {
		start := Response{Gain: free.Gain, Delay: free.Delay / 2, TimeConstant: free.TimeConstant / 2, Slew: f.axis.span() / crossing}
		if limited, loss := f.refine(start, f.everyOnce); loss < least {
			best, least = limited, loss
		}
	}
	// Most bases stop more quickly than they start.
	least *= 1 - slewBenefit
	symmetric := best
	for _, signed := range []bool{false, true} {
		slew := cmp.Or(symmetric.Slew, f.axis.reach()/symmetric.TimeConstant) / 2
		start := Response{Gain: symmetric.Gain, Delay: symmetric.Delay, TimeConstant: min(symmetric.TimeConstant, shortestHorizon), Slew: slew, Brake: 4 * slew, Signed: signed}
		if unequal, loss := f.refine(start, f.everyOnce); loss < least {
			best, least = unequal, loss
		}
	}
	return best
}

// roughGain regresses clipped readings on the commands, as if there were no lag.
func (f *responseFit) roughGain() float64 {
	var cross, power float64
	for _, stretch := range f.stretches {
		for _, s := range stretch {
			u := stats.Clamp(s.command, f.axis.MinCommand, f.axis.MaxCommand)
			cross += u * stats.Clamp(s.value, -3*f.scale, 3*f.scale)
			power += u * u
		}
	}
	if cross == 0 {
		return 1
	}
	return cross / power
}

// refine runs Nelder-Mead from start, on scales where 1 is a large move.
func (f *responseFit) refine(start Response, weights []float64) (Response, float64) {
	at := func(x []float64) Response {
		r := Response{
			Signed:       start.Signed,
			Gain:         start.Gain * math.Exp(stats.Clamp(x[0]/4, -5, 5)),
			Delay:        min(math.Abs(start.Delay+x[1]*max(0.1, 1/f.rate)), longestDelay),
			TimeConstant: stats.Clamp(start.TimeConstant*math.Exp(x[2]), 0.05/f.rate, 5*longestHorizon),
		}
		if start.Slew > 0 {
			r.Slew = start.Slew * math.Exp(stats.Clamp(x[3], -5, 5))
		}
		if start.Brake > 0 {
			r.Brake = start.Brake * math.Exp(stats.Clamp(x[4], -5, 5))
		}
		return r
	}
	origin := make([]float64, 3, 5)
	for _, limit := range []float64{start.Slew, start.Brake} {
		if limit > 0 {
			origin = append(origin, 0)
		}
	}
	problem := optimize.Problem{Func: func(x []float64) float64 { return f.loss(at(x), weights) }}
	settings := optimize.Settings{FuncEvaluations: 400, Converger: &optimize.FunctionConverge{Relative: 1e-5, Iterations: 25}}
	result, err := optimize.Minimize(problem, origin, &settings, &optimize.NelderMead{SimplexSize: 0.4})
	if err != nil {
		// Only a loss that is not finite fails, and then nothing beats the start.
		return start, math.Inf(1)
	}
	return at(result.X), result.F
}
