package modelfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// dynamicsRecord is an ood.Dynamics whose normals are flat arrays. Each feature has a
// group of parameters under its name, such as model.vx.gain. A normal after the first
// repeats them under its number, as in model.normals.2.vx.gain.
type dynamicsRecord struct {
	model   ood.Dynamics
	modes   []string
	normals []normalRecord
}

type normalRecord struct {
	ood.Normal
	flat []axisRecord
}

// axisRecord holds the parts of an ood.Axis that are no parameter as they are.
type axisRecord struct {
	ensemble, noise, jitter, vibration []float64
	// Format 2 adds each member's brake, and the spreads' last two terms.
	brakes, motion []float64
}

const (
	// responseValues is the number of values for each member of an ensemble.
	responseValues = 4
	// unnamed stands for the mode "", which a list of parameters cannot hold alone.
	unnamed = "-"
)

func newDynamicsRecord(model ood.Dynamics) dynamicsRecord {
	r := dynamicsRecord{model: model}
	for _, normal := range model.Normals() {
		record := normalRecord{Normal: normal}
		for _, axis := range normal.Axes {
			flat := axisRecord{
				noise:     []float64{axis.Noise.Base, axis.Noise.Speed, axis.Noise.Transient},
				jitter:    []float64{axis.Jitter.Base, axis.Jitter.Speed, axis.Jitter.Transient},
				vibration: []float64{axis.Vibration.Level, axis.Vibration.Speed, axis.Vibration.Slope},
				motion:    []float64{axis.Noise.Motion, axis.Noise.Manoeuvre, axis.Jitter.Motion, axis.Jitter.Manoeuvre},
			}
			for _, member := range axis.Ensemble {
				flat.ensemble = append(flat.ensemble, member.Gain, member.Delay, member.TimeConstant, member.Slew)
				flat.brakes = append(flat.brakes, member.Brake)
			}
			record.flat = append(record.flat, flat)
		}
		r.normals, r.modes = append(r.normals, record), append(r.modes, cmp.Or(normal.Mode, unnamed))
	}
	return r
}

// expect makes room for the axes of the given features, in so many normals.
func (r *dynamicsRecord) expect(features []string, normals int) {
	r.model.Features, r.normals = features, make([]normalRecord, max(1, normals))
	for k := range r.normals {
		r.normals[k].Axes, r.normals[k].flat = make([]ood.Axis, len(features)), make([]axisRecord, len(features))
	}
}

// unflatten completes the model, once the table has checked the arrays' lengths.
func (r *dynamicsRecord) unflatten() (*ood.Dynamics, error) {
	var normals []ood.Normal
	for k, normal := range r.normals {
		if k < len(r.modes) && r.modes[k] != unnamed {
			normal.Mode = r.modes[k]
		}
		for i, flat := range normal.flat {
			if err := flat.unflatten(&normal.Axes[i], r.model.Features[i]); err != nil {
				return nil, err
			}
		}
		normals = append(normals, normal.Normal)
	}
	r.model.SetNormals(normals)
	return &r.model, nil
}

func (flat axisRecord) unflatten(axis *ood.Axis, name string) error {
	if err := errors.Join(pad(&flat.brakes, name+".brakes", len(flat.ensemble)/responseValues), pad(&flat.motion, name+".motion", 4)); err != nil {
		return err
	}
	spread := func(v, motion []float64) ood.Spread {
		return ood.Spread{Base: v[0], Speed: v[1], Transient: v[2], Motion: motion[0], Manoeuvre: motion[1]}
	}
	axis.Noise, axis.Jitter = spread(flat.noise, flat.motion), spread(flat.jitter, flat.motion[2:])
	axis.Vibration = ood.Vibration{Level: flat.vibration[0], Speed: flat.vibration[1], Slope: flat.vibration[2]}
	for k, brake := range flat.brakes {
		v := flat.ensemble[k*responseValues:]
		axis.Ensemble = append(axis.Ensemble, ood.Response{Gain: v[0], Delay: v[1], TimeConstant: v[2], Slew: v[3], Brake: brake, Signed: axis.Response.Signed})
	}
	return nil
}

func (r *dynamicsRecord) table(format int) param.Table {
	d := &r.model
	table := append(commonTable(&d.Features, &d.Rate, &d.Samples, &d.Threshold),
		r.normals[0].covariance(prefix),
		param.Require(prefix+"budget.per_hour", &d.Budget.PerHour, "False alarms a driving hour that the limits were set for."),
		param.Require(prefix+"budget.low", &d.Budget.Low, "The 90% interval on the true rate: its low end,"),
		param.Require(prefix+"budget.high", &d.Budget.High, "and its high end."),
		param.Require(prefix+"budget.extrapolated", &d.Budget.Extrapolated, "Whether the log was too short to show that rate by counting."),
	)
	if format >= 2 {
		table = append(table, param.Bind(prefix+"modes", &r.modes, nil, "The mode of each normal, or "+unnamed+" for none."))
	}
	for k := range r.normals {
		normal, group := &r.normals[k], prefix
		if k > 0 {
			group = fmt.Sprintf("%snormals.%d.", prefix, k+1)
			table = append(table, normal.covariance(group))
		}
		for i, name := range d.Features {
			table = append(table, axisTable(group+name+".", &normal.Axes[i], &normal.flat[i])...)
			if format >= 2 {
				table = append(table, laterAxisTable(group+name+".", &normal.Axes[i], &normal.flat[i])...)
			}
		}
		if format >= 2 {
			table = slices.Concat(table, correctionTable(group+"correction.", &normal.Correction), slowTable(group+"slow_test.", &normal.Slow))
		}
	}
	return table
}

func (r *normalRecord) covariance(group string) param.Param {
	return param.Require(group+"covariance", &r.Covariance, "Covariance of the residuals in typical driving, row by row.")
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

// What format 2 adds is zero in a model that was fitted for format 1.

func laterAxisTable(group string, axis *ood.Axis, flat *axisRecord) param.Table {
	return param.Table{
		param.Bind(group+"brake", &axis.Response.Brake, 0, "Takes the place of slew while the speed falls, unless it is 0,"),
		param.Bind(group+"brake_is_signed", &axis.Response.Signed, false, "or whenever the velocity falls, in reverse too."),
		param.Bind(group+"brakes", &flat.brakes, nil, "The brake of each member of the ensemble."),
		param.Bind(group+"motion", &flat.motion, nil, "Noise and then jitter, per unit of the whole robot's motion and of its change."),
		param.Bind(group+"scale", &axis.Scale, 0, "A large reading."),
		param.Bind(group+"tolerance", &axis.Tolerance, 0, "Share of the response by which other days may differ."),
		param.Bind(group+"wander", &axis.Wander, 0, "Standard deviations by which the residual may stray for seconds on end,"),
		param.Bind(group+"gusts", &axis.Gusts, 0, "and the share by which the jitter may grow."),
		param.Bind(group+"constant", &axis.Constant, false, "Whether the feature never varied in training,"),
		param.Bind(group+"echo", &axis.Echo, false, "and whether it only repeated its command."),
	}
}

func correctionTable(group string, c *ood.Correction) param.Table {
	return param.Table{
		param.Bind(group+"scales", &c.Scales, nil, "A large value of each command, control and reading that explains the features, else 0."),
		param.Bind(group+"low", &c.Regression.Low, nil, "Least value of each regressor in training,"),
		param.Bind(group+"high", &c.Regression.High, nil, "and the greatest."),
		param.Bind(group+"weights", &c.Regression.Weights, nil, "For each feature an intercept, and a weight for each regressor."),
		param.Bind(group+"points", &c.Coverage.Points, nil, "Where the inputs stood in training."),
		param.Bind(group+"spacing", &c.Coverage.Spacing, 0, "Usual distance from those points,"),
		param.Bind(group+"ratio_spacing", &c.Coverage.RatioSpacing, 0, "and the same as the logarithm of a ratio."),
	}
}

func slowTable(group string, s *ood.Slow) param.Table {
	return param.Table{
		param.Bind(group+"alarm_limit", &s.Limit, 0, "Distance at which the slow test alarms."),
		param.Bind(group+"quieter", &s.Quieter, 0, "How much a loss of vibration counts, from 0 to 1."),
		param.Bind(group+"sigma", &s.Sigma, nil, "Spread over half a second of each feature's level, then gain, then vibration; 0 leaves one out."),
		param.Bind(group+"averages", &s.Covariance, nil, "Covariance of their moving averages, row by row."),
		param.Bind(group+"floor", &s.Floor, nil, "Added to each band of vibration before its logarithm is taken."),
		param.Bind(group+"usual_low", &s.Usual.Low, nil, "The regression of that logarithm on the driving: the least value of each regressor,"),
		param.Bind(group+"usual_high", &s.Usual.High, nil, "the greatest,"),
		param.Bind(group+"usual_weights", &s.Usual.Weights, nil, "and for each band an intercept and the weights."),
		param.Bind(group+"tilt", &s.Tilt, nil, "Spread of each sensor's highest band against its lowest."),
		param.Bind(group+"repeats", &s.Repeats, nil, "Share of its readings that repeat the last."),
		param.Bind(group+"resolution", &s.Resolution, nil, "Its smallest usual step."),
	}
}
