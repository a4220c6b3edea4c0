package logs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// chooser settles a log's layout. For each signal a flag comes first, then the model's source, then
// the obvious one. A plain CSV file counts as topics with no name, whose fields are its columns.
type chooser struct {
	log     logFile
	options *Options
	topics  topicList
	plain   *plainLog     // nil for a log of topics
	model   signal.Layout // empty where there is none
	// adding is set for the first log of a fit, which alone decides what the signals are.
	adding bool

	readings topic
	layout   signal.Layout
	said     []string // the choices, in words
}

// choose finds a model's signals in a log, or for nil chooses some.
func choose(log logFile, model *signal.Layout, o *Options) (signal.Layout, error) {
	c := &chooser{log: log.quiet(), options: o, topics: log.list(), adding: model == nil}
	c.plain, _ = log.(*plainLog)
	if r, ok := log.(*recording); ok && r.facts != nil && model != nil {
		c.model = model.AsRecorded(r.facts)
	} else if model != nil {
		c.model = *model
	}
	c.layout = signal.Layout{
		Rate: c.model.Rate, Frame: cmp.Or(o.Frame, c.model.Frame), ByArrival: c.model.ByArrival,
		Timeouts: o.Timeouts.Or(c.model.Timeouts), Definitions: map[string]string{},
	}
	steps := []func() error{c.chooseSignals, c.chooseCommands, c.finishColumns}
	if c.plain == nil {
		steps = []func() error{
			c.chooseReadings, c.chooseSignals, c.chooseDerivation, c.chooseOtherTopics, c.surveyReadings, c.chooseCommands,
		}
	}
	for _, step := range steps {
		if err := step(); err != nil && strings.HasPrefix(err.Error(), log.name()) {
			return signal.Layout{}, err
		} else if err != nil {
			return signal.Layout{}, fmt.Errorf("%s: %w", log.name(), err)
		}
	}
	if c.plain == nil {
		c.note("%s", strings.Join(c.said, ", "))
	}
	return c.layout, nil
}

func (c *chooser) warn(format string, args ...any) {
	c.options.Log.Warn().Msg(c.log.name() + ": " + fmt.Sprintf(format, args...))
}

func (c *chooser) note(format string, args ...any) {
	c.options.Log.Info().Msg(c.log.name() + ": " + fmt.Sprintf(format, args...))
}

// chooseSignals settles the measured signals.
func (c *chooser) chooseSignals() error {
	o, wanted := c.options, c.model.Signals
	if c.plain != nil {
		c.readings = c.topics[0]
	}
	if c.adding {
		wanted = c.expandReadings()
	}
	requested, err := c.resolveRequests(false)
	if err != nil {
		return err
	}
	for _, s := range wanted {
		if i := signal.Find(requested, s.Name); i >= 0 && c.adding {
			s = requested[i]
		} else if i >= 0 {
			s.From, s.Path = requested[i].From, requested[i].Path
		} else if s, err = c.follow(s, "--signal", c.readings, c.model.Readings); err != nil {
			return err
		}
		c.layout.Signals = append(c.layout.Signals, s)
	}
	if !c.adding {
		return c.choosePace()
	}
	for _, s := range requested {
		if signal.Find(wanted, s.Name) < 0 {
			c.layout.Signals = append(c.layout.Signals, s)
		}
	}
	if err := c.offerSignals(); err != nil {
		return err
	}
	if len(c.layout.Signals) == 0 && c.plain != nil {
		return fmt.Errorf("it has no column of readings such as vx among %.400s: name one with --column vx=NAME, "+
			"or any signals with --signal COLUMN or --signal %s", strings.Join(c.plain.header.names, ", "), Auto)
	}
	if len(o.Axes) == 0 || len(o.Signals) > 0 {
		c.markMotion()
	}
	if err := c.choosePace(); err != nil {
		return err
	}
	return c.timeSignals()
}

// expandReadings lists the signals that the readings hold by their type, or that --axes asks of them.
func (c *chooser) expandReadings() (signals []signal.Source) {
	o := c.options
	for _, name := range append(signal.StandardNames(), signal.Disagreement) {
		offered := signal.Find(c.readings.parts, name) >= 0 && len(o.Axes) == 0
		asked := slices.Contains(o.Axes, name) || c.plain == nil && o.Features[name] != ""
		if offered || asked || name == signal.Disagreement && c.plain == nil && len(o.Policies) > 0 {
			// A twist has six velocities whatever the robot, and most bases leave four of them at zero.
			s := signal.Source{Signal: signal.Standard(name)}
			_, usual := signal.Directions(name)
			s.KeepConstant = usual || !s.Motion || c.plain != nil
			signals = append(signals, s)
		}
	}
	return signals
}

// markMotion lets a robot with no twist move by its other velocities, such as those of its joints.
func (c *chooser) markMotion() {
	signals := c.layout.Signals
	if slices.ContainsFunc(signals, func(s signal.Source) bool { return s.Motion }) {
		return
	}
	for i, s := range signals {
		field := fieldOf(s)
		signals[i].Motion = s.Kind == ood.KindRate && velocityWords.MatchString(field) && !strings.Contains(field, "angular")
	}
}

// resolveRequests finds the sources that the flags name, of the signals or of the commands.
func (c *chooser) resolveRequests(commands bool) (sources []signal.Source, err error) {
	for _, r := range c.options.requests() {
		if r.command != commands {
			continue
		}
		s, found, err := c.resolve(r)
		if check := map[bool]func(string) error{false: checkSignalName, true: signal.CheckName}[commands]; found {
			err = cmp.Or(err, check(s.Name))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r, err)
		}
		if found {
			describe(&s)
			s.KeepConstant = true
			sources = append(slices.DeleteFunc(sources, func(other signal.Source) bool { return other.Name == s.Name }), s)
		}
	}
	return sources, nil
}

// resolve finds the source of a request, unless that is meant for another kind of log beside this one.
func (c *chooser) resolve(r request) (s signal.Source, found bool, err error) {
	named, source := r.split()
	name, field, hasField := strings.Cut(source, ":")
	s.Signal = named
	known := signal.Find(slices.Concat(c.model.Signals, c.model.Commands), s.Name) >= 0
	if c.plain != nil {
		if c.plain.header.find(r.text) >= 0 { // a title may hold any sign
			s.Signal, source = newSignal(r.text), r.text
		}
		if r.flag == "--feature" || hasField && !c.adding && c.plain.header.find(source) < 0 {
			return s, false, nil
		}
		return s, true, c.attach(&s, c.readings, source)
	}
	if !hasField && r.flag != "--feature" && (known || r.flag == "--column") || r.flag == "--column" {
		return s, false, nil
	}
	if !hasField && r.flag != "--feature" {
		return s, false, errors.New("in a log of topics, write NAME=TOPIC:PATH; `oodctl inspect --fields` lists the sources")
	}
	as := role{what: "a signal", flag: "its topic"}
	t, err := c.topics.find(name, as)
	if err != nil {
		return s, false, err
	}
	if i := signal.Find(t.parts, s.Name); !hasField && i < 0 {
		return s, false, fmt.Errorf("%s is not in %s", s.Name, t)
	} else if !hasField {
		field = t.parts[i].Path
	} else if source == r.text {
		s.Signal = ood.Signal{Name: suggestName(name, field)}
	}
	return s, true, c.attach(&s, t, field)
}

// attach makes a field the source of a signal.
func (c *chooser) attach(s *signal.Source, t topic, field string) error {
	s.From, s.Path = t.Input, field
	if i := signal.Find(t.parts, s.Name); i >= 0 && (t.parts[i].Path == field || s.Derivation() != "") {
		return nil
	}
	unit, definition, err := c.log.field(t.index, field)
	if err != nil {
		return err
	}
	s.Unit = cmp.Or(s.Unit, unit)
	if definition != "" {
		c.layout.Definitions[t.Type] = definition
	}
	if c.plain == nil {
		c.said = append(c.said, fmt.Sprintf("%s from %s:%s", s.Name, t.Topic, field))
	}
	return nil
}

// errLacking marks a signal that a log's main topic, or its table, does not have.
var errLacking = errors.New("is not in")

// follow finds what stands in this log for a source. Main has taken the place of the model's topic fitted.
func (c *chooser) follow(s signal.Source, flag string, main topic, fitted signal.Input) (signal.Source, error) {
	if c.plain != nil {
		return c.followColumn(s, flag)
	}
	if s.Name == signal.Disagreement && s.From.Topic == "" {
		return s, nil
	}
	hint := fmt.Sprintf("name its source with %s %s=TOPIC:PATH", flag, s.Name)
	t, own := main, s.From.Topic != "" && (s.From != fitted || main.Topic == "" && flag == "--signal")
	if own {
		var found bool
		if t, found = c.secondTopic(s); !found {
			return s, fmt.Errorf("the model takes %s from %s, which is missing or empty here; %s (the candidates are: %s)",
				s.Name, s.From.Topic, hint, c.topics.ofType(s.From.Type).filled())
		}
	}
	moved, ok := s.MovedTo(t.Input)
	switch {
	case !ok && !signal.IsStandard(s.Name) && s.From.Topic == "":
		return s, fmt.Errorf("the model was fitted on a CSV column for %s: %s", s.Name, hint)
	case !ok || t.Topic == "" || flag == "--signal" && moved.IsPart() && signal.Find(t.parts, s.Name) < 0:
		return s, fmt.Errorf("%s %w %s; %s", s.Name, errLacking, t, hint)
	case s.From.Topic == "" && s.Path != "":
		c.warn("the model took %s from the column %s; if that is not what %s holds, %s", s.Name, s.Path, t.Topic, hint)
	}
	if moved.IsPart() {
		if own {
			c.say(s.Name, t, s.From)
		}
		return moved, nil
	}
	if err := c.attach(&moved, t, moved.Path); err != nil {
		return s, fmt.Errorf("the model takes %s from %s: %w; %s", s.Name, t.Topic, err, hint)
	}
	return moved, nil
}

// followColumn takes the model's column, or else the one that is named as the signal.
func (c *chooser) followColumn(s signal.Source, flag string) (signal.Source, error) {
	name, remembered := s.Name, ""
	if flag == "--command" {
		name = commandColumn(name)
	}
	if s.From.Topic == "" {
		remembered = s.Path
	}
	s.From, s.Path = signal.Input{}, name
	switch h := c.plain.header; {
	case remembered != "" && h.find(remembered) >= 0:
		s.Path = remembered
	case h.find(name) < 0:
		return s, fmt.Errorf("the column %s %w it: name another with %s %s=COLUMN", cmp.Or(remembered, name), errLacking,
			flag, s.Name)
	case remembered != "":
		c.warn("the model takes %s from the column %s, which is not here; reading the column %[1]s in its place",
			name, remembered)
	}
	return s, nil
}

// finishColumns checks a table's layout, and notes how it was read.
func (c *chooser) finishColumns() error {
	o, l, h := c.options, &c.layout, c.plain.header
	if o.Readings != "" || len(o.namedTopics()) > 0 {
		c.warn("it has columns and no topics, so the flags that name topics do not apply to it")
	}
	l.TimeUnit, l.Columns, l.Frame = o.TimeUnit, map[string]string{}, ""
	for _, name := range ownColumns() {
		if column := h.index(name); column >= 0 && plainName(h.names[column]) != name {
			l.Columns[name] = h.names[column]
		}
	}
	for k, list := range [][]signal.Source{l.Signals, l.Commands} {
		for i, s := range list {
			if err := h.checkDistinct(s.Path); err != nil {
				return err
			}
			if own := []string{s.Name, commandColumn(s.Name)}[k]; plainName(h.names[h.find(s.Path)]) == plainName(own) {
				list[i].Path = ""
			}
		}
	}
	return c.plain.checkTimeUnit(c.model.Rate)
}
