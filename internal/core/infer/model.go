// Package infer estimates a simulator's parameters from a robot's signals, by simulation-based inference.
//
// Every signal and command is smoothed, and joined by its derivative. Over the last seconds of driving, each signal
// and its derivative are regressed on all the rest. Those coefficients say how the robot behaves, whatever
// it was told to do.
// A ridge regression, fitted on episodes whose parameters are known, maps them to the parameters.
package infer

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// The logs tell a parameter if they explain toldShare of its variance.
const toldShare = 0.5

// Parameter is one that the simulator randomized.
type Parameter struct {
	Name string
	// Low and High bound it in training. Least and Greatest also hold what lessons have shown to be harmless.
	Low, High, Least, Greatest float64
	// Power is that of the Box-Cox transform in which it is estimated, and Spread the estimate's standard deviation there.
	Power, Spread float64
	// Explained is the share of its variance that was explained on episodes which the regression never saw.
	Explained float64
	// Twin names a parameter that the logs cannot tell from this one, or is "".
	Twin string
	// Given that twin, this one is known to PairSpread, and moves by Slope for each unit of it.
	Slope, PairSpread float64
}

// Told reports whether the logs can tell the parameter. One that they cannot is never judged.
func (p *Parameter) Told() bool { return p.Explained >= toldShare }

// transform is that of Box and Cox. It makes an effect that goes as log x or 1/x linear.
func (p *Parameter) transform(x float64) float64 {
	if p.Power == 0 {
		return math.Log(x)
	}
	return (math.Pow(x, p.Power) - 1) / p.Power
}

// value is the inverse. It stays within reach times the range of training, which 1/x would leave for infinity.
func (p *Parameter) value(y float64) float64 {
	const reach = 10
	if p.Power == 1 {
		return y + 1
	}
	y = stats.Clamp(y, p.transform(p.Low/reach), p.transform(p.High*reach))
	if p.Power == 0 {
		return math.Exp(y)
	}
	return math.Pow(1+p.Power*y, 1/p.Power)
}

// Model is everything that an Estimator needs.
type Model struct {
	Parameters []Parameter
	// Scales holds the spread of each command, and then of each signal. Zero leaves one out.
	Scales []float64
	// Prior, row-major, is the covariance of the features in training.
	Prior []float64
	// Weights holds, for each parameter, an intercept and then a weight for each coefficient.
	Weights []float64
	// Interactions corrects those estimates by their products, since a load also adds to the rolling resistance.
	Interactions stats.Regression
	// Seconds is the driving behind a typical estimate in training.
	Seconds float64
}

// products appends those of each two estimates, and their squares. They count from the middle of their
// range, in halves of it.
func (m *Model) products(x, estimates []float64) []float64 {
	standard := func(k int) float64 {
		p := &m.Parameters[k]
		low, high := p.transform(p.Low), p.transform(p.High)
		return (2*estimates[k] - low - high) / (high - low)
	}
	for i := range estimates {
		for j := range i + 1 {
			x = append(x, standard(i)*standard(j))
		}
	}
	return x
}

func (m *Model) index(name string) int {
	return slices.IndexFunc(m.Parameters, func(p Parameter) bool { return p.Name == name })
}

func (m *Model) pairs() int { return len(m.Parameters) * (len(m.Parameters) + 1) / 2 }

// shape counts the features, and those of them that belong to signals.
func (m *Model) shape(signals int) (features, targets int) {
	return 2 * floats.Count(stats.Positive, m.Scales), 2 * floats.Count(stats.Positive, m.Scales[len(m.Scales)-signals:])
}

// Check names the first thing that makes the model unusable.
func (m *Model) Check(signals, controls int) error {
	if err := stats.CheckArray("estimator's scales", m.Scales, 2*signals+controls); err != nil {
		return err
	}
	for _, p := range m.Parameters {
		ordered := p.Least <= p.Low && p.Low <= p.High && p.High <= p.Greatest && stats.Finite(p.Greatest-p.Least)
		paired := m.index(p.Twin) >= 0 && stats.Positive(p.PairSpread) && stats.Finite(p.Slope)
		transforms := p.Power == 1 || (p.Power == 0 || p.Power == -1) && p.Least > 0
		if !ordered || !transforms || !stats.Positive(p.Spread) || p.Twin != "" && !paired {
			return fmt.Errorf("the model's ranges, power or spread of the parameter %s make no sense", p.Name)
		}
	}
	features, targets := m.shape(signals)
	if targets == 0 || !stats.Positive(m.Seconds) {
		return errors.New("the model's estimator needs a signal, and a positive number of seconds")
	}
	return errors.Join(stats.CheckArray("estimator's prior", m.Prior, features*features),
		m.Interactions.Check("estimator's interactions", m.pairs(), len(m.Parameters)),
		stats.CheckArray("estimator's weights", m.Weights, len(m.Parameters)*(1+targets*features)))
}
