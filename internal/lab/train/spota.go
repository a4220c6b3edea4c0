package train

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// The number of worlds doubles from firstWorlds. It stops at lastWorlds,
	// which keeps a training of the toy within a few seconds.
	firstWorlds = 16
	lastWorlds  = 512
	// references is the number of gaps that the bootstrap resamples.
	references = 16
	resamples  = 2000
	// referenceSpread keeps a reference's short search near the candidate, from
	// which it starts.
	referenceSpread = 0.12
)

// Round is one candidate of SPOTA.
type Round[P any] struct {
	// Worlds is the number that the candidate and each reference trained on.
	Worlds int `json:"worlds"`
	Policy P   `json:"policy"`
	// Gap estimates how much return the best policy has over the candidate, and
	// Bound is its upper confidence bound.
	Gap   float64 `json:"gap"`
	Bound float64 `json:"bound"`
	// Optimism is the candidate's return on its own worlds less that on fresh ones.
	Optimism float64 `json:"optimism"`
}

// trainSPOTA is Muratore et al.'s simulation-based policy optimisation with
// transferability assessment. A reference policy is judged on the worlds it was
// trained on, so in expectation it overstates the best policy's return, and its
// lead over the candidate overstates the candidate's optimality gap.
func trainSPOTA[W, P any](task Task[W, P], random *rand.Rand, beta, confidence float64) (result Outcome[W, P]) {
	for n := firstWorlds; n <= lastWorlds; n *= 2 {
		candidate := bestPolicy(task, random, draw(task, random, n, 1).mean)
		gaps, fresh := make([]float64, references), make([]float64, references)
		for i := range gaps {
			worlds := draw(task, random, n, 1)
			reference := search{population: 12, generations: 3}.maximize(random, candidate.x, referenceSpread, overPolicies(task, worlds.mean))
			fresh[i] = worlds.mean(task.PolicyAt(candidate.x))
			gaps[i] = reference.value - fresh[i]
		}
		result.Policy, result.TrainingReturn, result.FreshReturn = task.PolicyAt(candidate.x), candidate.value, stat.Mean(fresh, nil)
		round := Round[P]{
			Worlds: n, Policy: result.Policy, Gap: stat.Mean(gaps, nil), Bound: upperBound(random, gaps, confidence),
			Optimism: result.TrainingReturn - result.FreshReturn,
		}
		result.Rounds = append(result.Rounds, round)
		if round.Bound < beta {
			break
		}
	}
	return result
}

// upperBound is the percentile bootstrap's one-sided bound on the mean.
func upperBound(random *rand.Rand, samples []float64, confidence float64) float64 {
	means := make([]float64, resamples)
	for i := range means {
		for range samples {
			means[i] += samples[random.IntN(len(samples))] / float64(len(samples))
		}
	}
	return stats.Quantile(means, confidence)
}
