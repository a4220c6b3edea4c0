package predict

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// ridgePenalty steadies regressors that say nearly the same. A short log adds one second over its length.
	ridgePenalty = 0.003
	// OutlierFactor times the size that usualShare of the residuals keep within is the most that one
	// counts in the regression, so that a glitch has little pull.
	OutlierFactor, usualShare = 4, 0.95
	// RareShare of the commands, at each end of their range, do not count as seen.
	RareShare = 0.002
)

// Drive is a training log, cut into folds.
type Drive struct {
	Rate  float64
	Rows  []Row
	Folds int
}

// Row is one reading of a Drive.
type Row struct {
	Reading
	// Interval is the seconds since the row before.
	Interval float64
	// Broken marks the first row after a break.
	Broken bool
	// Active is what Model.Active says of it.
	Active    bool
	Run, Fold int
}

// Replay steps a predictor through the rows that use allows.
func (d *Drive) Replay(p *Predictor, use func(*Row) bool, visit func(k int, driving bool)) {
	p.Resync()
	for k := range d.Rows {
		r := &d.Rows[k]
		if r.Broken || !use(r) {
			p.Resync()
		}
		if k > 0 && r.Run != d.Rows[k-1].Run {
			p.Restart()
		}
		if use(r) {
			visit(k, p.Step(&r.Reading, r.Interval))
		}
	}
}

// Every is the choice of all rows.
func Every(*Row) bool { return true }

// Fit completes a model that has its scales, and the ranges and offsets of its signals.
// It also returns, for each fold, a model whose regression never saw that fold.
func Fit(d *Drive, outline Model) (whole Model, folds []Model) {
	stats.Parallel(len(outline.Signals), func(i int) { fitLag(d, i, &outline.Signals[i], outline.Positions[i]) })
	outline.Correction.Regression = stats.ZeroRegression(RegressorCount(outline.Inputs()), len(outline.Signals))
	for i, rests := range d.rests(&outline) {
		outline.Signals[i].Zero = fitZero(rests, outline.Signals[i].FullScale)
	}
	return refit(d, outline, 0)
}

// Teach is like Fit, for a model that is to know a drive too. The parent counts as so many readings.
func Teach(d *Drive, parent Model, readings int) (whole Model, folds []Model) {
	parent.Signals = slices.Clone(parent.Signals)
	for i, rests := range d.rests(&parent) {
		signal := &parent.Signals[i]
		signal.Zero.widen(rests)
		if signal.Commanded() {
			least, greatest := d.CommandRange(i, signal.Offset)
			signal.MinCommand, signal.MaxCommand = min(signal.MinCommand, least), max(signal.MaxCommand, greatest)
		}
	}
	return refit(d, parent, readings)
}

// CommandRange returns the bounds of one signal's commands, but for the rarest, counted from a centre.
// They include zero.
func (d *Drive) CommandRange(signal int, centre float64) (least, greatest float64) {
	commands := stats.Column(d.Rows, func(r *Row) float64 { return r.command(signal) - centre })
	commands = slices.DeleteFunc(commands, func(u float64) bool { return u == 0 })
	return min(0, stats.Quantile(commands, RareShare)), max(0, stats.Quantile(commands, 1-RareShare))
}

// refit moves a model's regression towards a drive, and adds that to its familiar points. The model
// itself rests on so many readings, which hold it in place wherever it was familiar already.
func refit(d *Drive, parent Model, readings int) (whole Model, folds []Model) {
	sums, points := d.gather(&parent)
	anchors, inputs := parent.anchors(float64(readings)), parent.Inputs()
	penalty := ridgePenalty + d.Rate/float64(len(d.Rows)+readings)
	models := slices.Repeat([]Model{parent}, d.Folds+1)
	var distances []float64
	for fold := range models {
		c, pooled := &models[fold].Correction, anchors.Clone()
		c.Familiar.Points = slices.Clone(c.Familiar.Points)
		for other := range d.Folds {
			if other != fold {
				pooled.Merge(sums[other])
				c.Familiar.Points = append(c.Familiar.Points, points[other]...)
			}
		}
		c.Regression, c.Familiar.Points = c.Regression.Plus(pooled.Solve(penalty, linearTerms(inputs)...)),
			thin(c.Familiar.Points, inputs)
		if fold < d.Folds && inputs > 0 {
			for point := range slices.Chunk(points[fold], 2*inputs) {
				distance, _ := c.Familiar.nearest(point, 0, 0)
				distances = append(distances, min(distance, largestInput))
			}
		}
	}
	for k := 0; k < len(models) && readings == 0; k++ {
		models[k].Correction.Familiar.Spacing = stats.Quantile(distances, spacedShare)
	}
	return models[d.Folds], models[:d.Folds]
}

// gather sums up, for each fold, what a model leaves unexplained, and samples where the inputs stood.
func (d *Drive) gather(m *Model) (sums []*stats.LeastSquares, points [][]float64) {
	p, n := New(m), len(m.Signals)
	sizes := make([][]float64, n)
	d.Replay(p, Every, func(k int, driving bool) {
		for i := 0; i < n && driving; i++ {
			sizes[i] = append(sizes[i], math.Abs(d.Rows[k].Values[i]-p.Expected[i].Value))
		}
	})
	bounds := stats.Column(sizes, func(s *[]float64) float64 { return OutlierFactor * stats.Quantile(*s, usualShare) })
	for range d.Folds {
		sums, points = append(sums, stats.NewLeastSquares(len(p.basis.regressors), n)), append(points, nil)
	}
	residuals, stride := make([]float64, n), max(1, int(timeConstants[0]*d.Rate))
	d.Replay(p, Every, func(k int, driving bool) {
		row := &d.Rows[k]
		if !driving || p.age < 2 {
			return
		}
		for i := range residuals {
			if !m.Explanatory(i) {
				residuals[i] = stats.Clamp(row.Values[i]-p.Expected[i].Value, -bounds[i], bounds[i])
			}
		}
		sums[row.Fold].Add(p.basis.expand(), residuals, 1)
		if k%stride == 0 {
			points[row.Fold] = append(points[row.Fold], p.point...)
		}
	})
	return sums, points
}

// anchors stand in for the readings that a model was fitted on. It needs no correction at any
// familiar point, nor at either end of any regressor's range.
func (m *Model) anchors(readings float64) *stats.LeastSquares {
	b, r, none := newBasis(m), &m.Correction.Regression, make([]float64, len(m.Signals))
	sums := stats.NewLeastSquares(len(b.regressors), len(none))
	if readings == 0 {
		return sums
	}
	m.eachPoint(&b, func(share float64) { sums.Add(b.expand(), none, readings*share) })
	for j := range r.Low {
		for _, end := range []float64{r.Low[j], r.High[j]} {
			clear(b.regressors)
			b.regressors[j] = end
			sums.Add(b.regressors, none, readings*RareShare)
		}
	}
	return sums
}

// eachPoint stands the inputs at each familiar point in turn, and gives visit the point's share of them all.
func (m *Model) eachPoint(b *basis, visit func(share float64)) {
	points, inputs := m.Correction.Familiar.Points, len(b.inputs)
	if len(points) == 0 {
		visit(1)
	}
	for rest := points; len(rest) > 0; rest = rest[2*inputs:] {
		for k := range b.inputs {
			b.inputs[k].stand(rest[k], rest[inputs+k])
		}
		visit(float64(2*inputs) / float64(len(points)))
	}
}

// EachContext gives visit the Context at each familiar point, and the point's share of them all.
func (m *Model) EachContext(visit func(context []float64, share float64)) {
	p := New(m)
	m.eachPoint(&p.basis, func(share float64) { visit(p.Context(), share) })
}

// rests returns what each signal reads in each of the log's rests.
func (d *Drive) rests(m *Model) [][][]float64 {
	rests, start := make([][][]float64, len(m.Signals)), 0
	d.Replay(New(m), Every, func(k int, driving bool) {
		if r := &d.Rows[k]; !driving && !r.Broken && m.still(&r.Reading) && k < len(d.Rows)-1 {
			return
		}
		for i := 0; i < len(rests) && float64(k-start) >= max(2, warmSeconds*d.Rate/2); i++ {
			if !m.Holds[i] {
				rests[i] = append(rests[i], stats.Column(d.Rows[start:k], func(r *Row) float64 { return r.Values[i] }))
			}
		}
		start = k + 1
	})
	return rests
}
