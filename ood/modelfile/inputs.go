package modelfile

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// inputs is an signal.Layout as flat parameters.
type inputs struct {
	readings, command signal.Input
	frame             string
	inhibit           []string
	// features is empty where all of them come from readings.
	features, policies inputList
}

type inputList struct{ topics, types []string }

func (l *inputList) add(input signal.Input) {
	l.topics, l.types = append(l.topics, input.Topic), append(l.types, input.Type)
}

func (l inputList) zip(name string) ([]signal.Input, error) {
	if len(l.topics) != len(l.types) {
		return nil, fmt.Errorf("model.%[1]s_topics has %[2]d entries, but model.%[1]s_types has %[3]d", name, len(l.topics), len(l.types))
	}
	var list []signal.Input
	for i, topic := range l.topics {
		list = append(list, signal.Input{Topic: topic, Type: l.types[i]})
	}
	return list, nil
}

// newInputs keeps the part of a layout that the model's features need.
func newInputs(layout signal.Layout, features []string) inputs {
	in := inputs{readings: layout.Readings, command: layout.Command, frame: layout.Frame, inhibit: layout.Inhibit}
	var sources inputList
	for _, name := range features {
		from := layout.Readings
		if i := slices.IndexFunc(layout.Features, func(f signal.Feature) bool { return f.Name == name }); i >= 0 && name != signal.Disagreement {
			from = layout.Features[i].From
		}
		sources.add(from)
	}
	if slices.ContainsFunc(sources.topics, func(topic string) bool { return topic != layout.Readings.Topic }) {
		in.features = sources
	}
	for _, policy := range layout.Policies {
		in.policies.add(policy)
	}
	return in
}

func (in inputs) layout(features []string) (signal.Layout, error) {
	layout := signal.Layout{Readings: in.readings, Command: in.command, Frame: in.frame, Inhibit: in.inhibit}
	sources, err := in.features.zip("feature")
	if err != nil {
		return layout, err
	}
	if len(sources) == 0 {
		sources = slices.Repeat([]signal.Input{in.readings}, len(features))
	}
	if len(sources) != len(features) {
		return layout, fmt.Errorf("model.feature_topics has %d entries for %d features", len(sources), len(features))
	}
	for i, name := range features {
		feature := signal.Feature{Name: name, From: sources[i]}
		if name == signal.Disagreement {
			feature.From = signal.Input{}
		}
		layout.Features = append(layout.Features, feature)
	}
	layout.Policies, err = in.policies.zip("policy")
	return layout, err
}

func (in *inputs) table() param.Table {
	return param.Table{
		param.Bind(prefix+"frame", &in.frame, "", "Frame of the velocities. Empty for a model from CSV, which has none to check."),
		param.Bind(prefix+"readings_topic", &in.readings.Topic, "", "The topic that gave the readings. The node reads `odom` in its place."),
		param.Bind(prefix+"readings_type", &in.readings.Type, "", "Its type."),
		param.Bind(prefix+"command_topic", &in.command.Topic, "", "The topic that gave the commands. The node reads `cmd_vel` in its place."),
		param.Bind(prefix+"command_type", &in.command.Type, "", "Its type."),
		param.Bind(prefix+"feature_topics", &in.features.topics, nil, "The topic of each feature."),
		param.Bind(prefix+"feature_types", &in.features.types, nil, "Their types."),
		param.Bind(prefix+"policy_topics", &in.policies.topics, nil, "The command topics behind the disagreement feature."),
		param.Bind(prefix+"policy_types", &in.policies.types, nil, "Their types."),
		param.Bind(prefix+"inhibit_topics", &in.inhibit, nil, "The Bool topics that masked the fit."),
	}
}
