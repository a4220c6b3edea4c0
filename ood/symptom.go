package ood

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// symptomSeconds is the memory of a symptom.
	symptomSeconds = 5
	// A residual is part of a symptom beyond symptomSigmas standard deviations.
	symptomSigmas = 2
	// Driving has a part in a symptom if it is at least this share of the residual.
	drivingShare = 0.25
	// Brakes that fail in a fast stop may be ample for a slow one, so they are tried
	// only by a stop of at least this share of the one that showed the fault.
	brakingShare = 0.5
	// One response time can prove at most this log-likelihood ratio, however quiet the sensor.
	largestProof = 8
)

// Symptom is how the fault behind an alarm showed, and in what driving. After a reset it
// decides which driving could show the fault again. The zero Symptom leaves that to any.
type Symptom struct {
	// Signal lay Size above its prediction.
	Signal string `yaml:"feature"`
	Size   float64
	// Level is what the commands asked of that signal, Change how fast that was falling,
	// and Motion how much the whole robot moved. One that had no part is zero.
	Level, Change, Motion float64
	// Braking says that the robot failed to slow down.
	Braking bool
}

// expected returns the residual that the fault would cause now, if it shrinks with the driving.
func (s *Symptom) expected(e *predict.Expectation) float64 {
	share := 1.0
	if s.Level != 0 {
		share = min(share, (e.Response+e.Slower)/s.Level)
	}
	if s.Motion != 0 {
		share = min(share, e.Motion/s.Motion)
	}
	switch {
	case s.Braking:
		share = min(share, e.Slower/s.Change)
		if share < brakingShare {
			return 0
		}
	case s.Change != 0: // a slow response shows either way
		share = stats.Clamp(e.Slower/s.Change, -1, 1)
		return share * s.Size
	}
	return max(0, share) * s.Size
}

// wanted words the driving that could show the fault again.
func (s *Symptom) wanted(signal Signal) string {
	side := " above zero"
	if s.Level < 0 {
		side = " below zero"
	}
	switch {
	case s.Braking:
		return "quick stops from " + s.Signal + " = " + quantity(s.Level, signal.Unit)
	case !signal.Motion && (s.Change != 0 || s.Level != 0): // nobody can steer by a current
		return "motion like that before the alarm"
	case s.Change != 0:
		return "changes of " + s.Signal
	case s.Level != 0:
		return s.Signal + side
	}
	return ""
}

// signature sums up one signal's readings, each weighted by its squared residual in standard deviations.
// Signs are taken along the response, or along its change, so that both directions add up.
type signature struct {
	direction, level, alongLevel float64
	change, alongChange          float64
	residual, sigma, motion      float64
	power                        float64
	// These are the greatest level and change at which the signal was lately off.
	fastest, briskest float64
}

func (s *signature) add(smoothing float64, e *predict.Expectation, r *evidence.Residual) {
	square := smoothing * min(r.Average*r.Average/(r.Sigma*r.Sigma), 2*largestProof)
	if !stats.Positive(square) {
		return
	}
	s.power = (1-smoothing)*s.power + square
	weight := square / s.power
	mix := func(mean *float64, x float64) { *mean += weight * (x - *mean) }
	level := e.Response + e.Slower
	direction := math.Copysign(1, level)
	s.fastest, s.briskest = (1-smoothing)*s.fastest, (1-smoothing)*s.briskest
	if math.Abs(r.Average) > symptomSigmas*r.Sigma {
		s.fastest, s.briskest = max(s.fastest, math.Abs(level)), max(s.briskest, math.Abs(e.Slower))
	}
	mix(&s.direction, direction)
	mix(&s.level, math.Abs(level))
	mix(&s.alongLevel, direction*r.Average)
	mix(&s.change, math.Abs(e.Slower))
	mix(&s.alongChange, math.Copysign(1, e.Slower)*r.Average)
	mix(&s.residual, r.Average)
	mix(&s.sigma, r.Sigma)
	mix(&s.motion, e.Motion)
}

// overruns reports whether the signal was faster than predicted because it slowed too little.
func (s *signature) overruns() bool {
	least := symptomSigmas * s.sigma
	return s.alongChange > least && s.alongLevel > max(least, s.alongChange/2) && s.change > drivingShare*s.alongChange
}

func (s *signature) symptom(signal string, change evidence.Change, braking bool) Symptom {
	symptom, direction := Symptom{Signal: signal, Braking: braking}, math.Copysign(1, s.direction)
	switch {
	case braking:
		symptom.Size, symptom.Level, symptom.Change = direction*s.alongChange, direction*s.fastest, direction*s.briskest
	case change == evidence.Slower && s.alongChange > 0:
		symptom.Size, symptom.Change = s.alongChange, s.change
	default:
		symptom.Size = s.residual
		if math.Abs(s.alongLevel) > math.Abs(s.residual) {
			symptom.Size = direction * s.alongLevel
		}
		if s.level > drivingShare*math.Abs(symptom.Size) {
			symptom.Level = direction * s.level
		}
		if s.motion > drivingShare*math.Abs(symptom.Size) {
			symptom.Motion = s.motion
		}
	}
	if !braking && change.OfVibration() && math.Abs(symptom.Size) < symptomSigmas*s.sigma {
		return Symptom{} // the detector watches vibration at any speed
	}
	symptom.Size = math.Copysign(max(math.Abs(symptom.Size), s.sigma), symptom.Size)
	return symptom
}

// remember adds the latest reading to the signatures.
func (d *dynamicsDetector) remember(dt float64) {
	for i, n := 0, d.current(); i < len(d.signatures) && n.Driving; i++ {
		d.signatures[i].add(min(1, dt/symptomSeconds), &n.Expected[i], &n.Residuals[i])
	}
}

// symptom describes the fault that a finding names, unless some velocity shows failing brakes.
func (d *dynamicsDetector) symptom(found evidence.Finding) Symptom {
	for i, signal := range d.model.Signals {
		if signal.Kind == KindRate && d.signatures[i].overruns() {
			return d.signatures[i].symptom(signal.Name, found.Change, true)
		}
	}
	return d.signatures[found.Signal].symptom(d.model.Signals[found.Signal].Name, found.Change, false)
}

// acquit returns the latest reading's log-likelihood ratio for a healthy robot against one
// that still has the symptom. The residual is taken whole: slack would excuse the fault too.
func (d *dynamicsDetector) acquit(symptom *Symptom, signal int, value float64) float64 {
	n := d.current()
	e, sigma := &n.Expected[signal], n.Residuals[signal].Sigma
	if e.Fresh {
		return 0
	}
	fault, residual := symptom.expected(e), value-e.Value
	ratio := fault * (fault/2 - residual) / (sigma * sigma)
	smoothing := stats.Approach(n.Signals[signal].Horizon, d.model.Rate)
	return smoothing / (2 - smoothing) * stats.Clamp(ratio, -2*largestProof, 2*largestProof)
}
