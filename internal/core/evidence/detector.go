// Package evidence turns residuals into tests, and sets the tests' limits.
//
// Fast tests, a CUSUM for each way in which a signal can change, find abrupt
// changes. A slow test over all signals finds small lasting ones.
package evidence

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// runawayShare of its top speed is more than a nudge gives a parked robot.
	runawayShare = 0.25
	// longestProof, in seconds, bounds the wait after a reset.
	longestProof = 15
)

// Model is one normal: what to expect, and how far from it a healthy robot strays.
type Model struct {
	predict.Model
	// Covariance, row-major, is that of the residuals in typical driving.
	Covariance []float64
	Slow       Slow
}

// Detector weighs readings against a Model. It does not allocate after New.
type Detector struct {
	*predict.Predictor
	// Residuals and Typical, their standard deviations in the Covariance, hold one entry per signal.
	Residuals []Residual
	Typical   []float64
	// Driving says that the last reading was evidence.
	Driving bool

	model     *Model `state:"-"`
	smoothers []smoother
	tests     []cusum
	metric    *stats.Metric `state:"-"`
	scaled    []float64
	offs      []float64 // each signal's recent departure, for the cause
	fading    float64
	sensors   []sensor
	slow      *mewma
}

// New checks a model, and returns a detector that starts from its first reading.
func New(m *Model, signals []string) (d *Detector, err error) {
	if err := m.Check(signals); err != nil {
		return nil, err
	}
	n := len(signals)
	d = &Detector{
		Predictor: predict.New(&m.Model), Residuals: make([]Residual, n), model: m,
		scaled: make([]float64, n), offs: make([]float64, n), fading: stats.Approach(blockSeconds, m.Rate),
	}
	if d.metric, err = stats.NewMetric(signals, m.Covariance); err != nil {
		return nil, err
	}
	if d.slow, err = newMEWMA(&m.Slow, &m.Model, signals); err != nil {
		return nil, err
	}
	for i := range m.Signals {
		signal := &m.Signals[i]
		if err := stats.CheckArray("list of limits", signal.Limits, int(changes)); err != nil {
			return nil, fmt.Errorf("the model of %s: %w", signals[i], err)
		}
		if least := slices.Min(signal.Limits); least <= 0 {
			return nil, fmt.Errorf("the model of %s: every limit must be positive, not %g", signals[i], least)
		}
		d.smoothers, d.tests = append(d.smoothers, newSmoother(signal, m.Rate)), append(d.tests, newCUSUM(signal, m.Rate))
		d.Typical = append(d.Typical, math.Sqrt(m.Covariance[i*n+i]))
		d.sensors = append(d.sensors, newSensor(signal.Scale, m.Slow.Tilt[i], m.Slow.Repeats[i], m.Slow.Resolution[i]))
	}
	return d, nil
}

// Step takes a reading dt seconds after the last. A suspended one is no evidence.
func (d *Detector) Step(r *predict.Reading, dt float64, suspended bool) {
	driving := d.Predictor.Step(r, dt)
	for i := 0; i < len(d.sensors) && driving && !suspended; i++ {
		d.sensors[i].observe(r.Values[i], &d.Expected[i])
	}
	for i := range d.smoothers {
		d.smoothers[i].step(r.Values[i], &d.Expected[i], &d.Residuals[i])
		driving = driving || d.moves(i)
	}
	if !suspended {
		d.slow.step(d.Residuals, d.Predictor, driving, d.sensors)
	}
	if d.Driving = driving && !suspended; !d.Driving {
		return
	}
	for i := range d.tests {
		d.tests[i].step(&d.Residuals[i], &d.Expected[i], d.Familiarity)
		if d.Residuals[i].Counts {
			d.offs[i] += d.fading * (r.Values[i] - d.Expected[i].Value - d.offs[i])
		}
	}
}

// Resync forgets the robot's motion, after a break in the readings.
func (d *Detector) Resync() {
	d.Predictor.Resync()
	d.slow.blocker.resync()
}

// moves reports whether a signal that should be at rest plainly is not. The robot is
// then not parked: it runs away, or takes commands that the monitor does not hear.
func (d *Detector) moves(i int) bool {
	signal, r := &d.model.Signals[i], &d.Residuals[i]
	size := math.Abs(r.Average)
	return size > runawayShare*d.tests[i].topSpeed && size > 2*largestResidual*r.Sigma &&
		(signal.Commanded() || signal.Constant)
}

// Score is the Mahalanobis distance of the last residuals. It writes each signal's share.
func (d *Detector) Score(shares []float64) float64 {
	for i := range d.Residuals {
		d.scaled[i] = d.Residuals[i].Raw * d.Typical[i] / d.Residuals[i].Sigma
	}
	return d.metric.Distance(d.scaled, shares)
}

// Evidence is the greatest share of its limit that any test has reached.
func (d *Detector) Evidence() float64 {
	_, _, evidence := lead(d.tests)
	return max(evidence, d.slow.evidence())
}

// Limit lowers every test to at most the given evidence. Zero forgets all of it.
func (d *Detector) Limit(evidence float64) {
	for i := range d.tests {
		for k, limit := range d.tests[i].model.Limits {
			if sum := &d.tests[i].sums[k]; *sum > evidence*limit {
				*sum = evidence * limit
			}
		}
	}
	d.slow.limit(evidence)
}

// Window is twice the readings that a gross fault needs to trip the tests.
func (d *Detector) Window() int {
	readings, rate := float64(outlierReadings), d.model.Rate
	commanded := slices.ContainsFunc(d.tests, func(c cusum) bool { return c.model.Commanded() })
	for i := range d.tests {
		if c := &d.tests[i]; c.model.Commanded() || !commanded {
			readings = max(readings, c.fastestAlarm()+c.model.Horizon*rate)
		}
	}
	return int(math.Ceil(min(2*readings, longestProof*rate)))
}

// Sensor returns the first signal whose sensor has changed, and how.
func (d *Detector) Sensor() (signal int, change SensorChange) {
	for i := range d.sensors {
		if change := d.sensors[i].change(); change != Unchanged {
			return i, change
		}
	}
	return 0, Unchanged
}

// Finding is the likeliest cause of an alarm.
type Finding struct {
	Signal int
	Change Change
	// Size is how far the signal has lately been from normal, in its own unit. For
	// Noisier and Smoother it is the ratio to the normal, or zero where that is not known.
	Size float64
}

// Explain says which signal carries the evidence, and which way it moved.
func (d *Detector) Explain(shares []float64) Finding {
	level := func(i int, size float64) Finding {
		if size < 0 {
			return Finding{i, Lower, size}
		}
		return Finding{i, Higher, size}
	}
	i, leader, evidence := lead(d.tests)
	switch {
	case evidence > 1:
		f := Finding{i, d.tests[i].explain(leader), d.offs[i]}
		switch {
		case f.Change.OfVibration():
			f.Size = 0
		case d.tests[i].regressed: // its change has lasted seconds
			f.Size = d.slow.recent[levelScore*len(d.tests)+i]
		case math.Abs(d.Residuals[i].Average) > math.Abs(f.Size):
			f.Size = d.Residuals[i].Average
		}
		if f.Change == Higher || f.Change == Lower { // a residual that swings has evidence both ways
			return level(i, f.Size)
		}
		return f
	case d.Evidence() <= 1:
		// A severe score tripped the latch before any test did.
		i = floats.MaxIdx(shares)
		return level(i, d.Residuals[i].Raw)
	}
	j, n := d.slow.leader(), len(d.tests)
	i, size := j%n, d.slow.recent[j]
	switch kind := j / n; {
	case kind == levelScore:
		return level(i, size)
	case kind == gainScore && size > 0:
		return Finding{i, Stronger, math.Copysign(size, d.offs[i])}
	case kind == gainScore:
		return Finding{i, Weaker, math.Copysign(size, d.offs[i])}
	case size > 0:
		return Finding{i, Noisier, math.Exp(size)}
	}
	return Finding{i, Smoother, math.Exp(size)}
}
