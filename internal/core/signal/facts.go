package signal

import (
	"cmp"
	"slices"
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
	for _, f := range l.Features {
		add("signal."+f.Name, f.From, f.Path)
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
	sources := func(key string) (all []Feature) {
		for line := range strings.Lines(facts[key]) {
			topic, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
			typeName, path, _ := strings.Cut(rest, ":")
			all = append(all, Feature{From: Input{Topic: topic, Type: typeName}, Path: path})
		}
		return all
	}
	take := func(key string, from *Input, path *string) {
		for _, source := range sources(key) {
			*from, *path = source.From, source.Path
		}
	}
	fitted := l
	take("readings", &l.Readings, new(string))
	take("command", &l.Command, new(string))
	moved := map[Input]Input{fitted.Readings: l.Readings, fitted.Command: l.Command}
	delete(moved, Input{})
	l.Features, l.Commands = slices.Clone(l.Features), slices.Clone(l.Commands)
	for i := range l.Features {
		f := &l.Features[i]
		f.From = cmp.Or(moved[f.From], f.From)
		take("signal."+f.Name, &f.From, &f.Path)
	}
	for i := range l.Commands {
		c := &l.Commands[i]
		c.From = cmp.Or(moved[c.From], c.From)
		take("command."+Commanded(c.Name), &c.From, &c.Path)
	}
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
	return map[string]*time.Duration{"command_timeout": &t.Command, "feature_timeout": &t.Feature, "inhibit_timeout": &t.Inhibit}
}
