package predict

import (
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
	// LargestSag is the share of its voltage by which a healthy supply may be off.
	LargestSag = 0.25
	// LeastNoise is the share of a large reading that is never called a change.
	LeastNoise = 0.002
)

// Signal is the model of one signal.
type Signal struct {
	Response response.Response
	Zero     Zero
	// Offset is the resting value of a signal that was never commanded. A position and its command count from it.
	Offset float64
	// MinCommand and MaxCommand bound the commands in the log.
	MinCommand, MaxCommand float64
	// Horizon is the response time, in seconds, over which residuals are averaged.
	Horizon float64
	// Noise is the spread of that average, and Jitter that of one reading about it.
	Noise, Jitter Spread
	// Scale is a large reading, so that nothing depends on the unit.
	Scale float64
	// FullScale is the greatest Scale among the axes of its sensor, which share its errors. Only a fit uses it.
	FullScale float64
	// Constant marks a signal that never varied in training.
	Constant bool
	// Supply marks the voltage of a supply. It is not watched, but explains why the others are a little off.
	Supply bool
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
	if err := a.Response.Check(); err != nil {
		return err
	}
	switch {
	case !stats.Finite(a.Offset+a.span()) || a.MinCommand > 0 || a.MaxCommand < 0:
		return errors.New("the offset and the command range must be finite, and the range must include zero")
	case !stats.Positive(a.Horizon) || a.Horizon > longestHorizon:
		return fmt.Errorf("the horizon must be above 0 and at most %g s", longestHorizon)
	case !a.Noise.valid() || !a.Jitter.valid():
		return errors.New("noise and jitter must be finite and not negative, with a positive base")
	case !stats.Positive(a.Scale):
		return errors.New("the scale must be finite and positive")
	case !stats.Finite(a.Zero.Rest+a.Zero.Range) || a.Zero.Range < 0:
		return errors.New("the zero must be finite, and its range not negative")
	}
	return nil
}

// Commanded reports whether the training log commanded this signal at all.
func (a *Signal) Commanded() bool { return a.span() > 0 }

// centre is the value from which the signal's command counts.
func (a *Signal) centre() float64 {
	if a.Commanded() {
		return a.Offset
	}
	return 0
}

// TopSpeed is the steady response to the largest familiar command, or else a large reading.
func (a *Signal) TopSpeed() float64 {
	if !a.Commanded() {
		return a.Scale
	}
	return math.Abs(a.Response.Gain) * a.reach()
}

func (a *Signal) span() float64  { return a.MaxCommand - a.MinCommand }
func (a *Signal) reach() float64 { return max(a.MaxCommand, -a.MinCommand) }
