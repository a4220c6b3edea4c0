package toy

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// The corridor, in metres. The robot starts at x = 0; pillar and goal stand on
// the centre line.
const (
	// startSpread bounds |y| at the start. The straight line to the goal misses
	// the pillar from the outer third, which even a reckless policy survives.
	startSpread = 1.5
	pillarX     = 3.0
	// contact is the pillar's radius plus the robot's.
	contact    = 0.5
	goalX      = 6.0
	goalRadius = 0.4
	wallY      = 2.0
)

// MaxSteps ends an episode that has led nowhere. A goal takes 33 to 60 steps.
const MaxSteps = 120

// room is the distance from p to contact with the pillar or a wall, and
// negative beyond it.
func room(p r2.Vec) float64 {
	return min(length(fromPillar(p))-contact, wallY-math.Abs(p.Y))
}

func fromPillar(p r2.Vec) r2.Vec {
	return r2.Vec{X: p.X - pillarX, Y: p.Y}
}

// length is r2.Norm without its guard against overflow, which would double the
// cost of a step.
func length(v r2.Vec) float64 {
	return math.Sqrt(r2.Norm2(v))
}

// direction is v at unit length, or zero if v is zero.
func direction(v r2.Vec) r2.Vec {
	if v == (r2.Vec{}) {
		return v
	}
	return r2.Scale(1/length(v), v)
}
