package logs

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// chooser settles a recording's layout. For each role a flag comes first, then
// the model's topic, then the obvious one.
type chooser struct {
	log     *recording
	options *Options
	topics  topicList
	model   signal.Layout // empty for a fit
	fitting bool

	readings topic
	layout   signal.Layout
	said     []string // the choices, in words
}

func (r *recording) layout(model *signal.Layout) (signal.Layout, error) {
	c := &chooser{log: r, options: r.options, topics: r.topics, fitting: model == nil}
	if model != nil && r.facts != nil {
		c.model = model.AsRecorded(r.facts)
	} else if model != nil {
		c.model = *model
	}
	c.layout = signal.Layout{
		Rate: c.model.Rate, Frame: cmp.Or(r.options.Frame, c.model.Frame), Timeouts: c.model.Timeouts, Definitions: map[string]string{},
	}
	for _, step := range []func() error{
		c.chooseReadings, c.chooseFeatures, c.chooseNamed, c.choosePace, c.chooseMotion, c.chooseInhibits, c.chooseCommand, c.surveyCommands, c.chooseProposed, c.findFrame,
	} {
		if err := step(); err != nil {
			if !strings.HasPrefix(err.Error(), r.path) {
				err = fmt.Errorf("%s: %w", r.path, err)
			}
			return signal.Layout{}, err
		}
	}
	r.options.Log.Info().Msgf("%s: %s", r.path, strings.Join(c.said, ", "))
	for _, f := range c.layout.Features {
		if column := c.model.Columns[f.Name]; column != "" && f.Path == "" && c.options.Features[f.Name] == "" {
			c.warn("the model took %s from the column %s; if that is not what %s holds, name its source with --signal %[1]s=TOPIC:PATH", f.Name, column, f.From.Topic)
		}
	}
	r.settled = r.options.fitting
	return c.layout, nil
}

// findFrame notes, for a fit, the frame of the first reading.
func (c *chooser) findFrame() error {
	if c.layout.Frame != "" || !c.options.fitting {
		return nil
	}
	err := c.log.survey(signal.Layout{Readings: c.layout.Readings}, 1, func(first *Reading) { c.layout.Frame = first.Frame })
	if slices.Contains([]string{"map", "odom", "world"}, path.Base(c.layout.Frame)) && !signal.HasPose(c.readings.Type) && slices.Contains(c.readings.axes, "vx") {
		c.warn("%s is in the frame %s, and has no orientation to turn it by: if that frame is the world's, vx and vy do not follow the commands", c.readings.Topic, c.layout.Frame)
	}
	return err
}

// chooseMotion keeps the way in which the model had its velocities, if it was fitted on such messages.
func (c *chooser) chooseMotion() (err error) {
	usesTwist := slices.ContainsFunc(c.layout.Features, func(f signal.Feature) bool { return f.Path == "" && f.From == c.layout.Readings })
	switch {
	case !usesTwist || !signal.HasPose(c.readings.Type):
	case c.readings.Type != signal.Odometry:
		c.layout.Motion = signal.PoseChange
	case c.model.Readings.Type == signal.Odometry && c.readings.answersTo(c.model.Readings.Topic):
		c.layout.Motion = c.model.Motion
	default:
		c.layout.Motion, err = c.log.findMotion(c.layout.Readings)
	}
	switch c.layout.Motion {
	case signal.PoseChange:
		c.note("%s has a pose and no twist, so the body's velocities come from the change of its pose", c.readings.Topic)
	case signal.WorldTwist:
		c.note("the twist of %s turns with the heading, so it is in the world's frame, and is turned into the body's", c.readings.Topic)
	}
	return err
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
	c.options.Log.Warn().Msg(c.log.path + ": " + fmt.Sprintf(format, args...))
}

func (c *chooser) note(format string, args ...any) {
	c.options.Log.Info().Msg(c.log.path + ": " + fmt.Sprintf(format, args...))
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
	// Beside named signals any topic can set the pace, and none is needed.
	needsVelocities := slices.ContainsFunc(c.model.Features, func(f signal.Feature) bool { return f.Path == "" && signal.Axis(f.Name) >= 0 })
	optional := !needsVelocities && (!c.fitting || len(c.options.Signals) > 0)
	as := readingsRole()
	if as.types = append(as.types, signal.PoseStamped, signal.PoseWithCovarianceStamped); optional {
		as.types = nil
	}
	measured := c.topics.filled().where(func(t topic) bool {
		return readingsRole().fits(t) && !t.looksLikeCommand() && !c.options.commandsFrom(t)
	})
	var found bool
	if c.options.Readings == NoCommands && optional {
		return nil
	} else if c.options.Readings != "" {
		c.readings, err = c.topics.find(c.options.Readings, as)
	} else if c.readings, found = c.counterpart(c.topics, c.model.Readings, as); !found {
		if optional && (!c.fitting || len(measured) == 0) {
			return nil
		}
		candidates := c.topics.where(func(t topic) bool {
			return !slices.ContainsFunc(c.options.namedTopics(), t.answersTo) && !c.options.commandsFrom(t)
		})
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
		what := "velocities"
		if len(c.readings.axes) == 0 {
			what = "the pace"
		}
		c.say(what, c.readings, c.model.Readings)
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
		switch {
		case f.Path == "" && f.Name == signal.Disagreement:
			err = c.choosePolicies()
		case f.Path == "" && signal.Axis(f.Name) >= 0 && !c.options.names(f.Name):
			from, err = c.featureTopic(f)
			f.From = from.Input
		}
		if err != nil {
			return err
		}
		c.layout.Features = append(c.layout.Features, f)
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
