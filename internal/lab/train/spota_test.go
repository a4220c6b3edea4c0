package train

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

func TestSPOTAGrowsItsWorldsUntilTheBoundIsBelowBeta(t *testing.T) {
	result := trained(t, SPOTA, 3, func(o *Options) { o.Beta = 2 })
	for i, round := range result.Rounds {
		last := i == len(result.Rounds)-1
		if round.Worlds != firstWorlds<<i || round.Gap < 0 || round.Bound < round.Gap || (round.Bound < 2) != last {
			t.Errorf("round %d of %d: %+v", i+1, len(result.Rounds), round)
		}
		if last && (round.Policy != result.Policy || round.Optimism != result.Optimism) {
			t.Errorf("the result %+v is not the last round's", result)
		}
	}
}

func TestBootstrapBoundCoversAMeanAtAboutItsConfidence(t *testing.T) {
	random := newRandom(1)
	var covered int
	for range 300 {
		if upperBound(random, uniformPoint(random, references), 0.8) > 0.5 {
			covered++
		}
	}
	if !stats.Wilson(covered, 300).Contains(0.8) {
		t.Errorf("covered %d of 300", covered)
	}
}

// bruteForce returns the optimality gap of a policy over the default ranges. It
// shares no search with SPOTA: it screens a grid of the whole family, and judges
// the best of it and the policy on that many worlds.
func bruteForce(worlds int) func(toy.Policy) float64 {
	random := newRandom(math.MaxUint64)
	var grid []toy.Policy
	for clearance := 0.1; clearance < 1.41; clearance += 0.1 {
		for kp := 0.0; kp < 2.01; kp += 0.2 {
			for _, speed := range []float64{0.5, 0.75, 0.9, 1} {
				grid = append(grid, toy.Policy{Clearance: clearance, Kp: kp, Speed: speed})
			}
		}
	}
	screen, judge := draw(DefaultRanges(), random, worlds/20, 1), draw(DefaultRanges(), random, worlds, 1)
	screened := map[toy.Policy]float64{}
	for _, p := range grid {
		screened[p] = screen.mean(p)
	}
	slices.SortFunc(grid, func(a, b toy.Policy) int { return cmp.Compare(screened[b], screened[a]) })
	best := math.Inf(-1)
	for _, p := range grid[:20] {
		best = max(best, judge.mean(p))
	}
	return func(p toy.Policy) float64 { return best - judge.mean(p) }
}

// coverage counts the rounds whose bound covers the brute-force gap.
type coverage struct{ rounds, covered, lastRounds, lastCovered int }

func (c *coverage) add(result toyResult, gap func(toy.Policy) float64) {
	var covers int
	for _, round := range result.Rounds {
		if covers = 0; round.Bound >= gap(round.Policy) {
			covers = 1
		}
		c.rounds, c.covered = c.rounds+1, c.covered+covers
	}
	c.lastRounds, c.lastCovered = c.lastRounds+1, c.lastCovered+covers
}

// TestSPOTABoundCoversTheBruteForceGap takes first rounds only, which are cheap
// and whose gaps are the widest. BenchmarkSPOTACoverage runs them all.
func TestSPOTABoundCoversTheBruteForceGap(t *testing.T) {
	gap := bruteForce(2000)
	var c coverage
	for seed := range uint64(30) {
		c.add(trained(t, SPOTA, seed, func(o *Options) { o.Beta = math.Inf(1) }), gap)
	}
	if stats.Wilson(c.covered, c.rounds).High < DefaultOptions().Confidence {
		t.Errorf("the bound covers the gap in %d of %d seeds", c.covered, c.rounds)
	}
}

// BenchmarkSPOTACoverage trains with a new seed in each iteration.
func BenchmarkSPOTACoverage(b *testing.B) {
	gap := bruteForce(40000)
	var c coverage
	for seed := uint64(1); b.Loop(); seed++ {
		c.add(trained(b, SPOTA, seed), gap)
	}
	b.Logf("the 95%% bound covers the gap in %d of %d rounds, and in %d of %d last rounds", c.covered, c.rounds, c.lastCovered, c.lastRounds)
	if stats.Wilson(c.lastCovered, c.lastRounds).High < DefaultOptions().Confidence {
		b.Error("that is less than it states")
	}
}
