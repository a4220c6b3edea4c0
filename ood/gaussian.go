package ood

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// maxWindow bounds the memory and the time that a model file can ask for.
const maxWindow = 100_000

// GaussianOptions are the settings of FitGaussian.
type GaussianOptions struct {
	// FPR is the share of the training readings that exceed the threshold.
	FPR           float64
	Window, Count int
}

// DefaultGaussianOptions returns an FPR of 1% and an alarm at 3 of 5.
func DefaultGaussianOptions() GaussianOptions {
	return GaussianOptions{FPR: 0.01, Window: 5, Count: 3}
}

// FitGaussian takes the mean and the sample covariance (divided by n-1) of the
// log's readings, and the 1-FPR quantile of their scores as the threshold. It
// drops a constant signal with a notice, and fails on collinear signals, too
// few readings or a value that is not finite.
func FitGaussian(log Log, options GaussianOptions) (_ Model, notices []string, err error) {
	if !(options.FPR > 0 && options.FPR < 1) {
		return Model{}, nil, fmt.Errorf("fpr must lie between 0 and 1, not %g", options.FPR)
	}
	var samples []Sample
	var timing intervals
	err = log.each(func(s Sample, at place) {
		timing.add(s, at.first)
		if !s.Inhibited {
			samples = append(samples, Sample{Values: slices.Clone(s.Values)})
		}
	})
	if err != nil {
		return Model{}, nil, err
	}
	if len(samples) < 3 {
		return Model{}, nil, fmt.Errorf("too few readings: the log has %d", len(samples))
	}
	var kept []string
	var columns []float64
	for i, signal := range log.Signals {
		if isConstant(samples, i) {
			notices = append(notices, droppedNotice(signal.Name, samples[0].Values[i]))
			continue
		}
		kept = append(kept, signal.Name)
		columns = append(columns, stats.Column(samples, func(s *Sample) float64 { return s.Values[i] })...)
	}
	switch n, need := len(samples), len(kept)+2; {
	case len(kept) == 0:
		return Model{}, nil, errEveryConstant
	case n < need: // with one reading fewer, all of them would lie at the same distance
		return Model{}, nil, fmt.Errorf("too few readings: %d signals need at least %d, and the log has %d", len(kept),
			need, n)
	case float64(n)*options.FPR < 1:
		notices = append(notices,
			fmt.Sprintf("%d readings are too few to place a threshold that %g of them exceed", n, options.FPR))
	}
	log, _ = log.Select(kept) // they are the log's own
	m := newModel(log)
	if m.Rate, m.Cadence, err = timing.measure(); err != nil {
		return Model{}, nil, err
	}
	if m.Stillness, err = log.stillness(); err != nil {
		return Model{}, nil, err
	}
	if err := m.estimate(mat.NewDense(len(kept), len(samples), columns).T(), options); err != nil {
		return Model{}, nil, err
	}
	sealed, err := m.seal()
	return sealed, notices, err
}

// estimate fits the Gaussian to a row for each reading.
func (m *model) estimate(readings mat.Matrix, options GaussianOptions) error {
	rows, n := readings.Dims()
	var sigma mat.SymDense
	stat.CovarianceMatrix(&sigma, readings, nil)
	g := &fitted.Gaussian{Covariance: stats.Flatten(&sigma), Window: options.Window, Count: options.Count}
	for i := range n {
		g.Mean = append(g.Mean, stat.Mean(mat.Col(nil, i, readings), nil))
	}
	metric, err := stats.NewMetric(Names(m.Signals), g.Covariance)
	if err != nil {
		return err
	}
	scores, residual := make([]float64, rows), make([]float64, n)
	for k := range scores {
		floats.Sub(mat.Row(residual, k, readings), g.Mean)
		scores[k] = metric.Distance(residual, nil)
	}
	m.Gaussian, m.Samples = g, rows
	m.Threshold = stats.Quantile(scores, 1-options.FPR)
	return nil
}

func newGaussianDetector(m *model) (detector, error) {
	if err := stats.CheckArray("covariance", m.Gaussian.Covariance, len(m.Signals)*len(m.Signals)); err != nil {
		return nil, err
	}
	g := m.Gaussian
	if err := stats.CheckArray("mean", g.Mean, len(m.Signals)); err != nil {
		return nil, err
	}
	if g.Count < 1 || g.Count > g.Window || g.Window > maxWindow {
		return nil, fmt.Errorf("the alarm needs 1 <= count <= window <= %d, not count %d and window %d",
			maxWindow, g.Count, g.Window)
	}
	metric, err := stats.NewMetric(Names(m.Signals), g.Covariance)
	d := &gaussianDetector{model: m, metric: metric, recent: make([]float64, g.Window), sorted: make([]float64, g.Window)}
	return d, err
}

// gaussianDetector keeps the last Window scores. Places not yet filled hold
// zero, which exceeds nothing, so a run's first readings count in a shorter window.
type gaussianDetector struct {
	model  *model        `state:"-"`
	metric *stats.Metric `state:"-"`
	recent []float64     // a ring
	oldest int
	sorted []float64 // the same scores, ascending
}

// step takes as evidence the Count-th largest recent score over the threshold,
// which is above 1 just when Count of them exceed.
func (d *gaussianDetector) step(s Sample, _ float64, suspended bool, status *Status) {
	g, n := d.model.Gaussian, len(s.Values)
	floats.SubTo(status.Residuals, s.Values, g.Mean)
	copy(status.Predictions, g.Mean)
	for i := range n {
		status.Noise[i] = math.Sqrt(g.Covariance[i*n+i])
	}
	status.Score = d.metric.Distance(status.Residuals, status.Shares)
	status.Driving = !suspended && (s.Command == nil || s.told())
	if !suspended && stats.Finite(status.Score) {
		d.push(status.Score)
	}
	status.Evidence = d.sorted[g.Window-g.Count] / d.model.Threshold
}

func (d *gaussianDetector) push(score float64) {
	leaves, _ := slices.BinarySearch(d.sorted, d.recent[d.oldest])
	d.sorted = slices.Delete(d.sorted, leaves, leaves+1)
	enters, _ := slices.BinarySearch(d.sorted, score)
	d.sorted = slices.Insert(d.sorted, enters, score)
	d.recent[d.oldest] = score
	d.oldest = (d.oldest + 1) % len(d.recent)
}

// resync has nothing to forget: each reading is scored alone.
func (d *gaussianDetector) resync() {}

func (d *gaussianDetector) forget() {
	clear(d.recent)
	clear(d.sorted)
}

func (*gaussianDetector) abrupt() bool { return false }

func (d *gaussianDetector) window() int { return len(d.recent) }

func (d *gaussianDetector) explain(status *Status) (Cause, Symptom) {
	i := floats.MaxIdx(status.Shares)
	name, side := d.model.Signals[i].Name, " is higher"
	if status.Residuals[i] < 0 {
		side = " is lower"
	}
	return Cause{Signal: name, Size: status.Residuals[i], Text: name + side + " than in training"}, Symptom{}
}

// acquit has no symptom to test: a reading is unusual or not, whatever the driving.
func (d *gaussianDetector) acquit(*Symptom, int, float64) float64 { return 0 }

func (d *gaussianDetector) outdates(*Cause) bool { return false }
