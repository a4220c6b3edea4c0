package evidence

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

// causeSeconds is the memory of a cause.
const causeSeconds = 2.0

// A slower response is the likeliest cause in a change of speed, so it need explain only closeShare of what
// another does.
const closeShare = 0.99

// largestStretch is the greatest change of a gain, as a share of it, that a cause names.
const largestStretch = 3

// Change is one way in which a signal can differ from training.
type Change int

// The changes.
const (
	Weaker Change = iota
	Stronger
	Slower
	Higher
	Lower
	Noisier
	Smoother
)

func (c Change) String() string {
	return [...]string{
		"responds less than in training", "responds more than in training", "responds more slowly than in training",
		"is higher than the commands explain", "is lower than the commands explain",
		"is noisier than in training", "vibrates less than in training",
	}[c]
}

// OfVibration tells a change of vibration from one of level.
func (c Change) OfVibration() bool { return c >= Noisier }

// Finding is the likeliest cause of the evidence.
type Finding struct {
	Signal int
	Change Change
	// Size is how far the signal has lately been from normal, in its own unit. For
	// Noisier and Smoother it is the ratio to the normal, or zero where that is not known.
	Size float64
}

// departure sums up one signal's recent residuals. Each counts by its squared z, so that the healthy
// readings before a change do not dilute it.
type departure struct {
	power, squares float64
	// cross holds the products of the residual with each shape that could explain it, and own their squares.
	// The shapes are a constant, the response, and the change that a slower response would make.
	cross, own [3]float64
}

func (p *departure) add(smoothing, z, residual float64, e *predict.Expectation) {
	weight := z * z
	p.power += smoothing * (weight - p.power)
	p.squares += smoothing * (weight*residual*residual - p.squares)
	for k, shape := range [...]float64{1, e.Response, e.Slower} {
		p.cross[k] += smoothing * (weight*residual*shape - p.cross[k])
		p.own[k] += smoothing * (weight*shape*shape - p.own[k])
	}
}

// finding takes the shape whose regression explains most of the residuals. If none explains half, they are noise.
func (p *departure) finding(signal int, commanded bool) Finding {
	var shares [3]float64
	for k, cross := range p.cross {
		// A response that would have to be stretched many times over explains nothing.
		if p.own[k] > 0 && (k != 1 || math.Abs(cross) < largestStretch*p.own[k]) {
			shares[k] = cross * cross / (p.own[k] * p.squares)
		}
	}
	level, gain, slower := shares[0], shares[1], shares[2]
	size := math.Copysign(math.Sqrt(max(level, gain, slower)*p.squares/p.power), p.cross[0])
	// In steady driving an offset and a gain look alike. A signal that follows a command more likely has the gain changed.
	gainLeads := gain > level || commanded && gain > level*level
	switch {
	case max(level, gain, slower) < 0.5:
		return Finding{signal, Noisier, 0}
	case slower > closeShare*max(level, gain) && p.cross[2] > 0:
		return Finding{signal, Slower, size}
	case gainLeads && p.cross[1] < 0:
		return Finding{signal, Weaker, size}
	case gainLeads:
		return Finding{signal, Stronger, size}
	case size < 0:
		return Finding{signal, Lower, size}
	}
	return Finding{signal, Higher, size}
}

// Explain names the signal that has lately been furthest from normal, in its own standard deviations. That
// is the one nearest to the fault, whichever test noticed. If none is plainly off, and most of the
// leading slow test's distance comes from vibration, the cause is the vibration that adds most.
func (d *Detector) Explain() Finding {
	n, leader := len(d.departures), 0
	for i := range n {
		if d.departures[i].power > d.departures[leader].power {
			leader = i
		}
	}
	found := d.departures[leader].finding(leader, d.model.Signals[leader].Commanded())
	if allowance := d.model.Allowances[leader]; found.Change != Noisier &&
		d.departures[leader].power > allowance*allowance {
		return found
	}
	for k := range d.slow {
		if d.model.Limits[slowTests+k].Evidence(d.statistics[slowTests+k]) < d.Evidence() {
			continue
		}
		shares := make([]float64, scoreKinds*n)
		d.slow[k].metric.Distance(d.slow[k].average, shares)
		vibration, shaken := floats.Sum(shares[vibrationScore*n:][:n]), floats.MaxIdx(shares[vibrationScore*n:][:n])
		if vibration <= floats.Sum(shares[:vibrationScore*n]) {
			break
		}
		if ratio := math.Exp(d.shaking[shaken]); ratio < 1 {
			return Finding{shaken, Smoother, ratio}
		}
		return Finding{shaken, Noisier, math.Exp(d.shaking[shaken])}
	}
	return found
}
