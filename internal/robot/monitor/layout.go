package monitor

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// The node listens on these names, unless a model names fields of its own topics.
const (
	odomTopic    = "odom"
	commandTopic = "cmd_vel"
	policyTopic  = "cmd_vel_policy"
)

// modelsTimeout is the value of a time-out's parameter that leaves it to the model.
const modelsTimeout = -1.0

// liveLayout moves the layout that a model was fitted on to the node's topics.
func (c *config) liveLayout(fitted signal.Layout, n *ros.Node) (signal.Layout, error) {
	live := fitted
	live.Features, live.Commands, live.Policies = slices.Clone(fitted.Features), slices.Clone(fitted.Commands), slices.Clone(fitted.Policies)
	live.Readings, live.Command = c.mainTopics(fitted, n)
	live.Timeouts = c.timeouts().Or(fitted.Timeouts).Or(signal.Timeouts{Feature: signal.Timeout(c.options.Timeout)})
	if c.odomType != auto && !signal.HasPose(live.Readings.Type) {
		live.Motion = signal.BodyTwist
	}
	var others, policies []*signal.Input
	for _, list := range [][]signal.Feature{live.Features, live.Commands} {
		for i := range list {
			switch from := &list[i].From; from.Topic {
			case "":
			case fitted.Readings.Topic:
				*from = live.Readings
			case fitted.Command.Topic:
				*from = live.Command
			default:
				others = append(others, from)
			}
		}
	}
	for i := range live.Policies {
		policies = append(policies, &live.Policies[i])
	}
	live.Inhibit = slices.Clone(c.inhibitTopics)
	for _, topic := range fitted.Inhibit {
		live.Inhibit = append(live.Inhibit, within(n.Namespace, topic))
	}
	if c.monitorOptions().Envelope != nil {
		live.Proposed = signal.Input{Topic: policyTopic, Type: chooseType(c.policyType, live.Command.Type, signal.CommandTypes())}
	}
	if c.candidateTopic != "" {
		live.Candidate = signal.Input{Topic: c.candidateTopic, Type: live.Command.Type}
	}
	if err := rename(others, c.featureTopics, n.Namespace); err != nil {
		return live, fmt.Errorf("parameter feature_topics: %w", err)
	}
	if err := rename(policies, c.policyTopics, n.Namespace); err != nil {
		return live, fmt.Errorf("parameter policy_topics: %w", err)
	}
	if err := setSources(&live, c.sources); err != nil {
		return live, fmt.Errorf("parameter sources: %w", err)
	}
	fromReadings := func(f signal.Feature) bool { return f.From.Topic == "" }
	if fitted.Readings.Topic == "" && !slices.ContainsFunc(live.Features, fromReadings) {
		live.Readings = live.Features[0].From
	}
	// A model whose commands are all fields was fitted without cmd_vel, and must run without it.
	usesTopic := func(f signal.Feature) bool { return f.Path == "" || f.From == live.Command }
	if fitted.Command.Topic == "" && len(live.Commands) > 0 && !slices.ContainsFunc(live.Commands, usesTopic) && c.candidateTopic == "" {
		live.Command = signal.Input{}
	}
	return live, nil
}

// mainTopics returns the readings and the command. A model that names fields
// carries all its sources, so it keeps its own topics unless ours are remapped.
func (c *config) mainTopics(fitted signal.Layout, n *ros.Node) (readings, command signal.Input) {
	named := slices.ContainsFunc(slices.Concat(fitted.Features, fitted.Commands), func(f signal.Feature) bool { return f.Path != "" })
	choose := func(ours string, own signal.Input, choice string, types []string) signal.Input {
		in := signal.Input{Topic: ours, Type: chooseType(choice, own.Type, types)}
		resolved, _ := n.Resolve(ours)
		remapped := resolved != path.Join(n.Namespace, ours)
		if named && own.Topic != "" && (!remapped || !slices.Contains(types, in.Type)) {
			in.Topic = within(n.Namespace, own.Topic)
		}
		return in
	}
	return choose(odomTopic, fitted.Readings, c.odomType, readingTypes()), choose(commandTopic, fitted.Command, c.commandType, signal.CommandTypes())
}

func (c *config) timeouts() signal.Timeouts {
	timeout := func(seconds float64) time.Duration {
		if seconds == modelsTimeout {
			return 0
		}
		return signal.Timeout(seconds)
	}
	return signal.Timeouts{Command: timeout(c.commandTimeout), Inhibit: timeout(c.inhibitTimeout)}
}

// setSources gives signals the sources in entries of the form NAME=TOPIC:TYPE:PATH.
func setSources(live *signal.Layout, entries []string) error {
	for _, entry := range entries {
		name, source, _ := strings.Cut(entry, "=")
		parts := strings.SplitN(source, ":", 3)
		if len(parts) != 3 || slices.Contains(parts, "") {
			return fmt.Errorf("%q is not NAME=TOPIC:TYPE:PATH", entry)
		}
		list := &live.Commands
		if slices.Contains(live.Names(), name) {
			list = &live.Features
		} else if signal.Find(live.Commands, name) < 0 {
			if signal.Find(live.Features, name) < 0 {
				return fmt.Errorf("the model has no signal %s", name)
			}
			live.Commands = append(live.Commands, signal.Feature{Name: name})
		}
		f := &(*list)[signal.Find(*list, name)]
		f.From, f.Path = signal.Input{Topic: parts[0], Type: msgdef.FullName(parts[1])}, parts[2]
	}
	return nil
}

// rename gives the distinct topics of inputs the names in order, or with no
// names moves them into the namespace.
func rename(inputs []*signal.Input, names []string, namespace string) error {
	var topics []string
	for _, in := range inputs {
		if !slices.Contains(topics, in.Topic) {
			topics = append(topics, in.Topic)
		}
	}
	if len(names) > 0 && len(names) != len(topics) {
		return fmt.Errorf("it has %d topics, but the model was fitted on %d: %q", len(names), len(topics), topics)
	}
	for _, in := range inputs {
		if len(names) > 0 {
			in.Topic = names[slices.Index(topics, in.Topic)]
		} else {
			in.Topic = within(namespace, in.Topic)
		}
	}
	return nil
}

// within makes a recorded topic relative to the node's namespace, so that one
// robot's monitor never hears the robot that its model came from.
func within(namespace, topic string) string {
	return strings.TrimPrefix(strings.TrimPrefix(topic, namespace+"/"), "/")
}
