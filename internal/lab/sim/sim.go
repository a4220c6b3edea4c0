// Package sim drives any simulated robot through episodes, with or without the monitor.
package sim

import (
	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/ood"
)

// Outcome is how an episode stands.
type Outcome int

// The outcomes. Every one but Running ends the episode.
const (
	Running Outcome = iota
	Goal
	Crash
	Timeout
	// Failed is a policy that gave no usable command.
	Failed
)

// String returns running, goal, crash, timeout or failed.
func (o Outcome) String() string {
	return [...]string{"running", "goal", "crash", "timeout", "failed"}[o]
}

// Plant is a simulated machine: two commands go in, and a reading comes out.
type Plant interface {
	// Signals describes a reading. The first two are the velocities that a command's X and Y ask for.
	Signals() []ood.Signal
	// Rate is in readings a second.
	Rate() float64
	// Start begins the numbered episode, at rest and with a first reading. What
	// is random in it depends only on that number and the plant's seed.
	Start(episode int)
	// Step holds a command until the next reading.
	Step(command r2.Vec)
	// Read returns the latest reading, which the next Step overwrites.
	Read() []float64
}

// Robot is a plant on its course.
type Robot interface {
	Plant
	// Outcome judges where the robot is now.
	Outcome() Outcome
	// RandomCommand draws one that the robot can follow.
	RandomCommand(Dice) r2.Vec
}

// Policy chooses a command after each reading, from what it may know of one kind of robot.
// An error ends the episode.
type Policy[Observation any] interface {
	Start(episode int) error
	Command(Observation) (r2.Vec, error)
}

// Driver is a policy at the wheel of one robot.
type Driver struct {
	Start   func(episode int) error
	Command func() (r2.Vec, error)
	// Uncertainty says how unsure the policy was of its latest command. It is nil for one that cannot say.
	Uncertainty func() float64
}

// NewDriver lets a policy drive the robot that observe looks at.
func NewDriver[O any](policy Policy[O], observe func() O) Driver {
	d := Driver{Start: policy.Start, Command: func() (r2.Vec, error) { return policy.Command(observe()) }}
	if uncertain, ok := policy.(interface{ Uncertainty() float64 }); ok {
		d.Uncertainty = uncertain.Uncertainty
	}
	return d
}

// Scripted returns a driver that asks next for the command at each step of an episode.
func Scripted(next func(episode, step int) r2.Vec) Driver {
	var episode, step int
	return Driver{
		Start: func(number int) error {
			episode, step = number, 0
			return nil
		},
		Command: func() (r2.Vec, error) {
			step++
			return next(episode, step-1), nil
		},
	}
}

// Rehearse drives each series of commands once, on open ground, and returns the log.
func Rehearse(robot Robot, legs [][]r2.Vec) ood.Log {
	trial := Trial{Robot: robot, Record: true, Driver: Scripted(func(leg, step int) r2.Vec {
		return legs[leg][min(step, len(legs[leg])-1)]
	})}
	var episodes []Episode
	for number, leg := range legs {
		if len(leg) > 0 {
			trial.OpenSteps = len(leg)
			e, _ := trial.Episode(number) // only a monitor or a guard gives an error
			episodes = append(episodes, e)
		}
	}
	return trial.Log(episodes)
}

// Excited returns the trial on open ground for so many steps, under random commands that are each
// held for some of them. These reveal the dynamics better than any policy's.
func (t Trial) Excited(hold, steps int, seed uint64) Trial {
	// The complement keeps the commands' stream apart from the robot's noise.
	dice, robot := NewDice(^seed), t.Robot
	var held r2.Vec
	t.OpenSteps, t.Driver = steps, Scripted(func(episode, step int) r2.Vec {
		if step == 0 {
			dice.Start(episode)
		}
		if step%hold == 0 {
			held = robot.RandomCommand(dice)
		}
		return held
	})
	return t
}
