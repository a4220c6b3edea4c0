package identify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/ood"
)

// parameter is a coordinate of the search. Each is scaled so that 1 is large.
type parameter int

const (
	// gain is in units of the usual top speed over the usual top command.
	gain parameter = iota
	// delay is the dead time, and settle the mean time that the lag adds, in seconds.
	delay
	settle
	// rise and fall are the seconds that Slew and Brake take over the usual top
	// command. Zero is no limit.
	rise
	fall
	parameters
)

type point [parameters]float64

const (
	// slowest, in seconds, bounds the search. A robot slower than that never settles.
	slowest = 20
	// The gain is searched within this factor of the ratio of speed to command.
	gainSpan = 100
	// limitEvidence times one reading's loss is what acceleration limits must
	// remove to enter the model. Chance does so less than once in a thousand.
	limitEvidence = 15
	// The loss levels off at outlierFactor times the error that outlierShare of
	// the readings stay within: eight deviations of a normal noise.
	outlierFactor, outlierShare = 4, 0.95
	// A descent ends at a step that gains less than this part of one reading's
	// loss. Readings beyond manyReadings are seldom independent, and do not count.
	converged, manyReadings = 0.02, 1000
	maxSteps                = 40
)

// fit is a response and its loss on a series.
type fit struct {
	x    point
	loss float64
}

// problem is the least-squares problem of one series.
type problem struct {
	series
	low, high point
	// scale is the error at which the loss levels off, and sign that of the gain.
	scale, sign float64
	// free are the parameters of the model: with or without the limits.
	free []parameter
	// errors, trial and slopes are scratch space, one entry for each reading.
	errors, trial []float64
	slopes        [parameters][]float64
}

func newProblem(s series) *problem {
	return &problem{
		series: s, scale: s.speed / 2,
		low:  point{gain: 1.0 / gainSpan},
		high: point{gainSpan, (float64(s.maxLag) + 0.49) / s.rate, slowest, slowest, slowest},
	}
}

func (p *problem) response(x point) ood.Response {
	// A lag that keeps a of its error in each step adds a/(1-a) steps. One of no
	// length gets the least time constant, since a Response must have one.
	const least = 1e-3
	r := ood.Response{
		Gain: x[gain] * p.sign * p.speed / p.command, Delay: x[delay],
		TimeConstant: max(least, 1/math.Log1p(1/(x[settle]*p.rate))) / p.rate,
	}
	if x[rise] > 0 || x[fall] > 0 {
		r.Slew, r.Brake = p.command/max(x[rise], least/p.rate), p.command/max(x[fall], least/p.rate)
	}
	return r
}

// evaluate fills errors with the roots of the Geman-McClure loss, which levels
// off, so that a stall has no pull.
func (p *problem) evaluate(errors *[]float64, x point) fit {
	*errors = p.residuals((*errors)[:0], p.response(x))
	f, scale := fit{x: x}, 1/p.scale
	for k, e := range *errors {
		e *= scale
		e /= math.Sqrt(1 + e*e)
		(*errors)[k] = e
		f.loss += e * e
	}
	return f
}

// search scans delays, since the loss has local minima in them, and descends
// from the best, without and with acceleration limits. It keeps them if they
// help, or if they were free already.
func (p *problem) search() fit {
	best, sign := fit{loss: math.Inf(1)}, 1.0
	for lag := 0; lag <= p.maxLag; lag += max(1, lag/4, int(0.06*p.rate)) {
		for _, start := range []struct{ sign, settle float64 }{{1, 0.05}, {1, 0.3}, {1, 1.5}, {-1, 0.3}} {
			p.sign = start.sign
			if f := p.evaluate(&p.trial, point{1, float64(lag) / p.rate, start.settle}); f.loss < best.loss {
				best, sign = f, p.sign
			}
		}
	}
	p.sign = sign
	limited := slices.Contains(p.free, rise)
	p.free = []parameter{gain, delay, settle}
	best = p.minimize(best.x, p.free)
	if best.x[settle] >= slowest {
		return best // limits would only imitate a velocity that never settles
	}
	needed := best.loss*(1-limitEvidence/float64(p.count)) - p.leastLoss()
	if limited {
		needed = math.Inf(1)
	}
	all, x := []parameter{gain, delay, settle, rise, fall}, best.x
	// A ramp that takes t has the mean time of a lag of t/2.
	ramp := 2 * (x[settle] + x[delay]/2 + 1/p.rate)
	for _, share := range []float64{0.6, 1.5} {
		start := point{x[gain], x[delay] * 3 / 4, x[settle] / 3, min(slowest, share*ramp), min(slowest, share*ramp)}
		if f := p.descend(start, all); f.loss < needed {
			best, needed, p.free = f, f.loss, all
		}
	}
	p.tighten(best.x)
	return p.polish(best.x)
}

// tighten brings the loss's scale down to what a good fit leaves, so that one
// bump does not outweigh minutes of driving.
func (p *problem) tighten(x point) {
	sizes := p.residuals(p.trial[:0], p.response(x))
	for k, e := range sizes {
		sizes[k] = math.Abs(e)
	}
	slices.Sort(sizes)
	p.scale = min(p.scale, max(p.scale/100, outlierFactor*stat.Quantile(outlierShare, stat.Empirical, sizes, nil)))
}

// polish minimizes, and then walks over the whole lags on either side while that
// helps. Under a limit the loss is a staircase in the delay, with no slope to follow.
func (p *problem) polish(start point) fit {
	best := p.minimize(start, p.free)
	if !slices.Contains(p.free, rise) {
		return best
	}
	for _, step := range []float64{-1 / p.rate, 1 / p.rate} {
		for x := best.x; x[delay]+step >= 0 && x[delay]+step <= p.high[delay]; x = best.x {
			x[delay], x[settle] = x[delay]+step, max(0, x[settle]-step)
			f := p.descend(x, without(p.free, delay))
			if !(f.loss < best.loss) {
				break
			}
			best = f
		}
	}
	return p.minimize(best.x, p.free)
}

// leastLoss is what rounding leaves of a log without noise.
func (p *problem) leastLoss() float64 { return 1e-12 * float64(p.count) }

// minimize also tries the nearest whole lag. The loss has a kink at each, where
// a descent stalls.
func (p *problem) minimize(start point, free []parameter) fit {
	best := p.descend(start, free)
	if math.Abs(math.Remainder(best.x[delay]*p.rate, 1)) < 0.1 && slices.Contains(free, delay) {
		if whole := p.atWholeLag(best.x, free); whole.loss < best.loss {
			return whole
		}
	}
	return best
}

// atWholeLag is the best fit whose dead time is the whole steps nearest to x's.
func (p *problem) atWholeLag(x point, free []parameter) fit {
	whole := math.Round(x[delay]*p.rate) / p.rate
	x[delay], x[settle] = whole, max(0, x[settle]+x[delay]-whole)
	return p.descend(x, without(free, delay))
}

func without(free []parameter, fixed parameter) []parameter {
	return slices.DeleteFunc(slices.Clone(free), func(i parameter) bool { return i == fixed })
}

// descend is the Levenberg-Marquardt method, kept within the bounds.
func (p *problem) descend(start point, free []parameter) fit {
	best, damping := p.evaluate(&p.errors, start), 1e-4
	for range maxSteps {
		p.differentiate(best.x, free)
		// A parameter that presses against its bound sits this step out.
		moving := slices.DeleteFunc(slices.Clone(free), func(i parameter) bool {
			pull := -floats.Dot(p.slopes[i], p.errors)
			return pull == 0 || pull < 0 && best.x[i] <= p.low[i] || pull > 0 && best.x[i] >= p.high[i]
		})
		var pulls point
		for _, i := range moving {
			pulls[i] = -floats.Dot(p.slopes[i], p.errors)
		}
		next, normal := best, p.normal(moving)
		enough := converged*best.loss/min(manyReadings, float64(p.count)) + p.leastLoss()*1e-6
		for ; next.loss >= best.loss; damping *= 30 {
			step := solve(normal, moving, pulls, damping)
			if !(floats.Dot(step[:], pulls[:]) > enough) {
				return best
			}
			for _, i := range moving {
				step[i] = max(p.low[i], min(p.high[i], best.x[i]+step[i])) - best.x[i]
			}
			floats.Add(step[:], best.x[:])
			next = p.evaluate(&p.trial, step)
		}
		if !(best.loss-next.loss > enough) {
			return best
		}
		best, damping, p.errors, p.trial = next, max(1e-6, damping/300), p.trial, p.errors
	}
	return best
}

// differentiate fills slopes by forward differences, given the errors at x.
func (p *problem) differentiate(x point, free []parameter) {
	const step = 1e-6
	for _, i := range free {
		moved := x
		moved[i] += step
		p.evaluate(&p.slopes[i], moved)
		floats.Sub(p.slopes[i], p.errors)
		floats.Scale(1/step, p.slopes[i])
	}
}

// normal returns the matrix of the normal equations, from the slopes.
func (p *problem) normal(free []parameter) (normal [parameters]point) {
	for n, i := range free {
		for _, j := range free[n:] {
			normal[i][j] = floats.Dot(p.slopes[i], p.slopes[j])
			normal[j][i] = normal[i][j]
		}
	}
	return normal
}

// solve solves damped normal equations. It gives zero where they are singular.
func solve(normal [parameters]point, free []parameter, right point, damping float64) (x point) {
	// The ridge keeps a parameter that has no effect from making them so.
	const ridge = 1e-9
	var cells [parameters * parameters]float64
	n := int(parameters)
	for i := range n {
		cells[i*n+i] = ridge
	}
	for _, i := range free {
		for _, j := range free {
			cells[i*parameters+j] = normal[i][j]
		}
		cells[i*parameters+i], x[i] = normal[i][i]*(1+damping)+ridge, right[i]
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: cells[:]})
	if !ok {
		return point{}
	}
	lapack64.Potrs(factor, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: x[:]})
	return x
}
