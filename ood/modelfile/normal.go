package modelfile

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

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
	return slices.Concat(table, correctionTable(group+"correction.", &normal.Correction),
		r.slowTable(group+"slow_test.", &normal.Slow), r.limitsTable(group+"limits.", &normal.Model))
}

func (r *record) signalTable(group string, s *predict.Signal) param.Table {
	terms := func(s *predict.Spread) []*float64 { return []*float64{&s.Base, &s.Speed, &s.Transient} }
	return param.Table{
		param.Require(group+"gain", &s.Response.Gain, "Steady reading for a unit of command."),
		param.Require(group+"delay", &s.Response.Delay, "Dead time, in seconds."),
		param.Require(group+"time_constant", &s.Response.TimeConstant, "First-order lag, in seconds."),
		param.Require(group+"slew", &s.Response.Slew, "Acceleration limit, in command units a second; 0 for none."),
		param.Bind(group+"brake", &s.Response.Brake, 0, "Takes the place of slew while the speed falls, unless it is 0,"),
		param.Bind(group+"brake_is_signed", &s.Response.Signed, false, "or whenever the reading falls, in reverse too."),
		param.Require(group+"offset", &s.Offset, "Usual value, if the signal was never commanded or is a position."),
		list(r, group+"zero", []*float64{&s.Zero.Rest, &s.Zero.Range}, "The reading at rest, and how far it may move."),
		param.Require(group+"min_command", &s.MinCommand, "Least command in training."),
		param.Require(group+"max_command", &s.MaxCommand, "Greatest command in training."),
		param.Require(group+"horizon", &s.Horizon, "Seconds over which the residual is averaged."),
		list(r, group+"noise", terms(&s.Noise), "Spread of that average: at rest, per unit of speed, and of transient."),
		list(r, group+"jitter", terms(&s.Jitter), "Spread of one reading about it, likewise."),
		list(r, group+"motion", []*float64{&s.Noise.Motion, &s.Noise.Manoeuvre, &s.Jitter.Motion, &s.Jitter.Manoeuvre},
			"Noise and then jitter, per unit of the whole robot's motion and of its change."),
		param.Bind(group+"scale", &s.Scale, 0, "A large reading."),
		param.Bind(group+"supply", &s.Supply, false, "Whether it is the voltage of a supply, and so is not watched."),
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
		param.Bind(group+"spacing", &c.Familiar.Spacing, 0, "Usual distance from those points."),
	}
}

func (r *record) slowTable(group string, s *evidence.Slow) param.Table {
	return param.Table{
		param.Bind(group+"quieter", &s.Quieter, 0, "How much a loss of vibration counts beside a gain."),
		list(r, group+"bands", each(s.Bands[:], itself), "The weight of each band of vibration, from the highest."),
		param.Bind(group+"sigma", &s.Sigma, nil, "Spread of each level, gain, vibration and misfit; 0 leaves one out."),
		param.Bind(group+"repeats", &s.Repeats, nil, "Share of each signal's readings that repeat the last."),
		param.Bind(group+"averages", &s.Covariances[0], nil, "Covariance of their short moving averages, row by row,"),
		param.Bind(group+"long_averages", &s.Covariances[1], nil, "and of the long ones."),
		param.Bind(group+"floor", &s.Floor, nil, "Added to each band and misfit before its logarithm is taken."),
		param.Bind(group+"usual_low", &s.Usual.Low, nil, "That logarithm's regression: each regressor's least value,"),
		param.Bind(group+"usual_high", &s.Usual.High, nil, "its greatest,"),
		param.Bind(group+"usual_weights", &s.Usual.Weights, nil, "and for each an intercept and the weights."),
	}
}

func (r *record) limitsTable(group string, m *evidence.Model) param.Table {
	caution := func(l *evidence.Limit) *float64 { return &l.Caution }
	alarm := func(l *evidence.Limit) *float64 { return &l.Alarm }
	return param.Table{
		param.Require(group+"allowances", &m.Allowances, "The standard deviations that each signal's CUSUM lets pass."),
		list(r, group+"caution", each(m.Limits[:], caution), "Where the direct, indirect, short and long tests caution,"),
		list(r, group+"alarm", each(m.Limits[:], alarm), "and where they alarm."),
		param.Bind(group+"gross", &m.Gross, 0, "The score that cautions at once, or 0 for none."),
		param.Require(group+"seconds", &m.Record.Seconds, "The driving behind these limits.", param.AtLeast(0.0)),
		list(r, group+"usual", each(m.Record.Usual[:], itself), "The usual size of each test in it,"),
		list(r, group+"seen_caution", each(m.Record.Seen[:], caution),
			"the height that it passed as often as a caution may,"),
		list(r, group+"seen_alarm", each(m.Record.Seen[:], alarm), "and as often as an alarm may."),
		param.Bind(group+"seen_gross", &m.Record.Gross, 0, "The lasting score that it passed as often as a caution may."),
	}
}
