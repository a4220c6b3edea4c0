package ladder

import (
	"math"
	"time"
)

// inForce is the limits of the present fallback, or of the next. Until that fallback
// ends, nothing but a live governor raises one.
type inForce struct {
	Limits
	// configured is the LinearSpeed that the config had last.
	configured float64

	governor lease
	// governed is the governor's last speed, within the ceiling. It outlasts the
	// lease, and is infinite while there has been none.
	governed float64
}

// renew takes the config's limits whole, as no fallback is on. A governor's speed that
// is still live is kept, since it may have overtaken the flag that it belongs to.
func (f *inForce) renew(now time.Duration, config *Limits) {
	f.Limits, f.configured = *config, config.LinearSpeed
	if !f.governor.live(now) {
		f.governed = math.Inf(1)
	}
}

// tighten takes each of the config's limits that is the stricter. Whoever lowers the
// speed during a fallback wants a slower robot, so that speed binds the governor too.
func (f *inForce) tighten(config *Limits) {
	f.lower(config)
	if config.LinearSpeed < f.configured {
		f.Ceiling = min(f.Ceiling, config.LinearSpeed)
	}
	f.configured = config.LinearSpeed
	if f.Ceiling > 0 && !math.IsInf(f.governed, 1) {
		f.governed = min(f.governed, f.Ceiling)
	}
}

// govern takes one message of the governor, which stands for the time-out.
func (f *inForce) govern(now time.Duration, speed float64, timeout time.Duration) {
	f.governor = lease{}
	if f.Ceiling > 0 && speed >= 0 && !math.IsInf(speed, 1) {
		f.governor.renew(now, timeout)
		f.governed = min(speed, f.Ceiling)
	}
}

// Govern takes the governor's top speed, in m/s. One that is negative or not finite
// withdraws the one before, as silence does.
func (l *Ladder) Govern(now time.Duration, speed float64) (Twist, bool) {
	l.limits.govern(now, speed, l.config.HeartbeatTimeout)
	return l.step(now, nil)
}

// SpeedLimit returns the linear speed of the cautious rung. The governor sets it only
// beside a live flag from its monitor.
func (l *Ladder) SpeedLimit(now time.Duration) float64 {
	if l.limits.Ceiling > 0 && l.limits.governor.live(now) && l.heartbeat.raised.live(now) {
		return l.limits.governed
	}
	return min(l.limits.governed, l.limits.LinearSpeed)
}

// HeldSpeed returns the speed that stays once the governor has withdrawn: the lower of
// its last and the cautious one. It is infinite if the governor has given none.
func (l *Ladder) HeldSpeed() float64 {
	if math.IsInf(l.limits.governed, 1) {
		return l.limits.governed
	}
	return min(l.limits.governed, l.limits.LinearSpeed)
}

// Hold restores what HeldSpeed returned before a restart.
func (l *Ladder) Hold(speed float64) { l.limits.governed = speed }
