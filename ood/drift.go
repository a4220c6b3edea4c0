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
	// driftWarning is the least change of gain that is warned of. A noisy signal needs as much as its noise
	// grows with the speed. One without a command of its own, such as a current, needs driftSigmas times that.
	driftWarning, driftSigmas = 0.015, 4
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
	// filled is the share of the memory that so many whole seconds of the trend have had time for.
	whole, filled float64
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
		share := signal.Noise.Speed
		if !signal.Commanded() {
			share *= driftSigmas
		}
		d.warnAt = append(d.warnAt, max(driftWarning, share))
	}
	return d
}

func (d *drift) step(dt float64, status *Status) {
	if d == nil || !status.Driving || status.Unfamiliar {
		return
	}
	weight := min(1, dt/driftMemory)
	d.trend.Seconds += dt
	normal := d.detector.current()
	for i := range normal.Expected {
		e, r := &normal.Expected[i], &normal.Residuals[i]
		if e.Fresh {
			continue
		}
		response := e.Response
		if math.Abs(response) < predict.CreepShare*d.detector.model.Scale(i) { // the least offset would swamp it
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
	if whole := math.Floor(d.trend.Seconds); whole != d.whole {
		d.whole, d.filled = whole, -math.Expm1(-whole/driftMemory)
	}
	status.Drifting = false
	for i, noise := range d.detector.current().Typical {
		status.Drift[i] = d.filled * d.trend.Cross[i] / (d.trend.Power[i] + noise*noise*(1.1-d.filled))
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
