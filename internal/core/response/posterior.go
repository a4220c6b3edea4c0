package response

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// credibility is the probability of an Estimate's interval.
	credibility = 0.9
	// Errors are taken as independent between this many blocks of a log, each of
	// at least blockSeconds, which outlasts a wheeled robot's response.
	blocks, blockSeconds = 30, 2
	// A parameter is pinned down if its interval is narrower than its size. For a
	// time, vagueSeconds, vagueSteps or half the robot's response time will do.
	vagueSeconds = 0.3
	vagueSteps   = 1.5
	// leastExplained is the share of the motion that a response must explain. By
	// chance, some delay explains a tenth of a short log of unrelated commands.
	leastExplained = 0.25
)

// Estimate is a parameter's most likely value, and its 90% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// At95 widens the interval to the 95% of every other figure, as for a normal tail.
func (e Estimate) At95() stats.Interval {
	factor := distuv.UnitNormal.Quantile(0.975) / distuv.UnitNormal.Quantile((1+credibility)/2)
	return stats.Interval{Low: e.Value - factor*(e.Value-e.Low), High: e.Value + factor*(e.High-e.Value)}
}

// Posterior is what a log says of each parameter of an Response. One that it
// does not pin down is nil.
type Posterior struct {
	Gain         *Estimate `json:"gain"`
	Delay        *Estimate `json:"delay"`
	TimeConstant *Estimate `json:"time_constant"`
	Slew         *Estimate `json:"slew"`
	Brake        *Estimate `json:"brake"`
}

// Parameter is one entry of a Posterior.
type Parameter struct {
	// Name is its key in JSON.
	Name, Unit string
	Estimate   *Estimate
}

// Parameters lists the entries in the order of a Response's fields.
func (p Posterior) Parameters() []Parameter {
	return []Parameter{
		{"gain", "reading per unit of command", p.Gain}, {"delay", "s", p.Delay}, {"time_constant", "s", p.TimeConstant},
		{"slew", "command units a second", p.Slew}, {"brake", "command units a second", p.Brake},
	}
}

// span is the ends of one parameter's interval, each with the best of the others.
type span [2]point

// spans approximates each parameter's marginal posterior, under flat priors, by
// its profile likelihood. Unlike a normal approximation, that follows the ridge
// along which delay trades with the time constant, and stops at a bound.
func (p *Fit) spans(best trial) (spans [parameters]span) {
	p.evaluate(&p.errors, best.x)
	p.differentiate(best.x, p.free)
	var shifts [parameters]point
	var rises point
	z := distuv.StudentsT{Sigma: 1, Nu: float64(min(blocks, p.Count-len(p.free)))}.Quantile((1 + credibility) / 2)
	for _, i := range p.free {
		var direction point
		direction[i] = 1
		weights, variance := p.variance(best, p.free, direction)
		rises[i] = z * z * variance / weights[i]
		floats.ScaleTo(shifts[i][:], z*math.Sqrt(variance)/weights[i], weights[:])
	}
	if slices.Contains(p.free, rise) {
		// Limits make the loss rough, and the slopes at one point may then miss how
		// a parameter's errors correlate. All are given the worst.
		copy(rises[:], slices.Repeat([]float64{largest(rises)}, len(rises)))
	}
	for _, i := range p.free {
		spans[i] = span{p.profile(best, i, -1, shifts[i], rises[i]), p.profile(best, i, 1, shifts[i], rises[i])}
	}
	return spans
}

// variance is that of a weighted sum of the parameters, given the errors and
// slopes at the best fit. It is the larger of two estimates: the sandwich over
// blocks of readings, which allows for errors that are correlated in time, and
// the textbook's, which holds where the blocks are too few. The weights say how
// the parameters move with that sum.
func (p *Fit) variance(best trial, free []parameter, sum point) (weights point, variance float64) {
	weights = solve(p.normal(free), free, sum, 1e-12)
	var sandwich float64
	for from, block := 0, max(p.Count/blocks, p.Steps(blockSeconds)); from < p.Count; from += block {
		var pull float64
		for _, i := range free {
			to := min(from+block, p.Count)
			pull += weights[i] * floats.Dot(p.slopes[i][from:to], p.errors[from:to])
		}
		sandwich += pull * pull
	}
	textbook := floats.Dot(weights[:], sum[:]) * (best.loss + p.leastLoss()) / float64(p.Count)
	return weights, max(sandwich, textbook) * float64(p.Count) / float64(p.Count-len(free))
}

// profile moves one parameter to one side, refitting the others, until the loss
// has risen that much or the parameter meets its bound. It starts with the shift
// that would do so if the problem were linear.
func (p *Fit) profile(best trial, i parameter, side float64, shift point, rise float64) point {
	const tries, tolerance = 8, 0.04
	room := math.Abs(best.x[i] - p.high[i])
	if side < 0 {
		room = best.x[i] - p.low[i]
	}
	if !(shift[i] > 0 && room > 0) {
		end := best.x
		end[i] += side * room
		return end
	}
	// The root of the rise grows about in proportion to the distance.
	type probe struct{ distance, root float64 }
	inside, outside := probe{}, probe{distance: math.Inf(1)}
	from, distance := best.x, min(shift[i], room, 0.5)
	var end point
	for range tries {
		start := from
		if inside.distance == 0 {
			for _, j := range p.free {
				start[j] = max(p.low[j], min(p.high[j], start[j]+side*shift[j]*min(distance/shift[i], 0.5/largest(shift))))
			}
		}
		start[i] = max(p.low[i], min(p.high[i], best.x[i]+side*distance))
		f := p.minimize(start, without(p.free, i))
		root := math.Sqrt(max(0, f.loss-best.loss) / rise)
		if end = f.x; math.Abs(root-1) < tolerance || root < 1 && distance == room {
			break
		}
		if root < 1 {
			inside, from = probe{distance, root}, f.x
		} else {
			outside = probe{distance, root}
		}
		if math.IsInf(outside.distance, 1) {
			distance = min(room, distance/max(root, 0.2))
		} else {
			distance = inside.distance + (outside.distance-inside.distance)*max(0.15, (1-inside.root)/(outside.root-inside.root))
		}
	}
	return end
}

func largest(x point) float64 { return floats.Norm(x[:], math.Inf(1)) }

// Posterior keeps the parameters that the log pins down. It also reports whether
// the delay may lie beyond the search, which spoils them all.
func (p *Fit) Posterior() (posterior Posterior, longer bool) {
	best := p.best
	responseTime := best.x[delay] + best.x[settle] + best.x[rise]/2
	spans, vague := p.spans(best), max(vagueSeconds, vagueSteps/p.Rate, responseTime/2)
	bounded := func(i parameter) bool { return spans[i][1][i] < p.high[i]*(1-1e-9) }
	estimate := func(i parameter, of func(Response) float64, absolute, relative float64) *Estimate {
		value, a, b := of(p.response(best.x)), of(p.response(spans[i][0])), of(p.response(spans[i][1]))
		e := Estimate{value, min(value, a, b), max(value, a, b)}
		if !slices.Contains(p.free, i) || !bounded(i) || !(e.High-e.Low < max(absolute, relative*math.Abs(e.Value))) {
			return nil
		}
		return &e
	}
	unmoved := p.evaluate(&p.trial, point{gain: p.low[gain]})
	if best.loss < (1-leastExplained)*unmoved.loss && bounded(settle) {
		posterior.Gain = estimate(gain, func(r Response) float64 { return r.Gain }, 0, 1)
	}
	// Without a change of command, all timing rests on the guess at the earlier ones.
	if posterior.Gain == nil || !p.Varied {
		return posterior, false
	}
	if !bounded(delay) && spans[delay][0][delay] > p.high[delay]/2 {
		return Posterior{}, true
	}
	posterior.Delay = estimate(delay, func(r Response) float64 { return r.Delay }, vague, 0)
	posterior.TimeConstant = estimate(settle, func(r Response) float64 { return r.TimeConstant }, vague, 1)
	posterior.Slew = estimate(rise, func(r Response) float64 { return r.Slew }, 0, 1)
	posterior.Brake = estimate(fall, func(r Response) float64 { return r.Brake }, 0, 1)
	return posterior, false
}

// Stepwise gives the response at its nearest whole lag as dv/dt = thrust u - drag v, with 95% intervals.
func (p *Fit) Stepwise() (thrust, drag Estimate) {
	whole, free := p.atWholeLag(p.best.x, p.free), without(p.free, delay)
	p.evaluate(&p.errors, whole.x)
	p.differentiate(whole.x, free)
	around := func(value float64, slopes point) Estimate {
		_, variance := p.variance(whole, free, slopes)
		bounds := stats.Normal(value, math.Sqrt(variance))
		return Estimate{value, bounds.Low, bounds.High}
	}
	steady, rate := p.Response().Gain, 1/(whole.x[settle]+1/p.Rate)
	return around(steady*rate, point{gain: steady / p.best.x[gain] * rate, settle: -steady * rate * rate}),
		around(rate, point{settle: -rate * rate})
}

// Rounded gives the interval's ends, rounded outward to the digits that its width
// deserves.
func (e Estimate) Rounded() (low, high string) {
	const most = 6
	digits := int(max(1, min(most, 1-math.Floor(math.Log10(e.High-e.Low)))))
	unit := math.Pow10(digits)
	return strconv.FormatFloat(math.Floor(e.Low*unit)/unit, 'f', digits, 64),
		strconv.FormatFloat(math.Ceil(e.High*unit)/unit, 'f', digits, 64)
}
