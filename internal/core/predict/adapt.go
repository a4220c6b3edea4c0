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
// feature's gain changes first, since that holds at other speeds too.
func Adapt(d *Drive, parent *Model) Model {
	m, p, n := *parent, New(parent), len(parent.Axes)
	m.Axes = slices.Clone(m.Axes)
	cross, power := make([]float64, n), make([]float64, n)
	d.Replay(p, Every, func(k int, driving bool) {
		for i := 0; i < n && driving; i++ {
			e, scale := &p.Expected[i], m.Axes[i].Scale
			cross[i] += e.Response * stats.Clamp(d.Rows[k].Values[i]-e.Value, -2*scale, 2*scale)
			power[i] += e.Response*e.Response + slightShare*scale*slightShare*scale
		}
	})
	regression := &m.Correction.Regression
	regression.Weights = slices.Clone(regression.Weights)
	for i := range m.Axes {
		axis, factor := &m.Axes[i], stats.Clamp(1+cross[i]/power[i], 1/widestGain, widestGain)
		axis.Limits, axis.Ensemble = slices.Clone(axis.Limits), slices.Clone(axis.Ensemble)
		if axis.Commanded() {
			axis.Response.Gain *= factor
			for k := range axis.Ensemble {
				axis.Ensemble[k].Gain *= factor
			}
		}
		row := regression.Row(i)
		floats.Scale(factor, row)
		row[0] += (1 - factor) * p.rest[i]
	}
	rest, coverage := residual(d, &m, Every, adaptPenalty)
	*regression, m.Correction.Coverage = regression.Plus(rest), m.Correction.Coverage.with(coverage)
	return m
}
