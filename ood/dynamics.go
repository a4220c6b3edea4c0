package ood

import (
	"errors"
	"fmt"
	"math"
)

// Dynamics asks whether the robot responds to its commands as it did. It
// predicts each velocity from the commands alone, scores the residual, and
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
	// the alarm comes from Axis.Limits.
	Threshold float64
	Budget    Budget
	Signals   Signals
	Cadence   Cadence
}

// Axis is the model of one feature.
type Axis struct {
	Response Response
	// Ensemble holds fits to bootstrap resamples. Their spread, and the Curve's
	// doubt, are the model's ignorance.
	Ensemble []Response
	Curve    Curve
	// Offset is the resting value of a feature that was never commanded.
	Offset float64
	// MinCommand and MaxCommand bound the familiar commands, and MaxStep how far
	// a familiar command lies from the one that the robot has reached.
	MinCommand, MaxCommand, MaxStep float64
	// Horizon is the response time, in seconds, over which residuals are averaged.
	Horizon float64
	// Noise is the spread of that average, and Jitter that of one reading about it.
	Noise, Jitter Spread
	Vibration     Vibration
	// Limits are the sums at which the sequential tests alarm, in the order
	// weaker, stronger, slower, higher, lower, noisier, smoother.
	Limits []float64
}

// Budget is a promise about false alarms, and the evidence behind it.
type Budget struct {
	// PerHour is the most false alarms to expect in an hour of driving.
	PerHour float64
	// Low and High are a 90% interval on the true rate, for driving like the log's.
	Low, High float64
	// Extrapolated says that the log was too short to show so rare an event, so
	// the limits come from a model of the tail.
	Extrapolated bool
}

// HoursToCount is the driving that a log needs for its limits to be set by
// counting: with less, no alarm in all of it would still prove too little.
func (b Budget) HoursToCount() float64 {
	return -math.Log(1-confidence) / b.PerHour
}

// Info implements Model.
func (d *Dynamics) Info() Info {
	return Info{
		Method: MethodDynamics, Features: d.Features, Rate: d.Rate, Samples: d.Samples, Threshold: d.Threshold,
		Covariance: d.Covariance, Signals: d.Signals, NeedsCommands: true, Cadence: d.Cadence,
	}
}

// Validate implements Model.
func (d *Dynamics) Validate() error {
	_, err := d.newDetector()
	return err
}

// maxRate bounds the memory that a model file can ask for, with longestDelay.
const maxRate = 100_000

func (d *Dynamics) check() error {
	if err := d.Info().validate(); err != nil {
		return err
	}
	if d.Rate > maxRate {
		return fmt.Errorf("the model's rate of %g readings a second is above %d", d.Rate, maxRate)
	}
	if len(d.Axes) != len(d.Features) {
		return fmt.Errorf("the model has %d axes for %d features", len(d.Axes), len(d.Features))
	}
	for i, axis := range d.Axes {
		if err := axis.check(); err != nil {
			return fmt.Errorf("the model of %s: %w", d.Features[i], err)
		}
	}
	return nil
}

func (a *Axis) check() error {
	for _, response := range append([]Response{a.Response}, a.Ensemble...) {
		if err := response.check(); err != nil {
			return err
		}
	}
	if err := a.Curve.check(); err != nil {
		return err
	}
	if !allFinite([]float64{a.Offset, a.MinCommand, a.MaxCommand, a.MaxStep}) || a.MinCommand > 0 || a.MaxCommand < 0 {
		return errors.New("the offset, the step and the command range must be finite, and the range must include zero")
	}
	if !positive(a.Horizon) || a.Horizon > longestHorizon {
		return fmt.Errorf("the horizon must be above 0 and at most %g s", longestHorizon)
	}
	if !a.Noise.valid() || !a.Jitter.valid() {
		return errors.New("noise and jitter must be finite and not negative, with a positive base")
	}
	if !a.Vibration.valid() {
		return errors.New("vibration needs a positive level and speed and a slope of 0 to 1, or a level of 0")
	}
	if err := checkArray("list of limits", a.Limits, int(changes)); err != nil {
		return err
	}
	for _, limit := range a.Limits {
		if limit <= 0 {
			return fmt.Errorf("every limit must be positive, not %g", limit)
		}
	}
	return nil
}

// Commanded reports whether the training log commanded this feature at all.
func (a *Axis) Commanded() bool {
	return a.span() > restCommand
}

func (a *Axis) span() float64 { return a.MaxCommand - a.MinCommand }

// topSpeed is the steady response to the largest familiar command.
func (a *Axis) topSpeed() float64 {
	return math.Abs(a.Response.Gain) * max(a.MaxCommand, -a.MinCommand)
}

// smoothing is the weight of a new reading in the average over the horizon.
func (a *Axis) smoothing(rate float64) float64 {
	return approach(a.Horizon, rate)
}
