package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// daySigmas of a block's standard deviation is how far another day's mean may lie.
	daySigmas = 0.4
	// However steady the log, a block's level has a standard deviation of leastLevel of the full scale, the
	// logarithm of its vibration one of leastShake, and that of its misfit one of leastMisfit.
	leastLevel, leastShake, leastMisfit = 0.04, 0.35, 0.5
	// floorShare of its median is added to a vibration, so that stillness has a logarithm.
	floorShare = 0.15
	// Below vibrationRate, in Hz, the bands lie among the manoeuvres and show no vibration.
	vibrationRate = 8
	// A loss of vibration counts in full from quieterSeconds of log.
	quieterSeconds = 180
	// What a log itself shows comes to at most coverShare of the height of a caution.
	coverShare = 0.8
	// mostShare of some readings are most of them.
	mostShare = 0.8
)

// heldBlock is a block of held-out residuals.
type heldBlock struct {
	block
	fold, run int
	scores    []float64
}

// cutBlocks needs the signals' spreads, to tell outliers.
func (h *heldOut) cutBlocks(m *predict.Model) (blocks []heldBlock) {
	cutter, residuals := newBlocker(m), make([]Residual, len(m.Signals))
	smoothings := stats.Column(m.Signals, func(s *predict.Signal) float64 { return stats.Approach(s.Horizon, h.Rate) })
	h.replay(func(k int, p *predict.Predictor, driving bool) {
		row := &h.Rows[k]
		for i := range residuals {
			residuals[i].step(row.Values[i], &p.Expected[i], &m.Signals[i], smoothings[i])
		}
		if row.Broken {
			cutter.resync()
		}
		if cutter.add(residuals, p, driving) {
			blocks = append(blocks, heldBlock{block: cutter.clone(), fold: row.Fold, run: row.Run})
		}
	})
	return blocks
}

// fitSlow returns a model of the slow tests that never saw each fold, and last one that saw all.
func (h *heldOut) fitSlow(m *predict.Model) []Slow {
	n, blocks := len(m.Signals), h.cutBlocks(m)
	common := Slow{Floor: make([]float64, sizes*n), Sigma: make([]float64, scoreKinds*n), Bands: LowerBands()}
	common.Usual = stats.ZeroRegression(predict.ContextTerms*m.Inputs(), sizes*n)
	if h.Quieter && !h.Simulated { // a short log has seen too few floors to tell what is smooth
		common.Quieter = min(1, float64(len(h.driving))/h.Rate/quieterSeconds)
	}
	for i := range n {
		common.Repeats = append(common.Repeats, h.repeats(i))
	}
	for j := range common.Floor {
		median := stats.Median(stats.Column(blocks, func(b *heldBlock) float64 { return b.sizes[j] }))
		common.Floor[j] = max(floorShare*median, predict.LeastNoise*m.Signals[j%n].Scale, h.resolution(j%n))
		if j/n == bands {
			common.Floor[j] = max(common.Floor[j], leastLevel*m.Signals[j%n].FullScale)
		}
	}
	models := slices.Repeat([]Slow{common}, h.Folds+1)
	for fold := range models {
		models[fold].Usual = common.gather(blocks, m, fold).Solve(shrinkage)
	}
	for k := range blocks {
		blocks[k].judge(&models[blocks[k].fold])
	}
	for j := range common.Sigma {
		i, signal := j%n, &m.Signals[j%n]
		least := [scoreKinds]float64{leastLevel * signal.FullScale, leastLevel * signal.FullScale, leastShake, leastMisfit}
		watched := [scoreKinds]bool{!m.Explanatory(i), !m.Explanatory(i) && m.Inputs() > 0, h.Rate >= vibrationRate &&
			!h.Simulated, true}
		if watched[j/n] && !signal.Constant && !signal.Supply {
			common.Sigma[j] = max(least[j/n], robustDeviation(blocks, j))
		}
	}
	for _, b := range blocks {
		common.standardise(b.scores, b.trust)
	}
	for fold := range models {
		for k, seconds := range memories {
			models[fold].Covariances[k] = covariance(blocks, scoreKinds*n, blockSmoothing(seconds, h.Rate), fold, h.runSigmas())
		}
	}
	h.blocks = blocks
	return models
}

// robustDeviation is the standard deviation, about zero, of a Gaussian whose sizes have the same 80th percentile.
func robustDeviation(blocks []heldBlock, score int) float64 {
	sizes := stats.Column(blocks, func(b *heldBlock) float64 { return math.Abs(b.scores[score]) })
	return stats.Quantile(sizes, mostShare) / distuv.UnitNormal.Quantile((1+mostShare)/2)
}

// gather sums up, outside one fold, how the logarithm of each size that the model leaves depends on the context.
func (s *Slow) gather(blocks []heldBlock, m *predict.Model, fold int) *stats.LeastSquares {
	sums := stats.NewLeastSquares(predict.ContextTerms*m.Inputs(), len(s.Floor))
	scores, excess := make([]float64, len(s.Sigma)), make([]float64, len(s.Floor))
	for _, b := range blocks {
		if spare := b.clone(); b.fold != fold {
			s.score(&spare, scores, excess)
			sums.Add(b.context, excess, 1)
		}
	}
	return sums
}

// judge sets the block's scores, in the signals' own terms.
func (b *heldBlock) judge(s *Slow) {
	spare := b.clone()
	b.scores = make([]float64, len(s.Sigma))
	s.score(&spare, b.scores, make([]float64, len(s.Floor)))
}
