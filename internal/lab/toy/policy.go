package toy

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
)

// The shape of the control law. The two fractions were chosen so that the tight
// and the cautious policy fail with delay as those of the FixTheRobot course do.
const (
	// fullTurn is how far into the clearance the heading becomes the tangent.
	fullTurn = 0.7
	// pushBack weighs the direction away from the pillar, at contact.
	pushBack = 0.3
	// topSpeed is the velocity, in m/s, that a policy expects of a command of 1:
	// the nominal gain over the nominal drag.
	topSpeed = 2.5 / 3.5
)

// Limits of a policy.
const (
	// maxClearance reaches the walls.
	maxClearance = wallY - contact
	// maxKp is well past the point where even the nominal robot oscillates.
	maxKp = 10
)

// Policy heads for the target, and blends into the pillar's tangent as the gap
// falls below its clearance.
type Policy struct {
	// Clearance is the gap, in metres, at which it starts to turn.
	Clearance float64 `json:"clearance" yaml:"clearance"`
	// Kp is the gain of the feedback on the measured velocity.
	Kp float64 `json:"kp" yaml:"kp"`
	// Speed is the share of the full command that it cruises at.
	Speed float64 `json:"speed" yaml:"speed"`
}

// Tight shaves the pillar and trusts the nominal dynamics.
func Tight() Policy {
	return Policy{Clearance: 0.3, Kp: 0, Speed: 1}
}

// Cautious keeps its distance and corrects its velocity.
func Cautious() Policy {
	return Policy{Clearance: 0.9, Kp: 1, Speed: 1}
}

// Start implements sim.Policy.
func (Policy) Start(int) error { return nil }

// Command implements sim.Policy. It never fails.
func (p Policy) Command(o Observation) (r2.Vec, error) { return p.Steer(o), nil }

// Steer returns the policy's command, within [-1, 1] on each axis.
func (p Policy) Steer(o Observation) r2.Vec {
	cruise := r2.Scale(p.Speed, p.heading(o))
	shortfall := r2.Sub(r2.Scale(topSpeed, cruise), o.Velocity)
	return saturate(r2.Add(cruise, r2.Scale(p.Kp, shortfall)))
}

func (p Policy) heading(o Observation) r2.Vec {
	ahead := direction(r2.Sub(o.Target, o.Position))
	outward := fromPillar(o.Position)
	gap := max(0, length(outward)-contact)
	if gap >= p.Clearance || r2.Dot(ahead, outward) >= 0 {
		return ahead
	}
	outward = direction(outward)
	tangent := r2.Vec{X: -outward.Y, Y: outward.X}
	if o.Clockwise {
		tangent = r2.Scale(-1, tangent)
	}
	depth := 1 - gap/p.Clearance
	turn := min(1, depth/fullTurn)
	blend := r2.Add(r2.Scale(1-turn, ahead), r2.Scale(turn, tangent))
	return direction(r2.Add(blend, r2.Scale(pushBack*depth, outward)))
}

// Validate names every parameter that is out of range.
func (p Policy) Validate() error {
	return errors.Join(
		yamlfile.Within("clearance", p.Clearance, 0, maxClearance),
		yamlfile.Within("kp", p.Kp, 0, maxKp),
		yamlfile.Within("speed", p.Speed, 0, 1),
	)
}

// String gives the parameters in one line.
func (p Policy) String() string {
	return fmt.Sprintf("clearance %.2f, kp %.2f, speed %.2f", p.Clearance, p.Kp, p.Speed)
}
