package modelfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// inputs is a Layout as flat parameters.
type inputs struct {
	layout                       Layout // for the parts that are parameters as they are
	motion                       string
	features, commands, policies sourceList
	commandNames                 []string
	timeouts                     [3]float64
	definitions, columns         pairs
}

// sourceList is a list of Features, field by field. A blank list is left out.
type sourceList struct {
	topics, types, paths []string
	periods              []float64
}

func newSourceList(list []Feature) sourceList {
	var l sourceList
	for _, f := range list {
		l.topics, l.types = append(l.topics, f.From.Topic), append(l.types, f.From.Type)
		l.paths, l.periods = append(l.paths, f.Path), append(l.periods, f.Period.Seconds())
	}
	return sourceList{unlessBlank(l.topics), unlessBlank(l.types), unlessBlank(l.paths), unlessBlank(l.periods)}
}

func unlessBlank[T comparable](list []T) []T {
	if slices.Equal(list, make([]T, len(list))) {
		return nil
	}
	return list
}

func (l sourceList) zip(kind string, names []string) ([]Feature, error) {
	n := len(names)
	err := errors.Join(pad(&l.topics, kind+"_topics", n), pad(&l.types, kind+"_types", n),
		pad(&l.paths, kind+"_paths", n), pad(&l.periods, kind+"_periods", n))
	if err != nil {
		return nil, err
	}
	var list []Feature
	for i, name := range names {
		period, err := param.As[time.Duration](param.Of(l.periods[i]))
		if err != nil {
			return nil, fmt.Errorf("model.%s_periods: %w", kind, err)
		}
		list = append(list, Feature{Name: name, From: Input{Topic: l.topics[i], Type: l.types[i]}, Path: l.paths[i], Period: period})
	}
	return list, nil
}

// pairs is a map as two lists.
type pairs struct{ keys, values []string }

func newPairs(m map[string]string) pairs {
	p := pairs{keys: slices.Sorted(maps.Keys(m))}
	for _, key := range p.keys {
		p.values = append(p.values, m[key])
	}
	return p
}

func (p pairs) zip(name string) (map[string]string, error) {
	if err := pad(&p.values, name, len(p.keys)); err != nil || len(p.keys) == 0 {
		return nil, err
	}
	m := map[string]string{}
	for i, key := range p.keys {
		m[key] = p.values[i]
	}
	return m, nil
}

func timeoutsOf(l *Layout) [3]*time.Duration {
	return [...]*time.Duration{&l.Timeouts.Command, &l.Timeouts.Feature, &l.Timeouts.Inhibit}
}

func newInputs(layout Layout) inputs {
	var policies []Feature
	for _, policy := range layout.Policies {
		policies = append(policies, Feature{From: policy})
	}
	in := inputs{
		layout: layout, motion: string(layout.Motion),
		features: newSourceList(layout.Features), commands: newSourceList(layout.Commands), policies: newSourceList(policies),
		definitions: newPairs(layout.Definitions), columns: newPairs(layout.Columns),
	}
	for _, c := range layout.Commands {
		in.commandNames = append(in.commandNames, c.Name)
	}
	for i, timeout := range timeoutsOf(&layout) {
		if in.timeouts[i] = timeout.Seconds(); *timeout >= signal.Never {
			in.timeouts[i] = math.Inf(1)
		}
	}
	return in
}

func (in inputs) unflatten(model ood.Info) (Layout, error) {
	layout := in.layout
	layout.Motion = signal.Motion(in.motion)
	var policies []Feature
	var errs [5]error
	layout.Features, errs[0] = in.features.zip("feature", model.Features)
	layout.Commands, errs[1] = in.commands.zip("command", in.commandNames)
	policies, errs[2] = in.policies.zip("policy", make([]string, len(in.policies.types)))
	layout.Definitions, errs[3] = in.definitions.zip("definitions")
	layout.Columns, errs[4] = in.columns.zip("columns")
	for i := range layout.Features {
		f := &layout.Features[i]
		if f.From = cmp.Or(f.From, layout.Readings); f.Name == signal.Disagreement {
			f.From = Input{}
		}
		if unit := model.Signals.Find(f.Name).Unit; unit != signal.UsualUnit(f.Name) {
			f.Unit = unit
		}
	}
	for _, policy := range policies {
		layout.Policies = append(layout.Policies, policy.From)
	}
	for i, timeout := range timeoutsOf(&layout) {
		if in.timeouts[i] > 0 {
			*timeout = signal.Timeout(in.timeouts[i])
		}
	}
	return layout.For(model), errors.Join(errs[:]...)
}

// topicsTable is what format 1 knew of the inputs.
func (in *inputs) topicsTable() param.Table {
	l := &in.layout
	return param.Table{
		param.Bind(prefix+"frame", &l.Frame, "", "Frame of the velocities. Empty for a model from CSV, which has none to check."),
		param.Bind(prefix+"readings_topic", &l.Readings.Topic, "", "The topic that gave the readings."),
		param.Bind(prefix+"readings_type", &l.Readings.Type, "", "Its type."),
		param.Bind(prefix+"command_topic", &l.Command.Topic, "", "The topic that gave the commands."),
		param.Bind(prefix+"command_type", &l.Command.Type, "", "Its type."),
		param.Bind(prefix+"feature_topics", &in.features.topics, nil, "The topic of each feature."),
		param.Bind(prefix+"feature_types", &in.features.types, nil, "Their types."),
		param.Bind(prefix+"policy_topics", &in.policies.topics, nil, "The command topics behind the disagreement feature."),
		param.Bind(prefix+"policy_types", &in.policies.types, nil, "Their types."),
		param.Bind(prefix+"inhibit_topics", &l.Inhibit, nil, "The Bool topics that masked the fit."),
	}
}

func (in *inputs) sourcesTable() param.Table {
	seconds := param.Between(0, math.Inf(1))
	return param.Table{
		param.Bind(prefix+"motion", &in.motion, "", "Where the velocities come from, if not from the twist as it stands.",
			param.OneOf(string(signal.BodyTwist), string(signal.WorldTwist), string(signal.PoseChange))),
		param.Bind(prefix+"feature_paths", &in.features.paths, nil, "The field of each feature. Empty for a velocity in its usual place."),
		param.Bind(prefix+"feature_periods", &in.features.periods, nil, "The usual seconds between the values of each slow feature."),
		param.Bind(prefix+"command_names", &in.commandNames, nil, "The named commands."),
		param.Bind(prefix+"command_topics", &in.commands.topics, nil, "Their topics. Empty for command_topic."),
		param.Bind(prefix+"command_types", &in.commands.types, nil, "Their types."),
		param.Bind(prefix+"command_paths", &in.commands.paths, nil, "Their fields."),
		param.Bind(prefix+"command_timeout", &in.timeouts[0], 0, "Seconds of silence after which the base stops, or .inf for never.", seconds),
		param.Bind(prefix+"feature_timeout", &in.timeouts[1], 0, "Seconds of silence after which a feature is stale.", seconds),
		param.Bind(prefix+"inhibit_timeout", &in.timeouts[2], 0, "Seconds of silence after which an inhibit lapses.", seconds),
		param.Bind(prefix+"definition_types", &in.definitions.keys, nil, "The message types in which fields are read."),
		param.Bind(prefix+"definitions", &in.definitions.values, nil, "Their definitions."),
		param.Bind(prefix+"column_names", &in.columns.keys, nil, "What was read from a CSV column of another name,"),
		param.Bind(prefix+"columns", &in.columns.values, nil, "and those columns."),
		param.Bind(prefix+"time_unit", &in.layout.TimeUnit, 0, "Seconds in a unit of the CSV time column, or 0 for the format's own.", param.AtLeast(time.Duration(0))),
	}
}
