package warehouse

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// Robot is a base among the shelves.
type Robot struct {
	Base
	course  *Course
	outcome sim.Outcome
}

// NewRobot returns a base at the start of the course.
func NewRobot(base Base) *Robot { return &Robot{Base: base, course: NewCourse(0, base.Rate())} }

// Start implements sim.Plant.
func (r *Robot) Start(episode int) {
	r.Base.Start(episode)
	r.course, r.outcome = NewCourse(episode, r.Rate()), sim.Running
}

// Step implements sim.Plant.
func (r *Robot) Step(command r2.Vec) {
	r.Base.Step(command)
	r.outcome = r.course.Advance(r.Pose())
}

// Outcome implements sim.Robot.
func (r *Robot) Outcome() sim.Outcome { return r.outcome }

// Clearance is the least room that the episode has left to a shelf, in metres.
func (r *Robot) Clearance() float64 { return r.course.clearance }

// Observe returns what a policy may know now.
func (r *Robot) Observe() Observation { return r.course.Observe(r.Read()) }

// RandomCommand implements sim.Robot. Each part is zero a quarter of the time, so that
// there are stops, straights and turns on the spot.
func (*Robot) RandomCommand(dice sim.Dice) r2.Vec {
	draw := func(low, high float64) float64 {
		if dice.IntN(4) == 0 {
			return 0
		}
		return dice.Between(low, high)
	}
	return r2.Vec{X: draw(-0.3, Tight().Speed), Y: draw(-1, 1)}
}

// Trial lets a policy drive the robot, with nothing watching.
func (r *Robot) Trial(p Policy) sim.Trial {
	return sim.Trial{Robot: r, Driver: sim.NewDriver(p, r.Observe)}
}

// String says what the base is.
func (r *Robot) String() string { return fmt.Sprint(r.Base) }
