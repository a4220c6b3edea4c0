package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// clearlyBetter is the ratio of unexplained motion at which one command topic displaces another.
const clearlyBetter = 0.8

func (c *chooser) chooseCommand() error {
	candidates, err := c.commandCandidates()
	if err != nil {
		return err
	}
	if len(candidates) == 0 {
		return c.withoutCommand()
	}
	chosen := candidates[0]
	if recorded := c.log.facts != nil && chosen.Input == c.model.Command; c.options.Command == "" && !recorded {
		var decided bool
		if chosen, decided, err = c.explaining(candidates); err != nil {
			return err
		} else if !decided && (c.fitting || c.options.NeedCommands) {
			return fmt.Errorf("several topics hold commands: %s; choose the one that the base gets with --cmd (or --cmd %s)", candidates, NoCommands)
		} else if !decided {
			return c.withoutCommand()
		}
	}
	c.layout.Command = chosen.Input
	c.say("commands", chosen, c.model.Command)
	return nil
}

func (c *chooser) withoutCommand() error {
	// What the model takes from that topic cannot be had.
	named := len(c.layout.Commands)
	c.layout.Commands = slices.DeleteFunc(c.layout.Commands, func(f signal.Feature) bool { return f.Path == "" })
	if len(c.layout.Commands) == named && named > 0 && c.model.Command.Topic == "" {
		return nil
	}
	c.layout.Commands = nil
	twists := c.spareTopics().where(commandRole("--cmd").fits)
	why := "no topic holds a Twist, a TwistStamped or an Ackermann drive, and --command names no field"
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

// commandCandidates lists the topic that a flag or the model names, or else the obvious ones.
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
	onlyNamed := len(c.model.Commands) > 0 && !slices.ContainsFunc(c.layout.Commands, func(f signal.Feature) bool { return f.Path == "" })
	if c.model.Command.Topic == "" && onlyNamed {
		return nil, nil
	}
	return spare.obviousCommands(c.readings), nil
}

// spareTopics lists the topics from which no feature is read.
func (c *chooser) spareTopics() topicList {
	return c.topics.where(func(t topic) bool {
		return t.Input != c.layout.Readings &&
			!slices.ContainsFunc(c.layout.Features, func(f signal.Feature) bool { return f.From == t.Input })
	})
}

// explaining picks the command topic that the robot followed. One obvious
// candidate stays unless another is clearly better; of several, the best must
// explain most of the motion.
func (c *chooser) explaining(obvious topicList) (best topic, decided bool, err error) {
	rivals := c.spareTopics().filled().where(func(t topic) bool {
		// A controller's echo of its limited command comes after what the base gets.
		echo := strings.Contains(t.Topic, "controller") && strings.HasSuffix(t.Topic, "_out")
		return t.looksLikeCommand() && !echo && !c.otherRobots(t) && len(obvious.named(t.Topic)) == 0
	})
	candidates := slices.Concat(obvious, rivals)
	trial := c.layout
	trial.Commands = nil
	var velocities []int
	for i, name := range trial.Names() {
		if signal.Axis(name) >= 0 {
			velocities = append(velocities, i)
		}
	}
	if len(candidates) == 1 || len(velocities) == 0 {
		return obvious[0], len(obvious) == 1, nil
	}
	responses := map[int]*response{}
	for _, t := range candidates {
		trial.Command = t.Input
		if responses[t.index], err = c.log.measureResponse(trial); err != nil {
			return best, false, err
		}
	}
	// A feature that no candidate commands would only dilute the comparison.
	velocities = slices.DeleteFunc(velocities, func(i int) bool {
		return !slices.ContainsFunc(candidates, func(t topic) bool { return responses[t.index].fits[0][i].gram[0] > 0 })
	})
	left := func(t topic) float64 { return responses[t.index].unexplained(velocities) }
	best = slices.MinFunc(candidates, func(a, b topic) int { return cmp.Compare(left(a), left(b)) })
	if len(obvious) == 1 && (left(best) >= clearlyBetter*left(obvious[0]) || left(best) > 0.5) {
		return obvious[0], true, nil
	}
	if left(best) > 0.5 {
		return best, false, nil
	}
	var others []string
	for _, t := range candidates.where(func(t topic) bool { return t.index != best.index }) {
		others = append(others, fmt.Sprintf("%s explains %.1f%%", t.Topic, 100*(1-left(t))))
	}
	c.note("of its command topics, taking %s, which explains %.1f%% of the motion, where %s (see --cmd)", best.Topic, 100*(1-left(best)), strings.Join(others, " and "))
	return best, true, nil
}

// surveyCommands finds, for a new model, the parts of the command that no feature
// takes, and how long the base holds one.
func (c *chooser) surveyCommands() error {
	o, l := c.options, &c.layout
	if !o.choosing || !l.HasCommands() {
		return nil
	}
	named := len(l.Controls())
	for _, name := range signal.CommandsOf(l.Command.Type) {
		leftOut := len(o.Axes) > 0 && len(o.Signals) == 0 && signal.Axis(name) >= 0
		if c.fitting && !leftOut && signal.Find(l.Features, name) < 0 && signal.Find(l.Commands, name) < 0 {
			l.Commands = append(l.Commands, signal.Feature{Name: signal.CommandPrefix + name})
		}
	}
	measured, err := c.log.measureResponse(*l)
	if err != nil {
		return err
	}
	for i, control := range l.Controls()[named:] {
		// Named signals may answer to a usual command that only a later log gives.
		usual := len(o.Signals) > 0 && slices.Contains([]string{"vx", "wz", signal.Steering}, signal.Commanded(control.Name))
		if !usual && !measured.used[named+i] {
			l.Commands = slices.DeleteFunc(l.Commands, func(f signal.Feature) bool { return f == control })
		}
	}
	if o.Timeouts.Command != 0 || l.Timeouts.Command != 0 {
		return nil
	}
	switch l.Timeouts.Command = measured.timeout(); {
	case l.Timeouts.Command == signal.Never:
		c.note("the base holds its last command: it drove on where %s fell silent. The model has no command time-out (see --cmd-timeout)", c.commandTopic())
	case l.Timeouts.Command > signal.DefaultTimeout:
		c.note("the base holds its last command for about %g s, which is the model's command time-out (see --cmd-timeout)", l.Timeouts.Command.Seconds())
	case measured.expired > measured.readings/4:
		c.warn("at %d%% of the readings %s had fallen silent on a command other than zero, which counts as a stop; if the base holds its commands, pass --cmd-timeout 0",
			100*measured.expired/measured.readings, c.commandTopic())
	}
	return nil
}

func (c *chooser) commandTopic() string {
	if c.layout.Command.Topic != "" {
		return c.layout.Command.Topic
	}
	return c.layout.Commands[0].From.Topic
}

func (c *chooser) chooseProposed() error {
	if c.options.Proposed == "" {
		return nil
	}
	t, err := c.topics.find(c.options.Proposed, commandRole("--proposed"))
	c.layout.Proposed = t.Input
	return err
}
