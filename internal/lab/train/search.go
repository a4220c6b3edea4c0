package train

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// search is the cross-entropy method on the unit cube: sample a population, and
// fit the next generation's normal distribution to the best of it. It needs no
// gradient, which a return with crashes in it does not have.
type search struct {
	population, generations int
}

const (
	// eliteShare of a population are the parents of the next.
	eliteShare = 0.25
	// memory is the part of its spread that a generation hands on, so that a
	// few lucky parents cannot end the search.
	memory = 0.4
	// wideSpread from the centre reaches every corner of the cube.
	wideSpread = 0.35
)

// optimum is the best point that a search evaluated.
type optimum struct {
	x     []float64
	value float64
}

// maximize searches from start, which it evaluates too, so it never returns
// anything worse. evaluate maps a population to its values.
func (s search) maximize(random *rand.Rand, start []float64, spread float64, evaluate func([][]float64) []float64) optimum {
	mean, spreads := slices.Clone(start), slices.Repeat([]float64{spread}, len(start))
	var best optimum
	for range s.generations {
		points := [][]float64{slices.Clone(mean)}
		for len(points) < s.population {
			points = append(points, normalPoint(random, mean, spreads))
		}
		values, order := evaluate(points), make([]int, len(points))
		floats.ArgsortStable(values, order)
		if last := len(values) - 1; best.x == nil || values[last] > best.value {
			best = optimum{points[order[last]], values[last]}
		}
		elite := order[len(order)-int(eliteShare*float64(len(order))):]
		for signal := range mean {
			var coordinates []float64
			for _, i := range elite {
				coordinates = append(coordinates, points[i][signal])
			}
			centre, deviation := stat.MeanStdDev(coordinates, nil)
			mean[signal], spreads[signal] = centre, memory*spreads[signal]+(1-memory)*deviation
		}
	}
	return best
}

// concurrently evaluates a population on several cores.
func concurrently(objective func([]float64) float64) func([][]float64) []float64 {
	return func(points [][]float64) []float64 {
		values := make([]float64, len(points))
		stats.Parallel(len(points), func(i int) { values[i] = objective(points[i]) })
		return values
	}
}

func uniformPoint(random *rand.Rand, dimensions int) []float64 {
	x := make([]float64, dimensions)
	for i := range x {
		x[i] = random.Float64()
	}
	return x
}

// normalPoint moves a point that falls outside the cube onto its face, where
// optima such as full speed lie.
func normalPoint(random *rand.Rand, mean, spreads []float64) []float64 {
	x := make([]float64, len(mean))
	for i := range x {
		x[i] = max(0, min(1, mean[i]+spreads[i]*random.NormFloat64()))
	}
	return x
}

// bestPolicy searches the whole family.
func bestPolicy[W, P any](task Task[W, P], random *rand.Rand, objective func(P) float64) optimum {
	return search{population: 24, generations: 9}.maximize(random, task.FirstGuess(), wideSpread, overPolicies(task, objective))
}

func overPolicies[W, P any](task Task[W, P], objective func(P) float64) func([][]float64) []float64 {
	return concurrently(func(x []float64) float64 { return objective(task.PolicyAt(x)) })
}
