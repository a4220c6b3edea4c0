package plan

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/response"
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
	// simulators is nil for a signal that the model lacks.
	simulators [len(signals)]*response.Simulator
	responses  [len(signals)]response.Response
}

func newRobot(model ood.Model, limits Limits) (*robot, error) {
	info := model.Info()
	if !info.NeedsCommands || len(info.Controls) > 0 {
		return nil, errors.New("a plan needs a dynamics model whose only commands are velocities")
	}
	r := &robot{Limits: limits}
	for signal, name := range signals {
		if i := info.Index(name); i >= 0 {
			r.responses[signal] = fitted.Open(model).Normals[0].Signals[i].Response
			r.simulators[signal] = r.responses[signal].Simulator(rate)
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
	for signal, simulator := range r.simulators {
		if simulator != nil {
			simulator.Start(s.velocity[signal], s.command[signal])
		}
	}
	steps := 0
	for steady := 0; steps%beat != 0 || steady < shortestSeconds*rate && steps < longestSeconds*rate; steps++ {
		steady++
		for signal, simulator := range r.simulators {
			if simulator == nil {
				continue
			}
			s.velocity[signal] = simulator.Step(command[signal])
			own := &r.responses[signal]
			if math.Abs(s.velocity[signal]-own.Gain*command[signal]) > settled || float64(steps) < own.Delay*rate {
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
