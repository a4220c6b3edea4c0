package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// say notes a choice of topic for the announcement, and what it stands in for.
func (c *chooser) say(what string, t topic, model signal.Input) {
	text := fmt.Sprintf("%s from %s", what, t)
	if model.Topic != "" && !t.answersTo(model.Topic) {
		text += " in place of " + model.Topic
	}
	c.said = append(c.said, text)
	if same := c.topics.named(t.Topic).filled(); len(same) > 1 {
		c.warn("one topic has several types, %s; reading only the %s", same, t.recorded)
	}
}

// counterpart finds what stands for one of the model's topics: that topic in the
// namespace to which the readings have moved, or the topic itself, or the only
// one that looks like it.
func (c *chooser) counterpart(among topicList, in signal.Input, as role) (topic, bool) {
	if in.Topic == "" {
		return topic{}, false
	}
	usable, name := among.where(as.fits).filled(), fullName(in.Topic)
	moved := name
	if rest, inside := strings.CutPrefix(name, namespace(c.model.Readings.Topic)); inside && c.readings.Topic != "" {
		moved = namespace(c.readings.Topic) + rest
	}
	for _, same := range []topicList{usable.named(moved), usable.named(name)} {
		if len(same) > 0 {
			return same.busiest(), true
		}
	}
	if alike := usable.endingLike(name).ofType(in.Type); len(alike) == 1 {
		return alike[0], true
	}
	return topic{}, false
}

// secondTopic finds a topic that a model reads beside its main ones. For a velocity, the only other
// sensor of the type will do.
func (c *chooser) secondTopic(s signal.Source) (topic, bool) {
	if !s.Motion || !s.IsPart() {
		return c.counterpart(c.topics, s.From, role{})
	}
	others := c.topics.where(func(t topic) bool { return t.Input != c.readings.Input && !t.looksLikeCommand() })
	if t, found := c.counterpart(others, s.From, readingsRole()); found {
		return t, true
	}
	if alike := others.ofType(s.From.Type).filled(); len(alike) == 1 {
		return alike[0], true
	}
	return topic{}, false
}

// otherRobots reports whether a topic lies in a namespace that has readings of its own.
func (c *chooser) otherRobots(t topic) bool {
	top := func(t topic) (space, rest string) {
		space, rest, _ = strings.Cut(strings.TrimPrefix(t.Topic, "/"), "/")
		return space, rest
	}
	ours, readings := top(c.readings)
	theirs, _ := top(t)
	return readings != "" && theirs != ours && len(c.topics.named("/"+theirs+"/"+readings)) > 0
}

// chooseReadings settles the topic that expands into the velocities. Beside named signals any
// topic can set the pace, and none is needed.
func (c *chooser) chooseReadings() (err error) {
	o, as := c.options, readingsRole()
	needed := c.adding && len(o.Signals) == 0 || slices.ContainsFunc(c.model.Signals, func(s signal.Source) bool {
		return signal.IsStandard(s.Name) && (s.From.Topic == "" || s.From == c.model.Readings && s.IsPart())
	})
	as.types = nil
	if needed {
		as.types = signal.ReadingTypes()
	}
	candidates := c.topics.where(func(t topic) bool {
		commands := slices.ContainsFunc(o.requests(), func(r request) bool { return r.command && r.reads(t) })
		return !commands && !slices.ContainsFunc(o.namedTopics(), t.answersTo)
	})
	measured := candidates.filled().where(func(t topic) bool { return readingsRole().fits(t) && !t.looksLikeCommand() })
	own, found := c.counterpart(c.topics, c.model.Readings, as)
	switch {
	case o.Readings == NoCommands && !needed:
		return nil
	case o.Readings != "":
		c.readings, err = c.topics.find(o.Readings, as)
	case found:
		c.readings = own
	case !needed && (!c.adding || len(measured) == 0):
		return nil
	case c.model.Readings.Type == signal.Imu && len(candidates.ofType(signal.Imu)) > 0:
		c.readings, err = candidates.ofType(signal.Imu).obviousReadings()
	case len(candidates.where(readingsRole().fits)) == 0:
		c.readings, err = c.topics.obviousReadings()
	default:
		c.readings, err = candidates.obviousReadings()
	}
	if err == nil {
		c.sayReadings()
	}
	return err
}

func (c *chooser) sayReadings() {
	what := "velocities"
	if len(c.readings.parts) == 0 {
		what = "the pace"
	}
	c.layout.Readings = c.readings.Input
	c.say(what, c.readings, c.model.Readings)
}

// choosePace lets the busiest signal set the pace of a robot that has no velocities.
func (c *chooser) choosePace() error {
	if c.plain != nil || c.readings.Topic != "" {
		return nil
	}
	topics := c.topics.where(c.isMeasured)
	if len(topics) == 0 {
		return fmt.Errorf("there are no velocities and no other signal: name one with --signal NAME=TOPIC:PATH; "+
			"the topics are: %s", c.topics)
	}
	c.readings = topics.busiest()
	c.sayReadings()
	return nil
}

// isMeasured reports whether a topic sets the pace, or gives a measured signal.
func (c *chooser) isMeasured(t topic) bool {
	reads := func(s signal.Source) bool { return s.From == t.Input }
	return t.Topic != "" && (t.Input == c.layout.Readings || slices.ContainsFunc(c.layout.Signals, reads))
}

// chooseDerivation keeps the way in which the model had its velocities, if it was fitted on this odometry.
func (c *chooser) chooseDerivation() (err error) {
	var derivation string
	for _, s := range c.layout.Signals {
		if s.From == c.layout.Readings && s.IsPart() {
			derivation = cmp.Or(s.Derivation(), strings.TrimSuffix(s.Path, strings.TrimPrefix(s.Path, signal.FromPose)))
		}
	}
	same := c.model.Readings.Type == signal.Odometry && c.readings.answersTo(c.model.Readings.Topic)
	if derivation != "" && c.readings.Type == signal.Odometry && !same {
		derivation, err = c.findDerivation()
		signal.Derive(c.layout.Signals, c.layout.Readings, derivation)
	}
	switch derivation {
	case signal.FromPose:
		c.note("%s has a pose and no twist, so the body's velocities come from the change of its pose", c.readings.Topic)
	case signal.IntoBody:
		c.note("the twist of %s turns with the heading, so it is in the world's frame, and is turned into the body's",
			c.readings.Topic)
	}
	return err
}

// chooseOtherTopics settles those that give no signal of their own.
func (c *chooser) chooseOtherTopics() error {
	if name := c.options.Proposed; name != "" {
		t, err := c.topics.find(name, commandRole("--proposed"))
		if err != nil {
			return err
		}
		c.layout.Proposed = t.Input
	}
	if i := signal.Find(c.layout.Signals, signal.Disagreement); i >= 0 && c.layout.Signals[i].From.Topic == "" {
		if err := c.choosePolicies(); err != nil {
			return err
		}
	}
	return c.chooseInhibits()
}

func (c *chooser) choosePolicies() error {
	as := commandRole("--policies")
	var policies topicList
	for _, name := range c.options.Policies {
		t, err := c.topics.find(name, as)
		if err != nil {
			return err
		}
		policies = append(policies, t)
	}
	for _, in := range c.model.Policies {
		if t, found := c.counterpart(c.topics, in, as); found && len(c.options.Policies) == 0 {
			policies = append(policies, t)
		} else if len(c.options.Policies) == 0 {
			return fmt.Errorf("the model's %s needs %s, which is missing or empty here; name the topics with --policies",
				signal.Disagreement, in.Topic)
		}
	}
	if len(policies) == 0 {
		return fmt.Errorf("the model has the signal %s; name its topics with --policies", signal.Disagreement)
	}
	for _, t := range policies {
		c.layout.Policies = append(c.layout.Policies, t.Input)
	}
	c.said = append(c.said, fmt.Sprintf("%s among %s", signal.Disagreement, policies))
	return nil
}

// chooseInhibits lets a named topic be empty, as an e-stop that was never pressed.
func (c *chooser) chooseInhibits() error {
	as := inhibitRole()
	for _, name := range c.options.Inhibit {
		t, err := c.topics.find(name, as)
		if declared := c.topics.named(name).where(as.fits); err != nil && len(declared) > 0 {
			t = declared[0]
			c.warn("%v", err)
		} else if err != nil {
			return err
		}
		c.layout.Inhibit = append(c.layout.Inhibit, t.Topic)
		c.say("inhibit", t, signal.Input{})
	}
	if len(c.options.Inhibit) > 0 {
		return nil
	}
	for _, name := range c.model.Inhibit {
		in := signal.Input{Topic: name, Type: signal.Bool}
		if t, found := c.counterpart(c.topics, in, as); found {
			c.layout.Inhibit = append(c.layout.Inhibit, t.Topic)
			c.say("inhibit", t, in)
		} else {
			c.warn("the model's inhibit topic %s is missing or empty here, so it masks nothing", name)
		}
	}
	return nil
}
