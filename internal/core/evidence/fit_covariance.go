package evidence

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// The slow tests keep the correlations of up to mostCorrelated scores, and those between runs from manyRuns on.
const mostCorrelated, manyRuns = 192, 20

// covariance is that of the scores' moving averages outside one fold, plus that between days. Another
// day may shift any score, and most readily in the directions in which the scores vary by themselves.
// Its correlations are shrunk by half, since another robot need not share them. Beyond mostCorrelated
// scores no log can show them, and it is only the diagonal. Many runs show how whole runs differ,
// and runSigmas times that is added too.
func covariance(blocks []heldBlock, size int, smoothing float64, fold int, runSigmas float64) []float64 {
	ofAverages, ofScores, ofRuns := newMoments(size), newMoments(size), newMoments(size)
	average, total, length := make([]float64, size), make([]float64, size), 0.0
	for k, b := range blocks {
		floats.Scale(1-smoothing, average)
		floats.AddScaled(average, smoothing, b.scores)
		if b.fold == fold {
			continue
		}
		ofAverages.add(average, 1)
		ofScores.add(b.scores, 1)
		floats.Add(total, b.scores)
		if length++; k+1 == len(blocks) || blocks[k+1].run != b.run || blocks[k+1].fold == fold {
			floats.Scale(1/length, total)
			ofRuns.add(total, length)
			clear(total)
			length = 0
		}
	}
	runs := 0.0
	if ofRuns.count >= manyRuns {
		runs = runSigmas * runSigmas
	}
	var sum []float64
	for i := range size {
		for j := range size {
			if i == j {
				sum = append(sum, ofAverages.at(i, i)+runs*ofRuns.at(i, i)+daySigmas*daySigmas*max(ofScores.at(i, i), 1))
			} else if size <= mostCorrelated {
				sum = append(sum, runs*ofRuns.at(i, j)+(ofAverages.at(i, j)+daySigmas*daySigmas*ofScores.at(i, j))/2)
			}
		}
	}
	return sum
}

// moments are the weighted mean products of some vectors.
type moments struct {
	sums   *mat.SymDense
	weight float64
	count  int
}

func newMoments(size int) *moments { return &moments{sums: mat.NewSymDense(size, nil)} }

func (m *moments) add(x []float64, weight float64) {
	m.sums.SymRankOne(m.sums, weight, mat.NewVecDense(len(x), x))
	m.weight, m.count = m.weight+weight, m.count+1
}

func (m *moments) at(i, j int) float64 { return m.sums.At(i, j) / max(1, m.weight) }

// widened adds weight times a aᵀ to a covariance. To a diagonal it adds the diagonal of that, times the number of
// scores that share the distance, which does about as much.
func widened(covariance, a []float64, weight float64) []float64 {
	wider := slices.Clone(covariance)
	if len(wider) > len(a) {
		for i := range a {
			floats.AddScaled(wider[i*len(a):][:len(a)], weight, floats.ScaleTo(make([]float64, len(a)), a[i], a))
		}
		return wider
	}
	var squares, fourths float64
	for i, variance := range covariance {
		square := a[i] * a[i] / variance
		squares, fourths = squares+square, fourths+square*square
	}
	for i := range a {
		wider[i] += weight * a[i] * a[i] * squares * squares / fourths
	}
	return wider
}

// cover widens the slow tests until each moving average a of the blocks lies within a distance t, which is coverShare
// of the height of a caution. Adding (1/t² - 1/d²) a aᵀ to the covariance is the least change that brings a
// distance d down to t. Longest bounds the averages' memory in each run, in seconds.
func (m *Model) cover(blocks []heldBlock, longest func(run int) float64, signals []string) error {
	size, names := len(m.Slow.Sigma), slices.Repeat(signals, scoreKinds)
	for test, memory := range memories {
		target, average := coverShare*m.Limits[slowTests+test].Caution, make([]float64, size)
		metric, err := stats.NewMetric(names, m.Slow.Covariances[test])
		for k := 0; k < len(blocks) && err == nil; k++ {
			b := &blocks[k]
			if k > 0 && b.run != blocks[k-1].run {
				clear(average)
			}
			smoothing := blockSmoothing(min(memory, longest(b.run)), m.Rate)
			floats.Scale(1-smoothing, average)
			floats.AddScaled(average, smoothing, b.scores)
			if d := metric.Distance(average, nil); d > target {
				m.Slow.Covariances[test] = widened(m.Slow.Covariances[test], average, 1/(target*target)-1/(d*d))
				metric, err = stats.NewMetric(names, m.Slow.Covariances[test])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
