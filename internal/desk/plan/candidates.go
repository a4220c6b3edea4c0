package plan

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"
)

const (
	candidateCount = 500
	// The candidates overshoot the limits by this share of their span, and are cut
	// back, so that some lie on the limits themselves.
	overshoot = 0.03
)

// candidates are the commands that a plan may hold.
type candidates struct {
	commands []twist
	// driven are the signals that the robot has and the limits leave free.
	driven    []int
	low, high twist
}

// spread fills the limits evenly. Unlike a grid, a Halton sequence also gives each
// signal alone many values.
func spread(limits Limits, robot *robot) candidates {
	c := candidates{low: twist{-limits.Reverse, -limits.Sideways, -limits.Turn},
		high: twist{limits.Forward, limits.Sideways, limits.Turn}}
	for signal := range signals {
		if robot.simulators[signal] != nil && c.low[signal] < c.high[signal] {
			c.driven = append(c.driven, signal)
		}
	}
	if len(c.driven) == 0 {
		return c
	}
	points := mat.NewDense(candidateCount, len(c.driven), nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(len(c.driven), nil),
		Src: rand.NewPCG(1, 1)}.Sample(points)
	c.commands = make([]twist, candidateCount)
	for i := range c.commands {
		for column, signal := range c.driven {
			share := max(0, min(1, points.At(i, column)*(1+2*overshoot)-overshoot))
			// Towards zero, so that the round number is within the limits too.
			c.commands[i][signal] = math.Trunc(100*(c.low[signal]*(1-share)+c.high[signal]*share)) / 100
		}
	}
	return c
}

// step is a change of command, as the monitor sees it: the command, and then the one before, in shares of the limits.
type step [2 * len(signals)]float64

func (c candidates) step(from, to twist) (s step) {
	for _, signal := range c.driven {
		limit := max(c.high[signal], -c.low[signal])
		s[signal], s[len(signals)+signal] = to[signal]/limit, from[signal]/limit
	}
	return s
}

// view is what a model knows of the candidates, and what a plan has added so far.
type view struct {
	candidates
	// known holds the steps that the plan takes, and each command that it or the model's log has held.
	known []step
}

// lesson is how far a step, and the command that it ends in, lie from all that is known.
func (v *view) lesson(from, to twist) float64 {
	moving, holding := v.step(from, to), v.step(to, to)
	ofStep, ofHold := 2.0, 2.0 // the width of the limits
	for _, known := range v.known {
		ofStep = min(ofStep, floats.Distance(moving[:], known[:], 2))
		ofHold = min(ofHold, floats.Distance(holding[:], known[:], 2))
	}
	return ofStep + ofHold
}

func (v *view) learn(from, to twist) { v.known = append(v.known, v.step(from, to), v.step(to, to)) }
