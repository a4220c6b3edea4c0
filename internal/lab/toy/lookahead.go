package toy

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
)

// Lookahead switches policies ahead of danger, after Yang et al., "Safe
// Reinforcement Learning for Legged Locomotion". It rolls a model forward, first
// through the commands under way and then under the policy's, and lets the
// policy drive only while the whole prediction stays in a safe set.
type Lookahead struct {
	// Model is the world as identified. Its noises are not used.
	Model World
	// Horizon is how far to look beyond the model's delay, in seconds.
	Horizon float64
	// Margin is the distance to keep from the pillar and the walls, in metres.
	Margin float64
	// MaxSpeed bounds the velocity on each axis, in m/s.
	MaxSpeed float64
}

// Validate names every parameter that is out of range. A nil look-ahead has none.
func (l *Lookahead) Validate() error {
	if l == nil {
		return nil
	}
	// A slower robot cannot reach the goal within MaxSteps.
	const slowest = goalX / (MaxSteps * Period)
	err := errors.Join(
		l.Model.Validate(),
		yamlfile.Within("horizon", l.Horizon, Period, MaxSteps*Period),
		yamlfile.Within("margin", l.Margin, 0, maxClearance/2),
		yamlfile.Within("max speed", l.MaxSpeed, slowest, maxThrust),
	)
	if err != nil {
		return cli.Usagef("look-ahead: %w", err)
	}
	return nil
}

// Guard returns the policy's command if it is safe, and otherwise, as guarded,
// the cautious policy's within the speed limit. A nil look-ahead guards nothing.
func (l *Lookahead) Guard(r *Robot, command r2.Vec) (_ r2.Vec, guarded bool) {
	if l == nil || l.safe(r, command) {
		return command, false
	}
	command = Cautious().Steer(r.Observe())
	if steady := fastestAxis(command) * l.Model.SteadyGain(); steady > l.MaxSpeed {
		command = r2.Scale(l.MaxSpeed/steady, command)
	}
	return command, true
}

func (l *Lookahead) safe(r *Robot, command r2.Vec) bool {
	future := r.body
	future.velocity = r.reading // the true velocity is not ours to know
	for range l.Model.Delay + int(math.Ceil(l.Horizon/Period)) {
		future.move(l.Model, command, r2.Vec{})
		if room(future.position) < l.Margin || fastestAxis(future.velocity) > l.MaxSpeed {
			return false
		}
	}
	return true
}

func fastestAxis(v r2.Vec) float64 {
	return max(math.Abs(v.X), math.Abs(v.Y))
}
