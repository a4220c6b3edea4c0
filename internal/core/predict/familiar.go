package predict

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// For ratios, inputs are compared by their logarithms above kneeShare of their scale.
	kneeShare = 0.2
	// Evidence counts in full within spacingFactor times the Spacing of the familiar points, or
	// leastReach if that is more, and falls off beyond.
	spacingFactor, leastReach = 1.5, 0.15
	// A familiar point stands for pointSeconds of driving. It takes two to make a
	// place familiar, so one pass through it does not.
	pointSeconds = 0.25
	maxPoints    = 256
	// An input within steadyShare of its scale from its slowest filter is being held.
	steadyShare = 0.15
	// Distances are found again after a jump of lookupJump, or lookupSeconds after a move of lookupStep.
	lookupJump, lookupStep, lookupSeconds = 0.1, 0.01, 0.5
	// farthest bounds a ratio's logarithm, beyond which nothing is known anyway.
	farthest = 2.0
)

// Familiar is where the inputs stood in training, in units of their scales.
type Familiar struct {
	// Points holds, one after another, all inputs and then their slowest filters.
	Points []float64
	// Spacing is how far from them held-out driving usually lay, and RatioSpacing the same
	// in ratios. A longer log would have filled such gaps, so they are not unfamiliar.
	Spacing, RatioSpacing float64
}

func (c *Familiar) check(inputs int) error {
	if len(c.Points)%max(1, 2*inputs) != 0 || !stats.AllFinite(c.Points) || !(c.Spacing >= 0 && c.RatioSpacing >= 0) {
		return errors.New("the model's familiar points need two finite values for each input and point, and spacings " +
			"that are not negative")
	}
	return nil
}

// with returns the familiar points of two logs together.
func (c Familiar) with(other Familiar) Familiar {
	c.Points = slices.Concat(c.Points, other.Points)
	return c
}

// thin thins points until few are left, keeping two of any whose inputs lie together.
// Those at which the inputs were being held come first.
func thin(points [][]float64, inputs int) Familiar {
	moving := func(p []float64) float64 {
		return max(steadyShare, floats.Distance(p[:inputs], p[inputs:], math.Inf(1)))
	}
	slices.SortStableFunc(points, func(a, b []float64) int { return cmp.Compare(moving(a), moving(b)) })
	for radius := lookupStep; ; radius *= math.Sqrt2 {
		var kept [][]float64
		for _, p := range points {
			near := 0
			for k := len(kept) - 1; k >= 0 && near < 2; k-- {
				if squaredDistance(p[:inputs], kept[k]) <= radius*radius {
					near++
				}
			}
			if near < 2 {
				kept = append(kept, p)
			}
			if len(kept) > maxPoints {
				break
			}
		}
		if len(kept) <= maxPoints {
			return Familiar{Points: slices.Concat(kept...)}
		}
	}
}

func squaredDistance(a, b []float64) (sum float64) {
	for j, x := range a {
		sum += (x - b[j]) * (x - b[j])
	}
	return sum
}

// secondLeast keeps the second least of some numbers.
type secondLeast struct{ least, second float64 }

func newSecondLeast() secondLeast { return secondLeast{math.Inf(1), math.Inf(1)} }

func (s *secondLeast) add(x float64) {
	if x < s.least {
		s.least, s.second = x, s.least
	} else if x < s.second {
		s.second = x
	}
}

// neighbours measures how far the inputs are from their second-nearest point of a Familiar.
type neighbours struct {
	points, logs []float64   `state:"-"` // the familiar points, and the logarithms of their inputs
	point, log   []float64   // likewise, where the inputs were last looked up
	held         [][]float64 // for each input, those logarithms at which it was being held
	since        int         // readings

	// distance is in scales. ratio is the logarithm of a ratio, and gaps that of each
	// input alone, from the points at which it was being held.
	distance, ratio float64
	gaps            []float64
}

func logarithm(x float64) float64 { return math.Asinh(x / kneeShare) }

func newNeighbours(c *Familiar, inputs int) neighbours {
	n := neighbours{points: c.Points, point: make([]float64, 2*inputs), log: make([]float64, inputs), gaps: make([]float64, inputs)}
	n.held = make([][]float64, inputs)
	for k, x := range c.Points {
		if j := k % len(n.point); j < inputs {
			n.logs = append(n.logs, logarithm(x))
			if math.Abs(x-c.Points[k+inputs]) <= steadyShare {
				n.held[j] = append(n.held[j], logarithm(x))
			}
		}
	}
	return n
}

// follow looks a point up if it is far enough, or long enough, from the last.
func (n *neighbours) follow(point []float64, rate float64, force bool) {
	n.since++
	far := lookupJump
	if float64(n.since) > lookupSeconds*rate {
		far = lookupStep
	}
	for j := range n.log {
		force = force || math.Abs(point[j]-n.point[j]) > far
	}
	if force {
		n.lookUp(point)
	}
}

func (n *neighbours) lookUp(point []float64) {
	inputs := len(n.log)
	copy(n.point, point)
	for j := range n.log {
		n.log[j] = logarithm(point[j])
	}
	distance, ratio := newSecondLeast(), newSecondLeast()
	for k := 0; k < len(n.logs); k += inputs {
		distance.add(squaredDistance(point[:inputs], n.points[2*k:]))
		ratio.add(squaredDistance(n.log, n.logs[k:]))
	}
	n.since, n.distance, n.ratio = 0, math.Sqrt(distance.second), min(math.Sqrt(ratio.second), farthest)
	resting := true
	for j, x := range n.log {
		gap := newSecondLeast()
		for _, held := range n.held[j] {
			gap.add(math.Abs(x - held))
		}
		if n.gaps[j] = 0; math.Abs(point[j]) > restShare {
			n.gaps[j], resting = min(gap.second, farthest), false
		}
	}
	if resting { // a standstill is always familiar
		n.ratio = 0
	}
}

// familiarity falls from 1 to 0 with the distance.
func (n *neighbours) familiarity(c *Familiar) float64 {
	reach := max(spacingFactor*c.Spacing, leastReach)
	if n.distance <= reach {
		return 1
	}
	share := reach / n.distance
	return share * math.Sqrt(share)
}
