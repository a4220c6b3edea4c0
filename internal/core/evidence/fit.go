package evidence

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// A signal with no command of its own, such as a current, differs from day to day
	// by dayTolerance of its response, and dayWander standard deviations.
	dayTolerance, dayWander = 0.08, 0.5
	// A log shorter than forgivingSeconds pins less down. With none it would get
	// widestTolerance of the response, and so many times that as Wander and Gusts.
	forgivingSeconds, widestTolerance, shortWander, shortGusts = 130, 0.23, 7, 3
	// Spells are spellSeconds long, and at least spellReadings. The worst are at this quantile.
	spellSeconds, spellReadings, worstSpells = 2, 8, 0.98
	// What they show beyond whiteSigmas standard errors is allowed for, by these shares.
	whiteSigmas, wanderShare, gustShare = 1.5, 0.8, 0.5
	// leastManoeuvre is the noise, in scales, that any change of any command may bring.
	leastManoeuvre = 0.005
	// However clean the log, differences below these are not called a change: 2% of the
	// speed, and 5% of a change of speed.
	leastSpeed     = 0.02
	leastTransient = 0.05
	// leastBase is the share of the typical spread that remains at a standstill.
	// A log at one speed cannot tell Base from Speed, and slower driving is nominal.
	leastBase = 0.6
	// constantNoise, as a share of its scale, is given to a signal that showed none.
	constantNoise = 0.05
	// A sensor that repeats itself in this share of its readings is quantised.
	quantisedRepeats = 0.1
	// singleStep is a quantile of its changes: low enough to be one step, and not the
	// least, which one odd reading sets.
	singleStep = 0.05
	// spreadRounds alternate between finding outliers and fitting the spreads.
	spreadRounds = 6
	// independence is mixed into the residuals' correlation, so that signals
	// which happened to move together still have a covariance to invert.
	independence = 0.02
	// exceedance is the share of held-out scores above the threshold.
	exceedance = 0.01
	// leastReadings of driving must follow each other without a break.
	leastReadings = 15
)

// heldOut is a drive as predicted by models that never saw the fold which they predict.
type heldOut struct {
	*predict.Drive
	expected [][]predict.Expectation // by signal, then by row
	driving  []int                   // the rows that count
	blocks   []heldBlock
}

// Fitted is a model that still lacks its limits.
type Fitted struct {
	Model Model
	// Folds holds, for each fold of the drive, a model that never saw it.
	Folds []Model
	// Threshold is exceeded by 1% of held-out scores.
	Threshold float64
}

// Fit learns how far readings stray from predictions, from the folds that each model never saw.
func Fit(d *predict.Drive, whole predict.Model, folds []predict.Model, signals []string, onlyRougher bool) (*Fitted,
	error) {
	h := holdOut(d, folds)
	if len(h.driving) < leastReadings {
		return nil, errors.New("too few readings follow each other without a break")
	}
	f := &Fitted{Model: Model{Model: whole}}
	modelled := whole.Signals
	scores := make([]standardScores, len(modelled))
	stats.Parallel(len(modelled), func(i int) { scores[i] = h.fitSpreads(i, &modelled[i]) })
	if err := f.fitScore(scores, signals); err != nil {
		return nil, err
	}
	h.cutBlocks(folds, modelled)
	slow := h.fitSlow(&whole, onlyRougher)
	f.Model.Slow = slow[d.Folds]
	for k, fold := range folds {
		for i, signal := range modelled {
			a := &fold.Signals[i]
			a.Noise, a.Jitter, a.Limits = signal.Noise, signal.Jitter, signal.Limits
			a.Tolerance, a.Wander, a.Gusts = signal.Tolerance, signal.Wander, signal.Gusts
		}
		f.Folds = append(f.Folds, Model{Model: fold, Covariance: f.Model.Covariance, Slow: slow[k]})
	}
	return f, nil
}

func holdOut(d *predict.Drive, folds []predict.Model) *heldOut {
	h := &heldOut{Drive: d}
	for range folds[0].Signals {
		h.expected = append(h.expected, make([]predict.Expectation, len(d.Rows)))
	}
	for fold := range folds {
		p := predict.New(&folds[fold])
		d.Replay(p, func(r *predict.Row) bool { return r.Fold == fold }, func(k int, driving bool) {
			row := &d.Rows[k]
			for i, e := range p.Expected {
				h.expected[i][k] = e
			}
			if driving && !row.Broken && k > 0 {
				h.driving = append(h.driving, k)
			}
		})
	}
	return h
}

// cutBlocks needs the signals' spreads, to tell outliers.
func (h *heldOut) cutBlocks(folds []predict.Model, signals []predict.Signal) {
	smoothers, residuals := make([]smoother, len(signals)), make([]Residual, len(signals))
	for i := range signals {
		smoothers[i] = newSmoother(&signals[i], h.Rate)
	}
	for fold := range folds {
		p, blocks := predict.New(&folds[fold]), newBlocker(&folds[fold])
		h.Replay(p, func(r *predict.Row) bool { return r.Fold == fold }, func(k int, driving bool) {
			for i := range smoothers {
				smoothers[i].step(h.Rows[k].Values[i], &p.Expected[i], &residuals[i])
			}
			if h.Rows[k].Broken {
				blocks.resync()
			}
			if blocks.add(residuals, p, driving) {
				h.blocks = append(h.blocks, heldBlock{blocks.clone(), fold})
			}
		})
	}
}

// forgiveness is the share of the response that a log this short cannot pin down.
func (h *heldOut) forgiveness() float64 {
	lacking := max(0, 1-float64(len(h.driving))/h.Rate/forgivingSeconds)
	return widestTolerance * lacking * lacking
}

// standardScores are one signal's held-out residuals while driving, in standard deviations.
type standardScores struct {
	average, raw []float64
	typical      float64 // the mean noise
}

// fitSpreads sets a signal's Noise, Jitter and Tolerance.
func (h *heldOut) fitSpreads(i int, signal *predict.Signal) standardScores {
	// A quantised sensor is silent between two steps and dithers at the edge of
	// one, by half a step, whether or not the log happened to hold such a speed.
	least := max(predict.LeastNoise*signal.Scale, h.resolution(i)/2)
	if signal.Constant {
		least = constantNoise * signal.Scale
	}
	signal.Limits = slices.Repeat([]float64{math.MaxFloat64}, int(changes))
	signal.Tolerance = h.forgiveness()
	if !signal.Commanded() {
		signal.Tolerance += dayTolerance
	}
	errors := stats.Column(h.driving, func(k *int) float64 {
		return math.Abs(h.Rows[*k].Values[i] - h.expected[i][*k].Value)
	})
	// A generous start that glitches cannot inflate.
	base := max(least, stats.Quantile(errors, 0.9))
	start := predict.Spread{Base: base, Speed: 2 * leastSpeed, Transient: 2 * leastTransient,
		Motion: base / signal.Scale / 2, Manoeuvre: base / signal.Scale / 2}
	signal.Noise, signal.Jitter = start, start
	residuals := h.smooth(i, signal, nil)
	for range spreadRounds {
		signal.Noise = h.refit(i, residuals, signal.Noise, least, func(r *Residual) float64 { return r.Average })
		signal.Jitter = h.refit(i, residuals, signal.Jitter, least, func(r *Residual) float64 { return r.jump })
		residuals = h.smooth(i, signal, residuals)
	}
	h.fitAllowances(signal, residuals)
	return standardScores{
		average: stats.Column(h.driving, func(k *int) float64 {
			return stats.Clamp(residuals[*k].Average/residuals[*k].Sigma, -largestResidual, largestResidual)
		}),
		raw:     stats.Column(h.driving, func(k *int) float64 { return residuals[*k].Raw / residuals[*k].Sigma }),
		typical: stat.Mean(stats.Column(h.driving, func(k *int) float64 { return residuals[*k].Noise }), nil),
	}
}

// smooth returns one signal's residuals under a signal's spreads, in spare if that has room.
func (h *heldOut) smooth(i int, signal *predict.Signal, spare []Residual) []Residual {
	residuals, s := slices.Grow(spare[:0], len(h.Rows))[:len(h.Rows)], newSmoother(signal, h.Rate)
	for k := range h.Rows {
		s.step(h.Rows[k].Values[i], &h.expected[i][k], &residuals[k])
	}
	return residuals
}

// fitAllowances sets Wander and Gusts from the worst spells of held-out driving. A higher
// limit would only put off the alarm that a longer such spell brings on another day.
func (h *heldOut) fitAllowances(signal *predict.Signal, residuals []Residual) {
	var levels, jitters []float64
	length := max(spellReadings, int(spellSeconds*h.Rate))
	for spell := range slices.Chunk(h.driving, length) {
		var level, power float64
		for _, k := range spell {
			r := &residuals[k]
			level, power = level+r.Average/r.Sigma, power+r.jump*r.jump/(r.Jitter*r.Jitter)
		}
		levels, jitters = append(levels, math.Abs(level)/float64(length)), append(jitters, math.Sqrt(power/float64(length)))
	}
	white := min(1, math.Sqrt(2*signal.Horizon*h.Rate/float64(length)))
	signal.Wander = max(0, wanderShare*(stats.Quantile(levels, worstSpells)-whiteSigmas*white))
	signal.Gusts = max(0, gustShare*(stats.Quantile(jitters, worstSpells)-1-whiteSigmas/math.Sqrt(float64(length))))
	signal.Wander, signal.Gusts = signal.Wander+shortWander*h.forgiveness(), signal.Gusts+shortGusts*h.forgiveness()
	if regressed(signal) {
		signal.Wander += dayWander
	}
}

// steps lists the sizes of a signal's changes from one reading of driving to the next,
// and gives the share of the readings, zeros aside, that repeat the one before.
func (h *heldOut) steps(i int) (steps []float64, repeats float64) {
	for _, k := range h.driving {
		if value := h.Rows[k].Values[i]; value != h.Rows[k-1].Values[i] {
			steps = append(steps, math.Abs(value-h.Rows[k-1].Values[i]))
		} else if value != 0 {
			repeats++
		}
	}
	if len(steps) == 0 {
		return nil, 1
	}
	return steps, repeats / (repeats + float64(len(steps)))
}

// resolution is the step in which a signal is quantised, or zero.
func (h *heldOut) resolution(i int) float64 {
	steps, _ := h.steps(i)
	if float64(len(steps)) > (1-quantisedRepeats)*float64(len(h.driving)) {
		return 0
	}
	return stats.Quantile(steps, singleStep)
}

// refit moves a spread towards the greatest Gaussian likelihood of the clipped
// residuals, by multiplicative updates, which keep every term positive.
func (h *heldOut) refit(i int, residuals []Residual, spread predict.Spread, least float64, of func(*Residual) float64) predict.Spread {
	const updates = 4
	for range updates {
		var seen, due [5]float64
		var typical, count float64
		for _, k := range h.driving {
			r, e := &residuals[k], &h.expected[i][k]
			if !r.Counts {
				continue
			}
			sigma := deviation(&spread, e)
			z := stats.Clamp(of(r)/sigma, -largestResidual, largestResidual)
			for term, x := range terms(e) {
				weight := x * x / (sigma * sigma)
				seen[term] += weight * z * z
				due[term] += weight
			}
			typical, count = typical+z*z*sigma*sigma, count+1
		}
		// One observation that agrees steadies each factor, whatever the unit.
		factor := func(term int) float64 {
			if due[term] == 0 {
				return 1
			}
			return math.Sqrt((count*seen[term]/due[term] + 1) / (count + 1))
		}
		spread = predict.Spread{
			Base:      max(spread.Base*factor(0), leastBase*math.Sqrt(typical/max(1, count)), least),
			Speed:     max(spread.Speed*factor(1), leastSpeed),
			Transient: max(spread.Transient*factor(2), leastTransient),
			Motion:    spread.Motion * factor(3),
			Manoeuvre: max(spread.Manoeuvre*factor(4), leastManoeuvre),
		}
	}
	return spread
}

// fitScore sets the Covariance and the Threshold.
func (f *Fitted) fitScore(scores []standardScores, signals []string) error {
	n := len(scores)
	standard := mat.NewDense(n, len(scores[0].average), nil)
	for i, s := range scores {
		standard.SetRow(i, s.average)
	}
	var sum mat.SymDense
	sum.SymOuterK(1, standard)
	f.Model.Covariance = make([]float64, n*n)
	for i := range n {
		for j := range n {
			correlation := 1.0
			if i != j {
				correlation = (1 - independence) * sum.At(i, j) / math.Sqrt((sum.At(i, i)+1)*(sum.At(j, j)+1))
			}
			f.Model.Covariance[i*n+j] = correlation * (scores[i].typical * scores[j].typical)
		}
	}
	metric, err := stats.NewMetric(signals, f.Model.Covariance)
	if err != nil {
		return err
	}
	distances, scaled := make([]float64, len(scores[0].raw)), make([]float64, n)
	for k := range distances {
		for i, s := range scores {
			scaled[i] = s.raw[k] * s.typical
		}
		distances[k] = metric.Distance(scaled, nil)
	}
	// Below one standard deviation nothing is worth a line on a plot.
	f.Threshold = max(1, stats.Quantile(distances, 1-exceedance))
	return nil
}
