// Package warehouse is the task of a differential drive: down one aisle of
// shelves, round their end, and up the next to a packing station, with stops to
// pick on the way. It knows nothing of physics. A command's X is the forward
// speed in m/s, and its Y the turn rate in rad/s.
package warehouse

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// The floor plan, in metres. The robot starts at the origin, facing along x.
const (
	// Radius is that of the robot's footprint, about the middle of its axle.
	Radius = 0.35
	// StationGap is the room that is left at the packing station after a perfect stop.
	StationGap = 0.25

	aisleLength = 10.0
	aisleWidth  = 1.4
	shelfDepth  = 1.0
	bendRadius  = (aisleWidth + shelfDepth) / 2
	bendEnd     = aisleLength + math.Pi*bendRadius
	routeLength = bendEnd + aisleLength
)

const (
	// A stop counts once the robot is no more than arrived short of it, and has
	// kept below restSpeed for dwell seconds. To overshoot a pick does no harm.
	arrived   = 0.05
	restSpeed = 0.05
	dwell     = 0.5
	// MaxSeconds ends an episode that has led nowhere. The route takes about 25 s,
	// and two minutes at 0.2 m/s.
	MaxSeconds = 300.0
)

// Pose is where a robot stands, and its heading in radians from the x signal.
type Pose struct {
	Position r2.Vec
	Heading  float64
}

// Base is a differential drive. Each episode starts at the zero Pose.
type Base interface {
	sim.Plant
	Pose() Pose
}

// Shelves returns what a robot can hit, on a course whose bend is to the left.
// The last is the packing station.
func Shelves() [5]r2.Box {
	const (
		half, back = aisleWidth / 2, 2 * bendRadius
		near, far  = -Radius - StationGap, aisleLength + bendRadius + half
	)
	box := func(x0, y0, x1, y1 float64) r2.Box {
		return r2.Box{Min: r2.Vec{X: x0, Y: y0}, Max: r2.Vec{X: x1, Y: y1}}
	}
	return [...]r2.Box{
		box(near-shelfDepth, -half-shelfDepth, far, -half),
		box(near-shelfDepth, half, aisleLength, back-half),
		box(near-shelfDepth, back+half, far, back+half+shelfDepth),
		box(far, -half-shelfDepth, far+shelfDepth, back+half+shelfDepth),
		box(near-shelfDepth, back-half, near, back+half),
	}
}

// Course follows one robot through one episode.
type Course struct {
	// side is 1 where the bend is to the left, and -1 in the mirror image.
	side    float64
	shelves [5]r2.Box
	// stops are distances along the route, and made counts those behind the robot.
	stops [4]float64
	made  int

	rate, rested float64
	steps        int
	pose         Pose
	// along and offset place the robot on the route, whose direction there is bearing.
	along, offset, bearing float64
	clearance              float64
}

// NewCourse lays out the numbered episode, for so many readings a second. Odd
// episodes are mirrored, and each has its own three picks.
func NewCourse(episode int, rate float64) *Course {
	dice := sim.NewDice(0)
	dice.Start(episode)
	c := &Course{side: float64(1 - 2*(episode%2)), shelves: Shelves(), rate: rate, clearance: math.Inf(1)}
	c.stops = [...]float64{dice.Between(2, 4.5), dice.Between(6, 8.5), bendEnd + dice.Between(2, 6), routeLength}
	return c
}

// Advance takes the robot's pose after a step, and judges the episode.
func (c *Course) Advance(pose Pose) sim.Outcome {
	speed := math.Sqrt(r2.Norm2(r2.Sub(pose.Position, c.pose.Position))) * c.rate
	c.pose = pose
	c.steps++
	p := r2.Vec{X: pose.Position.X, Y: c.side * pose.Position.Y}
	c.project(p)
	c.clearance = min(c.clearance, c.room(p))

	c.rested += 1 / c.rate
	if speed > restSpeed || c.toStop() > arrived {
		c.rested = 0
	}
	if c.rested >= dwell {
		c.made, c.rested = c.made+1, 0
	}
	switch {
	case !(c.clearance >= 0): // a pose that is not finite is no success
		return sim.Crash
	case c.made == len(c.stops):
		return sim.Goal
	case c.Seconds() >= MaxSeconds:
		return sim.Timeout
	}
	return sim.Running
}

func (c *Course) project(p r2.Vec) {
	switch {
	case p.X > aisleLength:
		x, y := p.X-aisleLength, bendRadius-p.Y
		c.bearing = math.Atan2(x, y)
		c.along, c.offset = aisleLength+bendRadius*c.bearing, bendRadius-math.Hypot(x, y)
	case p.Y < bendRadius:
		c.along, c.offset, c.bearing = p.X, p.Y, 0
	default:
		c.along, c.offset, c.bearing = routeLength-p.X, 2*bendRadius-p.Y, math.Pi
	}
}

// room is the distance from the footprint to the nearest shelf.
func (c *Course) room(p r2.Vec) float64 {
	nearest := math.Inf(1)
	for i := range c.shelves {
		b := &c.shelves[i]
		x, y := max(b.Min.X-p.X, p.X-b.Max.X, 0), max(b.Min.Y-p.Y, p.Y-b.Max.Y, 0)
		nearest = min(nearest, x*x+y*y)
	}
	return math.Sqrt(nearest) - Radius
}

func (c *Course) toStop() float64 {
	return c.stops[min(c.made, len(c.stops)-1)] - c.along
}

// Seconds is the time since the start.
func (c *Course) Seconds() float64 { return float64(c.steps) / c.rate }

// Observe returns what a policy may know, given the robot's latest reading.
func (c *Course) Observe(reading []float64) Observation {
	o := Observation{
		Time: c.Seconds(), Forward: reading[0], Turn: reading[1], ToStop: c.toStop(),
		Offset: c.side * c.offset, HeadingError: math.Remainder(c.pose.Heading-c.side*c.bearing, 2*math.Pi),
	}
	switch {
	case c.along < aisleLength:
		o.NextCurvature, o.ToNext = c.side/bendRadius, aisleLength-c.along
	case c.along < bendEnd:
		o.Curvature, o.ToNext = c.side/bendRadius, bendEnd-c.along
	default:
		o.ToNext = routeLength - c.along
	}
	return o
}
