// Package governor decides how fast a robot may still drive under a caution or an alarm: the
// highest speed from which it stops within a set distance, with a set probability.
// It learns that from how the robot has braked since it became abnormal. It does no
// I/O, reads no clock, and has no say in the latch.
package governor

import (
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Config says what a stop must achieve.
type Config struct {
	// Distance is the metres from a command of zero to rest.
	Distance float64
	// Probability is that of keeping within it.
	Probability float64
}

// DefaultConfig returns half a metre, 99 times in 100.
func DefaultConfig() Config { return Config{Distance: 0.5, Probability: 0.99} }

// Validate names a setting that is out of range.
func (c Config) Validate() error {
	if !(c.Distance > 0 && c.Distance < math.Inf(1)) {
		return fmt.Errorf("the governor's stopping distance must be positive and finite, not %g", c.Distance)
	}
	if !(c.Probability >= 0.5 && c.Probability < 1) {
		return fmt.Errorf("the governor's probability must be at least 0.5 and below 1, not %g", c.Probability)
	}
	return nil
}

// Reason says why there is a limit, or none.
type Reason string

// The reasons, worded for diagnostics.
const (
	Governing   Reason = "governing"
	Idle        Reason = "no alarm to govern"
	Unhealthy   Reason = "the inputs cannot be trusted"
	Untested    Reason = "no recent braking to judge by"
	Unsure      Reason = "the braking fits no response"
	Frozen      Reason = "the speed does not answer the commands"
	Unchanged   Reason = "the forward speed responds as in training"
	Unmodelled  Reason = "more than the forward speed is wrong"
	Unexplained Reason = "it is not known what changed"
)

// Limit is the governor's decision.
type Limit struct {
	// Speed is the highest command, in m/s. It is NaN unless Reason is Governing.
	Speed  float64
	Reason Reason
}

func none(reason Reason) Limit { return Limit{math.NaN(), reason} }

// Reading is the forward motion at one time.
type Reading struct {
	// Time is in seconds, on the readings' clock.
	Time float64
	// Command is what the base was told up to now.
	Command float64
	// Speeds is what the robot does, by two sensors. One must see the ground, since locked
	// wheels look like perfect brakes. Either may: the one that shows the worse brakes decides.
	Speeds [2]float64
	// Suspended marks an e-stop, or a reading whose command is not known.
	Suspended bool
}

// Governor follows one robot. It is not safe for concurrent use.
type Governor struct {
	estimators [2]*estimator
	cause      cause
}

// New returns a governor that gives no limit yet. The model is the monitor's, and
// speeds names the signals behind Reading.Speeds.
func New(c Config, model ood.Info, speeds [2]string) (*Governor, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return &Governor{[2]*estimator{newEstimator(c), newEstimator(c)}, newCause(model, speeds[:])}, nil
}

// Step takes a reading and the monitor's verdict on it. It does not allocate.
func (g *Governor) Step(r Reading, status *ood.Status) Limit {
	dt := r.Time - g.estimators[0].last.Time
	if !(dt > 0 && dt <= longestGap) {
		dt = 0
	}
	for i, e := range g.estimators {
		e.step(motion{Time: r.Time, Command: r.Command, Speed: r.Speeds[i], Suspended: r.Suspended}, status)
	}
	g.cause.observe(status, dt, g.estimators[0].settled() && g.estimators[1].settled())
	return g.limit()
}

// Check takes a verdict that came without a reading, and returns the limit that
// still stands. Anything but a caution or an alarm on healthy inputs ends it.
func (g *Governor) Check(status *ood.Status) Limit {
	for _, e := range g.estimators {
		e.check(status)
	}
	return g.limit()
}

// Restart forgets the braking, as for a new run. Like the latch, the alarm's cause stays.
func (g *Governor) Restart() {
	for _, e := range g.estimators {
		e.restart()
	}
}

// Estimate returns the likeliest response behind a limit. It says nothing of Slew.
func (g *Governor) Estimate() response.Response { return g.stricter().estimate() }

func (g *Governor) limit() Limit {
	e := g.stricter()
	limit, reason := e.limit, g.cause.reason(e.weakened())
	if limit.Reason == Idle || limit.Reason == Unhealthy || reason == Governing {
		return limit
	}
	return none(reason)
}

// stricter returns the estimator that gives no limit, or else the lower.
func (g *Governor) stricter() *estimator {
	first, second := g.estimators[0], g.estimators[1]
	if first.limit.Reason != Governing || first.limit.Speed <= second.limit.Speed {
		return first
	}
	return second
}
