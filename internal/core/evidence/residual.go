package evidence

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// A reading is an outlier beyond outlierJitter deviations from the average before it.
const outlierJitter = predict.OutlierFactor

// spreadTerms is the number of terms in a predict.Spread.
const spreadTerms = 5

// terms are what the weights of a spread multiply, in the order of weights.
func terms(e *predict.Expectation) [spreadTerms]float64 {
	return [...]float64{1, e.Response, e.Transient, e.Motion, e.Manoeuvre}
}

func weights(s *predict.Spread) [spreadTerms]*float64 {
	return [...]*float64{&s.Base, &s.Speed, &s.Transient, &s.Motion, &s.Manoeuvre}
}

// deviation is the standard deviation that a spread gives: the root of the sum of its squared terms.
func deviation(s *predict.Spread, e *predict.Expectation) float64 {
	speed, transient := s.Speed*e.Response, s.Transient*e.Transient
	motion, manoeuvre := s.Motion*e.Motion, s.Manoeuvre*e.Manoeuvre
	return math.Sqrt(s.Base*s.Base + speed*speed + transient*transient + motion*motion + manoeuvre*manoeuvre)
}

// Residual is one signal's departure from its expectation.
type Residual struct {
	// Clean is the latest reading's whole departure, less what makes it a lone outlier.
	Clean float64
	// Average is that of the unexplained part over the signal's horizon, and Sigma its standard deviation.
	Average, Sigma float64
	// Raw is that average with the latest reading as it came.
	Raw float64
	// jump is the latest reading's departure from the average before it, and jitter its standard deviation.
	jump, jitter float64
	outlier      bool
}

// step takes a reading, by exponential smoothing with Huber's clipping. Only the first of a
// series of outliers is clipped, so a glitch counts once, and is not remembered.
func (r *Residual) step(reading float64, e *predict.Expectation, model *predict.Signal, smoothing float64) {
	r.Sigma, r.jitter = deviation(&model.Noise, e), deviation(&model.Jitter, e)
	if e.Fresh {
		*r = Residual{Sigma: r.Sigma, jitter: r.jitter}
		return
	}
	r.Clean = reading - e.Value
	r.jump = e.Unexplained(r.Clean) - r.Average
	r.Raw = r.Average + smoothing*r.jump
	clipped := stats.Clamp(r.jump, -outlierJitter*r.jitter, outlierJitter*r.jitter)
	lone := !r.outlier
	r.outlier = clipped != r.jump
	if lone {
		r.Clean -= r.jump - clipped
		r.jump = clipped
	}
	r.Average += smoothing * r.jump
}
