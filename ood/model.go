package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"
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
}

// Info is what every model says of itself.
type Info struct {
	Method string
	// Features gives the order of a sample's entries. A fit drops constant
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
}

// detector turns samples into scores and evidence for one Monitor.
type detector interface {
	// step scores a finite sample, dt seconds after the last, into status.
	// Where suspended is set, it adds nothing to the evidence.
	step(s Sample, dt float64, suspended bool, status *Status)
	// resync forgets the robot's motion, after a break in the readings.
	resync()
	// acquit forgets the evidence.
	acquit()
	// window is the number of readings that make one full judgement.
	window() int
	// cause says which feature carries the evidence, and which way it moved.
	cause(status *Status) string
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
	return i.Cadence.validate()
}

// checkArray checks one of a model's flat arrays.
func checkArray(name string, values []float64, want int) error {
	if len(values) != want {
		return fmt.Errorf("the model's %s has %d values, but needs %d", name, len(values), want)
	}
	if !allFinite(values) {
		return fmt.Errorf("the model's %s holds a value that is not finite", name)
	}
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func positive(x float64) bool { return x > 0 && finite(x) }

func allFinite(values []float64) bool {
	for _, x := range values {
		if !finite(x) {
			return false
		}
	}
	return true
}
