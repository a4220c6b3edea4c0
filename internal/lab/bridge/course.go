package bridge

import (
	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

type phase int

const (
	// parked is before the first episode. The brakes are on, so readings are zero.
	parked phase = iota
	// returning lasts one step, at the end of which the robot is on the start line.
	returning
	driving
	// coasting follows an episode. A robot carried off at speed would look like one
	// that ignores its commands, in a bag or to a monitor that is not told.
	coasting
)

// course takes the robot through one episode after another.
type course struct {
	robot            *sim.Robot
	world            sim.World
	policy, cautious sim.Policy

	phase    phase
	finished int // episodes
	coast    int // steps still to coast
	steps    int // since the robot set off
}

// commands is what the two policies ask for at one step.
type commands struct{ policy, cautious r2.Vec }

func (c *course) commands() commands {
	if c.phase != driving {
		return commands{}
	}
	seen := c.robot.Observe()
	return commands{c.policy.Command(seen), c.cautious.Command(seen)}
}

func (c *course) observe() sim.Observation {
	seen := c.robot.Observe()
	if c.phase == parked {
		seen.Velocity = r2.Vec{}
	}
	return seen
}

func (c *course) setWorld(w sim.World) {
	c.world = w
	c.robot.SetWorld(w)
}

func (c *course) seconds() float64 { return float64(c.steps) * sim.Period }

// step lets one period pass. It returns sim.Running unless that ends an episode.
func (c *course) step(command r2.Vec) sim.Outcome {
	if c.phase == parked && command != (r2.Vec{}) { // someone else has taken the wheel
		c.phase = driving
	}
	if c.phase != parked {
		c.steps++
	}
	switch c.phase {
	case returning:
		c.robot.Start(c.finished)
		c.phase = driving
	case driving:
		c.robot.Step(command)
		if outcome := c.robot.Outcome(); outcome != sim.Running {
			c.phase, c.coast = coasting, c.world.Delay+1
			c.finished++
			return outcome
		}
	case coasting:
		c.robot.Step(command)
		if c.coast--; c.coast == 0 {
			c.phase = returning
		}
	}
	return sim.Running
}
