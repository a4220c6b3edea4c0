package predict

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// restShare of a large command asks for no motion. Smoothers and joysticks
	// leave about this much instead of a clean zero.
	restShare = 1e-3
	// LeastNoise is the share of a large reading that is never called a change.
	LeastNoise = 0.002
)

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
	// Scale is a large reading, so that nothing depends on the unit. It is zero in
	// a version-1 model, which takes readings and commands to be in SI units.
	Scale float64
	// Tolerance is the share of the response by which other days may differ.
	Tolerance float64
	// Wander is how far the residual strays for seconds on end in healthy driving, in
	// standard deviations, and Gusts by what share its jitter then grows. White noise has neither.
	Wander, Gusts float64
	// Constant marks a feature that never varied in training.
	Constant bool
	// Echo marks one that only repeated its command, and so shows nothing of the robot.
	Echo bool
}

// Spread is a standard deviation that grows with speed and during a change of speed:
// the root of the sum of Base², (Speed × response)² and (Transient × distance to target)²,
// and of the same two terms, Motion and Manoeuvre, for the robot as a whole.
type Spread struct {
	Base, Speed, Transient float64
	Motion, Manoeuvre      float64
}

// Vibration is the usual size of a feature's second difference in a version-1 model:
// Level at Speed and above, and less by Slope times the share of Speed that is missing.
// A zero Level is not watched, and later models leave vibration to the slow test.
type Vibration struct {
	Level, Speed, Slope float64
}

func (s Spread) valid() bool {
	return stats.Positive(s.Base) && min(s.Speed, s.Transient, s.Motion, s.Manoeuvre) >= 0 && stats.Finite(s.Speed+s.Transient+s.Motion+s.Manoeuvre)
}

func (v Vibration) valid() bool {
	return v.Level == 0 || (stats.Positive(v.Level) && stats.Positive(v.Speed) && v.Slope >= 0 && v.Slope <= 1)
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
	switch {
	case !stats.AllFinite([]float64{a.Offset, a.MinCommand, a.MaxCommand, a.MaxStep}) || a.MinCommand > 0 || a.MaxCommand < 0:
		return errors.New("the offset, the step and the command range must be finite, and the range must include zero")
	case !stats.Positive(a.Horizon) || a.Horizon > longestHorizon:
		return fmt.Errorf("the horizon must be above 0 and at most %g s", longestHorizon)
	case !a.Noise.valid() || !a.Jitter.valid():
		return errors.New("noise and jitter must be finite and not negative, with a positive base")
	case !a.Vibration.valid():
		return errors.New("vibration needs a positive level and speed and a slope of 0 to 1, or a level of 0")
	case !(a.Scale >= 0 && stats.Finite(a.Scale) && a.Tolerance >= 0 && a.Tolerance < 1):
		return errors.New("the scale must be finite and not negative, and the tolerance from 0 to below 1")
	case !(a.Wander >= 0 && a.Gusts >= 0 && stats.Finite(a.Wander+a.Gusts)):
		return errors.New("wander and gusts must be finite and not negative")
	}
	return nil
}

// Commanded reports whether the training log commanded this feature at all.
func (a *Axis) Commanded() bool { return a.span() > a.restCommand() }

// TopSpeed is the steady response to the largest familiar command, or else a large reading.
func (a *Axis) TopSpeed() float64 {
	if a.Scale > 0 && !a.Commanded() {
		return a.Scale
	}
	return math.Abs(a.Response.Gain) * a.reach()
}

func (a *Axis) span() float64  { return a.MaxCommand - a.MinCommand }
func (a *Axis) reach() float64 { return max(a.MaxCommand, -a.MinCommand) }

// largeCommand is the yardstick of commands.
func (a *Axis) largeCommand() float64 {
	if a.Scale == 0 {
		return 1
	}
	return cmp.Or(a.reach(), 1)
}

// restCommand is the largest command that asks for no motion.
func (a *Axis) restCommand() float64 { return restShare * a.largeCommand() }
