package infer

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

// heights are the standard deviations beyond its range at which an estimate cautions and alarms.
var heights = evidence.Limit{Caution: 3, Alarm: 6}

const (
	// An estimate is given once it rests on readyShare of the driving that was typical in training.
	readyShare = 0.5
	// Estimates cost the cube of the features, and come a second later for each featuresPerSecond of them.
	featuresPerSecond = 48
	// intervalSigmas on either side make an interval of 90%.
	intervalSigmas = 1.645
)

// Estimate is a parameter's value and its 90% interval. They are NaN until the robot has driven enough.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Estimator follows one robot. It does not allocate after New.
type Estimator struct {
	// Estimates has one entry for each parameter.
	Estimates []Estimate
	// Evidence is that of the parameter furthest outside its range, and Culprit its place.
	Evidence float64
	Culprit  int

	model    *Model `state:"-"`
	commands int
	wait     int // seconds until the next estimate
	summary  summary

	coefficients, linear, products, corrections []float64 `state:"-"` // scratch
}

// New returns an estimator for a model that has been checked.
func New(m *Model, signals int, rate float64) *Estimator {
	features, targets := m.shape(signals)
	e := &Estimator{
		Estimates: make([]Estimate, len(m.Parameters)), model: m, commands: len(m.Scales) - signals,
		summary: newSummary(m, signals, rate), coefficients: make([]float64, targets*features),
		linear: make([]float64, len(m.Parameters)), corrections: make([]float64, len(m.Parameters)),
		products: make([]float64, 0, m.pairs()),
	}
	e.Forget()
	return e
}

// Resync marks a break in the readings.
func (e *Estimator) Resync() { e.summary.resync() }

// Forget begins afresh.
func (e *Estimator) Forget() {
	e.summary.forget()
	e.Evidence, e.wait = 0, 0
	for k := range e.Estimates {
		e.Estimates[k] = Estimate{math.NaN(), math.NaN(), math.NaN()}
	}
}

// Window is the seconds of driving after which a parameter that is far outside its range has surely shown.
func (e *Estimator) Window() float64 { return 2 * readyShare * e.model.Seconds }

// Step takes a reading, and renews the estimates every second or so of driving.
func (e *Estimator) Step(r *predict.Reading, driving bool) {
	if !e.summary.step(r, e.commands, driving) || e.summary.seconds() < readyShare*e.model.Seconds {
		return
	}
	if e.wait--; e.wait >= 0 || !e.summary.regress(e.model.Prior, e.coefficients) {
		return
	}
	e.wait = len(e.summary.sums) / featuresPerSecond
	e.Evidence = 0
	doubt := max(1, e.model.Seconds/e.summary.seconds())
	for k := range e.linear {
		weights := e.model.Weights[k*(1+len(e.coefficients)):][:1+len(e.coefficients)]
		e.linear[k] = weights[0] + floats.Dot(weights[1:], e.coefficients)
	}
	e.model.Interactions.Predict(e.model.products(e.products, e.linear), e.corrections)
	floats.Add(e.linear, e.corrections)
	for k := range e.Estimates {
		p := &e.model.Parameters[k]
		y, outside := e.judge(k)
		margin := intervalSigmas * doubt * p.Spread
		// Beyond its training a regression mostly falls short. The truth may lie as far out again, or half as far.
		below, above := max(0, p.transform(p.Low)-y), max(0, y-p.transform(p.High))
		e.Estimates[k] = Estimate{p.value(y), p.value(y - margin - below - above/2), p.value(y + margin + above + below/2)}
		if evidence := heights.Evidence(outside / doubt); p.Told() && evidence > e.Evidence {
			e.Evidence, e.Culprit = evidence, k
		}
	}
}

// judge returns a parameter's transformed estimate, and by how many standard deviations that lies outside its range.
// Its twin is taken to lie inside its own, wherever that is kindest.
func (e *Estimator) judge(k int) (y, outside float64) {
	p, y := &e.model.Parameters[k], e.linear[k]
	least, greatest := p.transform(p.Least), p.transform(p.Greatest)
	if p.Twin == "" {
		return y, max(least-y, y-greatest) / p.Spread
	}
	other := e.model.index(p.Twin)
	twin := &e.model.Parameters[other]
	given := func(value float64) float64 { return y + p.Slope*(twin.transform(value)-e.linear[other]) }
	low, high := min(given(twin.Least), given(twin.Greatest)), max(given(twin.Least), given(twin.Greatest))
	return stats.Clamp(y, low, high), max(least-high, low-greatest) / p.PairSpread
}

// Accept widens what a parameter may be, just so far that an estimate of this value has half the evidence of a caution.
func (p *Parameter) Accept(value float64) {
	margin := heights.Caution / 2 * p.Spread
	p.Least = min(p.Least, p.value(p.transform(value)+margin))
	p.Greatest = max(p.Greatest, p.value(p.transform(value)-margin))
}

// Lost reports whether so much has been accepted that a value which alarmed before now passes for part of the range.
func (p *Parameter) Lost(before *Parameter) bool {
	gained := max(p.transform(before.Least)-p.transform(p.Least), p.transform(p.Greatest)-p.transform(before.Greatest))
	return gained > (heights.Alarm-heights.Caution/2)*p.Spread
}
