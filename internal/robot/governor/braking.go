package governor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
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
	// weakShare of the deceleration that it reached while normal is a robot whose brakes have changed.
	weakShare = 0.8
	// Outside these gains, the sensor is more likely wrong than the robot.
	leastGain, mostGain = 0.5, 2.0
)

// motion is the forward motion at one time, by one sensor. Its fields are those of Reading.
type motion struct {
	Time, Command, Speed float64
	Suspended            bool
}

// estimator learns from one sensor how the robot brakes.
type estimator struct {
	posterior posterior
	limit     Limit

	last      motion
	started   bool
	sinceTick float64
	// commands and speeds hold the latest ticks, newest first.
	commands, speeds [delays]float64
	// doubtful counts the ticks until they hold no suspended one.
	doubtful int
	// product and square are the fading sums behind the gain.
	product, square float64
	// hardest is the greatest deceleration, over a second, that it was asked for and reached while normal.
	hardest float64
	// answers is the command that the speed stood for when it last changed.
	answers  float64
	braking  bool
	brakedAt float64
	// direction is 1 while it brakes from driving forwards, and -1 from reversing.
	direction float64
}

func newEstimator(c Config) *estimator {
	return &estimator{posterior: newPosterior(c), limit: none(Idle)}
}

// step takes a reading and the monitor's verdict on it.
func (e *estimator) step(r motion, status *ood.Status) Limit {
	if math.IsNaN(0 * (r.Time + r.Command*r.Command + r.Speed*r.Speed)) {
		e.restart()
		e.limit = none(Unhealthy)
		return e.limit
	}
	if dt := r.Time - e.last.Time; !e.started || dt < 0 || dt > longestGap {
		e.restart()
		e.begin(r)
	}
	e.check(status)
	alarmed := flagged(status) && status.Fault == ood.FaultNone
	learning := alarmed || suspect(status)
	dt := r.Time - e.last.Time
	for e.sinceTick += dt; e.sinceTick >= tick; {
		e.sinceTick -= tick
		e.advance(r.Command, r.Speed-(r.Speed-e.last.Speed)*e.sinceTick/dt, r.Suspended, learning)
	}
	if r.Speed != e.last.Speed {
		e.answers = r.Speed / e.gain()
	}
	if status.State == ood.StateNormal && !learning && e.doubtful == 0 {
		e.hardest = max(e.hardest, min(deceleration(&e.commands), deceleration(&e.speeds)))
	}
	e.last = r
	if r.Time-e.brakedAt > MaxAge || e.frozen() {
		e.posterior.forget()
	}
	if alarmed {
		e.limit = e.decide(r)
	}
	return e.limit
}

// check takes a verdict that came without a reading, and returns the limit that
// still stands. Anything but a caution or an alarm on healthy inputs ends it.
func (e *estimator) check(status *ood.Status) Limit {
	switch {
	case suspect(status) && e.limit.Reason == Idle: // no limit, but the evidence stays
	case !flagged(status):
		e.withdraw(Idle)
	case status.Fault != ood.FaultNone:
		e.withdraw(Unhealthy)
	case e.limit.Reason == Idle:
		e.limit = none(Untested)
	}
	return e.limit
}

// flagged reports whether the evidence holds the robot to its cautious speed.
func flagged(status *ood.Status) bool {
	cautious := status.State == ood.StateCaution || status.State == ood.StateRecovering && status.Event.Kind != 0
	return status.State == ood.StateAlarm || cautious
}

// suspect marks a reading that is already abnormal, though no alarm has come. An unbroken
// run of them up to an alarm shows the changed robot; anything earlier may show the old one.
func suspect(status *ood.Status) bool {
	judged := status.State == ood.StateNormal || status.State == ood.StateRecovering
	return judged && status.Fault == ood.FaultNone && status.Score > status.Threshold
}

// restart forgets everything, as for a new run.
func (e *estimator) restart() {
	e.started, e.product, e.square = false, 0, 0
	e.withdraw(Idle)
}

func (e *estimator) withdraw(reason Reason) {
	e.posterior.forget()
	e.braking, e.limit = false, none(reason)
}

// estimate returns the likeliest response behind a limit. It says nothing of Slew.
func (e *estimator) estimate() response.Response {
	h, gain := e.posterior.likeliest(), e.gain()
	return response.Response{Gain: gain, Delay: float64(h.delay) * tick, TimeConstant: h.timeConstant,
		Brake: h.brake / gain}
}

func (e *estimator) begin(r motion) {
	e.started, e.last = true, r
	e.sinceTick, e.answers = 0, r.Speed
	for i := range e.commands {
		e.commands[i], e.speeds[i] = r.Command, r.Speed
	}
}

// advance is one tick.
func (e *estimator) advance(command, speed float64, suspended, learning bool) {
	copy(e.commands[1:], e.commands[:])
	copy(e.speeds[1:], e.speeds[:])
	e.commands[0], e.speeds[0] = command, speed
	if e.doubtful = max(0, e.doubtful-1); suspended {
		e.doubtful = delays
	}
	if e.doubtful == 0 && math.Abs(command) > slowing && steady(&e.commands) && steady(&e.speeds) {
		const kept = 1 - tick/gainMemory
		e.product, e.square = kept*e.product+command*speed, kept*e.square+command*command
	}
	wasBraking := e.braking
	if e.braking = learning && e.doubtful == 0 && e.slowingDown(); !e.braking {
		return
	}
	if !wasBraking {
		e.posterior.anchor(e.speeds[1])
		e.direction = math.Copysign(1, e.speeds[1])
	}
	e.posterior.update(&e.commands, e.gain(), e.withoutUndershoot(speed))
	e.brakedAt = e.last.Time
}

// withoutUndershoot takes out a dip below every recent command. A speed loop ends its
// braking that way, which no hypothesis explains and which lengthens no stop.
func (e *estimator) withoutUndershoot(speed float64) float64 {
	lowest := math.Inf(1)
	for _, command := range e.commands {
		lowest = min(lowest, e.direction*e.gain()*command)
	}
	return speed + e.direction*between(lowest-e.direction*speed, 0, undershoot)
}

func steady(history *[delays]float64) bool {
	return math.Abs(history[0]-history[delays-1]) <= steadyShare*math.Abs(history[0])
}

func deceleration(history *[delays]float64) float64 {
	return (math.Abs(history[delays-1]) - math.Abs(history[0])) / ((delays - 1) * tick)
}

// weakened reports whether the robot can no longer brake as it did before the alarm.
func (e *estimator) weakened() bool {
	return e.limit.Reason == Governing && e.posterior.likeliest().brake < weakShare*e.hardest
}

// settled reports whether the command and the speed have agreed, and held, for the last second.
func (e *estimator) settled() bool {
	command := e.commands[0]
	tolerance := slowing + steadyShare*math.Abs(command)
	return slices.Max(e.commands[:])-slices.Min(e.commands[:]) <= tolerance &&
		math.Abs(stat.Mean(e.speeds[:], nil)-e.gain()*command) <= slowing
}

// frozen reports whether the speed has not moved at all, though it was told to for longer than any delay.
func (e *estimator) frozen() bool {
	answered := func(command float64) bool { return math.Abs(command-e.answers) <= slowing }
	return e.doubtful == 0 && slices.Min(e.speeds[:]) == slices.Max(e.speeds[:]) &&
		!slices.ContainsFunc(e.commands[:], answered)
}

// slowingDown reports whether the command has lately fallen, or the robot is faster than it.
func (e *estimator) slowingDown() bool {
	exceeds := func(value, target float64) bool {
		return math.Copysign(1, value)*(value-target) > slowing && math.Abs(value) > slowing
	}
	return exceeds(e.speeds[0], e.gain()*e.commands[0]) ||
		slices.ContainsFunc(e.commands[1:], func(past float64) bool { return exceeds(past, e.commands[0]) })
}

// gain is the steady speed for a command of 1, and 1 until that has been seen.
func (e *estimator) gain() float64 {
	if e.square == 0 {
		return 1
	}
	return e.product / e.square
}

func (e *estimator) decide(r motion) Limit {
	gain := e.gain()
	switch {
	case r.Suspended:
		return none(Unhealthy)
	case e.frozen():
		return none(Frozen)
	case !e.posterior.tested():
		return none(Untested)
	case !e.posterior.fits() || !(gain >= leastGain && gain <= mostGain):
		return none(Unsure)
	}
	// A robot that falls short of its command may stop doing so, and gets no credit for it.
	return Limit{e.posterior.safeSpeed() / max(1, gain), Governing}
}
