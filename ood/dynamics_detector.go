package ood

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// dynamicsDetector joins the stages of the Dynamics model:
//
//	commands -> expectation -> residual -> score and sequential tests
type dynamicsDetector struct {
	model     *Dynamics
	predictor *predictor
	averagers []averager
	tests     []cusum
	residuals []residual
	metric    *metric
	typical   []float64 // the standard deviations in model.Covariance
	scaled    []float64
}

func (d *Dynamics) newDetector() (detector, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	metric, err := newMetric(d.Features, d.Covariance)
	if err != nil {
		return nil, err
	}
	n := len(d.Features)
	detector := &dynamicsDetector{
		model: d, predictor: newPredictor(d.Axes, d.Rate), metric: metric,
		residuals: make([]residual, n), scaled: make([]float64, n),
	}
	for i := range d.Axes {
		detector.averagers = append(detector.averagers, newAverager(&d.Axes[i], d.Rate))
		detector.tests = append(detector.tests, newCUSUM(&d.Axes[i], d.Rate))
		detector.typical = append(detector.typical, math.Sqrt(d.Covariance[i*n+i]))
	}
	return detector, nil
}

func (d *dynamicsDetector) step(s Sample, dt float64, suspended bool, status *Status) {
	driving := d.predictor.step(s, dt)
	status.Unfamiliar = d.predictor.unfamiliar
	for i, e := range d.predictor.expected {
		r := d.averagers[i].step(s.Values[i], e)
		d.residuals[i], d.scaled[i] = r, r.raw*d.typical[i]/r.sigma
		status.Residuals[i], status.Noise[i], status.Ignorance[i] = r.raw, r.noise, math.Sqrt(e.doubt*e.doubt+e.slack*e.slack)
		status.Predictions[i] = e.value
		driving = driving || d.model.Axes[i].moves(r)
	}
	if status.Driving = driving && !suspended; status.Driving {
		for i, e := range d.predictor.expected {
			d.tests[i].step(d.residuals[i], e)
		}
	}
	status.Score = d.metric.distance(d.scaled, status.Shares)
	if !finite(floats.Sum(status.Ignorance)) {
		status.Score = math.NaN() // a command so large that the prediction overflowed
	}
	_, _, status.Evidence = lead(d.tests, d.model.Axes)
}

// runawayShare of its top speed is more than a nudge gives a parked robot.
const runawayShare = 0.25

// moves reports whether a robot that should be at rest plainly is not. It is then
// not parked: it runs away, or takes commands that the monitor does not hear.
func (a *Axis) moves(r residual) bool {
	return a.Commanded() && math.Abs(r.average) > max(runawayShare*a.topSpeed(), 2*largestResidual*r.sigma)
}

func (d *dynamicsDetector) resync() { d.predictor.synced = false }

func (d *dynamicsDetector) acquit() {
	for i := range d.tests {
		clear(d.tests[i].sums[:])
	}
}

// longestProof, in seconds, bounds the wait after a reset.
const longestProof = 15

// window is twice the time that a gross fault needs to trip the tests again.
func (d *dynamicsDetector) window() int {
	readings := float64(wildReadings)
	for i, axis := range d.model.Axes {
		readings = max(readings, d.tests[i].fastestAlarm(axis.Limits[weaker])+axis.Horizon*d.model.Rate)
	}
	return int(math.Ceil(min(2*readings, longestProof*d.model.Rate)))
}

func (d *dynamicsDetector) cause(status *Status) string {
	feature, leader, evidence := lead(d.tests, d.model.Axes)
	if evidence > 1 {
		leader = d.tests[feature].explain(leader)
	} else {
		// A severe score tripped the latch before any test did.
		feature, leader = floats.MaxIdx(status.Shares), higher
		if status.Residuals[feature] < 0 {
			leader = lower
		}
	}
	return d.model.Features[feature] + " " + leader.String()
}
