package train

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

const (
	// adversaryRounds is enough for the few corners of a box that matter: slow
	// and late, and fast and late.
	adversaryRounds = 5
	// duelEpisodes are driven in each world, by either side. With fewer, luck
	// hides a world that crashes one episode in ten.
	duelEpisodes = 100
)

// trainAgainstAdversary alternates two searches: for the policy that does best
// in the worst world found so far, and for a world that is worse still. Keeping
// every world found stops the two from chasing each other in a circle.
func trainAgainstAdversary(random *rand.Rand, ranges Ranges) Result {
	found := ranges.draw(random, 1, duelEpisodes)
	var result Result
	for range adversaryRounds {
		best := bestPolicy(random, found.worst(0))
		policy := policyAt(best.x)
		world := worstWorld(random, ranges, policy)
		fresh := batch{[]sim.World{world}, freshFactor * duelEpisodes, random.Uint64()}.mean(policy)
		result = Result{Policy: policy, TrainingReturn: best.value, FreshReturn: fresh, WorstWorld: &world}
		if fresh > best.value-stepCost {
			break
		}
		found.worlds = append(found.worlds, world)
	}
	return result
}

func worstWorld(random *rand.Rand, ranges Ranges, policy sim.Policy) sim.World {
	seed := random.Uint64()
	harm := func(x []float64) float64 {
		return -batch{[]sim.World{ranges.at(x)}, duelEpisodes, seed}.mean(policy)
	}
	// A search from the centre tends to settle on the slow worlds, which cost a
	// little everywhere, and to miss the one corner where the robot crashes.
	starts := corners(worldDimensions)
	start := starts[floats.MaxIdx(concurrently(harm)(starts))]
	worst := search{population: 32, generations: 5}.maximize(random, start, wideSpread, concurrently(harm))
	return ranges.at(worst.x)
}

// corners lists those of the unit cube.
func corners(dimensions int) [][]float64 {
	var all [][]float64
	for bits := range 1 << dimensions {
		x := make([]float64, dimensions)
		for axis := range x {
			x[axis] = float64(bits >> axis & 1)
		}
		all = append(all, x)
	}
	return all
}
