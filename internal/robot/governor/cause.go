package governor

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// departureSigmas is a residual, in standard deviations, that a healthy signal does not keep up.
	departureSigmas = 4.0
	// fading is what a second near its prediction takes from a signal's count of seconds.
	fading = 0.5
)

// departure is how far, as a share of a signal's scale, and for how many seconds a residual
// must stray to count.
type departure struct{ share, seconds float64 }

var (
	// A change of braking shows only for a moment of each stop.
	ofForward = departure{share: 0.02, seconds: 0.1}
	// A turn that is off by a tenth takes the robot off its path, however briefly.
	ofSteering = departure{share: 0.1, seconds: 0.1}
	// A gyro or a wheel's rate is held as closely, but a load may jolt it.
	ofRate = departure{share: 0.1, seconds: 0.5}
	// A load that changes the braking also adds to currents, torques and the like.
	ofEffort = departure{share: 0.3, seconds: 0.5}
)

// cause tells an alarm that the governor models from one that it does not: the forward
// speed must have changed, and every other signal must keep to its prediction.
type cause struct {
	forward []string
	// commanded are the forward speeds that the model predicts from commands of their own.
	commanded, others []signal
	// culprit is the signal that an alarm or a caution names.
	culprit string
}

type signal struct {
	departure
	signal int
	scale  float64
	// strayed is its fading count of seconds. Departed holds until the flag drops, or a reset.
	strayed  float64
	departed bool
}

func newCause(model ood.Info, forward []string) cause {
	c := cause{forward: forward}
	for i, described := range model.Signals {
		s := signal{departure: ofEffort, signal: i, scale: model.Scales[i]}
		if described.Motion {
			s.departure = ofSteering
		} else if described.Unit == "rad/s" {
			s.departure = ofRate
		}
		if !slices.Contains(forward, described.Name) {
			c.others = append(c.others, s)
		} else if described.Motion {
			s.departure = ofForward
			c.commanded = append(c.commanded, s)
		}
	}
	return c
}

// observe takes the verdict on a reading that lasted dt seconds, and whether the forward speed has settled.
func (c *cause) observe(status *ood.Status, dt float64, settled bool) {
	for i := range c.commanded {
		// The drop to the cautious limit may be harder than any braking in training.
		c.commanded[i].observe(status, dt, !status.Fallback)
	}
	// While the speed changes, new brakes explain an odd current or acceleration, but never an odd turn.
	counts := settled || c.veers(status)
	for i := range c.others {
		c.others[i].observe(status, dt, counts)
	}
	c.culprit = ""
	if status.State == ood.StateAlarm || status.State == ood.StateSevere {
		c.culprit = status.Cause.Signal
	} else if flagged(status) {
		c.culprit = status.Event.Cause.Signal
	}
}

// veers reports whether a turn is off, if only by what a healthy robot shows as it swerves.
func (c *cause) veers(status *ood.Status) bool {
	return slices.ContainsFunc(c.others, func(s signal) bool {
		return s.departure == ofSteering && math.Abs(status.Residuals[s.signal]) > s.share*s.scale
	})
}

func (s *signal) observe(status *ood.Status, dt float64, counts bool) {
	if counts && status.Driving {
		sigma := math.Hypot(status.Noise[s.signal], status.Ignorance[s.signal])
		if math.Abs(status.Residuals[s.signal]) <= max(departureSigmas*sigma, s.share*s.scale) {
			dt *= -fading
		}
		s.strayed = between(s.strayed+dt, 0, 2*s.seconds)
	}
	s.departed = s.strayed >= s.seconds || s.departed && status.Fallback && status.State != ood.StateRecovering
}

func departed(s signal) bool { return s.departed }

// reason is Governing if the alarm is one to govern. Weakened says that the brakes are known to have changed.
func (c *cause) reason(weakened bool) Reason {
	switch {
	case c.culprit == "":
		return Unexplained
	case slices.ContainsFunc(c.others, departed):
		return Unmodelled
	case weakened || slices.Contains(c.forward, c.culprit) || slices.ContainsFunc(c.commanded, departed):
		return Governing
	}
	return Unchanged
}
