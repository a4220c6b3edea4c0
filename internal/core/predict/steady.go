package predict

import "math"

// SteadyStates returns what each signal settles at with no input, and how far from that
// the inputs can hold it together. The model has been checked.
func SteadyStates(m *Model) (rest, reach []float64) {
	n := len(m.Signals)
	rest, reach = make([]float64, n), make([]float64, n)
	b := newBasis(m)
	m.Correction.Regression.Predict(b.expand(), rest)
	forward, backward := make([]float64, n), make([]float64, n)
	for k := range b.inputs {
		b.inputs[k].hold(1)
		m.Correction.Regression.Predict(b.expand(), forward)
		b.inputs[k].hold(-1)
		m.Correction.Regression.Predict(b.expand(), backward)
		b.inputs[k].hold(0)
		for i := range reach {
			reach[i] += max(math.Abs(forward[i]-rest[i]), math.Abs(backward[i]-rest[i]))
		}
	}
	for i := range m.Signals {
		signal := &m.Signals[i]
		rest[i] += signal.Offset
		if signal.Commanded() || m.Explanatory(i) {
			rest[i], reach[i] = 0, signal.TopSpeed()
		}
	}
	return rest, reach
}

// hold makes it as if the input had always been x.
func (in *input) hold(x float64) {
	in.raw = x
	in.start(x)
}
