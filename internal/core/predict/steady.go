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
		b.inputs[k].stand(1, 1)
		m.Correction.Regression.Predict(b.expand(), forward)
		b.inputs[k].stand(-1, -1)
		m.Correction.Regression.Predict(b.expand(), backward)
		b.inputs[k].stand(0, 0)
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

// SteadyTerms returns the regressors that belong to one input alone, where it is held at x of its scale.
// First is their place among all the regressors.
func SteadyTerms(m *Model, input int, x float64) (first int, terms []float64) {
	b := newBasis(m)
	b.inputs[input].stand(x, x)
	return input * termsPerInput, b.expand()[input*termsPerInput:][:termsPerInput]
}
