package bridge

import (
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// body is what one kind of robot adds to a sim.Robot on a ROS graph.
type body interface {
	loadWorld(name string) (*world, error)
	// park lets a period pass with the brakes on.
	park()
	// coastSteps is how long it takes to come to rest on zero commands.
	coastSteps() int
	// read publishes its other sensors, and returns its pose.
	read(stamp msgs.Time) msgs.Pose
}

// robot is a simulated robot with its two policies.
type robot struct {
	sim.Robot
	body
	policy, cautious sim.Driver
	// turns says that a command's Y is a turn rate, and not a sideways speed.
	turns bool
	// offered are the policies' answers to the latest reading.
	offered commands
	// uncertainty is nil unless the policy has one.
	uncertainty *ros.Topic[*msgs.Float64]
}

func (r *robot) period() time.Duration { return time.Duration(float64(time.Second) / r.Rate()) }

// twist and command convert between the robot's two commands and a Twist.
func (r *robot) twist(v r2.Vec) msgs.Twist {
	if r.turns {
		return msgs.Twist{Linear: msgs.Vector3{X: v.X}, Angular: msgs.Vector3{Z: v.Y}}
	}
	return msgs.Twist{Linear: msgs.Vector3{X: v.X, Y: v.Y}}
}

func (r *robot) command(m *msgs.Twist) r2.Vec {
	if r.turns {
		return r2.Vec{X: m.Linear.X, Y: m.Angular.Z}
	}
	return r2.Vec{X: m.Linear.X, Y: m.Linear.Y}
}

// decide asks the policies, and publishes the uncertainty that belongs to this reading.
func (r *robot) decide() {
	// No policy that the bridge can load ever fails.
	r.offered.policy, _ = r.policy.Command()
	r.offered.cautious, _ = r.cautious.Command()
	if r.uncertainty != nil {
		r.uncertainty.Publish(&msgs.Float64{Data: r.policy.Uncertainty()})
	}
}

// commands is what the two policies ask for at one step.
type commands struct{ policy, cautious r2.Vec }

type phase int

const (
	// parked is before the first episode.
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
	robot *robot
	world *world

	phase    phase
	finished int // episodes
	coast    int // steps still to coast
	steps    int // since the robot set off
	driven   int // steps of this episode
}

func (c *course) commands() commands {
	if c.phase != driving {
		return commands{}
	}
	return c.robot.offered
}

func (c *course) setWorld(w *world) {
	c.world = w
	w.enter()
}

func (c *course) seconds() float64 { return float64(c.steps) * c.robot.period().Seconds() }

// step lets one period pass. It returns sim.Running unless that ends an episode.
func (c *course) step(command r2.Vec) sim.Outcome {
	if c.phase == parked && command != (r2.Vec{}) { // someone else has taken the wheel
		c.phase = driving
	}
	if c.phase != parked {
		c.steps++
	}
	switch c.phase {
	case parked:
		c.robot.park()
	case returning:
		c.robot.Start(c.finished)
		_ = c.robot.policy.Start(c.finished) // it was valid when it was loaded
		c.phase, c.driven = driving, 0
	case driving:
		c.driven++
		c.robot.Step(command)
		if outcome := c.robot.Outcome(); outcome != sim.Running {
			c.phase, c.coast = coasting, c.robot.coastSteps()
			c.finished++
			return outcome
		}
	case coasting:
		c.robot.Step(command)
		c.coast--
		if c.coast == 0 {
			c.phase = returning
		}
	}
	return sim.Running
}
