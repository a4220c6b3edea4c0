package logs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// chooser settles a recording's layout. For each role a flag comes first, then
// the model's topic, then the obvious one.
type chooser struct {
	path    string
	options *Options
	topics  topicList
	model   signal.Layout // empty for a fit
	fitting bool

	readings topic
	layout   signal.Layout
	said     []string // the choices, in words
}

func (r *recording) layout(model *signal.Layout) (signal.Layout, error) {
	c := &chooser{path: r.path, options: r.options, topics: r.topics, fitting: model == nil}
	if model != nil {
		c.model = *model
		c.layout.Frame, c.layout.Timeouts, c.layout.Rate = model.Frame, model.Timeouts, model.Rate
	}
	c.layout.Frame = cmp.Or(r.options.Frame, c.layout.Frame)
	for _, step := range []func() error{c.chooseReadings, c.chooseFeatures, c.chooseCommand, c.chooseInhibits} {
		if err := step(); err != nil {
			return signal.Layout{}, fmt.Errorf("%s: %w", r.path, err)
		}
	}
	r.options.Log.Info().Msgf("%s: %s", r.path, strings.Join(c.said, ", "))
	if c.layout.Frame != "" || !r.options.fitting {
		return c.layout, nil
	}
	err := r.stream(c.layout, func(first *Reading) error {
		c.layout.Frame = first.Frame
		return errEnough
	})
	return c.layout, unlessEnough(err)
}

// say notes a choice for the announcement, and what it stands in for.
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

func (c *chooser) warn(format string, args ...any) {
	c.options.Log.Warn().Msg(c.path + ": " + fmt.Sprintf(format, args...))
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

func (c *chooser) chooseReadings() (err error) {
	var found bool
	if c.options.Readings != "" {
		c.readings, err = c.topics.find(c.options.Readings, readingsRole())
	} else if c.readings, found = c.counterpart(c.topics, c.model.Readings, readingsRole()); !found {
		candidates := c.topics.where(func(t topic) bool { return !slices.ContainsFunc(c.options.namedTopics(), t.answersTo) })
		if c.model.Readings.Type == signal.Imu && len(candidates.ofType(signal.Imu)) > 0 {
			candidates = candidates.ofType(signal.Imu)
		}
		if len(candidates.where(readingsRole().fits)) == 0 {
			candidates = c.topics
		}
		c.readings, err = candidates.obviousReadings()
	}
	if err == nil {
		c.layout.Readings = c.readings.Input
		c.say("velocities", c.readings, c.model.Readings)
	}
	return err
}

// wantedFeatures lists the model's features, or those that a fit should take.
func (c *chooser) wantedFeatures() []signal.Feature {
	if !c.fitting {
		return c.model.Features
	}
	o := c.options
	axes := o.Axes
	if len(axes) == 0 {
		axes = c.readings.axes
	}
	var features []signal.Feature
	for _, name := range signal.Axes() {
		if slices.Contains(axes, name) || o.Features[name] != "" {
			features = append(features, signal.Feature{Name: name})
		}
	}
	if len(o.Policies) > 0 {
		features = append(features, signal.Feature{Name: signal.Disagreement})
	}
	return features
}

func (c *chooser) chooseFeatures() error {
	for _, f := range c.wantedFeatures() {
		var from topic
		var err error
		if f.Name == signal.Disagreement {
			err = c.choosePolicies()
		} else {
			from, err = c.featureTopic(f)
		}
		if err != nil {
			return err
		}
		c.layout.Features = append(c.layout.Features, signal.Feature{Name: f.Name, From: from.Input})
	}
	for _, name := range slices.Sorted(maps.Keys(c.options.Features)) {
		if !slices.Contains(c.layout.Names(), name) {
			c.warn("--feature %s does not apply, since the features are %s", name, strings.Join(c.layout.Names(), ", "))
		}
	}
	return nil
}

func (c *chooser) featureTopic(f signal.Feature) (t topic, err error) {
	as := readingsRole()
	as.flag = "--feature " + f.Name
	switch name := c.options.Features[f.Name]; {
	case name != "":
		t, err = c.topics.find(name, as)
	case f.From.Topic == "" || f.From == c.model.Readings:
		t = c.readings
	default:
		t, err = c.secondTopic(f, as)
	}
	if err != nil {
		return topic{}, err
	}
	if !slices.Contains(t.axes, f.Name) {
		return topic{}, fmt.Errorf("the feature %s is not in %s; name its topic with %s=TOPIC", f.Name, t, as.flag)
	}
	if t.Input != c.readings.Input {
		c.say(f.Name, t, f.From)
	}
	return t, nil
}

// secondTopic finds the sensor that a model reads beside its readings.
func (c *chooser) secondTopic(f signal.Feature, as role) (topic, error) {
	others := c.topics.where(func(t topic) bool { return t.Input != c.readings.Input && !t.looksLikeCommand() })
	if t, found := c.counterpart(others, f.From, as); found {
		return t, nil
	}
	candidates := others.ofType(f.From.Type).filled()
	if len(candidates) != 1 {
		return topic{}, fmt.Errorf("the model takes %s from %s, which is missing or empty here; name a topic with %s=TOPIC (the candidates are: %s)",
			f.Name, f.From.Topic, as.flag, c.topics.where(as.fits).filled())
	}
	return candidates[0], nil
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
	if len(policies) == 0 {
		for _, in := range c.model.Policies {
			t, found := c.counterpart(c.topics, in, as)
			if !found {
				return fmt.Errorf("the model's %s needs %s, which is missing or empty here; name the topics with --policies", signal.Disagreement, in.Topic)
			}
			policies = append(policies, t)
		}
	}
	if len(policies) == 0 {
		return fmt.Errorf("the model has the feature %s; name its topics with --policies", signal.Disagreement)
	}
	for _, t := range policies {
		c.layout.Policies = append(c.layout.Policies, t.Input)
	}
	c.said = append(c.said, fmt.Sprintf("%s among %s", signal.Disagreement, policies))
	return nil
}

func (c *chooser) chooseCommand() error {
	candidates, err := c.commandCandidates()
	switch {
	case err != nil:
		return err
	case len(candidates) == 1:
		c.layout.Command = candidates[0].Input
		c.say("commands", candidates[0], c.model.Command)
		return nil
	case len(candidates) > 1 && (c.fitting || c.options.NeedCommands):
		return fmt.Errorf("several topics hold commands: %s; choose the one that the base gets with --cmd (or --cmd %s)", candidates, NoCommands)
	}
	twists := c.spareTopics().where(commandRole("--cmd").fits)
	why := "no topic holds a Twist or a TwistStamped"
	if c.options.Command == NoCommands {
		why = "--cmd " + NoCommands
	} else if filled := twists.filled(); len(filled) > 0 {
		why = fmt.Sprintf("--cmd can name one of %s", filled)
	} else if len(twists) > 0 {
		why = fmt.Sprintf("%s is empty", twists)
	}
	if c.options.NeedCommands {
		return fmt.Errorf("there are no commands, which are needed: %s", why)
	}
	c.said = append(c.said, "no commands: "+why)
	return nil
}

func (c *chooser) commandCandidates() (topicList, error) {
	as := commandRole("--cmd")
	switch name := c.options.Command; name {
	case NoCommands:
		return nil, nil
	case "":
	default:
		t, err := c.topics.find(name, as)
		return topicList{t}, err
	}
	spare := c.spareTopics()
	if t, found := c.counterpart(spare, c.model.Command, as); found {
		return topicList{t}, nil
	}
	return spare.obviousCommands(c.readings), nil
}

// spareTopics lists the topics from which no velocity is read.
func (c *chooser) spareTopics() topicList {
	return c.topics.where(func(t topic) bool {
		return t.Input != c.layout.Readings &&
			!slices.ContainsFunc(c.layout.Features, func(f signal.Feature) bool { return f.From == t.Input })
	})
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
