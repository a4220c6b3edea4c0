package evidence

import (
	"errors"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// memories, in seconds, are those of the moving averages.
var memories = [...]float64{6, 60}

// largestScore, in standard deviations, caps what one block can prove.
const largestScore = 3.5

// The kinds of score that a block gives each signal.
const (
	levelScore = iota
	gainScore
	vibrationScore
	misfitScore
	scoreKinds
)

// Slow is the model of the slow tests, which are multivariate EWMA charts. Each block of driving gives every
// signal four scores: its mean residual, that mean in the direction of the response, and the logarithms of its
// vibration and of its misfit over the usual. A test is the Mahalanobis distance of their moving averages,
// so it finds small lasting changes that several signals share.
type Slow struct {
	// Usual maps a block's context to the logarithm of Floor plus each of its sizes.
	Usual stats.Regression
	Floor []float64
	// Sigma holds the standard deviations of a block's scores. Zero leaves one out.
	Sigma []float64
	// Bands weighs the bands, from the highest, into one level of vibration.
	Bands [bands]float64
	// Quieter is how much a loss of vibration counts beside a gain.
	Quieter float64
	// Repeats is the share of each signal's readings that repeat the last.
	Repeats []float64
	// Covariances, row-major, are those of the moving averages, with an allowance for other days.
	Covariances [len(memories)][]float64
}

func (s *Slow) check(m *predict.Model) error {
	n := len(m.Signals)
	err := errors.Join(
		s.Usual.Check("usual vibration", predict.ContextTerms*m.Inputs(), sizes*n),
		stats.CheckArray("vibration floor", s.Floor, sizes*n),
		stats.CheckArray("list of repeats", s.Repeats, n),
		stats.CheckArray("list of sigmas", s.Sigma, scoreKinds*n))
	if err == nil && !(slices.Min(s.Floor) > 0 && min(slices.Min(s.Sigma), slices.Min(s.Bands[:]), s.Quieter) >= 0) {
		return errors.New("the slow test's floors must be positive, and its other numbers not negative")
	}
	return err
}

// LowerBands are the Bands of a fit, since a short filter in a sensor leaves them nearly alone.
func LowerBands() [bands]float64 { return [...]float64{0, 2.0 / 3, 1.0 / 3} }

// score writes a block's scores in the signals' own terms, and the logarithm of each band over the usual.
func (s *Slow) score(b *block, scores, excess []float64) {
	s.Usual.Predict(b.context, excess)
	n := len(excess) / sizes
	copy(scores, b.level)
	clear(scores[vibrationScore*n:])
	for j, usual := range excess {
		excess[j] = math.Log(b.sizes[j]+s.Floor[j]) - usual
		if j < bands*n {
			scores[vibrationScore*n+j%n] += s.Bands[j/n] * excess[j]
		}
	}
	copy(scores[misfitScore*n:], excess[bands*n:])
}

// standardise turns those scores, in place, into clipped standard deviations that count by the block's trust.
// Vibration and misfit rest on two regressions, and so count by its square.
func (s *Slow) standardise(scores []float64, trust float64) {
	for j, sigma := range s.Sigma {
		var z float64
		if sigma > 0 {
			z = trust * stats.Clamp(scores[j]/sigma, -largestScore, largestScore)
		}
		if j >= vibrationScore*len(scores)/scoreKinds {
			if z *= trust; z < 0 {
				z *= s.Quieter
			}
		}
		scores[j] = z
	}
}

// mewma is one of the slow tests.
type mewma struct {
	metric    *stats.Metric `state:"-"`
	smoothing float64
	average   []float64
	distance  float64
}

func blockSmoothing(seconds, rate float64) float64 {
	return stats.Approach(seconds, rate/float64(blockReadings(rate)))
}

func (t *mewma) add(scores []float64) {
	for j, score := range scores {
		t.average[j] += t.smoothing * (score - t.average[j])
	}
	t.distance = t.metric.Distance(t.average, nil)
}
