package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

const jointState = "sensor_msgs/msg/JointState"

// sensorFields lists, by type, the fields that --signal auto looks at. It then still skips what drifts.
func sensorFields(t topic) []string {
	return map[string][]string{
		signal.Imu:                     {"angular_velocity", "linear_acceleration"},
		jointState:                     {"position", "velocity", "effort"},
		"sensor_msgs/msg/BatteryState": {"current", "voltage", "percentage"},
		"px4_msgs/msg/VehicleOdometry": {"velocity", "angular_velocity"},
	}[t.Type]
}

// commandFields lists the fields in which a robot that takes no twist may be commanded, the best first.
func commandFields(t topic) []string {
	named := commandName.MatchString(t.Topic)
	switch {
	case t.Type == "control_msgs/msg/JointTrajectoryControllerState":
		return []string{"reference.velocities", "desired.velocities", "reference.positions", "desired.positions"}
	case t.Type == "control_msgs/msg/JointJog":
		return []string{"velocities"}
	case t.Type == "px4_msgs/msg/TrajectorySetpoint":
		return []string{"velocity"}
	case named && t.Type == jointState:
		return []string{"velocity", "position", "effort"}
	case named && (strings.HasPrefix(t.Type, "std_msgs/msg/Float") || t.Type == ""):
		return []string{"data"}
	}
	return nil
}

// offered lists the fields of some topics that start with one of the given heads, and that nothing reads yet.
func (c *chooser) offered(topics topicList, heads func(topic) []string) ([]signal.Source, error) {
	topics = topics.filled().where(func(t topic) bool { return c.plain != nil || heads(t) != nil && !c.otherRobots(t) })
	fields, err := c.log.fields(topics, false)
	var sources []signal.Source
	for _, t := range topics {
		for _, field := range fields[t.index] {
			s := signal.Source{Signal: ood.Signal{Name: suggestName(t.Topic, field), KeepConstant: true}, From: t.Input,
				Path: field}
			starts := func(head string) bool {
				return field == head || strings.HasPrefix(field, head+".") || strings.HasPrefix(field, head+"[")
			}
			leftOut := signal.IsStandard(s.Name) && len(c.options.Axes) > 0
			if (c.plain != nil || slices.ContainsFunc(heads(t), starts)) && !c.reads(s, c.layout.Signals) && !leftOut {
				sources = append(sources, s)
			}
		}
	}
	return sources, err
}

// reads reports whether a field is already the source of one of some signals.
func (c *chooser) reads(field signal.Source, among []signal.Source) bool {
	return slices.ContainsFunc(among, func(s signal.Source) bool {
		if c.plain != nil {
			return c.plain.header.find(s.Path) == c.plain.header.find(field.Path)
		}
		return s.From == field.From && s.Path == field.Path
	})
}

// take makes an offered field a signal or a command.
func (c *chooser) take(list *[]signal.Source, s signal.Source) error {
	s.Name = freeName(*list, s.Name)
	if err := c.attach(&s, c.topicOf(s), s.Path); err != nil {
		return err
	}
	describe(&s)
	*list = append(*list, s)
	return nil
}

// offerSignals adds the suitable fields for --signal auto, or else says what that would take.
func (c *chooser) offerSignals() error {
	sensors := c.topics.where(func(t topic) bool { return !commandName.MatchString(t.Topic) })
	commands, err := c.resolveRequests(true)
	if c.plain != nil {
		sensors = c.topics[:1]
	}
	sources, offerErr := c.offered(sensors, sensorFields)
	sources = slices.DeleteFunc(sources, func(s signal.Source) bool { return c.reads(s, commands) })
	profiles, profileErr := c.profile(sources, false)
	if err := cmp.Or(err, offerErr, profileErr); err != nil {
		return err
	}
	var taken, skipped []string
	var kept []*profile
	for k, s := range sources {
		source, p := s.Path, profiles[k]
		if c.plain == nil {
			source = fmt.Sprintf("%s=%s:%s", freeName(c.layout.Signals, s.Name), s.From.Topic, s.Path)
		}
		reason := p.unsuitable(strings.ReplaceAll(fieldOf(s), ".", "_"))
		switch {
		case slices.ContainsFunc(kept, p.copies):
			reason = "a copy of another"
		case checkSignalName(s.Name) != nil:
			reason = "it needs another name"
		case reason == "" && p.wraps():
			reason = "it wraps"
			c.warnOfWrap(s, p)
		}
		if reason != "" {
			skipped = append(skipped, fmt.Sprintf("%s (%s)", source, reason))
			continue
		}
		taken, kept = append(taken, source), append(kept, p)
		if c.options.auto() {
			if err := c.take(&c.layout.Signals, s); err != nil {
				return err
			}
		}
	}
	c.announce(strings.Join(taken, ", "), strings.Join(skipped, ", "))
	return nil
}

func (c *chooser) announce(taken, skipped string) {
	switch auto := c.options.auto(); {
	case auto && taken == "":
		c.warn("--signal %s found nothing suitable", Auto)
	case auto:
		c.note("--signal %s takes %s", Auto, taken)
	case taken != "":
		c.note("--signal, or --signal %s, could add %.1000s", Auto, taken)
	}
	if skipped != "" {
		c.note("not reading %.1000s", skipped)
	}
}

func (c *chooser) warnOfWrap(s signal.Source, p *profile) {
	c.warn("%s wraps: it jumps between about 0 and %.5g, as a negative number does in an unsigned field. "+
		"It cannot be judged until its publisher is mended", s.Name, p.high)
}

// offerCommands adds, of each topic that commands joints, the best field that varies.
func (c *chooser) offerCommands() error {
	sources, err := c.offered(c.spareTopics(), commandFields)
	profiles, profileErr := c.profile(sources, false)
	if err := cmp.Or(err, profileErr); err != nil {
		return err
	}
	for _, t := range c.spareTopics() {
		before := len(c.layout.Commands)
		for _, head := range commandFields(t) {
			for k, s := range sources {
				if s.From != t.Input || !strings.HasPrefix(s.Path, head) || profiles[k].rises+profiles[k].falls == 0 {
					continue
				}
				s.Name = signal.CommandPrefix + s.Name
				if signal.Find(c.layout.Commands[:before], s.Name) < 0 {
					err = cmp.Or(err, c.take(&c.layout.Commands, s))
				}
			}
			if len(c.layout.Commands) > before {
				c.note("--signal %s takes the commands in %s:%s", Auto, t.Topic, head)
				break
			}
		}
	}
	return err
}
