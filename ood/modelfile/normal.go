package modelfile

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// memberValues is the number of values that the parameter ensemble has for each member.
const memberValues = 4

// normalGroup starts the names of a normal's parameters. One after the first has its number.
func normalGroup(k int) string {
	if k == 0 {
		return prefix
	}
	return fmt.Sprintf("%snormals.%d.", prefix, k+1)
}

// normalTable gives each signal a group of parameters under its name, such as model.vx.gain.
func (r *record) normalTable(k int) param.Table {
	normal, group := &r.Normals[k], normalGroup(k)
	table := param.Table{
		param.Require(group+"covariance", &normal.Covariance, "Covariance of the residuals in typical driving, row by row."),
	}
	for i, s := range r.signals {
		table = append(table, r.signalTable(group+s.Name+".", &normal.Signals[i])...)
	}
	return slices.Concat(table,
		correctionTable(group+"correction.", &normal.Correction), r.slowTable(group+"slow_test.", &normal.Slow))
}

func (r *record) signalTable(group string, s *predict.Signal) param.Table {
	var members, brakes []*float64
	for k := range s.Ensemble {
		m := &s.Ensemble[k]
		members, brakes = append(members, &m.Gain, &m.Delay, &m.TimeConstant, &m.Slew), append(brakes, &m.Brake)
	}
	r.spread = append(r.spread, func() error {
		for k := range s.Ensemble {
			s.Ensemble[k].Signed = s.Response.Signed
		}
		return nil
	})
	terms := func(s *predict.Spread) []*float64 { return []*float64{&s.Base, &s.Speed, &s.Transient} }
	return param.Table{
		param.Require(group+"gain", &s.Response.Gain, "Steady reading for a unit of command."),
		param.Require(group+"delay", &s.Response.Delay, "Dead time, in seconds."),
		param.Require(group+"time_constant", &s.Response.TimeConstant, "First-order lag, in seconds."),
		param.Require(group+"slew", &s.Response.Slew, "Acceleration limit, in command units a second; 0 for none."),
		list(r, group+"ensemble", members, "Those four again, for each bootstrap fit."),
		param.Bind(group+"bend", &s.Curve.Bend, nil, "Relative change of the gain, at even steps across the commands."),
		param.Bind(group+"doubt", &s.Curve.Doubt, nil, "Its standard deviation."),
		param.Require(group+"offset", &s.Offset, "Resting value, if the signal was never commanded."),
		param.Require(group+"min_command", &s.MinCommand, "Least familiar command."),
		param.Require(group+"max_command", &s.MaxCommand, "Greatest familiar command."),
		param.Require(group+"max_step", &s.MaxStep, "Largest familiar step of the command."),
		param.Require(group+"horizon", &s.Horizon, "Seconds over which the residual is averaged."),
		list(r, group+"noise", terms(&s.Noise), "Spread of that average: at rest, per unit of speed, and of transient."),
		list(r, group+"jitter", terms(&s.Jitter), "Spread of one reading about it, likewise."),
		param.Require(group+"limits", &s.Limits, "Alarm limits: weaker, stronger, slower, higher, lower, noisier."),
		param.Bind(group+"brake", &s.Response.Brake, 0, "Takes the place of slew while the speed falls, unless it is 0,"),
		param.Bind(group+"brake_is_signed", &s.Response.Signed, false, "or whenever the reading falls, in reverse too."),
		list(r, group+"brakes", brakes, "The brake of each member of the ensemble."),
		list(r, group+"motion", []*float64{&s.Noise.Motion, &s.Noise.Manoeuvre, &s.Jitter.Motion, &s.Jitter.Manoeuvre},
			"Noise and then jitter, per unit of the whole robot's motion and of its change."),
		param.Bind(group+"scale", &s.Scale, 0, "A large reading."),
		param.Bind(group+"tolerance", &s.Tolerance, 0, "Share of the response by which other days may differ."),
		param.Bind(group+"wander", &s.Wander, 0, "Standard deviations by which the residual may stray for seconds,"),
		param.Bind(group+"gusts", &s.Gusts, 0, "and the share by which the jitter may grow."),
		param.Bind(group+"constant", &s.Constant, false, "Whether the signal never varied in training,"),
		param.Bind(group+"echo", &s.Echo, false, "and whether it only repeated its command."),
	}
}

func correctionTable(group string, c *predict.Correction) param.Table {
	return param.Table{
		param.Bind(group+"scales", &c.Scales, nil, "A large value of each command and reading that is an input, else 0."),
		param.Bind(group+"low", &c.Regression.Low, nil, "Least value of each regressor in training,"),
		param.Bind(group+"high", &c.Regression.High, nil, "and the greatest."),
		param.Bind(group+"weights", &c.Regression.Weights, nil, "For each signal, an intercept and the weights."),
		param.Bind(group+"points", &c.Familiar.Points, nil, "Where the inputs stood in training."),
		param.Bind(group+"spacing", &c.Familiar.Spacing, 0, "Usual distance from those points,"),
		param.Bind(group+"ratio_spacing", &c.Familiar.RatioSpacing, 0, "and the same as the logarithm of a ratio."),
	}
}

func (r *record) slowTable(group string, s *evidence.Slow) param.Table {
	return param.Table{
		param.Bind(group+"alarm_limit", &s.Limit, 0, "Distance at which the slow test alarms."),
		param.Bind(group+"quieter", &s.Quieter, 0, "How much a loss of vibration counts beside a gain."),
		list(r, group+"bands", []*float64{&s.Bands[0], &s.Bands[1], &s.Bands[2]},
			"The weight of each band of vibration, from the highest."),
		param.Bind(group+"sigma", &s.Sigma, nil, "Spread of each level, then gain, then vibration; 0 leaves one out."),
		param.Bind(group+"averages", &s.Covariance, nil, "Covariance of their moving averages, row by row."),
		param.Bind(group+"floor", &s.Floor, nil, "Added to each band of vibration before its logarithm is taken."),
		param.Bind(group+"usual_low", &s.Usual.Low, nil, "That logarithm's regression: each regressor's least value,"),
		param.Bind(group+"usual_high", &s.Usual.High, nil, "its greatest,"),
		param.Bind(group+"usual_weights", &s.Usual.Weights, nil, "and for each band an intercept and the weights."),
		param.Bind(group+"tilt", &s.Tilt, nil, "Spread of each sensor's highest band against its lowest."),
		param.Bind(group+"repeats", &s.Repeats, nil, "Share of its readings that repeat the last."),
		param.Bind(group+"resolution", &s.Resolution, nil, "Its smallest usual step."),
	}
}
