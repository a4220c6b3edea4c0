package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// driftMemory is the seconds of driving over which the trend is averaged.
	driftMemory = 900.0
	// driftWarning is the least change of gain that is warned of. It is below
	// the tests' tolerance, so the warning comes before any evidence does. A noisy robot
	// needs more: driftSigmas standard errors of the estimate.
	driftWarning = 0.015
	driftSigmas  = 3
	// A response below driftShare of the scale says nothing of the gain: the least offset would swamp it.
	driftShare = 0.1
)

// Trend is the state behind Status.Drift, to be saved across restarts. It
// belongs to one model. The zero Trend is that of a model just fitted.
type Trend struct {
	// Cross and Power hold, for each signal, the running means of residual
	// times prediction and of the prediction squared.
	Cross, Power []float64
	// Seconds is the driving time behind them.
	Seconds float64
}

// drift regresses the residual on the prediction, over minutes of driving.
type drift struct {
	detector *dynamicsDetector
	trend    Trend
	warnAt   []float64
}

// newDrift returns nil, which does nothing, for a detector that has no gains.
func newDrift(of detector) *drift {
	detector, ok := of.(*dynamicsDetector)
	if !ok {
		return nil
	}
	model := detector.model
	n := len(model.Signals)
	d := &drift{detector: detector, trend: Trend{Cross: make([]float64, n), Power: make([]float64, n)}}
	for _, signal := range model.Normals[0].Signals {
		variance := 0.0
		for _, member := range signal.Ensemble {
			off := member.Gain/signal.Response.Gain - 1
			variance += off * off / float64(len(signal.Ensemble))
		}
		// The fit's error, and the trend's own, which scales with its shorter memory.
		variance *= 1 + float64(model.Samples)/model.Rate/(2*driftMemory)
		d.warnAt = append(d.warnAt, max(driftWarning, driftSigmas*math.Sqrt(variance), dayFactor(&signal)))
	}
	return d
}

// dayFactor is the drift that means nothing in a signal without a command of its own,
// such as a current, which differs from day to day.
func dayFactor(signal *predict.Signal) float64 {
	if signal.Commanded() {
		return 0
	}
	return signal.Tolerance
}

func (d *drift) step(dt float64, status *Status) {
	if d == nil || !status.Driving {
		return
	}
	weight := min(1, dt/driftMemory)
	d.trend.Seconds += dt
	normal := d.detector.current()
	for i := range normal.Expected {
		e, r := &normal.Expected[i], &normal.Residuals[i]
		if !r.Counts || e.Slack > r.Noise {
			continue
		}
		response := e.Response
		if math.Abs(response) < driftShare*d.detector.model.Scale(i) {
			response = 0
		}
		d.trend.Cross[i] += weight * (r.Clean*response - d.trend.Cross[i])
		d.trend.Power[i] += weight * (response*response - d.trend.Power[i])
	}
	d.report(status)
}

// report adds the noise to the power, and the part of the memory that is not yet
// filled, so that little data, or little motion, means little drift.
func (d *drift) report(status *Status) {
	filled := -math.Expm1(-d.trend.Seconds / driftMemory)
	status.Drifting = false
	for i, noise := range d.detector.current().Typical {
		status.Drift[i] = filled * d.trend.Cross[i] / (d.trend.Power[i] + noise*noise*(1.1-filled))
		status.Drifting = status.Drifting || math.Abs(status.Drift[i]) > d.warnAt[i]
	}
}

// Trend returns a copy of the trend. A Gaussian model has none.
func (m *Monitor) Trend() Trend {
	if m.drift == nil {
		return Trend{}
	}
	trend := m.drift.trend
	return Trend{Cross: slices.Clone(trend.Cross), Power: slices.Clone(trend.Power), Seconds: trend.Seconds}
}

// RestoreTrend continues from a saved trend.
func (m *Monitor) RestoreTrend(saved Trend) error {
	if saved.Seconds == 0 {
		return nil
	}
	if m.drift == nil {
		return errors.New("a gaussian model keeps no trend")
	}
	n := len(m.status.Drift)
	if len(saved.Cross) != n || len(saved.Power) != n || !stats.Positive(saved.Seconds) ||
		!stats.AllFinite(saved.Cross) || !stats.AllFinite(saved.Power) || slices.Min(saved.Power) < 0 {
		return fmt.Errorf("the saved trend is damaged, or not that of a model with %d signals", n)
	}
	m.drift.trend = Trend{Cross: slices.Clone(saved.Cross), Power: slices.Clone(saved.Power), Seconds: saved.Seconds}
	m.drift.report(&m.status)
	return nil
}
