package response

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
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

// trial is a response and its loss on a series.
type trial struct {
	x    point
	loss float64
}

// Fit is the least-squares problem of one series, and its solution.
type Fit struct {
	Series
	best      trial
	low, high point
	// scale is the error at which the loss levels off, and sign that of the gain.
	scale, sign float64
	// free are the parameters of the model: with or without the limits.
	free   []parameter
	signed bool
	// weights, errors, trial and slopes have one entry for each reading. No weights are all ones.
	weights, errors, trial []float64
	slopes                 [parameters][]float64
}

func (s Series) problem() *Fit {
	return &Fit{
		Series: s, scale: s.Speed / 2,
		low:  point{gain: 1.0 / gainSpan},
		high: point{gainSpan, (float64(s.MaxLag) + 0.49) / s.Rate, slowest, slowest, slowest},
	}
}

// Fit finds the response whose simulation stays nearest to the readings.
func (s Series) Fit() *Fit {
	p := s.problem()
	p.search()
	return p
}

// Response is the best one.
func (p *Fit) Response() Response { return p.response(p.best.x) }

// FitPart fits a part of the series afresh, with acceleration limits if the whole has them.
// Without them, a part would take the limits for a delay.
func (p *Fit) FitPart(part Series) *Fit {
	other := part.problem()
	other.free = p.free
	other.search()
	return other
}

// Refit moves the best response to the best for a part of the series.
func (p *Fit) Refit(part Series) Response {
	other := p.like(part)
	return other.response(other.polish(p.best.x).x)
}

// Resample moves the best response to the best for a bootstrap sample, which has drawn each block so often.
func (p *Fit) Resample(draws []float64) Response {
	other := p.like(p.Series)
	for _, g := range p.Segments {
		for k, reading := range g.Readings[1:] {
			if !math.IsNaN(reading) {
				other.weights = append(other.weights, math.Sqrt(draws[g.blocks[k+1]]))
			}
		}
	}
	return other.response(other.polish(p.best.x).x)
}

func (p *Fit) like(s Series) *Fit {
	other := s.problem()
	other.free, other.signed = p.free, p.signed
	other.scale, other.sign = p.scale, p.sign
	return other
}

func (p *Fit) response(x point) Response {
	// A lag that keeps a of its error in each step adds a/(1-a) steps. One of no
	// length gets the least time constant, since a Response must have one.
	const least = 1e-3
	r := Response{
		Gain: x[gain] * p.sign * p.Speed / p.Command, Delay: x[delay],
		TimeConstant: max(least, 1/math.Log1p(1/(x[settle]*p.Rate))) / p.Rate,
	}
	if x[rise] > 0 || x[fall] > 0 {
		r.Slew, r.Brake = p.Command/max(x[rise], least/p.Rate), p.Command/max(x[fall], least/p.Rate)
		r.Signed = p.signed
	}
	return r
}

// evaluate fills errors with the roots of the Geman-McClure loss, which levels
// off, so that a stall has no pull.
func (p *Fit) evaluate(errors *[]float64, x point) trial {
	*errors = p.Residuals((*errors)[:0], p.response(x))
	f, scale := trial{x: x}, 1/p.scale
	for k, e := range *errors {
		e *= scale
		e /= math.Sqrt(1 + e*e)
		if p.weights != nil {
			e *= p.weights[k]
		}
		(*errors)[k] = e
		f.loss += e * e
	}
	return f
}

// search scans delays, since the loss has local minima in them, and descends
// from the best, without and with acceleration limits. It keeps them if they
// help, or if they were free already.
func (p *Fit) search() {
	best, sign := trial{loss: math.Inf(1)}, 1.0
	for lag := 0; lag <= p.MaxLag; lag += max(1, lag/4, int(0.06*p.Rate)) {
		for _, start := range []struct{ sign, settle float64 }{{1, 0.05}, {1, 0.3}, {1, 1.5}, {-1, 0.3}} {
			p.sign = start.sign
			if f := p.evaluate(&p.trial, point{1, float64(lag) / p.Rate, start.settle}); f.loss < best.loss {
				best, sign = f, p.sign
			}
		}
	}
	p.sign = sign
	limited := slices.Contains(p.free, rise)
	p.free = []parameter{gain, delay, settle}
	best = p.minimize(best.x, p.free)
	if best.x[settle] >= slowest {
		p.best = best
		return // limits would only imitate a velocity that never settles
	}
	needed := best.loss*(1-limitEvidence/float64(p.Count)) - p.leastLoss()
	if limited {
		needed = math.Inf(1)
	}
	all, x := []parameter{gain, delay, settle, rise, fall}, best.x
	// A ramp that takes t has the mean time of a lag of t/2.
	ramp := 2 * (x[settle] + x[delay]/2 + 1/p.Rate)
	for _, share := range []float64{0.6, 1.5} {
		start := point{x[gain], x[delay] * 3 / 4, x[settle] / 3, min(slowest, share*ramp), min(slowest, share*ramp)}
		if f := p.descend(start, all); f.loss < needed {
			best, needed, p.free = f, f.loss, all
		}
	}
	if slices.Contains(p.free, rise) {
		best = p.trySigned(best)
	}
	p.tighten(best.x)
	p.best = p.polish(best.x)
}

// trySigned keeps limits that go by the sign of the change, and not by the speed, if they fit clearly better.
func (p *Fit) trySigned(best trial) trial {
	p.signed = true
	if f := p.descend(best.x, p.free); f.loss < best.loss*(1-limitEvidence/float64(p.Count))-p.leastLoss() {
		return f
	}
	p.signed = false
	return best
}

// tighten brings the loss's scale down to what a good fit leaves, so that one
// bump does not outweigh minutes of driving.
func (p *Fit) tighten(x point) {
	sizes := p.Residuals(p.trial[:0], p.response(x))
	for k, e := range sizes {
		sizes[k] = math.Abs(e)
	}
	p.scale = min(p.scale, max(p.scale/100, outlierFactor*stats.Quantile(sizes, outlierShare)))
}

// polish minimizes, and then walks over the whole lags on either side while that
// helps. Under a limit the loss is a staircase in the delay, with no slope to follow.
func (p *Fit) polish(start point) trial {
	best := p.minimize(start, p.free)
	if !slices.Contains(p.free, rise) {
		return best
	}
	for _, step := range []float64{-1 / p.Rate, 1 / p.Rate} {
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
func (p *Fit) leastLoss() float64 { return 1e-12 * float64(p.Count) }

// minimize also tries the nearest whole lag. The loss has a kink at each, where
// a descent stalls.
func (p *Fit) minimize(start point, free []parameter) trial {
	best := p.descend(start, free)
	if math.Abs(math.Remainder(best.x[delay]*p.Rate, 1)) < 0.1 && slices.Contains(free, delay) {
		if whole := p.atWholeLag(best.x, free); whole.loss < best.loss {
			return whole
		}
	}
	return best
}

// atWholeLag is the best fit whose dead time is the whole steps nearest to x's.
func (p *Fit) atWholeLag(x point, free []parameter) trial {
	whole := math.Round(x[delay]*p.Rate) / p.Rate
	x[delay], x[settle] = whole, max(0, x[settle]+x[delay]-whole)
	return p.descend(x, without(free, delay))
}

func without(free []parameter, fixed parameter) []parameter {
	return slices.DeleteFunc(slices.Clone(free), func(i parameter) bool { return i == fixed })
}

// descend is the Levenberg-Marquardt method, kept within the bounds.
func (p *Fit) descend(start point, free []parameter) trial {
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
		enough := converged*best.loss/min(manyReadings, float64(p.Count)) + p.leastLoss()*1e-6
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
func (p *Fit) differentiate(x point, free []parameter) {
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
func (p *Fit) normal(free []parameter) (normal [parameters]point) {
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
