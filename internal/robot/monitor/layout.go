package monitor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The node's own names for its main topics.
const (
	odomTopic    = "odom"
	commandTopic = "cmd_vel"
	policyTopic  = "cmd_vel_policy"
)

// modelsTimeout is the value of a time-out's parameter that leaves it to the model.
const modelsTimeout = -1.0

// liveLayout moves the layout that a model was fitted on to the node's topics.
func (c *config) liveLayout(fitted signal.Layout, n *ros.Node) (signal.Layout, error) {
	fitted.Signals, fitted.Commands = slices.Clone(fitted.Signals), slices.Clone(fitted.Commands)
	fitted.Policies = slices.Clone(fitted.Policies)
	readings, command := c.mainTopics(fitted, n)
	var others, policies []*signal.Input
	for _, list := range [][]signal.Source{fitted.Signals, fitted.Commands} {
		for i, s := range list {
			if s.From.Topic != "" && s.From != fitted.Readings && s.From != fitted.Command {
				others = append(others, &list[i].From)
			}
		}
	}
	for i := range fitted.Policies {
		policies = append(policies, &fitted.Policies[i])
	}
	if err := rename(others, c.featureTopics, n.Namespace); err != nil {
		return fitted, fmt.Errorf("parameter feature_topics: %w", err)
	}
	if err := rename(policies, c.policyTopics, n.Namespace); err != nil {
		return fitted, fmt.Errorf("parameter policy_topics: %w", err)
	}
	if err := setSources(&fitted, c.sources); err != nil {
		return fitted, fmt.Errorf("parameter sources: %w", err)
	}
	// A model from CSV whose signals or commands all have sources of their own must run without odom or cmd_vel.
	sourceless := func(s signal.Source) bool { return s.From.Topic == "" || s.From == readings || s.From == command }
	if fitted.Readings.Topic == "" && !slices.ContainsFunc(fitted.Signals, sourceless) {
		readings = fitted.Signals[0].From
	}
	if fitted.Command.Topic == "" && fitted.Commands != nil && !slices.ContainsFunc(fitted.Commands, sourceless) &&
		c.candidateTopic == "" {
		command = signal.Input{}
	}
	live := fitted.Moved(readings, command)
	for i, s := range live.Signals {
		if s.From.Topic == "" && fitted.Signals[i].From.Topic != "" {
			return live, fmt.Errorf("%s is a %s, which has no %s", readings.Topic, readings.Type, s.Name)
		}
	}
	live.Timeouts = c.timeouts().Or(fitted.Timeouts).Or(signal.Timeouts{Signal: signal.Timeout(c.options.Timeout)})
	live.Inhibit = slices.Clone(c.inhibitTopics)
	for _, topic := range fitted.Inhibit {
		live.Inhibit = append(live.Inhibit, within(n.Namespace, topic))
	}
	if c.options.LooksAhead() {
		live.Proposed = signal.Input{Topic: policyTopic, Type: chooseType(c.policyType, command.Type, signal.CommandTypes())}
	}
	if c.candidateTopic != "" {
		live.Candidate = signal.Input{Topic: c.candidateTopic, Type: command.Type}
	}
	return live, nil
}

// mainTopics returns the readings and the command. They are odom and cmd_vel where those are remapped, and for
// a model that reads nothing but twists, so that it serves any base. Otherwise they are the model's own.
func (c *config) mainTopics(fitted signal.Layout, n *ros.Node) (readings, command signal.Input) {
	particular := slices.ContainsFunc(slices.Concat(fitted.Signals, fitted.Commands), func(s signal.Source) bool {
		return s.From.Topic != "" && !s.IsPart()
	})
	choose := func(ours string, own signal.Input, choice string, types []string) signal.Input {
		in := signal.Input{Topic: ours, Type: chooseType(choice, own.Type, types)}
		if particular && own.Topic != "" && !n.Remapped(ours) {
			in.Topic = within(n.Namespace, own.Topic)
		}
		return in
	}
	return choose(odomTopic, fitted.Readings, c.odomType, signal.ReadingTypes()),
		choose(commandTopic, fitted.Command, c.commandType, signal.CommandTypes())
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
		from := signal.Input{Topic: parts[0], Type: msgdef.FullName(parts[1])}
		set := setSource
		if strings.Contains(name, "*") {
			set = setMatching
		}
		if err := set(live, name, from, parts[2]); err != nil {
			return err
		}
	}
	return nil
}

func setSource(live *signal.Layout, name string, from signal.Input, path string) error {
	list := &live.Commands
	if slices.Contains(live.Names(), name) {
		list = &live.Signals
	} else if signal.Find(live.Commands, name) < 0 {
		if signal.Find(live.Signals, name) < 0 {
			return fmt.Errorf("the model has no signal %s", name)
		}
		live.Commands = append(live.Commands, signal.Source{Signal: ood.Signal{Name: name}})
	}
	f := &(*list)[signal.Find(*list, name)]
	f.From, f.Path = from, path
	return nil
}

// setMatching is setSource for every name that fits a pattern with one *. In the path, * stands for
// the same text, and # counts the matches from zero. Only a pattern that starts with cmd_ matches commands.
func setMatching(live *signal.Layout, pattern string, from signal.Input, path string) error {
	before, after, _ := strings.Cut(pattern, "*")
	list, count := live.Signals, 0
	if rest, isCommand := strings.CutPrefix(before, signal.CommandPrefix); isCommand {
		list, before = live.Commands, rest
	}
	for i := range list {
		rest, begins := strings.CutPrefix(signal.Commanded(list[i].Name), before)
		if matched, ends := strings.CutSuffix(rest, after); begins && ends {
			list[i].From, list[i].Path = from, strings.NewReplacer("*", matched, "#", strconv.Itoa(count)).Replace(path)
			count++
		}
	}
	if count == 0 {
		return fmt.Errorf("the model has no signal that matches %s", pattern)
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
