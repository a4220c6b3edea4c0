// Package ladder decides which command reaches the base: the policy's, a
// cautious one, or zero. It does no I/O and reads no clock. Every method takes
// the time on the steady clock, which must not run backwards.
package ladder

import "time"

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
	Unheard        Reason = "waiting to hear from the monitor whether a stop stands"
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

// source is a publisher of commands, and its latest.
type source struct {
	lease
	command Twist
}

// hear keeps a source alive. One unusable command silences it at once, or the
// base would go on with the command before.
func (s *source) hear(now time.Duration, command Twist, timeout time.Duration) {
	*s = source{command: command}
	if command.Finite() {
		s.renew(now, timeout)
	}
}

// Ladder is the state behind the decision. Each method that returns a twist and
// true asks for that twist to be sent to the base.
type Ladder struct {
	config   *Config
	limits   inForce
	decision Decision

	heartbeat        heartbeat
	policy, cautious source
	stopHeld         bool
	stopHold         lease
	// informed is true once the monitor has been heard well enough to know of a stop.
	informed bool
	// allClear is true once it has been trusted.
	allClear bool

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
	l := &Ladder{config: config, decision: Decision{Stop, PolicySilent}}
	l.limits.renew(0, &config.Limits)
	return l
}

// Decision returns the rung chosen by the latest call.
func (l *Ladder) Decision() Decision { return l.decision }

// FollowsCautious reports whether the output is the cautious source's command.
func (l *Ladder) FollowsCautious() bool {
	return l.decision.Mode == Cautious && l.config.CautiousSource && l.decision.Reason != Vetoed
}

// Fallback takes one message of the monitor's fallback flag.
func (l *Ladder) Fallback(now time.Duration, raised bool) (Twist, bool) {
	l.heartbeat.hear(now, raised, l.config.HeartbeatTimeout)
	return l.step(now, nil)
}

// Stop takes one message of the monitor's stop channel. A request holds until it
// is withdrawn, and for a time-out at least, so that a second publisher that
// keeps withdrawing it cannot move the robot.
func (l *Ladder) Stop(now time.Duration, requested bool) (Twist, bool) {
	l.stopHeld = requested
	if requested {
		l.stopHold.renew(now, l.config.HeartbeatTimeout)
	}
	return l.step(now, nil)
}

// Policy takes a command from the policy. Its zero also passes during a stop.
func (l *Ladder) Policy(now time.Duration, command Twist) (Twist, bool) {
	l.policy.hear(now, command, l.config.CommandTimeout)
	out, send := l.step(now, &l.policy)
	return out, send || l.decision.Mode == Stop && command == Twist{}
}

// Cautious takes a command from the cautious policy.
func (l *Ladder) Cautious(now time.Duration, command Twist) (Twist, bool) {
	l.cautious.hear(now, command, l.config.CommandTimeout)
	return l.step(now, &l.cautious)
}

// Tick notices time-outs and lowered limits, and repeats zero while a stop is young.
func (l *Ladder) Tick(now time.Duration) (Twist, bool) {
	out, send := l.step(now, nil)
	return out, send || l.decision.Mode == Stop && l.zeros.live(now)
}

// step follows every event. heard is the source that has just spoken, if one has. Only
// a new command speeds the robot up, but a fallback does not wait for one to slow it
// down, nor to take it from the policy.
func (l *Ladder) step(now time.Duration, heard *source) (Twist, bool) {
	before := l.decision
	l.decide(now)
	if l.decision.Mode == Stop {
		return Twist{}, l.decision != before
	}
	chosen := &l.policy
	if l.FollowsCautious() {
		chosen = &l.cautious
	}
	out := chosen.command.scaled(l.scale(now, chosen.command))
	swapped := before.Mode == Policy && chosen == &l.cautious
	slower := l.decision.Mode == Cautious && dot(out[:], out[:]) < dot(l.sent[:], l.sent[:])
	if heard != chosen && !swapped && !slower {
		return Twist{}, false
	}
	l.sent, l.sentAt = out, now
	return out, true
}

// decide moves to the right rung.
func (l *Ladder) decide(now time.Duration) {
	trusted := l.heartbeat.trusted(now)
	if trusted {
		l.allClear = true
		l.limits.renew(now, &l.config.Limits)
	}
	l.limits.tighten(&l.config.Limits)
	// A stop is repeated with every flag, but on a topic that may connect a little later.
	l.informed = l.informed || trusted || l.heartbeat.either.length() >= l.config.HeartbeatTimeout

	before := l.decision
	l.decision = l.choose(now, trusted)
	if l.decision.Mode == Stop {
		l.sent, l.sentAt = Twist{}, now
	}
	if l.decision.Mode == Stop && l.decision != before {
		l.zeros.renew(now, l.config.ZeroTime)
	}
	if before.Mode == Policy && l.decision.Mode == Cautious {
		l.slowDown = fade{l.sent, now, l.limits.SlowDownTime}
	}
	l.started = l.started || l.decision.Mode == Policy
	if !l.started || !trusted || l.decision.Reason == StopRequested {
		l.rampUp = fade{l.sent, now, l.config.RampTime}
	}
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
	if !l.informed {
		return Decision{Stop, Unheard}
	}
	if l.config.StartStopped && !l.allClear {
		return Decision{Stop, AwaitingClear}
	}
	if l.config.CautiousSource && !l.cautious.live(now) {
		return Decision{Stop, CautiousSilent}
	}
	if l.config.CautiousSource && l.config.ZeroVeto && l.policy.command == (Twist{}) {
		return Decision{Cautious, Vetoed}
	}
	if l.heartbeat.raised.live(now) {
		return Decision{Cautious, Flagged}
	}
	return Decision{Cautious, NoHeartbeat}
}

// scale returns the share of a command that may pass on a rung that drives.
func (l *Ladder) scale(now time.Duration, command Twist) float64 {
	if l.decision.Mode == Policy {
		return 1 - l.rampUp.left(now)*(1-command.scaleNearest(l.rampUp.from))
	}
	limits := l.limits.Limits
	limits.LinearSpeed = l.SpeedLimit(now)
	limited := limits.scale(command, l.sent, now-l.sentAt)
	slowing := l.slowDown.left(now) * command.scaleNearest(l.slowDown.from)
	factor := max(limited, min(slowing, command.scaleNearest(l.sent)))
	if l.config.ZeroVeto {
		return min(factor, fraction(l.policy.command.speed(), command.speed()))
	}
	return factor
}
