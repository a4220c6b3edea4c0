package logs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// clearlyBetter is the ratio of unexplained motion at which one command topic displaces another.
const clearlyBetter = 0.8

// chooseCommands settles the main command topic, and then every command.
func (c *chooser) chooseCommands() error {
	requested, err := c.resolveRequests(true)
	if err != nil {
		return err
	}
	main, err := c.mainCommand(requested)
	if err != nil {
		return err
	}
	for _, s := range c.wantedCommands(main, requested) {
		if err := c.addCommand(s, main, requested); err != nil {
			return err
		}
	}
	l := &c.layout
	if len(l.Controls()) != len(c.model.Controls()) && !c.adding { // a model that needs none gets all or none
		l.Commands = nil
	}
	if c.adding {
		if err := c.surveyNewCommands(); err != nil {
			return err
		}
	}
	if len(l.Commands) == 0 {
		return c.withoutCommands()
	}
	for _, s := range l.Commands {
		if l.Command.Topic == "" && signal.IsCommand(s.From.Type) {
			l.Command = s.From
		}
	}
	if c.options.choosing && c.plain == nil && l.Timeouts.Command == 0 {
		return c.findTimeout()
	}
	return nil
}

// wantedCommands lists the model's, and those that a flag or the main topic has for its signals.
// A fit takes the rest of these too.
func (c *chooser) wantedCommands(main topic, requested []signal.Source) []signal.Source {
	o, wanted := c.options, slices.Clone(c.model.Commands)
	for k, s := range slices.Concat(requested, main.parts) {
		if k >= len(requested) {
			s.Name = commandColumn(s.Name)
			describe(&s)
		}
		// With --axes and no named signal, the command of a velocity that is left out goes with it.
		leftOut := k >= len(requested) && len(o.Axes) > 0 && len(o.Signals) == 0 && s.Motion
		takes := signal.Find(c.layout.Signals, s.Name) >= 0 && (c.adding || s.Motion || k < len(requested))
		if c.plain != nil && k >= len(requested) {
			takes, leftOut = takes && !c.reads(s, requested), leftOut || c.reads(s, requested)
		}
		if (takes || c.adding && !leftOut) && signal.Find(wanted, s.Name) < 0 {
			wanted = append(wanted, s)
		}
	}
	return wanted
}

// addCommand finds a command in the log. A base may lack that of a velocity, which then counts as zero.
func (c *chooser) addCommand(s signal.Source, main topic, requested []signal.Source) (err error) {
	needed := c.options.NeedCommands || c.options.fitting
	paired, known := signal.Find(c.layout.Signals, s.Name) >= 0, signal.Find(c.model.Commands, s.Name) >= 0
	if i := signal.Find(requested, s.Name); i >= 0 {
		s.From, s.Path = requested[i].From, requested[i].Path
	} else if c.plain != nil && c.options.Command == NoCommands {
		return nil
	} else if known {
		s, err = c.follow(s, "--command", main, c.model.Command)
	}
	if err == nil && c.plain != nil && !c.adding {
		if err = c.plain.checkFilled(s.Path); err != nil && !c.options.NeedCommands {
			return nil
		}
	}
	switch {
	case err == nil:
		c.layout.Commands = append(c.layout.Commands, s)
	case errors.Is(err, errLacking) && (paired || c.plain == nil && main.Topic == ""):
		if c.options.NeedCommands && len(main.parts) > 0 {
			c.warn("it has no %s, so that command counts as zero", commandColumn(s.Name))
		}
	case needed:
		return err
	}
	return nil
}

func (c *chooser) withoutCommands() error {
	twists := c.spareTopics().where(commandRole("--cmd").fits)
	why := "no topic holds a Twist, a TwistStamped or an Ackermann drive, and --command names no field"
	switch filled := twists.filled(); {
	case c.options.Command == NoCommands:
		why = "--cmd " + NoCommands
	case c.plain != nil:
		why = "add columns such as cmd_vx, or name them with --command"
	case len(filled) > 0:
		why = fmt.Sprintf("--cmd can name one of %s", filled)
	case len(twists) > 0:
		why = fmt.Sprintf("%s is empty", twists)
	}
	if c.options.NeedCommands {
		return fmt.Errorf("there are no commands, which are needed: %s", why)
	}
	c.layout.Command, c.said = signal.Input{}, append(c.said, "no commands: "+why)
	return nil
}

// spareTopics lists the topics from which no signal is read.
func (c *chooser) spareTopics() topicList {
	return c.topics.where(func(t topic) bool { return !c.isMeasured(t) })
}

// mainCommand returns the topic that a flag or the model names, or else the obvious one, or else none.
func (c *chooser) mainCommand(requested []signal.Source) (main topic, err error) {
	o, as := c.options, commandRole("--cmd")
	own, found := c.counterpart(c.spareTopics(), c.model.Command, as)
	candidates := c.spareTopics().obviousCommands(c.readings)
	// A model whose commands all have sources of their own needs no other.
	complete := len(c.model.Commands) > 0 && !slices.ContainsFunc(c.model.Commands, func(s signal.Source) bool {
		return s.From == c.model.Command && signal.Find(requested, s.Name) < 0 ||
			s.From.Topic == "" && signal.IsStandard(s.Name)
	})
	r, _ := c.log.(*recording)
	switch {
	case o.Command == NoCommands:
		return main, nil
	case c.plain != nil:
		return c.topics[1], nil
	case o.Command != "":
		main, err = c.topics.find(o.Command, as)
	case found && r.facts != nil:
		main = own
	case found:
		main, err = c.explaining(topicList{own})
	case complete || len(candidates) == 0:
		return main, nil
	default:
		main, err = c.explaining(candidates)
	}
	if c.layout.Command = main.Input; main.Topic != "" {
		c.say("commands", main, c.model.Command)
	}
	return main, err
}

// explaining picks the command topic that the robot followed. One obvious
// candidate stays unless another is clearly better; of several, the best must
// explain most of the motion.
func (c *chooser) explaining(obvious topicList) (topic, error) {
	rivals := c.spareTopics().filled().where(func(t topic) bool {
		// A controller's echo of its limited command comes after what the base gets.
		echo := strings.Contains(t.Topic, "controller") && strings.HasSuffix(t.Topic, "_out")
		return t.looksLikeCommand() && !echo && !c.otherRobots(t) && len(obvious.named(t.Topic)) == 0
	})
	candidates := slices.Concat(obvious, rivals)
	if len(candidates) == 1 {
		return obvious[0], nil
	}
	left, err := c.unexplained(candidates)
	if err != nil {
		return topic{}, err
	}
	best := floats.MinIdx(left)
	switch {
	case len(obvious) == 1 && (left[best] >= clearlyBetter*left[0] || left[best] > 0.5):
		return obvious[0], nil
	case left[best] > 0.5 && (c.adding || c.options.NeedCommands):
		return topic{}, fmt.Errorf("several topics hold commands: %s; choose the one that the base gets with --cmd "+
			"(or --cmd %s)", obvious, NoCommands)
	case left[best] > 0.5:
		return topic{}, nil
	}
	var others []string
	for k, t := range candidates {
		if k != best {
			others = append(others, fmt.Sprintf("%s explains %.1f%%", t.Topic, 100*(1-left[k])))
		}
	}
	c.note("of its command topics, taking %s, which explains %.1f%% of the motion, where %s (see --cmd)",
		candidates[best].Topic, 100*(1-left[best]), strings.Join(others, " and "))
	return candidates[best], nil
}
