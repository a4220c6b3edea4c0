// Package fitted holds the numbers that a fit finds. They are sealed inside an ood.Model, so that the
// detector can change without a change to the public API. Only this module can open the seal.
package fitted

import (
	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/infer"
)

// Numbers is a fitted model, but for the description of its signals. It has a Gaussian, or else Normals.
type Numbers struct {
	// Rate is the training log's, in readings a second, and Samples counts the readings that the fit used.
	Rate    float64
	Samples int
	// Threshold is the score above which a reading exceeds.
	Threshold float64
	Cadence   Cadence
	// Stillness has an entry for each signal, or none where it is not known.
	Stillness []Stillness

	Gaussian *Gaussian
	Normals  []Normal
	// Budget is the false alarms an hour that the limits were set for.
	Budget float64
	// Group is the number of readings that are averaged into one before they are judged, or zero for none.
	// The Cadence is then that of the groups.
	Group int
	// Estimator is nil unless the model was fitted on a simulator's parameters.
	Estimator *infer.Model
}

// Gaussian asks whether a reading is unusual. It alarms when Count of the last Window scores exceed.
type Gaussian struct {
	// Covariance is row-major.
	Mean, Covariance []float64
	Window, Count    int
}

// Normal is one way for a robot to be healthy, such as empty or loaded. Several may share a Mode, which may be "".
type Normal struct {
	Mode string
	evidence.Model
}

// Cadence is how unevenly the readings came in training. What was usual there is
// no fault later. The zero Cadence is that of an even rate.
type Cadence struct {
	// Slowest and Fastest bound the rate over any second, in readings a second.
	Slowest, Fastest float64
	// Longest is the interval, in seconds, up to which readings were usually apart.
	Longest float64
}

// Stillness says where a signal stood still in training. Wherever it never did, a
// reading that stays the same on a moving robot comes from a frozen sensor.
type Stillness uint8

// The kinds of stillness. The zero value also stands for a signal of which nothing is known.
const (
	StillAnywhere Stillness = iota
	StillAtZero
	StillNowhere
)

// Covariance is that of the residuals in typical driving, row by row.
func (n *Numbers) Covariance() []float64 {
	if n.Gaussian != nil {
		return n.Gaussian.Covariance
	}
	return n.Normals[0].Covariance
}

// Scale is a large reading of one signal, or zero where the model keeps none.
func (n *Numbers) Scale(signal int) float64 {
	if n.Gaussian != nil {
		return 0
	}
	return n.Normals[0].Signals[signal].Scale
}

// Model is the numbers and what they are of. S is ood.Signal, which this package cannot import.
type Model[S any] struct {
	Signals, Controls []S
	Numbers
}

// Sealed is what an ood.Model is made of.
type Sealed[S any] struct{ model *Model[S] }

// Seal hides a model.
func Seal[S any](model Model[S]) Sealed[S] { return Sealed[S]{&model} }

// Open returns what an ood.Model hides, or nil for the zero one. Monitors share it, so change only a copy.
func Open[M ~struct{ model *Model[S] }, S any](sealed M) *Model[S] { return Sealed[S](sealed).model }
