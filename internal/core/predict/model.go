// Package predict says what each signal should read, given the commands.
//
// A signal that has a command of its own follows it through a lag. A ridge
// regression on all commands then corrects that, and predicts the other signals.
// Readings only set the start, so a lasting change shows for as long as it lasts,
// which a prediction from the last reading would hide.
package predict

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Model is everything that a Predictor needs.
type Model struct {
	Rate       float64
	Signals    []Signal
	Correction Correction
	// Positions marks the commands that ask for a position, Motion the signals that say how the robot moves,
	// and Holds those that may stay anywhere at rest. They follow from the signals' descriptions, and are not stored.
	Positions, Motion, Holds []bool
}

// Correction explains every signal by all inputs.
type Correction struct {
	// Scales holds a large value of each command, and then of each reading. Those that are
	// not zero mark the inputs. Readings are inputs only on a robot without commands.
	Scales []float64
	// Regression maps the regressors to what the lags leave of each signal.
	Regression stats.Regression
	Familiar   Familiar
}

// Reading is one sample of a robot. A nil Command is all zero.
type Reading struct {
	Values, Command []float64
	// Steered says that a position command has just changed.
	Steered bool
}

func (r *Reading) command(i int) float64 {
	if r.Command == nil {
		return 0
	}
	return r.Command[i]
}

// input returns a reading's value at a place in Correction.Scales.
func (m *Model) input(r *Reading, place int) float64 {
	switch {
	case place < len(m.Signals):
		return r.command(place) - m.Signals[place].centre()
	case place < m.commands():
		return r.command(place)
	}
	return r.Values[place-m.commands()]
}

// Check names the first thing that makes the model unusable.
func (m *Model) Check(signals []string) error {
	if len(m.Signals) != len(signals) {
		return fmt.Errorf("the model describes %d signals, and has %d", len(m.Signals), len(signals))
	}
	for i := range m.Signals {
		if err := m.Signals[i].check(); err != nil {
			return fmt.Errorf("the model of %s: %w", signals[i], err)
		}
	}
	c := &m.Correction
	if err := stats.CheckArray("list of scales", c.Scales, m.commands()+len(signals)); err != nil {
		return err
	}
	if err := c.Regression.Check("correction", RegressorCount(m.Inputs()), len(signals)); err != nil {
		return err
	}
	return c.Familiar.check(m.Inputs())
}

// Inputs counts the signals that explain the others.
func (m *Model) Inputs() int { return len(m.places()) }

// NeedsCommands is false for a model that was fitted without any.
func (m *Model) NeedsCommands() bool {
	return slices.ContainsFunc(m.Correction.Scales[:m.commands()], stats.Positive)
}

// Explanatory reports whether a signal is itself an input, and so is not predicted.
func (m *Model) Explanatory(i int) bool { return m.Correction.Scales[m.commands()+i] > 0 }

func (m *Model) commands() int { return len(m.Positions) }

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
