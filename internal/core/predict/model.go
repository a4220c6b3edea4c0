// Package predict says what each feature should read, given the commands.
//
// A feature that has a command of its own follows it through a lag. A ridge
// regression on all commands then corrects that, and predicts the other features.
// Readings only set the start, so a lasting change shows for as long as it lasts,
// which a prediction from the last reading would hide.
package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Model is everything that a Predictor needs.
type Model struct {
	Rate       float64
	Axes       []Axis
	Correction Correction
}

// Correction explains every feature by all inputs. It is zero in a version-1 model.
type Correction struct {
	// Scales holds a large value of each feature's command, then of each control,
	// then of each feature's reading. Those that are not zero mark the inputs. Readings
	// are inputs only on a robot without commands.
	Scales []float64
	// Regression maps the regressors to what the lags leave of each feature.
	Regression stats.Regression
	Coverage   Coverage
}

// Reading is one sample of a robot. A nil Command is all zero.
type Reading struct {
	Values, Command, Controls []float64
}

// at returns the reading's value at a place in Correction.Scales.
func (r *Reading) at(place, controls int) float64 {
	switch n := len(r.Values); {
	case place >= n+controls:
		return r.Values[place-n-controls]
	case place >= n:
		return r.Controls[place-n]
	case r.Command != nil:
		return r.Command[place]
	}
	return 0
}

// Check names the first thing that makes the model unusable.
func (m *Model) Check(features []string, controls int) error {
	if len(m.Axes) != len(features) {
		return fmt.Errorf("the model has %d axes for %d features", len(m.Axes), len(features))
	}
	for i := range m.Axes {
		if err := m.Axes[i].check(); err != nil {
			return fmt.Errorf("the model of %s: %w", features[i], err)
		}
	}
	// Only a version-1 model lacks both, so a file that has lost either is refused.
	if slices.ContainsFunc(m.Axes, func(a Axis) bool { return (a.Scale > 0) != m.Corrected() }) {
		return errors.New("the model has a feature's scale without its correction, or the reverse")
	}
	if !m.Corrected() {
		return nil
	}
	c := &m.Correction
	if err := stats.CheckArray("list of scales", c.Scales, 2*len(features)+controls); err != nil {
		return err
	}
	if err := c.Regression.Check("correction", regressorCount(m.Inputs()), len(features)); err != nil {
		return err
	}
	return c.Coverage.check(m.Inputs())
}

// Corrected is false for a version-1 model.
func (m *Model) Corrected() bool { return len(m.Correction.Scales) > 0 }

// Inputs counts the signals that explain the others.
func (m *Model) Inputs() int { return len(m.places()) }

// NeedsCommands is false for a model that was fitted without any.
func (m *Model) NeedsCommands() bool {
	scales := m.Correction.Scales
	return !m.Corrected() || slices.ContainsFunc(scales[:max(0, len(scales)-len(m.Axes))], stats.Positive)
}

// Explanatory reports whether a feature is itself an input, and so is not predicted.
func (m *Model) Explanatory(i int) bool {
	return m.Corrected() && m.Correction.Scales[m.controls()+len(m.Axes)+i] > 0
}

func (m *Model) controls() int { return len(m.Correction.Scales) - 2*len(m.Axes) }

// places lists the inputs' places in Correction.Scales.
func (m *Model) places() []int {
	var places []int
	for place, scale := range m.Correction.Scales {
		if scale > 0 {
			places = append(places, place)
		}
	}
	return places
}
