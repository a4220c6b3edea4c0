package logs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

const (
	jointState   = "sensor_msgs/msg/JointState"
	batteryState = "sensor_msgs/msg/BatteryState"
)

// chooseNamed settles the signals and commands that are a topic and a path.
func (c *chooser) chooseNamed() error {
	c.layout.Commands = slices.Clone(c.model.Commands)
	requested := map[request]bool{}
	for _, r := range c.options.requests() {
		f, err := c.resolve(r)
		if err == nil {
			err = place(&c.layout, r, f, c.fitting)
		}
		if err != nil {
			return err
		}
		requested[request{signal.Commanded(f.Name), r.command}] = true
	}
	for k, list := range [][]signal.Feature{c.layout.Features, c.layout.Commands} {
		for i, f := range list {
			if command := k == 1; !requested[request{signal.Commanded(f.Name), command}] {
				if err := c.follow(&list[i], request{f.Name, command}); err != nil {
					return err
				}
			}
		}
	}
	if c.fitting {
		if err := c.surveySignals(); err != nil {
			return err
		}
	}
	for _, f := range slices.Concat(c.layout.Features, c.layout.Commands) {
		if f.Path != "" {
			c.said = append(c.said, fmt.Sprintf("%s from %s:%s", f.Name, f.From.Topic, f.Path))
		}
	}
	return nil
}

// resolve finds the source of a request.
func (c *chooser) resolve(r request) (signal.Feature, error) {
	f, source := r.split()
	name, field, found := strings.Cut(source, ":")
	if !found {
		if i := signal.Find(slices.Concat(c.model.Features, c.model.Commands), f.Name); i >= 0 { // it is for a CSV file beside this log
			return slices.Concat(c.model.Features, c.model.Commands)[i], nil
		}
		return f, fmt.Errorf("%s: in a log of topics, write NAME=TOPIC:PATH; `oodctl inspect --fields` lists the sources", r)
	}
	if source == r.text {
		f = signal.Feature{Name: suggestName(name, field)}
	}
	t, err := c.topics.find(name, role{what: "a signal", flag: r.String()})
	if err == nil {
		if err = c.attach(&f, t, field); err != nil {
			err = fmt.Errorf("%s: %w", r, err)
		}
	}
	if i := signal.Find(c.model.Features, f.Name); i >= 0 && !r.command {
		f.Period = c.model.Features[i].Period
	}
	return f, err
}

// attach makes a field the source of a signal.
func (c *chooser) attach(f *signal.Feature, t topic, field string) error {
	unit, definition, err := c.log.field(t.index, field)
	if err != nil {
		return err
	}
	f.From, f.Path, f.Unit = t.Input, field, cmp.Or(f.Unit, unit)
	if definition != "" {
		c.layout.Definitions[t.Type] = definition
	}
	return nil
}

// follow finds what stands in this log for the source of a model's signal.
func (c *chooser) follow(f *signal.Feature, r request) error {
	name := signal.Commanded(f.Name)
	if f.Path == "" && (slices.Contains(plainFeatures(), name) || r.command && name == signal.Steering) {
		return nil
	}
	hint := fmt.Sprintf("name its source with %s=TOPIC:PATH", r)
	if f.Path == "" {
		return fmt.Errorf("the model was fitted on a CSV column for %s: %s", f.Name, hint)
	}
	t, found := c.readings, f.From == c.model.Readings && c.readings.Topic != ""
	if !found {
		t, found = c.counterpart(c.topics, f.From, role{})
	}
	if !found {
		return fmt.Errorf("the model takes %s from %s, which is missing or empty here; %s", f.Name, f.From.Topic, hint)
	}
	if err := c.attach(f, t, f.Path); err != nil {
		return fmt.Errorf("the model takes %s from %s: %w; %s", f.Name, t.Topic, err, hint)
	}
	return nil
}

// suggestName names a field as people speak of it.
func suggestName(topic, field string) string {
	array, item, _ := strings.Cut(strings.TrimSuffix(field, "]"), "[")
	switch sensor, axis, _ := strings.Cut(field, "."); {
	case sensor == "angular_velocity":
		return "gyro_" + axis
	case sensor == "linear_acceleration":
		return "accel_" + axis
	case item != "" && !numeric(item) && strings.HasSuffix(field, "]"):
		return newSignal(item + "_" + array).Name
	case field == "data":
		return newSignal(path.Base(topic)).Name
	}
	return newSignal(strings.TrimSuffix(path.Base(topic), "_state") + "_" + field).Name
}

// offered reports whether --signal auto looks at a field. It then still skips what drifts.
func offered(t topic, field string) bool {
	head, _, _ := strings.Cut(strings.Replace(field, "[", ".", 1), ".")
	return slices.Contains(map[string][]string{
		signal.Imu:   {"angular_velocity", "linear_acceleration"},
		jointState:   {"position", "velocity", "effort"},
		batteryState: {"current", "voltage", "percentage"},
	}[t.Type], head)
}

// surveySignals reads the start of the log, to check and time the signals that
// were named and to find those that --signal auto takes.
func (c *chooser) surveySignals() error {
	sensors := c.topics.filled().where(func(t topic) bool {
		return slices.Contains([]string{signal.Imu, jointState, batteryState}, t.Type) && !c.otherRobots(t) && !commandName.MatchString(t.Topic)
	})
	fields, err := c.log.fields(sensors, false)
	if err != nil {
		return err
	}
	wanted, named := selection{}, selection{}
	for _, f := range slices.Concat(c.layout.Features, c.layout.Commands) {
		if f.Path != "" {
			i := c.topicOf(f).index
			wanted[i], named[i] = append(wanted[i], f.Path), append(named[i], f.Path)
		}
	}
	for _, t := range sensors {
		for _, field := range fields[t.index] {
			if offered(t, field) && !c.reads(t, field) {
				wanted[t.index] = append(wanted[t.index], field)
			}
		}
	}
	profiles, err := c.log.profiles(wanted, named)
	if err != nil {
		return err
	}
	for _, list := range [][]signal.Feature{c.layout.Features, c.layout.Commands} {
		for k, f := range list {
			if f.Path == "" {
				continue
			}
			t := c.topicOf(f)
			p := &profiles[t.index][slices.Index(wanted[t.index], f.Path)]
			if list[k].Period = p.period(); p.count == 0 {
				return c.neverThere(t, f.Path)
			}
		}
	}
	var choice autoChoice
	for _, t := range sensors {
		for k := len(named[t.index]); k < len(wanted[t.index]); k++ {
			field, p := wanted[t.index][k], &profiles[t.index][k]
			f := signal.Feature{Name: freeName(&c.layout, suggestName(t.Topic, field)), Period: p.period()}
			kind, _, _ := strings.Cut(field, "[") // a joint's own name says nothing of drift
			if !choice.consider(fmt.Sprintf("%s=%s:%s", f.Name, t.Topic, field), f.Name, strings.ReplaceAll(kind, ".", "_"), p) || !c.options.auto() {
				continue
			}
			if err := c.attach(&f, t, field); err != nil {
				return err
			}
			c.layout.Features = append(c.layout.Features, f)
		}
	}
	choice.announce(c.log.path, c.options)
	return nil
}

func (c *chooser) topicOf(f signal.Feature) topic {
	return c.topics.where(func(t topic) bool { return t.Input == f.From }).busiest()
}

// reads reports whether a field is already the source of something.
func (c *chooser) reads(t topic, field string) bool {
	return slices.ContainsFunc(slices.Concat(c.layout.Features, c.layout.Commands), func(f signal.Feature) bool {
		return f.From == t.Input && cmp.Or(f.Path, signal.UsualPath(t.Type, f.Name)) == field
	})
}

func (c *chooser) neverThere(t topic, field string) error {
	fields, err := c.log.fields(topicList{t}, false)
	if err != nil {
		return err
	}
	if problem := c.log.problem(t.index); problem != nil && len(fields[t.index]) == 0 {
		return fmt.Errorf("no message on %s is a %s: %w", t.Topic, t.recorded, problem)
	}
	return fmt.Errorf("no message on %s has a finite number at %s; they have: %.2000s", t.Topic, field, strings.Join(fields[t.index], ", "))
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

// choosePace lets the busiest signal set the pace of a robot that has no velocities.
func (c *chooser) choosePace() error {
	if c.readings.Topic != "" {
		return nil
	}
	var topics topicList
	for _, f := range c.layout.Features {
		if f.From.Topic != "" {
			topics = append(topics, c.topicOf(f))
		}
	}
	if len(topics) == 0 {
		return fmt.Errorf("there are no velocities and no other signal: name one with --signal NAME=TOPIC:PATH; the topics are: %s", c.topics)
	}
	c.readings = topics.busiest()
	c.layout.Readings = c.readings.Input
	c.say("the pace", c.readings, c.model.Readings)
	return nil
}
