package evaluate

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/ood"
)

// Coverage is the share of the readings that fell inside the central interval
// that the model gave the probability Level.
type Coverage struct {
	Level    float64 `json:"level"`
	Observed float64 `json:"observed"`
}

// Calibration judges a signal's predictive distribution: a normal one, with
// the model's noise and ignorance together as its spread.
type Calibration struct {
	Signal   string     `json:"feature"`
	Unit     string     `json:"unit"`
	Coverage []Coverage `json:"coverage"`
	// Error is the mean gap between the levels and what was observed.
	Error float64 `json:"calibration_error"`
	// Sharpness is the mean predictive standard deviation, in the signal's unit.
	Sharpness float64 `json:"sharpness"`
	// LogLikelihood is the mean log density of a reading, in nats.
	LogLikelihood float64 `json:"log_likelihood"`
}

// levels are the deciles, and the two that matter most to an alarm.
func levels() []float64 {
	return []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}
}

// calibrator accumulates a Calibration.
type calibrator struct {
	signal ood.Signal
	// inside counts the residuals within each of halfWidths, in deviations.
	halfWidths []float64
	inside     []int
	count      int
	// Running means cannot overflow as sums could.
	sharpness, logLikelihood float64
}

func newCalibrators(info ood.Info) []calibrator {
	var halfWidths []float64
	for _, level := range levels() {
		halfWidths = append(halfWidths, distuv.UnitNormal.Quantile((1+level)/2))
	}
	calibrators := make([]calibrator, len(info.Signals))
	for i, watched := range info.Signals {
		calibrators[i] = calibrator{signal: watched, halfWidths: halfWidths, inside: make([]int, len(halfWidths))}
	}
	return calibrators
}

func (c *calibrator) add(residual, noise, ignorance float64) {
	predicted := distuv.Normal{Sigma: math.Hypot(noise, ignorance)}
	for i, halfWidth := range c.halfWidths {
		if math.Abs(residual) <= halfWidth*predicted.Sigma {
			c.inside[i]++
		}
	}
	c.count++
	c.sharpness += (predicted.Sigma - c.sharpness) / float64(c.count)
	c.logLikelihood += (predicted.LogProb(residual) - c.logLikelihood) / float64(c.count)
}

func (c *calibrator) result() Calibration {
	result := Calibration{Signal: c.signal.Name, Unit: c.signal.Unit, Sharpness: c.sharpness,
		LogLikelihood: c.logLikelihood}
	for i, level := range levels() {
		observed := float64(c.inside[i]) / float64(c.count)
		result.Coverage = append(result.Coverage, Coverage{level, observed})
		result.Error += math.Abs(observed-level) / float64(len(c.inside))
	}
	return result
}
