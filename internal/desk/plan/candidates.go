package plan

import (
	"math"
	"math/rand/v2"
	"slices"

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
	// Commands are compared by their ratio, as the monitor does, but below slowShare
	// of their limit by their difference.
	slowShare = 0.2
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
	c := candidates{low: twist{-limits.Reverse, -limits.Sideways, -limits.Turn}, high: twist{limits.Forward, limits.Sideways, limits.Turn}}
	for signal := range signals {
		if robot.simulators[signal] != nil && c.low[signal] < c.high[signal] {
			c.driven = append(c.driven, signal)
		}
	}
	if len(c.driven) == 0 {
		return c
	}
	points := mat.NewDense(candidateCount, len(c.driven), nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(len(c.driven), nil), Src: rand.NewPCG(1, 1)}.Sample(points)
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

// view is what is still unknown of the candidates, in some of their signals.
type view struct {
	// unknown falls from 1 for an unfamiliar command to 0, as the plan comes near it.
	unknown []float64
	// taught is how much holding one command teaches of each.
	taught [][]float64
}

// view lets each manoeuvre teach about that share of all candidates.
func (c candidates) view(signals []int, unknown []float64, share float64) view {
	place := func(command twist) (p twist) {
		for _, signal := range signals {
			p[signal] = math.Asinh(command[signal] / (slowShare * max(c.high[signal], -c.low[signal])))
		}
		return p
	}
	volume, places := share, make([]twist, len(c.commands))
	for _, signal := range signals {
		volume *= place(c.high)[signal] - place(c.low)[signal]
	}
	for i, command := range c.commands {
		places[i] = place(command)
	}
	v, reach := view{unknown: slices.Clone(unknown), taught: make([][]float64, len(places))}, math.Pow(volume,
		1/float64(len(signals)))/2
	for i, a := range places {
		for _, b := range places {
			distance := floats.Distance(a[:], b[:], 2) / reach
			v.taught[i] = append(v.taught[i], math.Exp(-distance*distance/2))
		}
	}
	return v
}

// lesson is the share of a command's neighbourhood that is still unknown.
func (v view) lesson(i int) float64 {
	return floats.Dot(v.taught[i], v.unknown) / floats.Sum(v.taught[i])
}

func (v view) learn(i int) {
	for j, share := range v.taught[i] {
		v.unknown[j] *= 1 - share
	}
}
