// Package train searches the toy robot's policy family for a policy that will
// hold up outside the world it was trained in.
package train

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// Strategy says which worlds a policy is trained in, and how they are weighed.
type Strategy string

// The strategies.
const (
	Nominal     Strategy = "nominal"     // the nominal world
	Randomize   Strategy = "randomize"   // the mean over the ranges
	Calibrate   Strategy = "calibrate"   // the identified world
	Both        Strategy = "both"        // the mean around the identified world
	CVaR        Strategy = "cvar"        // the worst fraction of the ranges, as in EPOpt
	Adversarial Strategy = "adversarial" // the worst world that a search finds
	SPOTA       Strategy = "spota"       // as Randomize, until the optimality gap is small
)

// Strategies lists every strategy.
func Strategies() []Strategy {
	return []Strategy{Nominal, Calibrate, Randomize, Both, CVaR, Adversarial, SPOTA}
}

// Calibrated reports whether the strategy needs Options.Identified.
func (s Strategy) Calibrated() bool {
	return s == Calibrate || s == Both
}

const (
	// batchEpisodes make one crash cost a third of a step, which is about what
	// the clearance that avoids it costs.
	batchEpisodes = 500
	// riskEpisodes in each world tell a bad world from a bad start.
	riskEpisodes = 5
	// freshFactor makes the batch that checks a result larger than the one that
	// trained it, which is cheap since it is driven once.
	freshFactor = 10
)

// Options are the settings of Train. Start from DefaultOptions.
type Options struct {
	Strategy Strategy
	Seed     uint64
	// Ranges are the worlds of Randomize, CVaR, Adversarial and SPOTA.
	Ranges Ranges
	// Identified is the world of Calibrate and Both.
	Identified *sim.World
	// Fraction is the share of the worlds that CVaR attends to.
	Fraction float64
	// Beta is the optimality gap, in return, that SPOTA must bound with this
	// Confidence.
	Beta, Confidence float64
}

// DefaultOptions returns the built-in ranges, the worst tenth for CVaR, and for
// SPOTA a gap of one step's cost at 95%.
func DefaultOptions() Options {
	return Options{Strategy: Randomize, Ranges: DefaultRanges(), Fraction: 0.1, Beta: stepCost, Confidence: 0.95}
}

// Result is a trained policy and what is known of it.
type Result struct {
	Strategy Strategy   `json:"strategy"`
	Seed     uint64     `json:"seed"`
	Policy   sim.Policy `json:"policy"`
	// Ranges are the worlds that it was trained for.
	Ranges Ranges `json:"ranges"`
	// TrainingReturn is the strategy's objective on the episodes it trained on,
	// FreshReturn the same on new ones, and Optimism the difference.
	TrainingReturn float64 `json:"training_return"`
	FreshReturn    float64 `json:"fresh_return"`
	Optimism       float64 `json:"optimism"`
	// WorstWorld is set by Adversarial.
	WorstWorld *sim.World `json:"worst_world,omitempty"`
	// Rounds are SPOTA's. The last one's bound exceeds Beta if it gave up.
	Rounds []Round `json:"rounds,omitempty"`
}

// Train runs one strategy. The result depends only on the options.
func Train(o Options) (Result, error) {
	ranges, err := o.worlds()
	if err != nil {
		return Result{}, err
	}
	random := newRandom(o.Seed)
	var result Result
	switch o.Strategy {
	case CVaR:
		result = trainOnDraws(random, ranges, riskEpisodes, o.Fraction)
	case Adversarial:
		result = trainAgainstAdversary(random, ranges)
	case SPOTA:
		result = trainSPOTA(random, ranges, o.Beta, o.Confidence)
	default:
		result = trainOnDraws(random, ranges, 1, 1)
	}
	result.Strategy, result.Seed, result.Ranges = o.Strategy, o.Seed, ranges
	result.Optimism = result.TrainingReturn - result.FreshReturn
	return result, nil
}

// newRandom returns the source of every choice in a training, the seeds of its
// episodes included. They are thus never those that the same seed simulates.
func newRandom(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, 0))
}

// worlds checks the options and returns the strategy's worlds.
func (o Options) worlds() (Ranges, error) {
	ranges := o.Ranges
	switch {
	case !slices.Contains(Strategies(), o.Strategy):
		return Ranges{}, fmt.Errorf("the strategy %q is not one of %v", o.Strategy, Strategies())
	case !(o.Fraction > 0 && o.Fraction <= 1):
		return Ranges{}, fmt.Errorf("the fraction must be above 0 and at most 1, not %g", o.Fraction)
	case !(o.Confidence >= 0.5 && o.Confidence < 1):
		return Ranges{}, fmt.Errorf("the confidence must be at least 0.5 and below 1, not %g", o.Confidence)
	case !(o.Beta > 0):
		return Ranges{}, fmt.Errorf("beta must be positive, not %g", o.Beta)
	case o.Strategy.Calibrated() && o.Identified == nil:
		return Ranges{}, errors.New("the strategy needs an identified world")
	case o.Strategy == Nominal:
		ranges = exactly(sim.Nominal())
	case o.Strategy == Calibrate:
		ranges = exactly(*o.Identified)
	case o.Strategy == Both:
		ranges = around(*o.Identified)
	}
	if err := ranges.validate(); err != nil {
		return Ranges{}, fmt.Errorf("the worlds to train in: %w", err)
	}
	return ranges, nil
}

// trainOnDraws maximises the mean return of the worst fraction of drawn worlds,
// each driven that many times.
func trainOnDraws(random *rand.Rand, ranges Ranges, episodes int, fraction float64) Result {
	worlds := batchEpisodes / episodes
	best := bestPolicy(random, ranges.draw(random, worlds, episodes).worst(fraction))
	policy := policyAt(best.x)
	fresh := ranges.draw(random, freshFactor*worlds, episodes).worst(fraction)
	return Result{Policy: policy, TrainingReturn: best.value, FreshReturn: fresh(policy)}
}
