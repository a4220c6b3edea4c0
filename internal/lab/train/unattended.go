package train

import (
	"errors"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

const (
	// triesEach is the number of drives by which a policy is judged. Each is a
	// real drive, so there are few.
	triesEach = 5
	// guardedCost is charged for each step that the look-ahead takes over, or the
	// search would learn to lean on it, and crash once it is gone.
	guardedCost = 10
)

// Unattended trains on the robot itself, with nobody there: it tries a policy on
// the way out, drives back to the start line with the cautious one, and repeats.
type Unattended struct {
	// World stands for the real robot.
	World toy.World
	Seed  uint64
	// Lookahead guards both legs. It may be nil.
	Lookahead *toy.Lookahead
}

// Shift is the record of an unattended training.
type Shift struct {
	Policy toy.Policy `json:"policy"`
	// Drives counts the legs out.
	Drives int `json:"drives"`
	// Crashes and Timeouts count both legs. After either, someone has to carry
	// the robot to the start.
	Crashes  int `json:"crashes"`
	Timeouts int `json:"timeouts"`
	// GuardedSteps are those of all Steps in which the look-ahead took over.
	Steps        int `json:"steps"`
	GuardedSteps int `json:"guarded_steps"`
}

// Run trains a policy. The result depends only on the fields.
func (u Unattended) Run() (Shift, error) {
	if err := errors.Join(u.World.Validate(), u.Lookahead.Validate()); err != nil {
		return Shift{}, err
	}
	random := newRandom(u.Seed)
	e := explorer{robot: toy.NewRobot(u.World, random.Uint64()), lookahead: u.Lookahead}
	// The very best return is mostly an easy draw of starts, so the policy that
	// is kept is the centre of the last generation, which is its first member.
	search{population: 16, generations: 8}.maximize(random, Ranges{}.FirstGuess(), wideSpread, func(points [][]float64) []float64 {
		e.shift.Policy = Ranges{}.PolicyAt(points[0])
		values := make([]float64, len(points))
		for i, x := range points {
			for range triesEach {
				values[i] += e.try(Ranges{}.PolicyAt(x)) / triesEach
			}
		}
		return values
	})
	return e.shift, nil
}

type explorer struct {
	robot     *toy.Robot
	lookahead *toy.Lookahead
	shift     Shift
}

// try drives a policy to the goal, brings the robot back, and gives the return.
func (e *explorer) try(p toy.Policy) float64 {
	e.shift.Drives++
	e.robot.HeadOut()
	out := e.leg(p)
	value := episodeReturn(e.robot, out) - guardedCost*float64(out.Guarded)
	if e.robot.Outcome() == sim.Goal {
		e.robot.HeadBack()
		e.leg(toy.Cautious())
	}
	switch e.robot.Outcome() {
	case sim.Goal:
		return value
	case sim.Crash:
		e.shift.Crashes++
	default:
		e.shift.Timeouts++
	}
	e.robot.Start(e.shift.Drives)
	return value
}

// leg drives to the robot's target.
func (e *explorer) leg(p toy.Policy) sim.Episode {
	leg, _ := e.robot.Trial(p, e.lookahead).Drive() // the look-ahead is valid
	e.shift.Steps += leg.Steps
	e.shift.GuardedSteps += leg.Guarded
	return leg
}
