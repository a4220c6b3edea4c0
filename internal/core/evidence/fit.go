package evidence

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// However clean the log, another day may differ by dayShare of a signal's scale and of its response.
	// One that only the regression predicts, such as a current, differs by three times as much.
	dayShare = 0.007
	// transientShare of a change of speed is never called a change of the robot.
	transientShare = 0.05
	// exceedance is the share of held-out scores above the threshold.
	exceedance = 0.01
	// A CUSUM allows at least leastAllowance standard deviations. A log of allowanceSeconds doubles its square.
	leastAllowance, allowanceSeconds = 2.2, 30
	// spreadRounds alternate between finding outliers and fitting the spreads.
	spreadRounds = 6
	// shrinkage of a covariance towards its diagonal steadies it on a short log.
	shrinkage = 0.1
	// leastReadings of driving must follow each other without a break.
	leastReadings = 15
)

// A robot may have every one of a simulator's parameters at the end of its range, which no episode had. That
// lies about cornerSigmas from the usual episode, and takes the tests to cornerPeaks. It is for an estimator of
// those parameters to judge.
const cornerSigmas = 3

var cornerPeaks = [tests]float64{direct: 7.5, slowTests: 3.4, slowTests + 1: 3.4}

// Options say what a drive is to be taken for.
type Options struct {
	// Quieter makes a loss of vibration evidence.
	Quieter bool
	// Simulated marks randomized episodes. Their vibration says nothing of a robot's.
	Simulated bool
}

// runSigmas is how far a healthy run may lie from the usual one, in the deviations of the log's runs.
func (o Options) runSigmas() float64 {
	if o.Simulated {
		return cornerSigmas
	}
	return math.Sqrt2
}

// heldOut is a drive as predicted by models that never saw the fold which they predict.
type heldOut struct {
	*predict.Drive
	Options
	folds    []predict.Model
	expected [][]predict.Expectation // by signal, then by row
	blocks   []heldBlock
	driving  []int // the rows that count
}

// Fitted is a model that still lacks its limits.
type Fitted struct {
	Model Model
	// Folds holds, for each fold of the drive, a model that never saw it.
	Folds []Model
	// Threshold is exceeded by 1% of held-out scores.
	Threshold float64
	blocks    []heldBlock
	simulated bool
}

// Fit learns how far readings stray from predictions, from the folds that each model never saw.
func Fit(d *predict.Drive, whole predict.Model, folds []predict.Model, signals []string, o Options) (*Fitted,
	error) {
	h, err := holdOut(d, folds)
	if err != nil {
		return nil, err
	}
	f, n := &Fitted{Model: Model{Model: whole, Allowances: make([]float64, len(signals))}}, len(signals)
	h.Options, f.simulated = o, o.Simulated
	standard, raw, sigmas := mat.NewDense(n, len(h.driving), nil), mat.NewDense(n, len(h.driving), nil), make([]float64, n)
	stats.Parallel(n, func(i int) {
		residuals := h.fitSpreads(i, &whole.Signals[i])
		f.Model.Allowances[i], sigmas[i] = h.allowance(residuals), typical(residuals)
		for k, r := range residuals {
			standard.Set(i, k, stats.Clamp(r.Average/r.Sigma, -outlierJitter, outlierJitter))
			raw.Set(i, k, r.Raw/r.Sigma*sigmas[i])
		}
	})
	h.expected = nil // it is most of the memory
	if err := f.fitScore(standard, raw, sigmas, signals); err != nil {
		return nil, err
	}
	for k := range f.Model.Limits {
		f.Model.Limits[k] = unlimited
	}
	slow := h.fitSlow(&whole)
	for k, fold := range folds {
		m := f.Model
		m.Correction, m.Slow = fold.Correction, slow[k]
		f.Folds = append(f.Folds, m)
	}
	f.Model.Slow, f.blocks = slow[d.Folds], h.blocks
	return f, nil
}

// replay steps the predictor of each fold through it.
func (h *heldOut) replay(visit func(k int, p *predict.Predictor, driving bool)) {
	for fold := range h.folds {
		p := predict.New(&h.folds[fold])
		inFold := func(r *predict.Row) bool { return r.Fold == fold }
		h.Replay(p, inFold, func(k int, driving bool) { visit(k, p, driving) })
	}
}

func holdOut(d *predict.Drive, folds []predict.Model) (*heldOut, error) {
	h := &heldOut{Drive: d, folds: folds}
	for range folds[0].Signals {
		h.expected = append(h.expected, make([]predict.Expectation, len(d.Rows)))
	}
	h.replay(func(k int, p *predict.Predictor, driving bool) {
		for i, e := range p.Expected {
			h.expected[i][k] = e
		}
		if driving && !d.Rows[k].Broken && k > 0 {
			h.driving = append(h.driving, k)
		}
	})
	if len(h.driving) < leastReadings {
		return nil, errors.New("too few readings follow each other without a break")
	}
	return h, nil
}

// fitScore sets the Covariance and the Threshold. Each signal has a row of its standardised residuals, a
// row of them as the score takes them, and its typical standard deviation.
func (f *Fitted) fitScore(standard, raw *mat.Dense, sigmas []float64, signals []string) error {
	n, count := standard.Dims()
	var sum mat.SymDense
	sum.SymOuterK(1, standard)
	for i := range n {
		for j := range n {
			correlation := 1.0
			if i != j {
				correlation = (1 - shrinkage) * sum.At(i, j) / math.Sqrt((sum.At(i, i)+1)*(sum.At(j, j)+1))
			}
			f.Model.Covariance = append(f.Model.Covariance, correlation*(sigmas[i]*sigmas[j]))
		}
	}
	metric, err := stats.NewMetric(signals, f.Model.Covariance)
	if err != nil {
		return err
	}
	distances, scaled := make([]float64, count), make([]float64, n)
	for k := range distances {
		distances[k] = metric.Distance(mat.Col(scaled, k, raw), nil)
	}
	// Below one standard deviation nothing is worth a line on a plot.
	f.Threshold = max(1, stats.Quantile(distances, 1-exceedance))
	return nil
}

// Calibrate sets the limits, and then widens the slow tests in the directions in which the log itself
// came near them. A ramp that shows in two currents then costs no sensitivity in the other signals.
func (f *Fitted) Calibrate(r Record, perHour float64, signals []string) error {
	for k := slowTests; k < tests; k++ {
		r.Seen[k].Caution = 0
	}
	for k := 0; k < tests && f.simulated; k++ {
		r.Seen[k].Caution = max(r.Seen[k].Caution, cornerPeaks[k])
	}
	f.Model.Calibrate(r, perHour)
	return f.Model.cover(f.blocks, func(int) float64 { return math.Inf(1) }, signals)
}
