package ood

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// maxWindow bounds the memory and the time that a model file can ask for.
const maxWindow = 100_000

// Gaussian is the reference model. It asks whether a velocity is unusual, and
// alarms when at least Count of the last Window scores exceed Threshold.
type Gaussian struct {
	Features []string
	Rate     float64
	Samples  int
	Mean     []float64
	// Covariance is row-major.
	Covariance    []float64
	Threshold     float64
	Window, Count int
	Signals       Signals
	Cadence       Cadence
	Stillness     []Stillness
}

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
// drops a constant feature with a notice, and fails on collinear features, too
// few readings or a value that is not finite.
func FitGaussian(log Log, options GaussianOptions) (model *Gaussian, notices []string, err error) {
	if !(options.FPR > 0 && options.FPR < 1) {
		return nil, nil, fmt.Errorf("fpr must lie between 0 and 1, not %g", options.FPR)
	}
	log, samples, err := log.held()
	if err != nil {
		return nil, nil, err
	}
	if len(samples) < 3 {
		return nil, nil, fmt.Errorf("too few readings: the log has %d", len(samples))
	}
	kept, notices, err := varying(log.Features, samples)
	if err != nil {
		return nil, nil, err
	}
	// With one reading fewer, all of them would lie at the same distance.
	if need := len(kept) + 2; len(samples) < need {
		return nil, nil, fmt.Errorf("too few readings: %d features need at least %d, and the log has %d", len(kept), need, len(samples))
	}
	if float64(len(samples))*options.FPR < 1 {
		notices = append(notices, fmt.Sprintf("%d readings are too few to place a threshold that %g of them exceed", len(samples), options.FPR))
	}
	indices, _ := log.indices(kept)
	model = &Gaussian{Features: kept, Signals: log.Signals.fitted(kept), Samples: len(samples), Window: options.Window, Count: options.Count}
	if model.Rate, model.Cadence, err = log.timing(); err != nil {
		return nil, nil, err
	}
	if model.Stillness, err = log.stillness(kept); err != nil {
		return nil, nil, err
	}
	readings := mat.NewDense(len(samples), len(kept), nil)
	for k, s := range samples {
		readings.SetRow(k, s.pick(indices, len(log.Features), Sample{}).Values)
	}
	if err := model.estimate(readings, options.FPR); err != nil {
		return nil, nil, err
	}
	if err := model.Validate(); err != nil {
		return nil, nil, err
	}
	return model, notices, nil
}

func (g *Gaussian) estimate(readings *mat.Dense, fpr float64) error {
	rows, n := readings.Dims()
	for i := range n {
		g.Mean = append(g.Mean, stat.Mean(mat.Col(nil, i, readings), nil))
	}
	var sigma mat.SymDense
	stat.CovarianceMatrix(&sigma, readings, nil)
	g.Covariance = stats.Flatten(&sigma)
	metric, err := stats.NewMetric(g.Features, g.Covariance)
	if err != nil {
		return err
	}
	scores, residual := make([]float64, rows), make([]float64, n)
	for k := range scores {
		scores[k] = metric.Distance(floats.SubTo(residual, readings.RawRowView(k), g.Mean), nil)
	}
	g.Threshold = stats.Quantile(scores, 1-fpr)
	return nil
}

// Info implements Model.
func (g *Gaussian) Info() Info {
	return Info{
		Method: MethodGaussian, Features: g.Features, Rate: g.Rate, Samples: g.Samples, Threshold: g.Threshold,
		Covariance: g.Covariance, Signals: g.Signals, Cadence: g.Cadence, Stillness: g.Stillness,
	}
}

// Validate implements Model.
func (g *Gaussian) Validate() error {
	_, err := g.newDetector()
	return err
}

func (g *Gaussian) newDetector() (detector, error) {
	if err := g.Info().validate(); err != nil {
		return nil, err
	}
	if err := stats.CheckArray("mean", g.Mean, len(g.Features)); err != nil {
		return nil, err
	}
	if g.Count < 1 || g.Count > g.Window || g.Window > maxWindow {
		return nil, fmt.Errorf("the alarm needs 1 <= count <= window <= %d, not count %d and window %d", maxWindow, g.Count, g.Window)
	}
	metric, err := stats.NewMetric(g.Features, g.Covariance)
	if err != nil {
		return nil, err
	}
	return &gaussianDetector{model: g, metric: metric, recent: make([]float64, g.Window), sorted: make([]float64, g.Window)}, nil
}

// gaussianDetector keeps the last Window scores. Places not yet filled hold
// zero, which exceeds nothing, so a run's first readings count in a shorter window.
type gaussianDetector struct {
	model  *Gaussian     `state:"-"`
	metric *stats.Metric `state:"-"`
	recent []float64     // a ring
	oldest int
	sorted []float64 // the same scores, ascending
}

// step takes as evidence the Count-th largest recent score over the threshold,
// which is above 1 just when Count of them exceed.
func (d *gaussianDetector) step(s Sample, _ float64, suspended bool, status *Status) {
	g, n := d.model, len(s.Values)
	floats.SubTo(status.Residuals, s.Values, g.Mean)
	copy(status.Predictions, g.Mean)
	for i := range n {
		status.Noise[i] = math.Sqrt(g.Covariance[i*n+i])
	}
	status.Score = d.metric.Distance(status.Residuals, status.Shares)
	status.Driving = !suspended && (s.Command == nil || commanded(s.Command))
	if !suspended && finite(status.Score) {
		d.push(status.Score)
	}
	status.Evidence = d.sorted[g.Window-g.Count] / g.Threshold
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

func (d *gaussianDetector) window() int { return d.model.Window }

func (d *gaussianDetector) explain(status *Status) (string, Symptom) {
	i := floats.MaxIdx(status.Shares)
	status.Culprit = d.model.Features[i]
	if status.Residuals[i] < 0 {
		return d.model.Features[i] + " is lower than in training", Symptom{}
	}
	return d.model.Features[i] + " is higher than in training", Symptom{}
}

// acquit has no symptom to test: a reading is unusual or not, whatever the driving.
func (d *gaussianDetector) acquit(*Symptom, int, float64) float64 { return 0 }

func (d *gaussianDetector) excuse() bool { return false }
