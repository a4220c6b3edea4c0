// Package train searches a family of policies, the toy's or a differential
// drive's, for one that will hold up outside the world it was trained in.
package train

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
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

// Calibrated reports whether the strategy needs an identified world.
func (s Strategy) Calibrated() bool {
	return s == Calibrate || s == Both
}

// freshFactor makes the batch that checks a result larger than the one that
// trained it, which is cheap since it is driven once.
const freshFactor = 10

// Options are the settings of Train. Start from DefaultOptions.
type Options struct {
	Strategy Strategy
	Seed     uint64
	// Fraction is the share of the worlds that CVaR attends to.
	Fraction float64
	// Beta is the optimality gap, in return, that SPOTA must bound with this
	// Confidence.
	Beta, Confidence float64
}

// DefaultOptions returns the worst tenth for CVaR, and for SPOTA a gap of one
// step's cost at 95%.
func DefaultOptions() Options {
	return Options{Strategy: Randomize, Fraction: 0.1, Beta: stepCost, Confidence: 0.95}
}

// Result is a trained policy and what is known of it.
type Result[R Task[W, P], W, P any] struct {
	Strategy Strategy `json:"strategy"`
	Seed     uint64   `json:"seed"`
	// Ranges are the worlds that it was trained for.
	Ranges R `json:"ranges"`
	Outcome[W, P]
}

// Outcome is what a strategy finds.
type Outcome[W, P any] struct {
	Policy P `json:"policy"`
	// TrainingReturn is the strategy's objective on the episodes it trained on,
	// FreshReturn the same on new ones, and Optimism the difference.
	TrainingReturn float64 `json:"training_return"`
	FreshReturn    float64 `json:"fresh_return"`
	Optimism       float64 `json:"optimism"`
	// WorstWorld is set by Adversarial.
	WorstWorld *W `json:"worst_world,omitempty"`
	// Rounds are SPOTA's. The last one's bound exceeds Beta if it gave up.
	Rounds []Round[P] `json:"rounds,omitempty"`
}

// Train runs a strategy in the given worlds. The result depends on nothing else.
func Train[R Task[W, P], W, P any](ranges R, o Options) (Result[R, W, P], error) {
	result := Result[R, W, P]{Strategy: o.Strategy, Seed: o.Seed, Ranges: ranges}
	if err := o.validate(); err != nil {
		return result, cli.Usage(err)
	}
	if err := ranges.Validate(); err != nil {
		return result, fmt.Errorf("the worlds to train in: %w", err)
	}
	switch random := newRandom(o.Seed); o.Strategy {
	case CVaR:
		result.Outcome = trainOnDraws(ranges, random, ranges.sizes().risk, o.Fraction)
	case Adversarial:
		result.Outcome = trainAgainstAdversary(ranges, random)
	case SPOTA:
		result.Outcome = trainSPOTA(ranges, random, o.Beta, o.Confidence)
	default:
		result.Outcome = trainOnDraws(ranges, random, 1, 1)
	}
	result.Optimism = result.TrainingReturn - result.FreshReturn
	return result, nil
}

// newRandom returns the source of every choice in a training, the seeds of its
// episodes included. They are thus never those that the same seed simulates.
func newRandom(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, 0))
}

func (o Options) validate() error {
	switch {
	case !slices.Contains(Strategies(), o.Strategy):
		return fmt.Errorf("the strategy %q is not one of %v", o.Strategy, Strategies())
	case !(o.Fraction > 0 && o.Fraction <= 1):
		return fmt.Errorf("the fraction must be above 0 and at most 1, not %g", o.Fraction)
	case !(o.Confidence >= 0.5 && o.Confidence < 1):
		return fmt.Errorf("the confidence must be at least 0.5 and below 1, not %g", o.Confidence)
	case !(o.Beta > 0):
		return fmt.Errorf("beta must be positive, not %g", o.Beta)
	}
	return nil
}

// Worlds returns the toy's worlds that the strategy trains in. Only a Calibrated
// one uses the identified world, and only the others but Nominal use the ranges.
func (s Strategy) Worlds(identified toy.World, ranges Ranges) Ranges {
	switch s {
	case Nominal:
		return exactly(toy.Nominal())
	case Calibrate:
		return exactly(identified)
	case Both:
		return Around(identified)
	default:
		return ranges
	}
}

// trainOnDraws maximises the mean return of the worst fraction of drawn worlds,
// each driven that many times.
func trainOnDraws[W, P any](task Task[W, P], random *rand.Rand, episodes int, fraction float64) Outcome[W, P] {
	worlds := task.sizes().batch / episodes
	best := bestPolicy(task, random, draw(task, random, worlds, episodes).worst(fraction))
	policy := task.PolicyAt(best.x)
	fresh := draw(task, random, freshFactor*worlds, episodes).worst(fraction)
	return Outcome[W, P]{Policy: policy, TrainingReturn: best.value, FreshReturn: fresh(policy)}
}
