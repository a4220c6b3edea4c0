package evidence

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Change is one way in which a signal can differ from training. Each has a
// CUSUM: S = max(0, S + log-likelihood ratio of the change against none).
// To add one, list it here and in changeTable, and give it its ratio in cusum.step.
type Change int

// The changes, in the order of predict.Signal.Limits.
const (
	Weaker Change = iota
	Stronger
	Slower
	Higher
	Lower
	Noisier
	changes
	// Smoother has no CUSUM. Only the slow test can tell it from a new filter in the sensor.
	Smoother = changes
)

// changeTable gives each test its words, and its share of a signal's budget. A floor
// takes grip away far more often than it adds any, so the tests for that get the most.
var changeTable = [changes + 1]struct {
	words string
	share float64
}{
	Weaker:   {"responds less than in training", 0.25},
	Stronger: {"responds more than in training", 0.04},
	Slower:   {"responds more slowly than in training", 0.2},
	Higher:   {"is higher than the commands explain", 0.03},
	Lower:    {"is lower than the commands explain", 0.03},
	Noisier:  {"is noisier than in training", 0.3},
	Smoother: {"vibrates less than in training", 0},
}

func (c Change) String() string { return changeTable[c].words }

// OfVibration tells a change of vibration from one of level.
func (c Change) OfVibration() bool { return c == Noisier || c == Smoother }

func (c Change) share() float64 { return changeTable[c].share }

const (
	// gainChange is the relative change of gain that Weaker and Stronger look for.
	gainChange = 0.3
	// gainTolerance is the share of a signal's top speed that is no evidence at
	// all. Charge, load and tyre pressure move a healthy wheel's speed by this much,
	// which shows in the yaw rate even when driving straight.
	gainTolerance = 0.02
	// largestJolt, in standard deviations, caps what a lone jump proves of noise.
	largestJolt = 3.5
	// Below creepShare of the top speed, a dead band may swallow more and more of
	// a command, so the tolerance grows towards the whole response.
	creepShare = 0.2
	// A shift whose sum is this share of Noisier's is the better explanation.
	shiftPreference = 0.4
	// In its first transient, less gain looks like a slower response too, and is the likelier.
	slowerDiscount = 0.7
	// corroboration is the share of its evidence that a second noisier signal lends.
	corroboration = 0.5
	// lateEvidence is what a late reading proves. One could be a stale message, so
	// it stays below leastLimit; two in a row pass the default limit.
	lateEvidence = 5.0
	// largestShift caps the shift that a test looks for, in standard deviations.
	// Evidence grows for half of the shift, so any lasting residual more than one
	// standard deviation beyond the tolerance ends in an alarm.
	largestShift = 2.0
	// largestResidual, in standard deviations, caps what one reading can prove.
	largestResidual = 4.0
	// noiseFactor is the growth of the jitter that Noisier looks for. Evidence
	// grows from a factor of 1.7.
	noiseFactor = 4.0
)

var logNoiseFactor = math.Log(noiseFactor)

// cusum holds one signal's fast tests.
type cusum struct {
	model *predict.Signal `state:"-"`
	// An average over the horizon says the same thing for many readings, so each
	// counts for only a part of an independent observation.
	averageWeight, jumpWeight float64
	topSpeed                  float64
	regressed                 bool
	sums                      [changes]float64
	// roughness is positive if the jumps behind the sum for Noisier were noise, whose
	// second differences are the larger, and negative if they were a smooth departure.
	roughness float64
	// weight is how much the latest reading counts.
	weight float64
}

// regressed reports whether only the regression predicts a signal.
func regressed(signal *predict.Signal) bool { return !signal.Commanded() && !signal.Constant }

func newCUSUM(signal *predict.Signal, rate float64) cusum {
	smoothing := stats.Approach(signal.Horizon, rate)
	return cusum{
		regressed:     regressed(signal),
		model:         signal,
		averageWeight: smoothing / (2 - smoothing),
		jumpWeight:    min(1, 1/(signal.Horizon*rate)),
		topSpeed:      signal.TopSpeed(),
	}
}

func (c *cusum) step(r *Residual, e *predict.Expectation, familiarity float64) {
	// A lag extrapolates, with slack. A regression does not.
	if c.weight = 1; c.regressed {
		c.weight = familiarity
	}
	if !stats.Finite(r.Sigma) {
		return
	}
	if r.weight.late > 0 {
		c.add(Slower, c.jumpWeight*lateEvidence*r.weight.late)
	}
	if !r.Counts {
		return
	}
	c.testShifts(r, e)
	// Where the model is guessing, the residual's texture is the guess's.
	if e.Slack < r.Jitter {
		c.testNoise(r)
	}
}

func (c *cusum) testShifts(r *Residual, e *predict.Expectation) {
	scale := 1 / r.Sigma
	z, tolerance := r.Average*scale, c.tolerance(e)*scale+c.model.Wander
	up, down := stats.Clamp(z-tolerance, -largestResidual, largestResidual), stats.Clamp(-z-tolerance, -largestResidual,
		largestResidual)
	ratio := func(shift float64) float64 {
		along := up
		if shift < 0 {
			shift, along = -shift, down
		}
		size := stats.Clamp(shift, 0, largestShift)
		return c.averageWeight * size * (along - size/2)
	}
	gain := gainChange * e.Response * scale
	c.add(Weaker, ratio(-gain))
	c.add(Stronger, ratio(gain))
	c.add(Slower, ratio(e.Slower*scale))
	c.add(Higher, ratio(largestShift))
	c.add(Lower, ratio(-largestShift))
}

func (c *cusum) testNoise(r *Residual) {
	if c.sums[Noisier] == 0 {
		c.roughness = 0
	}
	jump := math.Abs(r.jump) / r.Jitter
	if !r.outlier {
		jump = min(jump, largestJolt)
	}
	excess := jump / (1 + c.model.Gusts)
	c.add(Noisier, c.jumpWeight*r.weight.jumps*(excess*excess*(1-1/(noiseFactor*noiseFactor))/2-logNoiseFactor))
	c.roughness += stats.Clamp(r.shake/r.Jitter, 0, 2*outlierJitter) - jump
}

func (c *cusum) tolerance(e *predict.Expectation) float64 {
	speed, creep := math.Abs(e.Response), creepShare*c.topSpeed
	tolerance := gainTolerance*c.topSpeed + c.model.Tolerance*speed
	if speed < creep {
		tolerance += speed * (1 - speed/creep)
	}
	return tolerance
}

func (c *cusum) add(k Change, ratio float64) {
	c.sums[k] = stats.Clamp(c.sums[k]+c.weight*ratio, 0, math.MaxFloat64)
}

// lead returns the test, of all signals, that is nearest its limit, and the share
// of it reached. A loose sensor or a rough floor shakes every signal, so a second
// noisier signal lends the first some of its evidence.
func lead(tests []cusum) (signal int, leader Change, evidence float64) {
	noisiest, first, second := 0, 0.0, 0.0
	for i := range tests {
		limits := tests[i].model.Limits[:changes]
		for k, sum := range &tests[i].sums {
			if sum > evidence*limits[k] {
				signal, leader, evidence = i, Change(k), sum/limits[k]
			}
		}
		if share := tests[i].sums[Noisier] / limits[Noisier]; share > first {
			noisiest, first, second = i, share, first
		} else if share > second {
			second = share
		}
	}
	if joint := first + corroboration*second; joint > evidence {
		return noisiest, Noisier, joint
	}
	return signal, leader, evidence
}

// explain returns the likeliest change, given the test that alarmed. The tests
// overlap: a shift starts with jumps, and less gain is also a lower velocity.
func (c *cusum) explain(alarmed Change) Change {
	// A sum is a log-likelihood ratio, and a share of the budget serves as a prior.
	posterior := func(k Change) float64 {
		if k == Slower {
			return slowerDiscount*c.sums[k] + math.Log(k.share())
		}
		return c.sums[k] + math.Log(k.share())
	}
	best := Weaker
	for k := range Noisier {
		if posterior(k) > posterior(best) {
			best = k
		}
	}
	if c.sums[best] == 0 || (alarmed == Noisier && c.roughness > 0 && c.sums[best] < shiftPreference*c.sums[Noisier]) {
		return alarmed
	}
	return best
}

// fastestAlarm is the fewest readings in which a loss of gain reaches its limit.
func (c *cusum) fastestAlarm() float64 {
	return c.model.Limits[Weaker] / (c.averageWeight * largestShift * (largestResidual - largestShift/2))
}
