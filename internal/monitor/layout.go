package monitor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// The node listens on these names, whatever the model's topics were called.
const (
	odomTopic    = "odom"
	commandTopic = "cmd_vel"
	policyTopic  = "cmd_vel_policy"
)

// liveLayout moves the layout that a model was fitted on to the node's topics.
func (c *config) liveLayout(fitted signal.Layout, namespace string) (signal.Layout, error) {
	live := signal.Layout{
		Readings: signal.Input{Topic: odomTopic, Type: chooseType(c.odomType, fitted.Readings.Type, readingTypes())},
		Command:  signal.Input{Topic: commandTopic, Type: chooseType(c.commandType, fitted.Command.Type, commandTypes())},
		Frame:    fitted.Frame,
		Features: slices.Clone(fitted.Features),
		Policies: slices.Clone(fitted.Policies),
		Inhibit:  slices.Clone(c.inhibitTopics),
	}
	var others, policies []*signal.Input
	for i := range live.Features {
		if from := &live.Features[i].From; from.Topic == "" || from.Topic == fitted.Readings.Topic {
			*from = signal.Input{}
		} else {
			others = append(others, from)
		}
	}
	for i := range live.Policies {
		policies = append(policies, &live.Policies[i])
	}
	for _, topic := range fitted.Inhibit {
		live.Inhibit = append(live.Inhibit, within(namespace, topic))
	}
	if err := rename(others, c.featureTopics, namespace); err != nil {
		return live, fmt.Errorf("parameter feature_topics: %w", err)
	}
	if err := rename(policies, c.policyTopics, namespace); err != nil {
		return live, fmt.Errorf("parameter policy_topics: %w", err)
	}
	return live, nil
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
