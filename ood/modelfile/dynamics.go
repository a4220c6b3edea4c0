package modelfile

import (
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// dynamicsRecord is an ood.Dynamics whose axes are flat arrays. Each feature has
// a group of parameters under its name, such as model.vx.gain.
type dynamicsRecord struct {
	model ood.Dynamics
	axes  []axisRecord
}

// axisRecord holds the parts of an ood.Axis that are no parameter as they are.
type axisRecord struct {
	ensemble, noise, jitter, vibration []float64
}

// responseValues is the number of values for each member of an ensemble.
const responseValues = 4

func newDynamicsRecord(model ood.Dynamics) dynamicsRecord {
	r := dynamicsRecord{model: model}
	for _, axis := range model.Axes {
		flat := axisRecord{
			noise:     []float64{axis.Noise.Base, axis.Noise.Speed, axis.Noise.Transient},
			jitter:    []float64{axis.Jitter.Base, axis.Jitter.Speed, axis.Jitter.Transient},
			vibration: []float64{axis.Vibration.Level, axis.Vibration.Speed, axis.Vibration.Slope},
		}
		for _, member := range axis.Ensemble {
			flat.ensemble = append(flat.ensemble, member.Gain, member.Delay, member.TimeConstant, member.Slew)
		}
		r.axes = append(r.axes, flat)
	}
	return r
}

// expect makes room for the axes of the given features.
func (r *dynamicsRecord) expect(features []string) {
	r.model.Features = features
	r.model.Axes, r.axes = make([]ood.Axis, len(features)), make([]axisRecord, len(features))
}

// unflatten completes the model, once the table has checked the arrays' lengths.
func (r *dynamicsRecord) unflatten() *ood.Dynamics {
	spread := func(v []float64) ood.Spread { return ood.Spread{Base: v[0], Speed: v[1], Transient: v[2]} }
	for i, flat := range r.axes {
		axis := &r.model.Axes[i]
		axis.Noise, axis.Jitter = spread(flat.noise), spread(flat.jitter)
		axis.Vibration = ood.Vibration{Level: flat.vibration[0], Speed: flat.vibration[1], Slope: flat.vibration[2]}
		for v := flat.ensemble; len(v) > 0; v = v[responseValues:] {
			axis.Ensemble = append(axis.Ensemble, ood.Response{Gain: v[0], Delay: v[1], TimeConstant: v[2], Slew: v[3]})
		}
	}
	return &r.model
}

func (r *dynamicsRecord) table() param.Table {
	d := &r.model
	table := append(commonTable(&d.Features, &d.Rate, &d.Samples, &d.Threshold),
		param.Require(prefix+"covariance", &d.Covariance, "Covariance of the residuals in typical driving, row by row."),
		param.Require(prefix+"budget.per_hour", &d.Budget.PerHour, "False alarms a driving hour that the limits were set for."),
		param.Require(prefix+"budget.low", &d.Budget.Low, "The 90% interval on the true rate: its low end,"),
		param.Require(prefix+"budget.high", &d.Budget.High, "and its high end."),
		param.Require(prefix+"budget.extrapolated", &d.Budget.Extrapolated, "Whether the log was too short to show that rate by counting."),
	)
	for i, name := range d.Features {
		table = append(table, axisTable(prefix+name+".", &d.Axes[i], &r.axes[i])...)
	}
	return table
}

func axisTable(group string, axis *ood.Axis, flat *axisRecord) param.Table {
	exactly := func(n int) param.Check[[]float64] {
		return param.Check[[]float64]{Rule: fmt.Sprintf("%d values", n), OK: func(v []float64) bool { return len(v) == n }}
	}
	members := param.Check[[]float64]{Rule: "four values a member", OK: func(v []float64) bool { return len(v)%responseValues == 0 }}
	return param.Table{
		param.Require(group+"gain", &axis.Response.Gain, "Steady velocity for a unit of command."),
		param.Require(group+"delay", &axis.Response.Delay, "Dead time, in seconds."),
		param.Require(group+"time_constant", &axis.Response.TimeConstant, "First-order lag, in seconds."),
		param.Require(group+"slew", &axis.Response.Slew, "Acceleration limit, in command units a second; 0 for none."),
		param.Bind(group+"ensemble", &flat.ensemble, nil, "Those four again, for each bootstrap fit.", members),
		param.Bind(group+"bend", &axis.Curve.Bend, nil, "Relative change of the gain, at even steps from the least to the greatest command."),
		param.Bind(group+"doubt", &axis.Curve.Doubt, nil, "Its standard deviation."),
		param.Require(group+"offset", &axis.Offset, "Resting value, if the feature was never commanded."),
		param.Require(group+"min_command", &axis.MinCommand, "Least familiar command."),
		param.Require(group+"max_command", &axis.MaxCommand, "Greatest familiar command."),
		param.Require(group+"max_step", &axis.MaxStep, "Largest familiar step of the command."),
		param.Require(group+"horizon", &axis.Horizon, "Seconds over which the residual is averaged."),
		param.Require(group+"noise", &flat.noise, "Spread of that average: at rest, per unit of speed, per unit of transient.", exactly(3)),
		param.Require(group+"jitter", &flat.jitter, "Spread of one reading about it, likewise.", exactly(3)),
		param.Require(group+"vibration", &flat.vibration, "Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.", exactly(3)),
		param.Require(group+"limits", &axis.Limits, "Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother."),
	}
}
