// Package governor decides how fast a robot may still drive after an alarm: the
// highest speed from which it stops within a set distance, with a set probability.
// It learns that from how the robot has braked since it became abnormal. It does no
// I/O, reads no clock, and has no say in the latch.
package governor

import (
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// tick is the seconds between the estimator's steps, whatever the readings' rate.
	tick = 0.04
	// longestGap is the seconds between readings beyond which the motion is unknown.
	longestGap = 0.5
	// MaxAge is the seconds after the last braking at which the estimate is stale.
	// The drop to the cautious limit that follows is the next test of the brakes.
	MaxAge = 30.0
	// slowing is the least excess of speed, in m/s, that counts as braking.
	slowing = 0.05
	// undershoot is the deepest dip, in m/s, that is put down to the speed loop.
	undershoot = 0.15
	// steadyShare is how far command and speed may move in a second and still give
	// the gain, and gainMemory the seconds of such driving that it rests on.
	steadyShare = 0.1
	gainMemory  = 3.0
	// Outside these gains, the sensor is more likely wrong than the robot.
	leastGain, mostGain = 0.5, 2.0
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
	Governing Reason = "governing"
	Idle      Reason = "no alarm to govern"
	Unhealthy Reason = "the inputs cannot be trusted"
	Untested  Reason = "no recent braking to judge by"
	Unsure    Reason = "the braking fits no response"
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
	// Command is what the base was told up to now, and Speed what it does over the
	// ground. Wheel odometry will not do: locked wheels look like perfect brakes.
	Command, Speed float64
	// Suspended marks an e-stop, or a reading whose command is not known.
	Suspended bool
}

// Governor follows one robot. It is not safe for concurrent use.
type Governor struct {
	posterior posterior
	limit     Limit

	last      Reading
	started   bool
	sinceTick float64
	// commands and speeds hold the latest ticks, newest first.
	commands, speeds [delays]float64
	// doubtful counts the ticks until they hold no suspended one.
	doubtful int
	// product and square are the fading sums behind the gain.
	product, square float64
	braking         bool
	brakedAt        float64
	// direction is 1 while it brakes from driving forwards, and -1 from reversing.
	direction float64
}

// New returns a governor that gives no limit yet.
func New(c Config) (*Governor, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return &Governor{posterior: newPosterior(c), limit: none(Idle)}, nil
}

// Step takes a reading and the monitor's verdict on it. It does not allocate.
func (g *Governor) Step(r Reading, status *ood.Status) Limit {
	if math.IsNaN(0 * (r.Time + r.Command*r.Command + r.Speed*r.Speed)) {
		g.Restart()
		g.limit = none(Unhealthy)
		return g.limit
	}
	if dt := r.Time - g.last.Time; !g.started || dt < 0 || dt > longestGap {
		g.Restart()
		g.begin(r)
	}
	g.Check(status)
	alarmed := status.State == ood.StateAlarm && status.Fault == ood.FaultNone
	learning := alarmed || suspect(status)
	dt := r.Time - g.last.Time
	for g.sinceTick += dt; g.sinceTick >= tick; {
		g.sinceTick -= tick
		g.advance(r.Command, r.Speed-(r.Speed-g.last.Speed)*g.sinceTick/dt, r.Suspended, learning)
	}
	g.last = r
	if r.Time-g.brakedAt > MaxAge {
		g.posterior.forget()
	}
	if alarmed {
		g.limit = g.decide(r)
	}
	return g.limit
}

// Check takes a verdict that came without a reading, and returns the limit that
// still stands. Anything but an alarm on healthy inputs ends it.
func (g *Governor) Check(status *ood.Status) Limit {
	switch {
	case suspect(status) && g.limit.Reason == Idle: // no limit, but the evidence stays
	case status.State != ood.StateAlarm:
		g.withdraw(Idle)
	case status.Fault != ood.FaultNone:
		g.withdraw(Unhealthy)
	case g.limit.Reason == Idle:
		g.limit = none(Untested)
	}
	return g.limit
}

// suspect marks a reading that is already abnormal, though no alarm has come. An unbroken
// run of them up to an alarm shows the changed robot; anything earlier may show the old one.
func suspect(status *ood.Status) bool {
	return status.State == ood.StateNormal && status.Fault == ood.FaultNone && status.Score > status.Threshold
}

// Restart forgets everything, as for a new run.
func (g *Governor) Restart() {
	g.started, g.product, g.square = false, 0, 0
	g.withdraw(Idle)
}

func (g *Governor) withdraw(reason Reason) {
	g.posterior.forget()
	g.braking, g.limit = false, none(reason)
}

// Estimate returns the likeliest response behind a limit. It says nothing of Slew.
func (g *Governor) Estimate() ood.Response {
	h, gain := g.posterior.likeliest(), g.gain()
	return ood.Response{Gain: gain, Delay: float64(h.delay) * tick, TimeConstant: h.timeConstant, Brake: h.brake / gain}
}

func (g *Governor) begin(r Reading) {
	g.started, g.last, g.sinceTick = true, r, 0
	for i := range g.commands {
		g.commands[i], g.speeds[i] = r.Command, r.Speed
	}
}

// advance is one tick.
func (g *Governor) advance(command, speed float64, suspended, learning bool) {
	copy(g.commands[1:], g.commands[:])
	copy(g.speeds[1:], g.speeds[:])
	g.commands[0], g.speeds[0] = command, speed
	if g.doubtful = max(0, g.doubtful-1); suspended {
		g.doubtful = delays
	}
	if g.doubtful == 0 && math.Abs(command) > slowing && steady(&g.commands) && steady(&g.speeds) {
		const kept = 1 - tick/gainMemory
		g.product, g.square = kept*g.product+command*speed, kept*g.square+command*command
	}
	wasBraking := g.braking
	if g.braking = learning && g.doubtful == 0 && g.slowingDown(); !g.braking {
		return
	}
	if !wasBraking {
		g.posterior.anchor(g.speeds[1])
		g.direction = math.Copysign(1, g.speeds[1])
	}
	g.posterior.update(&g.commands, g.gain(), g.withoutUndershoot(speed))
	g.brakedAt = g.last.Time
}

// withoutUndershoot takes out a dip below every recent command. A speed loop ends its
// braking that way, which no hypothesis explains and which lengthens no stop.
func (g *Governor) withoutUndershoot(speed float64) float64 {
	lowest := math.Inf(1)
	for _, command := range g.commands {
		lowest = min(lowest, g.direction*g.gain()*command)
	}
	return speed + g.direction*between(lowest-g.direction*speed, 0, undershoot)
}

func steady(history *[delays]float64) bool {
	return math.Abs(history[0]-history[delays-1]) <= steadyShare*math.Abs(history[0])
}

// slowingDown reports whether the command has lately fallen, or the robot is faster than it.
func (g *Governor) slowingDown() bool {
	exceeds := func(value, target float64) bool {
		return math.Copysign(1, value)*(value-target) > slowing && math.Abs(value) > slowing
	}
	return exceeds(g.speeds[0], g.gain()*g.commands[0]) ||
		slices.ContainsFunc(g.commands[1:], func(past float64) bool { return exceeds(past, g.commands[0]) })
}

// gain is the steady speed for a command of 1, and 1 until that has been seen.
func (g *Governor) gain() float64 {
	if g.square == 0 {
		return 1
	}
	return g.product / g.square
}

func (g *Governor) decide(r Reading) Limit {
	gain := g.gain()
	switch {
	case r.Suspended:
		return none(Unhealthy)
	case !g.posterior.tested():
		return none(Untested)
	case !g.posterior.fits() || !(gain >= leastGain && gain <= mostGain):
		return none(Unsure)
	}
	// A robot that falls short of its command may stop doing so, and gets no credit for it.
	return Limit{g.posterior.safeSpeed() / max(1, gain), Governing}
}
