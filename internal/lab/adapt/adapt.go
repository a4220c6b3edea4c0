// Package adapt is adaptive domain randomization: train in ranges of worlds, roll
// the policy out on the target, move the ranges towards what was seen, and repeat
// until simulated and real trajectories agree.
package adapt

import (
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// Agreement is the gap below which the loop ends.
	Agreement = 0.05
	// stride is the share of the way that the ranges move in a round. The rest keeps
	// one unlucky roll-out from throwing away what was known.
	stride = 0.75
	// maxLag, in seconds, is the longest delay that a Response holds.
	maxLag = 2
	// A probe is probeSeconds of random commands, each held for holdSeconds.
	probeSeconds, holdSeconds = 30, 2
)

// Target lets a policy drive the robot that counts. Each seed gives other episodes.
type Target[P any] func(policy P, seed uint64) (sim.Trial, error)

// Update compares the centre of some ranges with a log, and moves them towards it.
// The gap is how much worse than the best fit that centre reproduces the log, as a
// share of the robot's speed.
type Update[R any] func(ranges R, seen identify.Result) (moved R, gap float64, err error)

// Loop trains for ranges R of worlds W, in a family of policies P.
type Loop[R train.Task[W, P], W, P any] struct {
	Update Update[R]
	Target Target[P]
	Probe  bool
	Seed   uint64
	// Rounds is the most that are run, each with RollOuts episodes on the target.
	// Episodes more judge the first and the last policy.
	Rounds, RollOuts, Episodes int
}

// Round is a training and its roll-outs.
type Round[R, P any] struct {
	Ranges R          `json:"ranges"`
	Policy P          `json:"policy"`
	Goals  stats.Rate `json:"goals"`
	// Gap is that of the ranges, on all roll-outs so far.
	Gap float64 `json:"gap"`
}

// Result is the record of a loop. Its last round holds the policy to use.
type Result[R, P any] struct {
	Rounds []Round[R, P] `json:"rounds"`
	Agreed bool          `json:"agreed"`
	// Static and Adapted are the first and the last policy's goals, on the same
	// fresh episodes of the target.
	Static  stats.Rate `json:"static"`
	Adapted stats.Rate `json:"adapted"`
}

// Run starts from some ranges.
func (l Loop[R, W, P]) Run(ranges R) (result Result[R, P], err error) {
	if min(l.Rounds, l.RollOuts, l.Episodes) < 1 {
		return result, cli.Usagef("the rounds, roll-outs and episodes must each be at least 1, not %d, %d and %d", l.Rounds, l.RollOuts, l.Episodes)
	}
	var seen ood.Log
	for n := 1; n <= l.Rounds && !result.Agreed; n++ {
		round := Round[R, P]{Ranges: ranges}
		if round.Policy, err = l.Train(ranges); err != nil {
			return result, fmt.Errorf("round %d: %w", n, err)
		}
		if round.Goals, err = l.rollOut(round.Policy, l.Seed+uint64(n), &seen); err != nil {
			return result, err
		}
		identified, err := identify.Identify(seen, maxLag)
		if err == nil {
			ranges, round.Gap, err = l.Update(ranges, identified)
		}
		if err != nil {
			return result, fmt.Errorf("the roll-outs of round %d: %w", n, err)
		}
		result.Rounds, result.Agreed = append(result.Rounds, round), round.Gap < Agreement
	}
	if result.Static, err = l.judge(result.Rounds[0].Policy); err != nil {
		return result, err
	}
	result.Adapted, err = l.judge(result.Rounds[len(result.Rounds)-1].Policy)
	return result, err
}

// Train finds the policy with the best mean return in the ranges.
func (l Loop[R, W, P]) Train(ranges R) (P, error) {
	options := train.DefaultOptions()
	options.Seed = l.Seed
	trained, err := train.Train(ranges, options)
	return trained.Policy, err
}

// rollOut adds a policy's episodes to a log. With Probe they end with random commands on open ground,
// since a policy that crashes before the bend shows too little of how the robot turns.
func (l Loop[R, W, P]) rollOut(policy P, seed uint64, seen *ood.Log) (stats.Rate, error) {
	trial, err := l.Target(policy, seed)
	if err != nil {
		return stats.Rate{}, err
	}
	trial.Record = true
	driven, err := trial.Run(l.RollOuts)
	goals := stats.NewRate(sim.Summarize(driven).Goals, l.RollOuts)
	if rate := trial.Robot.Rate(); err == nil && l.Probe {
		var probe sim.Episode
		probe, err = trial.Excited(int(holdSeconds*rate), int(probeSeconds*rate), seed).Episode(l.RollOuts)
		driven = append(driven, probe)
	}
	seen.Signals, seen.Streams = trial.Signals(), append(seen.Streams, trial.Log(driven).Streams...)
	return goals, err
}

func (l Loop[R, W, P]) judge(policy P) (stats.Rate, error) {
	trial, err := l.Target(policy, l.Seed)
	if err != nil {
		return stats.Rate{}, err
	}
	driven, err := trial.Run(l.Episodes)
	return stats.NewRate(sim.Summarize(driven).Goals, l.Episodes), err
}

func towards(from, to train.Range) train.Range {
	return train.Range{from[0] + stride*(to[0]-from[0]), from[1] + stride*(to[1]-from[1])}
}
