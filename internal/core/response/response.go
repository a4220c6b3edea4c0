// Package response models how one signal follows its own command, and fits that model to a log.
// The detector predicts with it, `oodctl identify` reports it, and the lab simulates robots with it.
package response

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// LongestDelay is the longest dead time, in seconds, that a model may have.
const LongestDelay = 2.0

// Response is how one signal follows its command u: a dead time, then a
// first-order lag whose rate of change may be limited, then a gain.
//
//	dx/dt = clamp((u(t - Delay) - x) / TimeConstant, ±Slew),   v = Gain x
type Response struct {
	Gain float64 `yaml:"gain"`
	// Delay and TimeConstant are in seconds.
	Delay        float64 `yaml:"delay"`
	TimeConstant float64 `yaml:"time_constant"`
	// Slew is in command units a second. Zero means no limit.
	Slew float64 `yaml:"slew"`
	// Brake takes the place of Slew while the speed falls. Zero means Slew.
	Brake float64 `yaml:"brake"`
	// Signed applies Brake whenever the velocity falls, in reverse too, as
	// diff_drive_controller does with its least acceleration.
	Signed bool `yaml:"brake_is_signed,omitempty"`
}

// Simulator runs a Response from its commands, one reading at a time.
type Simulator struct {
	follower Follower
	line     stats.History
}

// Simulator returns the response at rest, for so many readings a second.
func (r Response) Simulator(rate float64) *Simulator {
	return &Simulator{follower: NewFollower(r, rate), line: NewDelayLine(rate)}
}

// Start sets the velocity, and the command that has been in force so far.
func (s *Simulator) Start(velocity, command float64) {
	s.follower.State = velocity / s.follower.Gain
	s.line.Fill(command)
}

// Step takes the command up to the next reading, and returns that reading.
func (s *Simulator) Step(command float64) float64 {
	s.line.Push(command)
	s.follower.Follow(s.follower.Due(&s.line))
	return s.follower.Reading()
}

// Check refuses a response that cannot be simulated.
func (r Response) Check() error {
	finite := stats.AllFinite([]float64{r.Gain, r.Delay, r.TimeConstant, r.Slew, r.Brake})
	if !finite || r.Gain == 0 || r.TimeConstant <= 0 || min(r.Delay, r.Slew, r.Brake) < 0 || r.Delay > LongestDelay {
		return fmt.Errorf("a response needs a finite gain that is not zero, a delay of 0 to %g s, "+
			"a positive time constant and no negative slew, not %+v", LongestDelay, r)
	}
	return nil
}

// Follower runs a Response at a fixed rate. Its limits and its Approach are for one reading.
type Follower struct {
	Gain, Approach float64
	Slew, Brake    float64
	// State is the x of the Response, in the command's unit.
	State float64
	// Lag is the delay in whole readings, and blend the fraction of one more.
	Lag    int
	blend  float64
	signed bool
}

// NewFollower returns the response at rest, for so many readings a second.
func NewFollower(r Response, rate float64) Follower {
	whole, fraction := math.Modf(r.Delay * rate)
	slew := cmp.Or(r.Slew/rate, math.Inf(1))
	return Follower{
		Gain: r.Gain, Approach: stats.Approach(r.TimeConstant, rate), Slew: slew, Brake: cmp.Or(r.Brake/rate, slew),
		Lag: int(whole), blend: fraction, signed: r.Signed,
	}
}

// Due returns the command that is taking effect.
func (f *Follower) Due(line *stats.History) float64 {
	return (1-f.blend)*line.Ago(f.Lag) + f.blend*line.Ago(f.Lag+1)
}

// DueAhead returns the same, ahead readings from now, if the command next is held until then.
func (f *Follower) DueAhead(line *stats.History, ahead int, next float64) float64 {
	at := func(age int) float64 {
		if age < ahead {
			return next
		}
		return line.Ago(age - ahead)
	}
	return (1-f.blend)*at(f.Lag) + f.blend*at(f.Lag+1)
}

// Follow moves one reading towards a command that has served its delay.
func (f *Follower) Follow(u float64) {
	limit := f.Slew
	if (f.signed && u < f.State) || (!f.signed && (u-f.State)*f.State < 0) {
		limit = f.Brake
	}
	f.State += stats.Clamp(f.Approach*(u-f.State), -limit, limit)
}

// Reading is what the signal now reads.
func (f *Follower) Reading() float64 { return f.Gain * f.State }

// NewDelayLine remembers one signal's recent commands.
func NewDelayLine(rate float64) stats.History { return stats.NewHistory(int(LongestDelay*rate) + 1) }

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

// Stepped reports whether any command changed by so much that the moment of the change matters.
func Stepped(before, after []float64) bool {
	const share = 0.25
	near := func(a, b float64) bool { return math.Abs(a-b) <= share*max(math.Abs(a), math.Abs(b)) }
	return !slices.EqualFunc(before, after, near)
}
