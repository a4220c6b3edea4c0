package evidence

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// slowSeconds is the memory of the slow test.
	slowSeconds = 12
	// largestScore, in standard deviations, caps what one block can prove.
	largestScore = 3
	// recentSeconds is the memory of the size that a cause gives.
	recentSeconds = 2.0
)

// The kinds of score that a block gives each signal.
const (
	levelScore = iota
	gainScore
	vibrationScore
	scoreKinds
)

// Slow is the model of the slow test, a multivariate EWMA chart. Each block of
// driving gives every signal three scores: its mean residual, that mean in the direction
// of the response, and the logarithm of its vibration over the usual. The test is the
// Mahalanobis distance of their moving averages, so it finds small lasting changes that
// several signals share.
type Slow struct {
	// Usual maps a block's context to the logarithm of Floor plus each band of vibration.
	Usual stats.Regression
	Floor []float64
	// Sigma holds the standard deviations of a block's scores. Zero leaves one out.
	Sigma []float64
	// Covariance, row-major, is that of the moving averages, with an allowance for other days.
	Covariance []float64
	Limit      float64
	// Bands weighs the bands, from the highest, into one level of vibration.
	Bands [bands]float64
	// Quieter is how much a loss of vibration counts beside a gain. A short log has seen too few floors.
	Quieter float64
	// These describe each signal's sensor: the standard deviation of its bands' tilt, the
	// share of its readings that repeat, and its smallest usual step.
	Tilt, Repeats, Resolution []float64
}

func (s *Slow) check(m *predict.Model) error {
	n := len(m.Signals)
	err := errors.Join(
		s.Usual.Check("usual vibration", predict.ContextTerms*m.Inputs(), bands*n),
		stats.CheckArray("vibration floor", s.Floor, bands*n), stats.CheckArray("list of sigmas", s.Sigma, scoreKinds*n),
		stats.CheckArray("list of tilts", s.Tilt, n), stats.CheckArray("list of repeats", s.Repeats, n),
		stats.CheckArray("list of resolutions", s.Resolution, n))
	if err != nil {
		return err
	}
	positive := stats.Positive(s.Limit) && slices.Min(s.Floor) > 0 && slices.Min(s.Tilt) > 0
	if others := slices.Concat(s.Sigma, s.Repeats, s.Bands[:], []float64{s.Quieter}); !positive ||
		!(slices.Min(others) >= 0) {
		return errors.New("the slow test's limit, floors and tilts must be positive, and its other numbers not negative")
	}
	return nil
}

// excess writes the logarithm of each band of a block over the usual.
func (s *Slow) excess(b *block, excess []float64) {
	s.Usual.Predict(b.context, excess)
	for j, usual := range excess {
		excess[j] = math.Log(b.bands[j]+s.Floor[j]) - usual
	}
}

// LowerBands are the Bands of a fit, since a short filter in a sensor leaves them nearly alone.
func LowerBands() [bands]float64 { return [...]float64{0, 2.0 / 3, 1.0 / 3} }

// shake sums up one signal's excesses: their level, and the tilt from the lowest band to the highest.
// A filter cannot raise the highest, so the tilt is at least that.
func (s *Slow) shake(excess []float64, i int) (level, tilt float64) {
	n := len(excess) / bands
	high, middle, low := excess[i], excess[n+i], excess[2*n+i]
	return s.Bands[0]*high + s.Bands[1]*middle + s.Bands[2]*low, max(high-low, high)
}

// standardise turns a block's levels and vibrations, in place, into clipped scores.
func (s *Slow) standardise(scores []float64, weight float64) {
	for j, sigma := range s.Sigma {
		if sigma == 0 {
			scores[j] = 0
		} else {
			scores[j] = weight * stats.Clamp(scores[j]/sigma, -largestScore, largestScore)
		}
		if scores[j] < 0 && j*scoreKinds >= vibrationScore*len(scores) {
			scores[j] *= s.Quieter
		}
	}
}

// mewma runs the slow test.
type mewma struct {
	model     *Slow `state:"-"`
	blocker   blocker
	metric    *stats.Metric `state:"-"`
	smoothing float64

	excess, scores []float64
	average        []float64
	// recent is the same average in the signals' own terms, over less time, for the cause.
	recent   []float64
	distance float64
}

func blockSmoothing(seconds, rate float64) float64 {
	return stats.Approach(seconds, rate/float64(blockReadings(rate)))
}

func newMEWMA(model *Slow, m *predict.Model, signals []string) (*mewma, error) {
	if err := model.check(m); err != nil {
		return nil, err
	}
	metric, err := stats.NewMetric(slices.Repeat(signals, scoreKinds), model.Covariance)
	vector := func() []float64 { return make([]float64, scoreKinds*len(signals)) }
	return &mewma{
		model: model, blocker: newBlocker(m), metric: metric, smoothing: blockSmoothing(slowSeconds, m.Rate),
		excess: make([]float64, bands*len(signals)), scores: vector(), average: vector(), recent: vector(),
	}, err
}

// step takes one reading of driving. The sensors say whose vibration to believe.
func (t *mewma) step(residuals []Residual, p *predict.Predictor, driving bool, sensors []sensor) {
	if !t.blocker.add(residuals, p, driving) {
		return
	}
	n, b := len(residuals), &t.blocker.block
	t.model.excess(b, t.excess)
	copy(t.scores, b.level)
	for i := range sensors {
		j := vibrationScore*n + i
		var tilt float64
		t.scores[j], tilt = t.model.shake(t.excess, i)
		sensors[i].observeTilt(tilt, b.weight)
		if sensors[i].rounding() > 0 || sensors[i].filtered.on {
			t.scores[j], t.average[j] = 0, 0
		}
	}
	for j, score := range t.scores {
		t.recent[j] += blockSeconds / recentSeconds * (score - t.recent[j])
	}
	t.model.standardise(t.scores, b.weight)
	for j, score := range t.scores {
		t.average[j] += t.smoothing * (score - t.average[j])
	}
	t.distance = t.metric.Distance(t.average, nil)
}

func (t *mewma) evidence() float64 { return t.distance / t.model.Limit }

// limit draws the averages in until the evidence is at most the given one.
func (t *mewma) limit(evidence float64) {
	if now := t.evidence(); now > evidence {
		floats.Scale(evidence/now, t.average)
		t.distance = evidence * t.model.Limit
	}
}

// leader is the score that has changed most. The averages are clipped and so tie
// easily, and the recent ones decide among those that stand out.
func (t *mewma) leader() int {
	leader, largest := 0, 0.0
	for j, sigma := range t.model.Sigma {
		if size := t.average[j] * t.recent[j]; size > largest*sigma && sigma > 0 {
			leader, largest = j, size/sigma
		}
	}
	return leader
}
