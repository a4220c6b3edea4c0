package train

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// adversaryRounds is enough for the few corners of a box that matter: slow and
// late, and fast and late.
const adversaryRounds = 5

// trainAgainstAdversary alternates two searches: for the policy that does best
// in the worst world found so far, and for a world that is worse still. Keeping
// every world found stops the two from chasing each other in a circle.
func trainAgainstAdversary[W, P any](task Task[W, P], random *rand.Rand) (result Outcome[W, P]) {
	found := draw(task, random, 1, task.sizes().duel)
	for range adversaryRounds {
		best := bestPolicy(task, random, found.worst(0))
		policy := task.PolicyAt(best.x)
		world := worstWorld(task, random, policy)
		fresh := batch[W, P]{task, []W{world}, freshFactor * found.episodes, random.Uint64()}.mean(policy)
		result = Outcome[W, P]{Policy: policy, TrainingReturn: best.value, FreshReturn: fresh, WorstWorld: &world}
		if fresh > best.value-stepCost {
			break
		}
		found.worlds = append(found.worlds, world)
	}
	return result
}

func worstWorld[W, P any](task Task[W, P], random *rand.Rand, policy P) W {
	seed := random.Uint64()
	harm := func(x []float64) float64 {
		return -batch[W, P]{task, []W{task.at(x)}, task.sizes().duel, seed}.mean(policy)
	}
	// A search from the centre tends to settle on the slow worlds, which cost a
	// little everywhere, and to miss the one corner where the robot crashes.
	starts := corners(task.sizes().dimensions)
	start := starts[floats.MaxIdx(concurrently(harm)(starts))]
	worst := search{population: 32, generations: 5}.maximize(random, start, wideSpread, concurrently(harm))
	return task.at(worst.x)
}

// corners lists those of the unit cube.
func corners(dimensions int) [][]float64 {
	var all [][]float64
	for bits := range 1 << dimensions {
		x := make([]float64, dimensions)
		for signal := range x {
			x[signal] = float64(bits >> signal & 1)
		}
		all = append(all, x)
	}
	return all
}
