// Package collect plans the short drive that would teach a model most: the
// commands that its monitor finds unfamiliar, within limits of speed and space.
package collect

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/cli"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// gridPoints is about how many commands are considered.
	gridPoints = 500
	// askSeconds of a held command outlast whatever the monitor remembers of rest.
	askSeconds = 2
	// usualSeconds is about the length of a manoeuvre.
	usualSeconds = 2
	// longestPlan, in seconds, is more than dead reckoning could keep within any space.
	longestPlan = 600
)

// axes are the velocities that a plan commands, in the order of a twist.
var axes = [...]string{"vx", "vy", "wz"}

type twist [len(axes)]float64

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
		sim.Within("the highest speed", l.Forward, 0, fastest), sim.Within("the highest reverse speed", l.Reverse, 0, fastest),
		sim.Within("the highest sideways speed", l.Sideways, 0, fastest), sim.Within("the highest turn rate", l.Turn, 0, fastest),
		sim.Within("the length of the space", l.Length, 0.1, largest), sim.Within("the width of the space", l.Width, 0.1, largest),
		sim.Within("the length of the drive", l.Seconds, 2*usualSeconds, longestPlan),
	)
}

// candidate is a command that a plan may hold.
type candidate struct {
	command twist
	// place is where it lies in the limits, as a unit cube.
	place twist
	// unknown falls from 1 for an unfamiliar command to 0, as the plan comes near it.
	unknown float64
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
	candidates, dimensions := grid(limits, robot)
	if dimensions == 0 {
		return Plan{}, fmt.Errorf("the limits allow no motion of the model's %v", model.Info().Features)
	}
	plan := Plan{Version: sim.FileVersion, Manoeuvres: []Manoeuvre{}}
	for i := range candidates {
		unknown, err := unfamiliar(model, candidates[i].command)
		if err != nil {
			return Plan{}, err
		}
		if unknown {
			candidates[i].unknown = 1
			plan.Unfamiliar += 1 / float64(len(candidates))
		}
	}
	if plan.Unfamiliar == 0 {
		return plan, nil
	}
	// Each manoeuvre is to teach an equal part of what is unfamiliar.
	reach := math.Pow(plan.Unfamiliar*usualSeconds/limits.Seconds, 1/float64(dimensions)) / 2
	plan.cover(robot, candidates, reach)
	if len(plan.Manoeuvres) == 0 {
		return Plan{}, errors.New("no manoeuvre fits the space and the time")
	}
	return plan, nil
}

// grid spreads candidates over the limits of the axes that the robot has.
func grid(limits Limits, robot *robot) (candidates []candidate, dimensions int) {
	low, high := twist{-limits.Reverse, -limits.Sideways, -limits.Turn}, twist{limits.Forward, limits.Sideways, limits.Turn}
	var driven []int
	for axis := range axes {
		if robot.simulators[axis] != nil && low[axis] < high[axis] {
			driven = append(driven, axis)
		}
	}
	candidates = []candidate{{}}
	for _, axis := range driven {
		// An even number of intervals puts a point at zero, between equal limits.
		intervals := 2 * math.Floor(min(40, math.Pow(gridPoints, 1/float64(len(driven))))/2)
		var spread []candidate
		for _, c := range candidates {
			for i := 0.0; i <= intervals; i++ {
				c.place[axis] = i / intervals
				// Towards zero, so that the round number is within the limits too.
				c.command[axis] = math.Trunc(100*(low[axis]+c.place[axis]*(high[axis]-low[axis]))) / 100
				spread = append(spread, c)
			}
		}
		candidates = spread
	}
	return candidates, len(driven)
}

// unfamiliar asks the model's own monitor about a held command, on a robot that
// reads just what the monitor expects.
func unfamiliar(model ood.Model, command twist) (bool, error) {
	monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
	if err != nil {
		return false, err
	}
	info := model.Info()
	sample := ood.Sample{Values: make([]float64, len(info.Features)), Command: make([]float64, len(info.Features))}
	var status ood.Status
	for ; sample.Time < askSeconds; sample.Time += 1 / info.Rate {
		status = monitor.Step(sample)
		copy(sample.Values, status.Predictions)
		for axis, name := range axes {
			if i := slices.Index(info.Features, name); i >= 0 {
				sample.Command[i] = command[axis]
			}
		}
	}
	return status.Unfamiliar, nil
}

// cover adds the manoeuvre that teaches most in a second, again and again: the
// greedy solution of a covering problem. A manoeuvre teaches less of a command the
// farther off it is, and little beyond reach.
func (p *Plan) cover(robot *robot, candidates []candidate, reach float64) {
	taught := make([][]float64, len(candidates))
	for i, a := range candidates {
		for _, b := range candidates {
			distance := floats.Distance(a.place[:], b.place[:], 2) / reach
			taught[i] = append(taught[i], math.Exp(-distance*distance/2))
		}
	}
	unknown := make([]float64, len(candidates))
	for i, c := range candidates {
		unknown[i] = c.unknown
	}
	var now state
	for {
		best, most, end := -1, 0.0, now
		for i, c := range candidates {
			lesson := floats.Dot(taught[i], unknown)
			if lesson/shortestSeconds <= most {
				continue
			}
			if next, fits := robot.try(now, c.command); fits && lesson/(next.time-now.time) > most {
				best, most, end = i, lesson/(next.time-now.time), next
			}
		}
		if best < 0 {
			break
		}
		for j, share := range taught[best] {
			unknown[j] *= 1 - share
		}
		p.add(now, end)
		now = end
	}
	if len(p.Manoeuvres) > 0 {
		p.add(now, robot.stop(now))
	}
}
