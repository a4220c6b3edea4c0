package evidence

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// dayShare of a block's standard deviation is how far another day's mean may lie.
	dayShare = 0.6
	// shrinkage of the covariance towards its diagonal steadies it on a short log.
	shrinkage = 0.1
	// However steady the log, these are the least standard deviations of a block: of its
	// level, as a share of the scale, without and with a command of its own; and of the
	// logarithms of its vibration and its tilt.
	leastLevel, leastCommanded, leastShake, leastTilt = 0.02, 0.045, 0.25, 0.2
	// Below vibrationRate, in Hz, the bands lie among the manoeuvres and show no vibration.
	vibrationRate = 8
	// A loss of vibration counts in full in a log of quieterSeconds.
	quieterSeconds = 180
	// usualPenalty is the ridge penalty of the usual vibration.
	usualPenalty = 0.03
	// floorShare of its median is added to a vibration, so that stillness has a logarithm.
	floorShare = 0.1
)

// heldBlock is a block of held-out residuals.
type heldBlock struct {
	block
	fold int
}

// robustDeviation is the standard deviation, about zero, of a Gaussian whose sizes have the same 80th percentile.
func robustDeviation(rows [][]float64, of func(row []float64) float64) float64 {
	return stats.Quantile(stats.Column(rows, func(row *[]float64) float64 { return math.Abs(of(*row)) }), 0.8) / 1.28
}

// fitSlow returns a slow test, without its limit, that never saw each fold, and last one that saw all.
func (h *heldOut) fitSlow(m *predict.Model, onlyRougher bool) []Slow {
	n := len(m.Signals)
	common := Slow{Limit: math.MaxFloat64, Floor: make([]float64, bands*n), Sigma: make([]float64, scoreKinds*n)}
	common.Bands = LowerBands()
	if !onlyRougher {
		common.Quieter = min(1, float64(len(h.driving))/h.Rate/quieterSeconds)
	}
	for j := range common.Floor {
		median := stats.Quantile(stats.Column(h.blocks, func(b *heldBlock) float64 { return b.bands[j] }), 0.5)
		common.Floor[j] = max(floorShare*median, predict.LeastNoise*m.Signals[j%n].Scale, h.resolution(j%n))
	}
	tests := make([]Slow, h.Folds+1)
	for fold := range tests {
		tests[fold] = common
		tests[fold].Usual = fitUsual(h.blocks, m, common.Floor, fold)
	}
	excesses, scores := make([][]float64, len(h.blocks)), make([][]float64, len(h.blocks))
	for k := range h.blocks {
		b := h.blocks[k].clone()
		excesses[k] = make([]float64, bands*n)
		tests[h.blocks[k].fold].excess(&b, excesses[k])
		scores[k] = b.level
		for i := range n {
			level, _ := common.shake(excesses[k], i)
			scores[k] = append(scores[k], level)
		}
	}
	for i := range m.Signals {
		signal := &m.Signals[i]
		setSigma := func(kind int, least float64) {
			common.Sigma[kind*n+i] = max(least, robustDeviation(scores, func(s []float64) float64 { return s[kind*n+i] }))
		}
		least := leastLevel
		if signal.Commanded() {
			least = leastCommanded + signal.Tolerance
		}
		if !signal.Constant && h.Rate >= vibrationRate {
			setSigma(vibrationScore, leastShake)
		}
		if !signal.Constant && !m.Explanatory(i) {
			setSigma(levelScore, least*signal.Scale)
			if m.Inputs() > 0 {
				setSigma(gainScore, least*signal.Scale)
			}
		}
		steps, repeats := h.steps(i)
		common.Repeats, common.Resolution = append(common.Repeats, repeats),
			append(common.Resolution, stats.Quantile(steps, singleStep))
		common.Tilt = append(common.Tilt, max(leastTilt, robustDeviation(excesses, func(e []float64) float64 { return e[i] - e[2*n+i] })))
	}
	for k := range scores {
		common.standardise(scores[k], h.blocks[k].weight)
	}
	for fold := range tests {
		tests[fold].Tilt, tests[fold].Repeats, tests[fold].Resolution = common.Tilt, common.Repeats, common.Resolution
		tests[fold].Covariance = h.slowCovariance(scores, scoreKinds*n, fold)
	}
	return tests
}

// fitUsual regresses the logarithm of vibration on the context, outside one fold.
func fitUsual(blocks []heldBlock, m *predict.Model, floor []float64, fold int) stats.Regression {
	sums, logs := stats.NewLeastSquares(predict.ContextTerms*m.Inputs(), len(floor)), make([]float64, len(floor))
	for _, b := range blocks {
		if b.fold != fold {
			for j, size := range b.bands {
				logs[j] = math.Log(size + floor[j])
			}
			sums.Add(b.context, logs)
		}
	}
	return sums.Solve(usualPenalty)
}

// slowCovariance is that of the scores' moving averages outside one fold. A day that
// was not seen may shift the scores, in the directions in which they vary by themselves.
func (h *heldOut) slowCovariance(scores [][]float64, size, fold int) []float64 {
	ofAverages, ofScores := mat.NewSymDense(size, nil), mat.NewSymDense(size, nil)
	average, smoothing, count := mat.NewVecDense(size, nil), blockSmoothing(slowSeconds, h.Rate), 0.0
	for k, b := range h.blocks {
		score := mat.NewVecDense(size, scores[k])
		average.ScaleVec(1-smoothing, average)
		average.AddScaledVec(average, smoothing, score)
		if b.fold != fold {
			ofAverages.SymRankOne(ofAverages, 1, average)
			ofScores.SymRankOne(ofScores, 1, score)
			count++
		}
	}
	covariance := make([]float64, size*size)
	for i := range size {
		for j := range size {
			seen, day := ofAverages.At(i, j)/max(1, count), ofScores.At(i, j)/max(1, count)
			if i == j {
				covariance[i*size+j] = seen + dayShare*dayShare*max(day, 1)
			} else {
				covariance[i*size+j] = (1 - shrinkage) * (seen + dayShare*dayShare*day)
			}
		}
	}
	return covariance
}
