package ood

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

// The parts of a Dynamics model.
type (
	// Axis is the model of one feature: its Response, the range of its commands, its
	// Noise and the Limits of its tests.
	Axis = predict.Axis
	// Response is how a feature follows its own command: a Delay, a first-order lag
	// with a TimeConstant, whose rate Slew and Brake may limit, and then a Gain.
	Response = predict.Response
	// Simulator runs a Response from its commands, one reading at a time.
	Simulator = predict.Simulator
	// Curve is how a Response's gain varies with the command.
	Curve = predict.Curve
	// Spread is a standard deviation that grows with speed and during a change of speed.
	Spread = predict.Spread
	// Vibration is how much a feature of a version-1 model usually shakes.
	Vibration = predict.Vibration
	// Correction explains every feature by all commands, and knows which are familiar.
	Correction = predict.Correction
	// Slow is the test for small lasting changes, over all features.
	Slow = evidence.Slow
	// Budget is a promise about false alarms, PerHour of driving, and the evidence behind it.
	Budget = evidence.Budget
)

// Dynamics asks whether the robot responds to its commands as it did. It
// predicts each feature from the commands alone, scores the residual, and
// alarms when a sequential test finds a lasting change in it.
type Dynamics struct {
	Features []string
	Rate     float64
	// Samples counts the readings taken while driving.
	Samples int
	// Axes holds one entry per feature.
	Axes []Axis
	// Covariance, row-major, is that of the residuals in typical driving.
	Covariance []float64
	// Threshold is exceeded by 1% of held-out scores. It is a guide for plots:
	// the alarm comes from the tests' limits.
	Threshold float64
	Budget    Budget
	Signals   Signals
	Cadence   Cadence
	Stillness []Stillness
	// Correction and Slow are zero in a version-1 model.
	Correction Correction
	Slow       Slow
	// Mode names the normal that the fields above describe, and Others are further ones.
	Mode   string
	Others []Normal
}

// Normal is one way for a robot to be healthy, such as empty or loaded. Its fields
// are those of Dynamics. Several may share a Mode, which may be "".
type Normal struct {
	Mode       string
	Axes       []Axis
	Covariance []float64
	Correction Correction
	Slow       Slow
}

// These bound the memory and the time that a model file can ask for.
const (
	maxRate    = 100_000
	maxNormals = 32
)

// Normals lists all of the model's normals.
func (d *Dynamics) Normals() []Normal {
	return append([]Normal{{d.Mode, d.Axes, d.Covariance, d.Correction, d.Slow}}, d.Others...)
}

// SetNormals replaces them. There must be at least one.
func (d *Dynamics) SetNormals(normals []Normal) {
	first := normals[0]
	d.Mode, d.Axes, d.Covariance, d.Correction, d.Slow = first.Mode, first.Axes, first.Covariance, first.Correction, first.Slow
	d.Others = append([]Normal(nil), normals[1:]...)
}

func (n Normal) model(rate float64) *evidence.Model {
	return &evidence.Model{Model: predict.Model{Rate: rate, Axes: n.Axes, Correction: n.Correction}, Covariance: n.Covariance, Slow: n.Slow}
}

func newNormal(mode string, m *evidence.Model) Normal {
	return Normal{mode, m.Axes, m.Covariance, m.Correction, m.Slow}
}

// Info implements Model.
func (d *Dynamics) Info() Info {
	info := Info{
		Method: MethodDynamics, Features: d.Features, Rate: d.Rate, Samples: d.Samples, Threshold: d.Threshold,
		Covariance: d.Covariance, Signals: d.Signals, Cadence: d.Cadence, Stillness: d.Stillness,
	}
	for _, normal := range d.Normals() {
		info.NeedsCommands = info.NeedsCommands || normal.model(d.Rate).NeedsCommands()
		if normal.Mode != "" && !slices.Contains(info.Modes, normal.Mode) {
			info.Modes = append(info.Modes, normal.Mode)
		}
	}
	for _, axis := range d.Axes {
		info.Scales = append(info.Scales, axis.Scale)
	}
	return info
}

// Validate implements Model.
func (d *Dynamics) Validate() error {
	_, err := d.newDetector()
	return err
}

func (d *Dynamics) check() error {
	if err := d.Info().validate(); err != nil {
		return err
	}
	if d.Rate > maxRate {
		return fmt.Errorf("the model's rate of %g readings a second is above %d", d.Rate, maxRate)
	}
	if len(d.Others) >= maxNormals {
		return fmt.Errorf("the model has %d normals, and may have %d: fit a new one on all the logs", 1+len(d.Others), maxNormals)
	}
	return nil
}

func (d *Dynamics) watch(m *evidence.Model) (*evidence.Detector, error) {
	return evidence.New(m, d.Features, len(d.Signals.Controls()))
}

func (s *Sample) reading() predict.Reading {
	return predict.Reading{Values: s.Values, Command: s.Command, Controls: s.Controls}
}
