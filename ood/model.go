package ood

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// The names of the two methods, as Info.Method gives them.
const (
	MethodGaussian = "gaussian"
	MethodDynamics = "dynamics"
)

// Model is a fitted description of normal driving. It never changes, so many monitors may
// share one. The zero Model is none.
type Model fitted.Sealed[Signal]

// model is what a Model hides.
type model fitted.Model[Signal]

func (m Model) open() *model { return (*model)(fitted.Open(m)) }

// seal returns the model, if it is usable.
func (m *model) seal() (Model, error) {
	if _, err := m.prepared(); err != nil {
		return Model{}, err
	}
	return Model(fitted.Seal(fitted.Model[Signal](*m))), nil
}

// newModel begins the model of a log's signals.
func newModel(log Log) *model {
	m := &model{Signals: slices.Clone(log.Signals), Controls: slices.Clone(log.Controls)}
	for i := range m.Signals {
		m.Signals[i].KeepConstant = false
	}
	return m
}

// Info is what a model says of itself.
type Info struct {
	Method string
	// Signals and Controls give the order of a sample's entries. A fit may drop constant
	// signals, so there may be fewer than the log had.
	Signals, Controls []Signal
	// Rate is the training log's, in readings a second.
	Rate float64
	// Samples counts the readings that the fit used.
	Samples int
	// Threshold is the score above which a reading exceeds.
	Threshold float64
	// Covariance, row-major, is that of Status.Residuals in typical training
	// conditions. Their mean is zero.
	Covariance []float64
	// Scales holds a large reading of each signal, or zero where the model keeps none.
	Scales []float64
	// NeedsCommands says that a sample without its commands cannot be scored.
	NeedsCommands bool
	// Modes names the normals of a model that has several.
	Modes []string
	// Parameters are those that the model estimates.
	Parameters []Parameter
}

// Index returns the place of a signal in a sample, or -1.
func (i Info) Index(name string) int { return slices.Index(Names(i.Signals), name) }

// Info describes a valid model.
func (m Model) Info() Info { return m.open().info() }

func (m *model) info() Info {
	info := Info{
		Method: MethodGaussian, Signals: slices.Clone(m.Signals), Controls: slices.Clone(m.Controls),
		Rate: m.Rate, Samples: m.Samples, Threshold: m.Threshold, Covariance: slices.Clone(m.Covariance()),
		Parameters: m.parameters(),
	}
	for i := range m.Signals {
		info.Scales = append(info.Scales, m.Scale(i))
	}
	for _, normal := range m.Normals {
		info.Method = MethodDynamics
		info.NeedsCommands = info.NeedsCommands || m.complete(normal.Model).NeedsCommands()
		if normal.Mode != "" && !slices.Contains(info.Modes, normal.Mode) {
			info.Modes = append(info.Modes, normal.Mode)
		}
	}
	return info
}

// Validate names the first thing that makes the model unusable.
func (m Model) Validate() error {
	_, err := m.open().prepared()
	return err
}

// detector turns samples into scores and evidence for one Monitor.
type detector interface {
	// step scores a finite sample, dt seconds after the last, into status.
	// Where suspended is set, it adds nothing to the evidence.
	step(s Sample, dt float64, suspended bool, status *Status)
	// resync forgets the robot's motion, after a break in the readings.
	resync()
	// forget clears the evidence.
	forget()
	// abrupt reports whether a signal has lately failed to follow its own command.
	abrupt() bool
	// window is the number of readings that make one full judgement.
	window() int
	// explain says which signal carries the evidence and which way it moved, and in what driving.
	explain(status *Status) (Cause, Symptom)
	// outdates reports whether explain has something better to say than a cause does.
	outdates(cause *Cause) bool
	// acquit returns how much a signal's last value speaks against a symptom, as a log-likelihood ratio.
	acquit(symptom *Symptom, signal int, value float64) float64
	// gauges returns, for each signal, what tells from it whether the robot moves.
	gauges() []gauge
}

// prepared checks the model, and returns the paced copy that its detectors share.
func (m *model) prepared() (*model, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	paced := m.paced()
	if m.Gaussian != nil {
		_, err := newGaussianDetector(paced)
		return paced, err
	}
	return paced, paced.prepareDynamics()
}

// newDetector is for a prepared model.
func (m *model) newDetector() detector {
	if m.Gaussian != nil {
		detector, _ := newGaussianDetector(m) // one has been made before
		return detector
	}
	return newDynamicsDetector(m)
}

func (m *model) check() error {
	if m == nil {
		return errors.New("there is no model")
	}
	names, c := Names(slices.Concat(m.Signals, m.Controls)), m.Cadence
	for k, name := range names {
		if slices.Index(names, name) != k {
			return fmt.Errorf("the model has two signals named %s", name)
		}
	}
	switch {
	case len(m.Signals) == 0:
		return errors.New("the model has no signals")
	case !stats.Positive(m.Rate):
		return fmt.Errorf("the model's rate must be positive and finite, not %g", m.Rate)
	case m.Group < 0 || float64(m.Group) > m.Rate:
		return fmt.Errorf("the model's group of %d readings must not be negative, nor last over a second", m.Group)
	case !stats.Positive(m.Threshold):
		return fmt.Errorf("the model's threshold must be positive and finite, not %g", m.Threshold)
	case m.Stillness != nil && len(m.Stillness) != len(m.Signals):
		return fmt.Errorf("the model gives the stillness of %d signals, and has %d", len(m.Stillness), len(m.Signals))
	case !(c.Slowest >= 0 && c.Longest >= 0 && c.Fastest >= c.Slowest && stats.Finite(c.Fastest+c.Longest)):
		return fmt.Errorf("the model's cadence must be finite and not negative, with its slowest first, not %+v", c)
	}
	return nil
}
