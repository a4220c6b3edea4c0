package predict

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// ridgePenalty steadies regressors that say nearly the same. A short log adds
	// penaltySeconds over its own.
	ridgePenalty, penaltySeconds = 0.003, 1.0
	// spacedShare of held-out driving lies within the points' spacing. In ratios that
	// is at most widestSpacing for each input: a log of a few speeds says nothing of others.
	spacedShare, widestSpacing = 0.75, 0.3
	// MaxFolds is the most folds of a Drive, and the size of the ensemble.
	MaxFolds = 6
	// A residual counts in the regression up to outlierFactor times the size that
	// usualShare of them keep within, so that a glitch has little pull.
	usualShare, outlierFactor = 0.95, 4
)

// Drive is a training log, cut into folds and blocks.
type Drive struct {
	Rate  float64
	Rows  []Row
	Folds int
	// WholeRuns says that no run lies in two folds.
	WholeRuns bool
	// Blocks counts the units of the bootstrap. Each lies within one fold.
	Blocks int
}

// Row is one reading of a Drive.
type Row struct {
	Reading
	// Interval is the seconds since the row before.
	Interval float64
	// Broken marks the first row after a break, and First the first of a run.
	Broken, First bool
	// Active is what Model.Active says of it.
	Active      bool
	Fold, Block int
}

// Replay steps a predictor through the rows that use allows.
func (d *Drive) Replay(p *Predictor, use func(*Row) bool, visit func(k int, driving bool)) {
	p.Resync()
	for k := range d.Rows {
		r := &d.Rows[k]
		if r.Broken || !use(r) {
			p.Resync()
		}
		if use(r) {
			visit(k, p.Step(&r.Reading, r.Interval))
		}
	}
}

// Every is the choice of all rows.
func Every(*Row) bool { return true }

// Fit completes a model that has its scales, and the ranges and offsets of its signals.
// It also returns, for each fold, a model that never saw that fold.
func Fit(d *Drive, outline Model) (whole Model, folds []Model) {
	resamples := d.resample()
	stats.Parallel(len(outline.Signals), func(i int) { fitLag(d, i, &outline.Signals[i], resamples) })
	models := make([]Model, d.Folds+1)
	stats.Parallel(len(models), func(fold int) {
		m, use := &models[fold], func(r *Row) bool { return r.Fold != fold }
		*m = outline
		m.Signals = slices.Clone(m.Signals)
		for i := range m.Signals {
			if signal := &m.Signals[i]; signal.Commanded() {
				if fold < d.Folds {
					signal.Response, signal.Ensemble = signal.Ensemble[fold], nil
				}
				signal.Curve = fitCurve(d, i, *signal, use)
			}
		}
		p := RegressorCount(m.Inputs())
		m.Correction.Regression = stats.NewLeastSquares(p, len(m.Signals)).Solve(1)
		m.Correction.Regression, m.Correction.Familiar = residual(d, m, use,
			ridgePenalty+penaltySeconds*d.Rate/float64(len(d.Rows)))
	})
	spacing, ratioSpacing := d.spacing(models)
	for k := range models {
		familiar := &models[k].Correction.Familiar
		familiar.Spacing, familiar.RatioSpacing = spacing, ratioSpacing
	}
	return models[d.Folds], models[:d.Folds]
}

// residual regresses what a model leaves unexplained in the rows that use allows, and
// returns their familiar points.
func residual(d *Drive, m *Model, use func(*Row) bool, penalty float64) (stats.Regression, Familiar) {
	p, n := New(m), len(m.Signals)
	sizes := make([][]float64, n)
	d.Replay(p, use, func(k int, driving bool) {
		for i := 0; i < n && driving; i++ {
			sizes[i] = append(sizes[i], math.Abs(d.Rows[k].Values[i]-p.Expected[i].Value))
		}
	})
	bounds := stats.Column(sizes, func(s *[]float64) float64 { return outlierFactor * stats.Quantile(*s, usualShare) })
	sums, residuals := stats.NewLeastSquares(len(p.basis.regressors), n), make([]float64, n)
	d.Replay(p, use, func(k int, driving bool) {
		if !driving || p.age < 2 {
			return
		}
		for i := range residuals {
			if !m.Explanatory(i) {
				residuals[i] = stats.Clamp(d.Rows[k].Values[i]-p.Expected[i].Value, -bounds[i], bounds[i])
			}
		}
		sums.Add(p.basis.expand(), residuals)
	})
	return sums.Solve(penalty), thin(d.points(m, use), m.Inputs())
}

// points samples where the inputs stood.
func (d *Drive) points(m *Model, use func(*Row) bool) (points [][]float64) {
	p, stride := New(m), max(1, int(pointSeconds*d.Rate))
	d.Replay(p, use, func(k int, driving bool) {
		if k%stride == 0 && driving && len(p.point) > 0 {
			points = append(points, slices.Clone(p.position()))
		}
	})
	return points
}

// spacing is the distance from the rest of the log within which most held-out driving lies.
func (d *Drive) spacing(folds []Model) (spacing, ratioSpacing float64) {
	var distances, ratios []float64
	inputs := folds[0].Inputs()
	for fold := range d.Folds {
		near := newNeighbours(&folds[fold].Correction.Familiar, inputs)
		for _, point := range d.points(&folds[fold], func(r *Row) bool { return r.Fold == fold }) {
			near.lookUp(point)
			distances, ratios = append(distances, min(near.distance, farthest)), append(ratios, near.ratio)
		}
	}
	return stats.Quantile(distances, spacedShare),
		min(stats.Quantile(ratios, spacedShare), widestSpacing*math.Sqrt(float64(inputs)))
}

// resample returns, for each member of the ensemble, how often it draws each block:
// a bootstrap of the blocks outside one fold.
func (d *Drive) resample() [][]float64 {
	foldOf := make([]int, d.Blocks)
	for _, r := range d.Rows {
		foldOf[r.Block] = r.Fold
	}
	random, draws := rand.New(rand.NewPCG(1, 1)), make([][]float64, MaxFolds)
	for member := range draws {
		draws[member] = make([]float64, d.Blocks)
		for range 2 * d.Blocks {
			if block := random.IntN(d.Blocks); foldOf[block] != member%d.Folds {
				draws[member][block]++
			}
		}
	}
	return draws
}
