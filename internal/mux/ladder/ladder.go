// Package ladder decides which command reaches the base: the policy's, a
// cautious one, or zero. It does no I/O and reads no clock. Every method takes
// the time on the steady clock, which must not run backwards.
package ladder

import (
	"math"
	"time"
)

// Mode is a rung of the ladder, as published on ~/mode.
type Mode string

// The rungs, from the least restrictive to the most.
const (
	Policy   Mode = "policy"
	Cautious Mode = "cautious"
	Stop     Mode = "stop"
)

// Reason says why the ladder stands on its rung.
type Reason string

// The reasons, worded for diagnostics.
const (
	Trusted        Reason = "the monitor reports no fallback"
	Flagged        Reason = "the monitor raised the fallback flag"
	NoHeartbeat    Reason = "no heartbeat from the monitor"
	StopRequested  Reason = "the monitor requested a stop"
	AwaitingClear  Reason = "waiting for the monitor's first all-clear"
	PolicySilent   Reason = "no usable command from the policy"
	Vetoed         Reason = "the policy commands zero during a fallback"
	CautiousSilent Reason = "no usable command from the cautious policy"
)

// Decision is a rung and the reason for it.
type Decision struct {
	Mode   Mode
	Reason Reason
}

// Config holds the ladder's settings.
type Config struct {
	// HeartbeatTimeout is how long a flag stands, true or false, and a governor's speed.
	HeartbeatTimeout time.Duration
	// CommandTimeout is how long a source may be silent.
	CommandTimeout time.Duration
	// ZeroTime is how long zero is repeated after a stop begins. It is bounded so
	// that a mux further downstream can pass on to its other sources.
	ZeroTime time.Duration
	// RampTime is how long the policy takes to reach full speed after a start or a fallback.
	RampTime time.Duration
	// StartStopped holds the robot until the monitor first gives the all-clear.
	StartStopped bool
	// Limited makes the cautious rung a slowed policy, and not a source of its own.
	Limited bool
	Limits  Limits
	// ZeroVeto lets a zero from the policy stop the cautious source, which knows
	// nothing of the obstacle that may be behind it.
	ZeroVeto bool
}

// Ladder is the state behind the decision. Each method that returns a twist and
// true asks for that twist to be sent to the base.
type Ladder struct {
	config   *Config
	limits   Limits // those in force
	decision Decision

	heartbeat        heartbeat
	policy, cautious lease
	policyZero       bool
	stopHeld         bool
	stopHold         lease
	awaitingClear    bool

	governor      lease
	governedSpeed float64

	zeros  lease
	sent   Twist
	sentAt time.Duration

	// started is false until the policy first drives, however late it is discovered.
	started          bool
	rampUp, slowDown fade
}

// New returns a ladder that stands on Stop and sends nothing. config.Limits may be
// changed between calls: a lowered limit holds at once, a raised one once no
// fallback is on.
func New(config *Config) *Ladder {
	return &Ladder{config: config, limits: config.Limits, decision: Decision{Stop, PolicySilent}, awaitingClear: config.StartStopped}
}

// Decision returns the rung chosen by the latest call.
func (l *Ladder) Decision() Decision { return l.decision }

// Fallback takes one message of the monitor's fallback flag.
func (l *Ladder) Fallback(now time.Duration, raised bool) (Twist, bool) {
	l.heartbeat.hear(now, raised, l.config.HeartbeatTimeout)
	return Twist{}, l.decide(now)
}

// Stop takes one message of the monitor's stop channel. A request holds until it
// is withdrawn, and for a time-out at least, so that a second publisher that
// keeps withdrawing it cannot move the robot.
func (l *Ladder) Stop(now time.Duration, requested bool) (Twist, bool) {
	l.stopHeld = requested
	if requested {
		l.stopHold.renew(now, l.config.HeartbeatTimeout)
	}
	return Twist{}, l.decide(now)
}

// Govern takes the governor's top speed, in m/s. One that is negative or not finite
// withdraws the one before.
func (l *Ladder) Govern(now time.Duration, speed float64) {
	l.governor, l.governedSpeed = lease{}, speed
	if speed >= 0 && !math.IsInf(speed, 0) {
		l.governor.renew(now, l.config.HeartbeatTimeout)
	}
}

// SpeedLimit returns the linear speed that a limited policy may have, and whether a
// fallback is on. The governor counts only beside a live flag from its monitor.
func (l *Ladder) SpeedLimit(now time.Duration) (speed float64, fallback bool) {
	speed = l.limits.LinearSpeed
	if l.limits.Ceiling > 0 && l.governor.live(now) && l.heartbeat.raised.live(now) {
		speed = min(l.governedSpeed, l.limits.Ceiling)
	}
	return speed, !l.heartbeat.trusted(now)
}

// Policy takes a command from the policy. Its zero also passes during a stop.
func (l *Ladder) Policy(now time.Duration, command Twist) (Twist, bool) {
	l.hear(&l.policy, now, command)
	l.policyZero = command == Twist{}
	stopped := l.decide(now)
	if l.decision.Mode == Policy {
		return l.send(now, command.scaled(l.rampScale(now, command)))
	}
	if l.decision.Mode == Cautious && l.config.Limited || l.decision.Reason == Vetoed {
		return l.send(now, command.scaled(l.limitScale(now, command)))
	}
	return Twist{}, stopped || l.decision.Mode == Stop && l.policyZero
}

// Cautious takes a command from the cautious policy.
func (l *Ladder) Cautious(now time.Duration, command Twist) (Twist, bool) {
	l.hear(&l.cautious, now, command)
	stopped := l.decide(now)
	if l.decision.Mode == Cautious && !l.config.Limited && l.decision.Reason != Vetoed {
		return l.send(now, command)
	}
	return Twist{}, stopped
}

// Tick notices time-outs, and repeats zero while a stop is young.
func (l *Ladder) Tick(now time.Duration) (Twist, bool) {
	stopped := l.decide(now)
	return Twist{}, stopped || l.decision.Mode == Stop && l.zeros.live(now)
}

// hear keeps a source alive. One unusable command silences it at once, or the
// base would go on with the command before.
func (l *Ladder) hear(source *lease, now time.Duration, command Twist) {
	*source = lease{}
	if command.Finite() {
		source.renew(now, l.config.CommandTimeout)
	}
}

func (l *Ladder) send(now time.Duration, command Twist) (Twist, bool) {
	l.sent, l.sentAt = command, now
	return command, true
}

// decide moves to the right rung, and reports whether a stop has just begun.
func (l *Ladder) decide(now time.Duration) bool {
	trusted := l.heartbeat.trusted(now)
	if trusted {
		l.awaitingClear, l.limits = false, l.config.Limits
	}
	l.limits.lower(&l.config.Limits)
	before := l.decision
	l.decision = l.choose(now, trusted)
	if l.decision.Mode == Stop {
		l.sent, l.sentAt = Twist{}, now
	}
	if before.Mode == Policy && l.decision.Mode == Cautious {
		l.slowDown = fade{l.sent, now, l.limits.SlowDownTime}
	}
	l.started = l.started || l.decision.Mode == Policy
	if !l.started || !trusted || l.decision.Reason == StopRequested {
		l.rampUp = fade{l.sent, now, l.config.RampTime}
	}
	if l.decision.Mode != Stop || l.decision == before {
		return false
	}
	l.zeros.renew(now, l.config.ZeroTime)
	return true
}

func (l *Ladder) choose(now time.Duration, trusted bool) Decision {
	if l.stopHeld || l.stopHold.live(now) {
		return Decision{Stop, StopRequested}
	}
	if !l.policy.live(now) {
		return Decision{Stop, PolicySilent}
	}
	if trusted {
		return Decision{Policy, Trusted}
	}
	if l.awaitingClear {
		return Decision{Stop, AwaitingClear}
	}
	if !l.config.Limited && !l.cautious.live(now) {
		return Decision{Stop, CautiousSilent}
	}
	if !l.config.Limited && l.config.ZeroVeto && l.policyZero {
		return Decision{Cautious, Vetoed}
	}
	if l.heartbeat.raised.live(now) {
		return Decision{Cautious, Flagged}
	}
	return Decision{Cautious, NoHeartbeat}
}

func (l *Ladder) rampScale(now time.Duration, command Twist) float64 {
	return 1 - l.rampUp.left(now)*(1-command.scaleNearest(l.rampUp.from))
}

func (l *Ladder) limitScale(now time.Duration, command Twist) float64 {
	limits := l.limits
	limits.LinearSpeed, _ = l.SpeedLimit(now)
	limited := limits.scale(command, l.sent, now-l.sentAt)
	slowing := l.slowDown.left(now) * command.scaleNearest(l.slowDown.from)
	return max(limited, min(slowing, command.scaleNearest(l.sent)))
}
