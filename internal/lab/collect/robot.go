package collect

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// rate is that of the dead reckoning, in steps a second.
	rate = 20
	// A manoeuvre lasts whole beats, of half a second. It ends once the robot has been
	// within settled of its steady response, in m/s or rad/s, for shortestSeconds,
	// which is what the monitor needs to count a command as held.
	beat            = rate / 2
	settled         = 0.05
	shortestSeconds = 2.0
	// longestSeconds ends the wait for a robot that is slower still.
	longestSeconds = 15
	// usedSpace is the share of the space that a plan uses. The rest is for other
	// errors of dead reckoning, at commands that the model has never seen.
	usedSpace = 0.8
)

// turnErrors are the factors by which the robot may turn more than the model
// expects. The plan must fit the space under each. The first is no error.
var turnErrors = [...]float64{1, 0.8, 1.25}

// state is the robot at the end of a manoeuvre.
type state struct {
	time, heading float64
	// positions has one for each of the turnErrors.
	positions         [len(turnErrors)]r2.Vec
	velocity, command twist
}

// robot is what the model expects of the commands.
type robot struct {
	Limits
	// simulators is nil for an axis that the model lacks.
	simulators [len(axes)]*ood.Simulator
	responses  [len(axes)]ood.Response
}

func newRobot(model ood.Model, limits Limits) (*robot, error) {
	dynamics, ok := model.(*ood.Dynamics)
	info := model.Info()
	if !ok || !info.NeedsCommands || len(info.Signals.Controls()) > 0 {
		return nil, errors.New("a plan needs a dynamics model whose only commands are velocities")
	}
	r := &robot{Limits: limits}
	for axis, name := range axes {
		if i := slices.Index(info.Features, name); i >= 0 {
			r.responses[axis] = dynamics.Axes[i].Response
			r.simulators[axis] = r.responses[axis].Simulator(rate)
		}
	}
	return r, nil
}

// try holds a command, and reports whether that and a stop after it fit the limits.
func (r *robot) try(from state, command twist) (state, bool) {
	end, inside := r.hold(from, command)
	if !inside {
		return end, false
	}
	rest, inside := r.hold(end, twist{})
	return end, inside && rest.time <= r.Seconds
}

func (r *robot) stop(from state) state {
	end, _ := r.hold(from, twist{})
	return end
}

// hold is one manoeuvre. It gives up where the robot leaves the space.
func (r *robot) hold(s state, command twist) (end state, inside bool) {
	for axis, simulator := range r.simulators {
		if simulator != nil {
			simulator.Start(s.velocity[axis], s.command[axis])
		}
	}
	steps := 0
	for steady := 0; steps%beat != 0 || steady < shortestSeconds*rate && steps < longestSeconds*rate; steps++ {
		steady++
		for axis, simulator := range r.simulators {
			if simulator == nil {
				continue
			}
			s.velocity[axis] = simulator.Step(command[axis])
			if response := &r.responses[axis]; math.Abs(s.velocity[axis]-response.Gain*command[axis]) > settled || float64(steps) < response.Delay*rate {
				steady = 0
			}
		}
		for i, factor := range turnErrors {
			p := &s.positions[i]
			sin, cos := math.Sincos(factor * (s.heading + s.velocity[2]/rate/2))
			p.X += (s.velocity[0]*cos - s.velocity[1]*sin) / rate
			p.Y += (s.velocity[0]*sin + s.velocity[1]*cos) / rate
			if math.Abs(p.X) > usedSpace*r.Length/2 || math.Abs(p.Y) > usedSpace*r.Width/2 {
				return s, false
			}
		}
		s.heading += s.velocity[2] / rate
	}
	s.time, s.command = s.time+float64(steps)/rate, command
	return s, true
}
