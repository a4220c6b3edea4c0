package predict

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// timeConstants, in seconds, are those of each input's low-pass filters.
var timeConstants = [...]float64{0.1, 0.3, 1}

const (
	// termsPerInput are its value, the filters, the lag's state and slope, and three bends.
	termsPerInput = 1 + len(timeConstants) + 2 + 3
	// frictionShare of a large input is where the bend for dry friction is half done.
	frictionShare = 0.1
	// Products grow with the square of the inputs, and outrun any log: more than
	// fewInputs get only plain ones, and more than manyInputs none.
	fewInputs, manyInputs = 3, 8
	// Two inputs are mostly a speed and a turn. Each wheel's friction then changes sides
	// where the one is about wheelShare of the other, which gives wheelTerms more bends.
	wheelShare, wheelTerms = 0.25, 4
	// largestInput, in large values, keeps a wild one from lingering in the filters.
	largestInput = 10
	// ContextTerms is the length of each input's part of Predictor.Context.
	ContextTerms = 3
)

// input is the recent history of one signal that explains others, in units of its scale.
type input struct {
	place        int
	scale        float64
	raw          float64
	filtered     [len(timeConstants)]float64
	state, slope float64 // of its signal's lag, or else of the middle filter
}

// basis turns the inputs into regressors.
type basis struct {
	inputs     []input
	weights    [len(timeConstants)]float64
	regressors []float64
}

// RegressorCount is the number of regressors that so many inputs give.
func RegressorCount(inputs int) int {
	pairs := inputs * (inputs - 1) / 2
	switch {
	case inputs <= fewInputs:
		pairs *= 3
	case inputs > manyInputs:
		pairs = 0
	}
	if inputs == 2 {
		pairs += wheelTerms
	}
	return termsPerInput*inputs + pairs
}

// linearTerms lists the regressors that are the inputs' states. A fit favours them, or it would share
// a plain proportion among the bends, and be wrong wherever the log has a gap.
func linearTerms(inputs int) (places []int) {
	for k := range inputs {
		places = append(places, k*termsPerInput+1+len(timeConstants))
	}
	return places
}

func newBasis(m *Model) basis {
	b := basis{regressors: make([]float64, RegressorCount(m.Inputs()))}
	for _, place := range m.places() {
		b.inputs = append(b.inputs, input{place: place, scale: m.Correction.Scales[place]})
	}
	for k, timeConstant := range timeConstants {
		b.weights[k] = stats.Approach(timeConstant, m.Rate)
	}
	return b
}

func (in *input) start(x float64) {
	in.state, in.slope = x, 0
	for k := range in.filtered {
		in.filtered[k] = x
	}
}

func (in *input) filter(weights *[len(timeConstants)]float64) {
	for k, weight := range weights {
		in.filtered[k] += weight * (in.raw - in.filtered[k])
	}
}

// expand fills the regressors, whose number and order are part of the model file's format.
// The bends and products are those of friction, drag,
// speed times steering, and wheels that share a limit.
func (b *basis) expand() []float64 {
	x := b.regressors[:0]
	for i := range b.inputs {
		in := &b.inputs[i]
		g, size, f := in.state, math.Abs(in.state), &in.filtered
		x = append(x, in.raw-f[0], f[0]-f[1], f[1]-f[2], g-f[1], g, in.slope, size, friction(g), g*size)
	}
	for i := range b.inputs {
		g := b.inputs[i].state
		for j := 0; j < i && len(b.inputs) <= manyInputs; j++ {
			h := b.inputs[j].state
			if x = append(x, g*h); len(b.inputs) <= fewInputs {
				x = append(x, g*math.Abs(h), math.Abs(g)*h)
			}
		}
	}
	if len(b.inputs) == 2 {
		g, h := b.inputs[0].state, b.inputs[1].state
		x = append(x, friction(g+wheelShare*h), friction(g-wheelShare*h), friction(h+wheelShare*g), friction(h-wheelShare*g))
	}
	return x
}

func friction(speed float64) float64 { return speed / (math.Abs(speed) + frictionShare) }

// activity is how fast the robot moves and how much that is changing, over all inputs.
func (b *basis) activity() (motion, manoeuvre float64) {
	for i := range b.inputs {
		in := &b.inputs[i]
		change := in.filtered[0] - in.filtered[2]
		motion, manoeuvre = motion+in.state*in.state, manoeuvre+change*change
	}
	return math.Sqrt(motion), math.Sqrt(manoeuvre)
}

// stand makes it as if the input had lately stepped to now, and had been at before over the last second.
func (in *input) stand(now, before float64) {
	in.raw, in.filtered = now, [...]float64{now, (now + before) / 2, before}
	in.state, in.slope = in.filtered[1], now-before
}
