package signal

import (
	"cmp"
	"strings"
	"time"
)

// Facts describes where a running monitor took its signals from, for the metadata
// of a black box. A source is TOPIC:TYPE, followed by :PATH if it has one. resolve
// gives a topic's full name.
func (l Layout) Facts(resolve func(topic string) string) map[string]string {
	facts := map[string]string{}
	add := func(key string, from Input, path string) {
		if from.Topic != "" {
			source := strings.TrimSuffix(resolve(from.Topic)+":"+from.Type+":"+path, ":")
			facts[key] = strings.TrimPrefix(facts[key]+"\n"+source, "\n")
		}
	}
	add("readings", l.Readings, "")
	add("command", l.Command, "")
	for _, s := range l.Signals {
		add("signal."+s.Name, s.From, s.Path)
	}
	for _, c := range l.Commands {
		add("command."+Commanded(c.Name), c.From, c.Path)
	}
	for _, policy := range l.Policies {
		add("policies", policy, "")
	}
	for _, topic := range l.Inhibit {
		add("inhibit", Input{Topic: topic, Type: Bool}, "")
	}
	for key, timeout := range l.Timeouts.byKey() {
		if *timeout != 0 {
			facts[key] = timeout.String()
		}
	}
	return facts
}

// AsRecorded returns a model's layout with the sources that Facts described, since
// a robot's topics may be remapped. A signal that they leave out keeps its own.
func (l Layout) AsRecorded(facts map[string]string) Layout {
	sources := func(key string) (all []Source) {
		for line := range strings.Lines(facts[key]) {
			topic, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
			typeName, path, _ := strings.Cut(rest, ":")
			all = append(all, Source{From: Input{Topic: topic, Type: typeName}, Path: path})
		}
		return all
	}
	main := func(key string, fitted Input) Input {
		for _, recorded := range sources(key) {
			return recorded.From
		}
		return fitted
	}
	take := func(prefix string, list []Source) {
		for i, s := range list {
			for _, recorded := range sources(prefix + Commanded(s.Name)) {
				moved, _ := s.MovedTo(recorded.From)
				list[i].From, list[i].Path = recorded.From, cmp.Or(recorded.Path, moved.Path)
			}
		}
	}
	l = l.Moved(main("readings", l.Readings), main("command", l.Command))
	take("signal.", l.Signals)
	take("command.", l.Commands)
	l.Policies, l.Inhibit = nil, nil
	for _, policy := range sources("policies") {
		l.Policies = append(l.Policies, policy.From)
	}
	for _, inhibit := range sources("inhibit") {
		l.Inhibit = append(l.Inhibit, inhibit.From.Topic)
	}
	for key, timeout := range l.Timeouts.byKey() {
		if recorded, err := time.ParseDuration(facts[key]); err == nil && recorded > 0 {
			*timeout = recorded
		}
	}
	return l
}

func (t *Timeouts) byKey() map[string]*time.Duration {
	return map[string]*time.Duration{"command_timeout": &t.Command, "feature_timeout": &t.Signal,
		"inhibit_timeout": &t.Inhibit}
}
