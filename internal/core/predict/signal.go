package predict

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// restShare of a large command asks for no motion. Smoothers and joysticks
	// leave about this much instead of a clean zero.
	restShare = 1e-3
	// LeastNoise is the share of a large reading that is never called a change.
	LeastNoise = 0.002
)

// Signal is the model of one signal.
type Signal struct {
	Response response.Response
	// Ensemble holds fits to bootstrap resamples. Their spread, and the Curve's
	// doubt, are the model's ignorance.
	Ensemble []response.Response
	Curve    Curve
	// Offset is the resting value of a signal that was never commanded.
	Offset float64
	// MinCommand and MaxCommand bound the familiar commands, and MaxStep how far
	// a familiar command lies from the one that the robot has reached.
	MinCommand, MaxCommand, MaxStep float64
	// Horizon is the response time, in seconds, over which residuals are averaged.
	Horizon float64
	// Noise is the spread of that average, and Jitter that of one reading about it.
	Noise, Jitter Spread
	// Limits are the sums at which the sequential tests alarm, in the order
	// weaker, stronger, slower, higher, lower, noisier.
	Limits []float64
	// Scale is a large reading, so that nothing depends on the unit.
	Scale float64
	// Tolerance is the share of the response by which other days may differ.
	Tolerance float64
	// Wander is how far the residual strays for seconds on end in healthy driving, in
	// standard deviations, and Gusts by what share its jitter then grows. White noise has neither.
	Wander, Gusts float64
	// Constant marks a signal that never varied in training.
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

func (s Spread) valid() bool {
	return stats.Positive(s.Base) && min(s.Speed, s.Transient, s.Motion, s.Manoeuvre) >= 0 &&
		stats.Finite(s.Speed+s.Transient+s.Motion+s.Manoeuvre)
}

func (a *Signal) check() error {
	for _, member := range append([]response.Response{a.Response}, a.Ensemble...) {
		if err := member.Check(); err != nil {
			return err
		}
	}
	if err := a.Curve.check(); err != nil {
		return err
	}
	switch {
	case !stats.AllFinite([]float64{a.Offset, a.MinCommand, a.MaxCommand, a.MaxStep}) || a.MinCommand > 0 ||
		a.MaxCommand < 0:
		return errors.New("the offset, the step and the command range must be finite, and the range must include zero")
	case !stats.Positive(a.Horizon) || a.Horizon > longestHorizon:
		return fmt.Errorf("the horizon must be above 0 and at most %g s", longestHorizon)
	case !a.Noise.valid() || !a.Jitter.valid():
		return errors.New("noise and jitter must be finite and not negative, with a positive base")
	case !(stats.Positive(a.Scale) && a.Tolerance >= 0 && a.Tolerance < 1):
		return errors.New("the scale must be finite and positive, and the tolerance from 0 to below 1")
	case !(a.Wander >= 0 && a.Gusts >= 0 && stats.Finite(a.Wander+a.Gusts)):
		return errors.New("wander and gusts must be finite and not negative")
	}
	return nil
}

// Commanded reports whether the training log commanded this signal at all.
func (a *Signal) Commanded() bool { return a.span() > a.restCommand() }

// TopSpeed is the steady response to the largest familiar command, or else a large reading.
func (a *Signal) TopSpeed() float64 {
	if !a.Commanded() {
		return a.Scale
	}
	return math.Abs(a.Response.Gain) * a.reach()
}

func (a *Signal) span() float64  { return a.MaxCommand - a.MinCommand }
func (a *Signal) reach() float64 { return max(a.MaxCommand, -a.MinCommand) }

// largeCommand is the yardstick of commands.
func (a *Signal) largeCommand() float64 { return cmp.Or(a.reach(), 1) }

// restCommand is the largest command that asks for no motion.
func (a *Signal) restCommand() float64 { return restShare * a.largeCommand() }
