package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// The fast tests were last at rest where their evidence was below restEvidence.
	restEvidence = 0.1
	// The slow test is never at rest. It rises about evenly, and passes halfEvidence half way.
	halfEvidence = 0.65
	// adaptMargin keeps a limit clear of what a short drive showed.
	adaptMargin = 1.4
	// unseenMargin is on the slow test, for the commands that the drive lacked.
	unseenMargin = 1.25
)

// Adapt returns a copy of a model for which a short drive is normal. It changes only
// what the drive contradicts, from the point at which it first does, and so stays about
// as sharp. Watch returns a detector for a model.
func Adapt(d *predict.Drive, parent *Model, watch func(*Model) (*Detector, error)) (*Model, error) {
	detector, err := watch(parent)
	if err != nil {
		return nil, err
	}
	changed := predict.Drive{Rate: d.Rate, Rows: slices.Clone(d.Rows[onset(d, detector):])}
	for k := range changed.Rows {
		changed.Rows[k].Fold = 0
	}
	m := &Model{Model: predict.Adapt(&changed, &parent.Model), Covariance: slices.Clone(parent.Covariance), Slow: parent.Slow}
	m.Slow.Sigma = slices.Clone(m.Slow.Sigma)
	if h := holdOut(&changed, []predict.Model{m.Model}); len(h.driving) >= leastReadings {
		for i := range m.Signals {
			m.widen(i, h.widen(i, &m.Signals[i]))
		}
		h.cutBlocks([]predict.Model{m.Model}, m.Signals)
		h.recentre(&m.Slow)
	}
	if detector, err = watch(m); err != nil {
		return nil, err
	}
	var tally Tally
	replay(&changed, detector, func(int) bool { tally.Observe(detector); return true })
	tally.finish()
	for i := range tally.fast {
		for k := range changes {
			m.Signals[i].Limits[k] = max(m.Signals[i].Limits[k], adaptMargin*heightAt(tally.fast[i][k].peaks, 1))
		}
	}
	m.Slow.Limit = max(unseenMargin*m.Slow.Limit, adaptMargin*nth(descending(tally.slow), 1))
	return m, nil
}

// replay steps a detector through a drive, for as long as more says so.
func replay(d *predict.Drive, detector *Detector, more func(row int) bool) {
	for k := range d.Rows {
		r := &d.Rows[k]
		if r.Broken {
			detector.Resync()
		}
		if detector.Step(&r.Reading, r.Interval, false); !more(k) {
			return
		}
	}
}

// onset estimates the row at which the change behind the first alarm began. With no alarm it is the first.
func onset(d *predict.Drive, detector *Detector) (row int) {
	rested, halfway := 0, 0
	replay(d, detector, func(k int) bool {
		_, _, fast := lead(detector.tests)
		switch {
		case fast > 1:
			row = rested
		case detector.Evidence() > 1:
			row = max(0, 2*halfway-k)
		case detector.Evidence() < halfEvidence:
			if halfway = k; fast < restEvidence {
				rested = k
			}
		}
		return detector.Evidence() <= 1
	})
	return row
}

// widen makes a signal's spreads and tolerance cover the drive, and returns the factor on its noise.
func (h *heldOut) widen(i int, signal *predict.Signal) float64 {
	residuals := h.smooth(i, signal, nil)
	factor := func(of func(*Residual) float64) float64 {
		z := stats.Column(h.driving, func(k *int) float64 { return of(&residuals[*k]) })
		return max(1, floats.Norm(z, 2)/math.Sqrt(float64(len(z))))
	}
	scale := func(s *predict.Spread, f float64) {
		*s = predict.Spread{Base: f * s.Base, Speed: f * s.Speed, Transient: f * s.Transient, Motion: f * s.Motion, Manoeuvre: f * s.Manoeuvre}
	}
	noise := factor(func(r *Residual) float64 { return r.Average / r.Sigma })
	scale(&signal.Noise, noise)
	scale(&signal.Jitter, factor(func(r *Residual) float64 { return r.jump / r.Jitter }))
	signal.Tolerance = max(signal.Tolerance, h.forgiveness()/4)
	return noise
}

// widen multiplies one signal's standard deviations in the covariance and the slow test.
func (m *Model) widen(i int, factor float64) {
	n := len(m.Signals)
	for j := range n {
		m.Covariance[i*n+j] *= factor
		m.Covariance[j*n+i] *= factor
	}
	m.Slow.Sigma[levelScore*n+i] *= factor
	m.Slow.Sigma[gainScore*n+i] *= factor
}

// recentre makes the drive's vibration the usual one.
func (h *heldOut) recentre(s *Slow) {
	excess, mean := make([]float64, len(s.Floor)), make([]float64, len(s.Floor))
	for k := range h.blocks {
		s.excess(&h.blocks[k].block, excess)
		floats.AddScaled(mean, 1/float64(len(h.blocks)), excess)
	}
	s.Usual.Weights = slices.Clone(s.Usual.Weights)
	for j, shift := range mean {
		s.Usual.Row(j)[0] += shift
	}
}

// Offsets returns the least lasting offset of each signal alone that ends in an alarm, in
// typical driving with familiar commands. It is +Inf for a signal that is not predicted.
func (d *Detector) Offsets() []float64 {
	offsets := make([]float64, len(d.tests))
	for i := range offsets {
		c := &d.tests[i]
		// Evidence grows beyond half of largestShift. Typical driving is at half the top speed.
		offsets[i] = (largestShift/2+c.model.Wander)*d.Typical[i] + c.tolerance(&predict.Expectation{Response: c.topSpeed / 2})
		if d.model.Explanatory(i) {
			offsets[i] = math.Inf(1)
		} else if d.model.Slow.Sigma[i] > 0 {
			unit := make([]float64, len(d.slow.average))
			unit[i] = 1
			if score := d.model.Slow.Limit / d.slow.metric.Distance(unit, nil); score < largestScore {
				offsets[i] = min(offsets[i], score*d.model.Slow.Sigma[i])
			}
		}
	}
	return offsets
}
