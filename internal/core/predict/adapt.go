package predict

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// adaptPenalty lets a short drive bend the regression only where it plainly must.
	adaptPenalty = 0.1
	// A response of slightShare of the scale moves a gain half way to what the drive shows.
	slightShare = 0.05
	// A gain changes by at most this factor.
	widestGain = 10.0
)

// Adapt returns a copy of a model that follows a drive which is too short to fit. Each
// signal's gain changes first, since that holds at other speeds too.
func Adapt(d *Drive, parent *Model) Model {
	m, p, n := *parent, New(parent), len(parent.Signals)
	m.Signals = slices.Clone(m.Signals)
	cross, power := make([]float64, n), make([]float64, n)
	d.Replay(p, Every, func(k int, driving bool) {
		for i := 0; i < n && driving; i++ {
			e, scale := &p.Expected[i], m.Signals[i].Scale
			cross[i] += e.Response * stats.Clamp(d.Rows[k].Values[i]-e.Value, -2*scale, 2*scale)
			power[i] += e.Response*e.Response + slightShare*scale*slightShare*scale
		}
	})
	regression := &m.Correction.Regression
	regression.Weights = slices.Clone(regression.Weights)
	for i := range m.Signals {
		signal, factor := &m.Signals[i], stats.Clamp(1+cross[i]/power[i], 1/widestGain, widestGain)
		signal.Limits, signal.Ensemble = slices.Clone(signal.Limits), slices.Clone(signal.Ensemble)
		if signal.Commanded() {
			signal.Response.Gain *= factor
			for k := range signal.Ensemble {
				signal.Ensemble[k].Gain *= factor
			}
		}
		row := regression.Row(i)
		floats.Scale(factor, row)
		row[0] += (1 - factor) * p.rest[i]
	}
	rest, familiar := residual(d, &m, Every, adaptPenalty)
	*regression, m.Correction.Familiar = regression.Plus(rest), m.Correction.Familiar.with(familiar)
	return m
}
