package predict

import (
	"math"
	"slices"
)

// Distances here are logarithms of ratios, unless they are said to be in scales.
const (
	// Inputs are unfamiliar unfamiliarDistance beyond the points' spacing, which is at least leastSpacing.
	unfamiliarDistance, leastSpacing = 0.2, 0.25
	// A response may be weaker once its own command is deadBandDistance from any that was
	// held, or the inputs together are cornerDistance beyond the spacing.
	deadBandDistance, cornerDistance = 0.25, 0.4
	// clipFactor makes up for the knee, which understates the ratio of small commands.
	clipFactor = 1.4
	// steerFactor leaves room for steering that falls off a little faster than the speed.
	steerFactor = 1.2
	// The regression does not extrapolate. It counts for half at beyondShare of a scale
	// outside its range, and ever less from gapDistance to a command that was held.
	beyondShare, gapDistance, gapSteepness = 0.07, 0.5, 4
	// An input is in use from usedShare of its scale.
	usedShare = 0.15
)

// allowForGaps weighs the inputs' familiarity, and adds slack for commands at which the
// log never stayed. A response may be anything from proportional to an input to
// independent of it.
func (p *Predictor) allowForGaps() {
	near, familiar := &p.neighbours, &p.model.Correction.Familiar
	near.follow(p.position(), p.model.Rate, p.age == 0)
	joint := max(0, near.ratio-max(familiar.RatioSpacing, leastSpacing))
	p.Unfamiliar = p.Unfamiliar || joint > unfamiliarDistance
	p.Familiarity = near.familiarity(familiar) / (1 + p.beyond*p.beyond/(beyondShare*beyondShare))
	for i := range p.lags {
		if p.novelty[i] > 0 && !p.lags[i].model.Commanded() { // a command that is no input at all
			p.Familiarity *= 1 - p.novelty[i]
		}
	}
	for k, gap := range near.gaps {
		i := p.basis.inputs[k].place
		if i >= len(p.lags) {
			break
		}
		p.Unfamiliar = p.Unfamiliar || gap > unfamiliarDistance
		// Below a known command the response may be clipped, and so stronger. It is weaker in
		// a dead band, where wheels share a limit, or as steering is at a lower speed.
		weaker := 1 - 1/growth(max(0, gap-deadBandDistance, joint-cornerDistance))
		for j, slowest := range p.slowest[k] {
			if speed := math.Abs(p.basis.inputs[j].state); speed < slowest && slowest >= usedShare {
				weaker = max(weaker, min(1, steerFactor*(1-speed/slowest)))
			}
		}
		l, e := &p.lags[i], &p.Expected[i]
		l.above, l.below = max(l.above*(1-p.fading), growth(clipFactor*max(gap, joint))-1), max(l.below*(1-p.fading), weaker)
		if far := gap/gapDistance - 1; far > 0 {
			p.Familiarity /= 1 + far*far*gapSteepness
		}
		// The lag and the correction may be wrong apart, where they cancel in training.
		size := max(math.Abs(e.Response), math.Abs(l.fitted.Reading())+math.Abs(p.correction[i]))
		e.Slack = max(e.Slack, size*l.below)
		e.Headroom = math.Copysign(max(0, size*l.above-e.Slack), e.Response)
	}
}

// growth is exp(d), nearly, for the distances that matter.
func growth(d float64) float64 { return 1 + d*(1+d/2) }

// slowest returns, for each input, the least size at which each other one was held
// while it was in use. That is zero for itself, and where it was never in use.
func (c *Familiar) slowest(inputs int) [][]float64 {
	table := make([][]float64, inputs)
	for k := range table {
		for point := range slices.Chunk(c.Points, 2*inputs) {
			if math.Abs(point[k]) < usedShare {
				continue
			}
			if table[k] == nil {
				table[k] = slices.Repeat([]float64{math.Inf(1)}, inputs)
			}
			for j := range table[k] {
				table[k][j] = min(table[k][j], math.Abs(point[j]))
			}
			table[k][k] = 0
		}
	}
	return table
}

// position is where the inputs stand, as one of the familiar points. A command counts as
// it is, and a reading without its noise.
func (p *Predictor) position() []float64 {
	inputs := len(p.basis.inputs)
	for k := range p.basis.inputs {
		in := &p.basis.inputs[k]
		p.point[k], p.point[inputs+k] = in.raw, in.filtered[2]
		if in.place >= p.model.commands() {
			p.point[k] = in.state
		}
	}
	return p.point
}
