package predict

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// longestDelay is the longest dead time, in seconds, that a model may have.
const longestDelay = 2.0

// Response is how one velocity follows its command u: a dead time, then a
// first-order lag whose rate of change may be limited, then a gain.
//
//	dx/dt = stats.Clamp((u(t - Delay) - x) / TimeConstant, ±Slew),   v = Gain x
type Response struct {
	Gain float64
	// Delay and TimeConstant are in seconds.
	Delay, TimeConstant float64
	// Slew is in command units a second. Zero means no limit.
	Slew float64
	// Brake takes the place of Slew while the speed falls. Zero means Slew.
	Brake float64
	// Signed applies Brake whenever the velocity falls, in reverse too, as
	// diff_drive_controller does with its least acceleration.
	Signed bool
}

// Simulator runs a Response from its commands, one reading at a time.
type Simulator struct {
	follower follower
	line     stats.History
}

// Simulator returns the response at rest, for so many readings a second.
func (r Response) Simulator(rate float64) *Simulator {
	return &Simulator{follower: newFollower(r, rate), line: newDelayLine(rate)}
}

// Start sets the velocity, and the command that has been in force so far.
func (s *Simulator) Start(velocity, command float64) {
	s.follower.x = velocity / s.follower.gain
	s.line.Fill(command)
}

// Step takes the command up to the next reading, and returns that reading.
func (s *Simulator) Step(command float64) float64 {
	s.line.Push(command)
	s.follower.follow(s.follower.due(&s.line))
	return s.follower.velocity()
}

func (r Response) check() error {
	if !stats.Finite(r.Gain) || r.Gain == 0 || !(r.Delay >= 0 && r.Delay <= longestDelay) || !stats.Positive(r.TimeConstant) || !(r.Slew >= 0 && r.Brake >= 0 && stats.Finite(r.Slew+r.Brake)) {
		return fmt.Errorf("a response needs a finite gain that is not zero, a delay of 0 to %g s, a positive time constant and no negative slew, not %+v", longestDelay, r)
	}
	return nil
}

// follower runs a Response at a model's rate.
type follower struct {
	gain, approach float64
	slew, brake    float64
	lag            int     // whole readings of delay
	blend          float64 // and the fraction of one more
	signed         bool
	x              float64
}

func newFollower(r Response, rate float64) follower {
	whole, fraction := math.Modf(r.Delay * rate)
	f := follower{gain: r.Gain, approach: stats.Approach(r.TimeConstant, rate), slew: r.Slew / rate, lag: int(whole), blend: fraction, signed: r.Signed}
	if r.Slew == 0 {
		f.slew = math.Inf(1)
	}
	f.brake = cmp.Or(r.Brake/rate, f.slew)
	return f
}

// due returns the command that is taking effect.
func (f *follower) due(line *stats.History) float64 {
	return (1-f.blend)*line.Ago(f.lag) + f.blend*line.Ago(f.lag+1)
}

// dueAhead returns the same, ahead readings from now, if the command next is held until then.
func (f *follower) dueAhead(line *stats.History, ahead int, next float64) float64 {
	at := func(age int) float64 {
		if age < ahead {
			return next
		}
		return line.Ago(age - ahead)
	}
	return (1-f.blend)*at(f.lag) + f.blend*at(f.lag+1)
}

// follow moves one reading towards a command that has served its delay.
func (f *follower) follow(u float64) {
	limit := f.slew
	if (f.signed && u < f.x) || (!f.signed && (u-f.x)*f.x < 0) {
		limit = f.brake
	}
	f.x += stats.Clamp(f.approach*(u-f.x), -limit, limit)
}

func (f *follower) velocity() float64 { return f.gain * f.x }

// newDelayLine remembers one feature's recent commands.
func newDelayLine(rate float64) stats.History { return stats.NewHistory(int(longestDelay*rate) + 1) }

// Metronome turns the time between readings into whole steps of the model: one
// as a rule, more after a lost reading, none for a duplicate.
type Metronome struct{ phase float64 }

// phaseLeak lets the phase fade, so that jitter and a rate a little off the
// model's never add up to a step.
const phaseLeak = 0.9

// Steps takes the time since the last reading, in periods.
func (m *Metronome) Steps(periods float64) int {
	m.phase += periods
	steps := max(0, math.Round(m.phase))
	m.phase = (m.phase - steps) * phaseLeak
	return int(steps)
}
