// Package plan plans the short drive that would teach a model most: the
// commands that its monitor finds unfamiliar, within limits of speed and space.
package plan

import (
	"errors"
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// askSeconds of a held command outlast whatever the monitor remembers of rest.
	askSeconds = 2
	// longestLeg and longestPlan are in seconds.
	longestLeg, longestPlan = 30, 600
)

// signals are the velocities that a plan commands, in the order of a twist.
var signals = [...]string{"vx", "vy", "wz"}

type twist [len(signals)]float64

// Limits bound a drive.
type Limits struct {
	// Forward, Reverse and Sideways are the highest speeds, in m/s, and Turn the
	// highest turn rate, in rad/s.
	Forward, Reverse, Sideways, Turn float64
	// Length and Width, in metres, are those of the space for the robot's centre. It
	// starts in the middle, facing along the length.
	Length, Width float64
	Seconds       float64
}

func (l Limits) validate() error {
	const fastest, largest = 50, 1e4
	return errors.Join(
		yamlfile.Within("the highest speed", l.Forward, 0, fastest),
		yamlfile.Within("the highest reverse speed", l.Reverse, 0, fastest),
		yamlfile.Within("the highest sideways speed", l.Sideways, 0, fastest),
		yamlfile.Within("the highest turn rate", l.Turn, 0, fastest),
		yamlfile.Within("the length of the space", l.Length, 0.1, largest),
		yamlfile.Within("the width of the space", l.Width, 0.1, largest),
		yamlfile.Within("the length of the drive", l.Seconds, 1, longestPlan),
	)
}

// New plans a drive for a model. The plan has no manoeuvres if every command within
// the limits is familiar.
func New(model ood.Model, limits Limits) (Plan, error) {
	if err := limits.validate(); err != nil {
		return Plan{}, cli.Usage(err)
	}
	robot, err := newRobot(model, limits)
	if err != nil {
		return Plan{}, err
	}
	candidates := spread(limits, robot)
	if len(candidates.driven) == 0 {
		return Plan{}, fmt.Errorf("the limits allow no motion of the model's %v", ood.Names(model.Info().Signals))
	}
	v, plan := &view{candidates: candidates}, Plan{Manoeuvres: []Manoeuvre{}}
	for _, command := range candidates.commands {
		is, err := unfamiliar(model, command)
		if err != nil {
			return Plan{}, err
		} else if !is {
			v.known = append(v.known, v.step(command, command))
		}
	}
	plan.Unfamiliar = 1 - float64(len(v.known))/candidateCount
	if plan.Unfamiliar == 0 {
		return plan, nil
	}
	if plan.cover(robot, v); len(plan.Manoeuvres) == 0 {
		return Plan{}, errors.New("no manoeuvre fits the space and the time")
	}
	return plan, nil
}

// unfamiliar asks the model's own monitor about a held command, on a robot that
// reads just what the monitor expects.
func unfamiliar(model ood.Model, command twist) (bool, error) {
	monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
	if err != nil {
		return false, err
	}
	info := model.Info()
	sample := ood.Sample{Values: make([]float64, len(info.Signals)), Command: make([]float64, len(info.Signals))}
	var status ood.Status
	for ; sample.Time < askSeconds; sample.Time += 1 / info.Rate {
		status = monitor.Step(sample)
		copy(sample.Values, status.Predictions)
		for signal, name := range signals {
			if i := info.Index(name); i >= 0 {
				sample.Command[i] = command[signal]
			}
		}
	}
	return status.Unfamiliar, nil
}

// cover adds the manoeuvre that teaches most in a second, again and again: the
// greedy solution of a covering problem. Dead reckoning drifts, so it does that in
// legs, each from the middle of the space.
func (p *Plan) cover(robot *robot, v *view) {
	commands := v.commands
	lessons := make([]float64, len(commands))
	next := func(now state) (best int, end state) {
		best, most := -1, 0.0
		for i, command := range commands {
			if lessons[i]/shortestSeconds <= most || command == now.command {
				continue
			}
			if after, fits := robot.try(now, command); fits && lessons[i]/(after.time-now.time) > most {
				best, most, end = i, lessons[i]/(after.time-now.time), after
			}
		}
		return best, end
	}
	for start, now := 0.0, (state{}); ; {
		for i := range lessons {
			lessons[i] = v.lesson(now.command, commands[i])
		}
		best, end := next(now)
		if best >= 0 && (end.time-start <= longestLeg || now.time == start) {
			v.learn(now.command, commands[best])
			p.add(now, end, false)
			now = end
			continue
		}
		if now.time == start {
			return
		}
		end = robot.stop(now)
		p.add(now, end, true)
		start, now = end.time, state{time: end.time}
	}
}
