package modelfile

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// list declares a parameter whose values lie in separate fields. One that is all blank is left empty.
// If there are choices, a value that is not blank must be one of them.
func list[V comparable](r *record, name string, fields []*V, description string, choices ...V) param.Param {
	var values []V
	var blank V
	for _, field := range fields {
		values = append(values, *field)
	}
	if slices.Equal(values, make([]V, len(values))) {
		values = nil
	}
	r.spread = append(r.spread, func() error {
		if len(values) > 0 && len(values) != len(fields) {
			return fmt.Errorf("%s has %d entries, but needs %d", name, len(values), len(fields))
		}
		for i, value := range values {
			if choices != nil && value != blank && !slices.Contains(choices, value) {
				return fmt.Errorf("%s has %v, which is not one of %v", name, value, choices)
			}
			*fields[i] = value
		}
		return nil
	})
	switch values := any(&values).(type) {
	case *[]bool:
		return param.Bind(name, values, nil, description)
	case *[]float64:
		return param.Bind(name, values, nil, description)
	default:
		return param.Bind(name, values.(*[]string), nil, description)
	}
}

// each returns one field of every item.
func each[T, V any](items []T, field func(*T) *V) (fields []*V) {
	for i := range items {
		fields = append(fields, field(&items[i]))
	}
	return fields
}

func itself(x *float64) *float64  { return x }
func nameOf(e *entry) *string     { return &e.Name }
func unitOf(e *entry) *string     { return &e.Unit }
func kindOf(e *entry) *string     { return (*string)(&e.Kind) }
func topicOf(e *entry) *string    { return &e.From.Topic }
func typeOf(e *entry) *string     { return &e.From.Type }
func pathOf(e *entry) *string     { return &e.Path }
func periodOf(e *entry) *float64  { return &e.period }
func keyOf(p *[2]string) *string  { return &p[0] }
func textOf(p *[2]string) *string { return &p[1] }

func (r *record) names() (names []string) {
	for _, e := range r.signals {
		names = append(names, e.Name)
	}
	return names
}

func (r *record) header() param.Table {
	return param.Table{
		param.Require(prefix+"format", &r.format, "Version of this file's format.", param.AtLeast(1)),
		param.Require(prefix+"method", &r.method, "The detector.", param.OneOf(ood.MethodGaussian, ood.MethodDynamics)),
	}
}

// table lists every parameter. Their order is part of a model's hash, so add to it but never reorder it.
// It ends with a required, quoted value, so a file that was cut short never loads.
func (r *record) table() param.Table { return r.tableWith(r.methodTable()) }

func (r *record) tableWith(method param.Table) param.Table {
	names := r.names()
	return slices.Concat(r.header(), param.Table{
		param.Require(prefix+"features", &names, "The signals that are watched, in the order of the arrays below."),
		param.Require(prefix+"rate", &r.Rate, "Readings a second in training."),
		param.Require(prefix+"samples", &r.Samples, "Readings that the fit used.", param.AtLeast(1)),
		param.Require(prefix+"threshold", &r.Threshold,
			"A reading exceeds when its score, a Mahalanobis distance, is above this."),
	}, method, r.topicsTable(), r.signalsTable(), r.sourcesTable(), param.Table{
		param.Bind(prefix+"cadence.slowest", &r.Cadence.Slowest, 0, "Readings in the slowest second of training,"),
		param.Bind(prefix+"cadence.fastest", &r.Cadence.Fastest, 0, "and in the fastest."),
		param.Bind(prefix+"cadence.longest", &r.Cadence.Longest, 0, "The longest usual seconds between readings."),
		param.Bind(prefix+"parent", &r.parent, "", "Hash of the model that this one was taught from, if any."),
		list(r, prefix+"stillness", each(r.signals, func(e *entry) *string { return &e.stillness }),
			"Where each signal stood still in training. Elsewhere it counts as frozen.", stillnessWords()...),
		param.Require(prefix+"fitted", &r.fitted, "When the model was fitted."),
	})
}

func (r *record) methodTable() param.Table {
	if g := r.Gaussian; g != nil {
		return param.Table{
			param.Require(prefix+"mean", &g.Mean, "Mean of the readings."),
			param.Require(prefix+"covariance", &g.Covariance, "Covariance of the readings, row by row."),
			param.Require(prefix+"window", &g.Window, "The alarm looks at this many readings,"),
			param.Require(prefix+"count", &g.Count, "and fires when this many of them exceed."),
		}
	}
	var table param.Table
	for k := range r.Normals {
		table = append(table, r.normalTable(k)...)
	}
	if r.Group > 0 {
		table = append(table, param.Require(prefix+"group", &r.Group, "So many readings are averaged into one."))
	}
	if r.Estimator != nil {
		table = append(table, r.estimatorTable()...)
	}
	return append(table,
		param.Require(prefix+"budget.per_hour", &r.Budget, "False alarms a driving hour that the limits were set for.",
			param.Above(0.0)),
		param.Bind(prefix+"modes", &r.modes, nil, "The mode of each normal, or "+unnamed+" for none."),
	)
}

func (r *record) topicsTable() param.Table {
	l := &r.layout
	return param.Table{
		param.Bind(prefix+"frame", &l.Frame, "", "Frame of the velocities. A model from CSV has none to check."),
		param.Bind(prefix+"readings_topic", &l.Readings.Topic, "", "The topic that set the pace of the readings."),
		param.Bind(prefix+"readings_type", &l.Readings.Type, "", "Its type."),
		param.Bind(prefix+"by_arrival", &l.ByArrival, false, "Whether its stamps are ignored, since they made no clock."),
		param.Bind(prefix+"command_topic", &l.Command.Topic, "", "The twist or drive that the base was given."),
		param.Bind(prefix+"command_type", &l.Command.Type, "", "Its type."),
		list(r, prefix+"feature_topics", each(r.signals, topicOf), "The topic of each signal."),
		list(r, prefix+"feature_types", each(r.signals, typeOf), "Their types."),
		list(r, prefix+"policy_topics", each(r.policies, topicOf), "The command topics behind the disagreement signal."),
		list(r, prefix+"policy_types", each(r.policies, typeOf), "Their types."),
		param.Bind(prefix+"inhibit_topics", &l.Inhibit, nil, "The Bool topics that masked the fit."),
	}
}

func (r *record) signalsTable() param.Table {
	kinds := []string{string(ood.KindRate), string(ood.KindPosition), string(ood.KindEffort), string(ood.KindSupply)}
	return param.Table{
		list(r, prefix+"units", each(r.signals, unitOf), "The unit of each signal, for people."),
		list(r, prefix+"kinds", each(r.signals, kindOf), "The kind of each, which may be none.", kinds...),
		list(r, prefix+"roles", each(r.signals, func(e *entry) *string { return &e.role }),
			"Whether each is a velocity, which says how the robot moves, or any other.", motionRole, measuredRole),
		list(r, prefix+"controls", each(r.controls, nameOf), "The commands that belong to no one signal."),
		list(r, prefix+"control_units", each(r.controls, unitOf), "Their units."),
		list(r, prefix+"control_kinds", each(r.controls, kindOf), "Their kinds.", kinds...),
	}
}

func (r *record) sourcesTable() param.Table {
	seconds := param.Between(0, math.Inf(1))
	return param.Table{
		list(r, prefix+"feature_paths", each(r.signals, pathOf),
			"The field of each signal, or its column if it has no topic."),
		list(r, prefix+"feature_periods", each(r.signals, periodOf), "The usual seconds between the values of a slow one."),
		list(r, prefix+"command_names", each(r.commands, nameOf), "The commands."),
		list(r, prefix+"command_topics", each(r.commands, topicOf), "Their topics."),
		list(r, prefix+"command_types", each(r.commands, typeOf), "Their types."),
		list(r, prefix+"command_paths", each(r.commands, pathOf), "Their fields or columns."),
		list(r, prefix+"command_periods", each(r.commands, periodOf), "The period of one that only some messages hold."),
		list(r, prefix+"command_blanks", each(r.commands, func(e *entry) *bool { return &e.Blank }),
			"Whether NaN in each means that it is not commanded."),
		param.Bind(prefix+"command_timeout", &r.timeouts[0], 0, "Seconds of silence until the base stops, or .inf.", seconds),
		param.Bind(prefix+"feature_timeout", &r.timeouts[1], 0, "Seconds of silence until a signal is stale.", seconds),
		param.Bind(prefix+"inhibit_timeout", &r.timeouts[2], 0, "Seconds of silence until an inhibit lapses.", seconds),
		list(r, prefix+"definition_types", each(r.definitions, keyOf), "The message types in which fields are read."),
		list(r, prefix+"definitions", each(r.definitions, textOf), "Their definitions."),
		list(r, prefix+"column_names", each(r.columns, keyOf), "What else was read from a CSV column of another name,"),
		list(r, prefix+"columns", each(r.columns, textOf), "and those columns."),
		param.Bind(prefix+"time_unit", &r.layout.TimeUnit, 0,
			"Seconds in a unit of the CSV time column, or 0 for the format's own.", param.AtLeast(time.Duration(0))),
	}
}
