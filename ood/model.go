package ood

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// The names of the two methods, as Info.Method gives them.
const (
	MethodGaussian = "gaussian"
	MethodDynamics = "dynamics"
)

// Model is a fitted description of normal driving: a *Gaussian or a *Dynamics.
// It does not change once fitted, so many monitors may share one.
type Model interface {
	Info() Info
	// Validate names the first thing that makes the model unusable.
	Validate() error
	newDetector() (detector, error)
	gauges() []gauge
}

// Info is what every model says of itself.
type Info struct {
	Method string
	// Features gives the order of a sample's entries. A fit may drop constant
	// features, so there may be fewer than the log had.
	Features []string
	// Rate is the training log's, in readings a second.
	Rate float64
	// Samples counts the readings that the fit used.
	Samples int
	// Threshold is the score above which a reading exceeds.
	Threshold float64
	// Covariance, row-major, is that of Status.Residuals in typical training
	// conditions. Their mean is zero.
	Covariance []float64
	// Signals gives the features' units and roles, and the controls.
	Signals Signals
	// NeedsCommands says that a sample without its commands cannot be scored.
	NeedsCommands bool
	// Modes names the normals of a model that has several.
	Modes []string
	// Cadence is how unevenly the training log's readings came.
	Cadence Cadence
	// Scales holds a large reading of each feature. It is nil or zero where the model keeps none.
	Scales []float64
	// Stillness says where each feature stood still in training. It is nil where that is not known.
	Stillness []Stillness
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
	// window is the number of readings that make one full judgement.
	window() int
	// explain says which feature carries the evidence and which way it moved, and in what driving.
	explain(status *Status) (cause string, symptom Symptom)
	// excuse lowers the evidence, and reports true, if a base that was late this once accounts for it.
	excuse() bool
	// acquit returns how much a feature's last value speaks against a symptom, as a log-likelihood ratio.
	acquit(symptom *Symptom, feature int, value float64) float64
}

func (i Info) validate() error {
	if len(i.Features) == 0 {
		return errors.New("the model has no features")
	}
	for k, name := range i.Features {
		if slices.Index(i.Features, name) != k {
			return fmt.Errorf("the model lists feature %s twice", name)
		}
	}
	if !positive(i.Rate) {
		return fmt.Errorf("the model's rate must be positive and finite, not %g", i.Rate)
	}
	if !positive(i.Threshold) {
		return fmt.Errorf("the model's threshold must be positive and finite, not %g", i.Threshold)
	}
	if i.Stillness != nil && len(i.Stillness) != len(i.Features) {
		return fmt.Errorf("the model gives the stillness of %d features, and has %d", len(i.Stillness), len(i.Features))
	}
	return i.Cadence.validate()
}

func finite(x float64) bool { return stats.Finite(x) }

func positive(x float64) bool { return stats.Positive(x) }

func allFinite(values []float64) bool { return stats.AllFinite(values) }
