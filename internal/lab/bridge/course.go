package bridge

import (
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/msgs"
)

// robot is a simulated robot with its task, its two policies and its sensors' topics.
type robot interface {
	period() time.Duration
	loadWorld(name string) (*world, error)
	// twist and command convert between the robot's two commands and a Twist.
	twist(command r2.Vec) msgs.Twist
	command(twist *msgs.Twist) r2.Vec

	start(episode int)
	step(command r2.Vec) sim.Outcome
	// park lets a period pass with the brakes on.
	park()
	// coastSteps is how long it takes to come to rest on zero commands.
	coastSteps() int
	commands() commands
	// read publishes its other sensors, and returns its pose and measured velocity.
	read(stamp msgs.Time) (msgs.Pose, r2.Vec)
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
	robot robot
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
	return c.robot.commands()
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
		c.robot.start(c.finished)
		c.phase, c.driven = driving, 0
	case driving:
		c.driven++
		if outcome := c.robot.step(command); outcome != sim.Running {
			c.phase, c.coast = coasting, c.robot.coastSteps()
			c.finished++
			return outcome
		}
	case coasting:
		c.robot.step(command)
		if c.coast--; c.coast == 0 {
			c.phase = returning
		}
	}
	return sim.Running
}
