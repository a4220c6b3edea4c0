package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// What every task's episodes return, before their own costs.
const (
	goalReward    = 100
	failureReturn = -100
	// stepCost is for each step of the toy, or each second of a differential drive.
	stepCost = 1
)

// Task is ranges of worlds W, with a family of policies P to drive in them:
// Ranges or DriveRanges. The searches see both as unit cubes.
type Task[W, P any] interface {
	Validate() error
	sizes() sizes
	at(x []float64) W
	PolicyAt(x []float64) P
	// FirstGuess is where a search for a policy begins.
	FirstGuess() []float64
	// trial lets a policy drive in a world, and gives the return of the episode that it has just driven.
	trial(p P, world W, seed uint64) (sim.Trial, func(sim.Episode) float64)
}

// sizes say how much of a task it takes to tell a good policy from a lucky one.
type sizes struct {
	// dimensions counts a world's parameters.
	dimensions int
	// batch is the episodes that judge a policy, and risk those of them in each
	// world, where a bad world must be told from a bad start.
	batch, risk int
	// duel is the episodes that either side drives in each of an adversary's worlds.
	duel int
}

// batch is a fixed set of episodes. Every policy meets the same worlds, starts
// and noise in it, so that differences of return are the policies' own.
type batch[W, P any] struct {
	task   Task[W, P]
	worlds []W
	// episodes is the number in each world.
	episodes int
	seed     uint64
}

func draw[W, P any](task Task[W, P], random *rand.Rand, worlds, episodes int) batch[W, P] {
	b := batch[W, P]{task: task, episodes: episodes, seed: random.Uint64()}
	for range worlds {
		b.worlds = append(b.worlds, task.at(uniformPoint(random, task.sizes().dimensions)))
	}
	return b
}

// returns gives a policy's mean return in each world.
func (b batch[W, P]) returns(p P) []float64 {
	returns := make([]float64, len(b.worlds))
	for i, world := range b.worlds {
		trial, value := b.task.trial(p, world, b.seed)
		for episode := range b.episodes {
			e, _ := trial.Episode(i*b.episodes + episode) // only a monitor or a look-ahead gives an error
			returns[i] += value(e) / float64(b.episodes)
		}
	}
	return returns
}

func (b batch[W, P]) mean(p P) float64 {
	return stat.Mean(b.returns(p), nil)
}

// worst returns the mean return over the worst fraction of the worlds, and at
// least one: the conditional value at risk.
func (b batch[W, P]) worst(fraction float64) func(P) float64 {
	return func(p P) float64 {
		returns := b.returns(p)
		slices.Sort(returns)
		return stat.Mean(returns[:max(1, int(math.Round(fraction*float64(len(returns)))))], nil)
	}
}
