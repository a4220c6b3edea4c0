package signal

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/ood"
)

// Input is one topic and its ROS 2 type, such as "nav_msgs/msg/Odometry". Both
// are empty for the columns of a plain CSV log.
type Input struct {
	Topic string
	Type  string
}

const (
	// Disagreement names the signal that measures how far the commands on
	// Layout.Policies lie apart.
	Disagreement = "disagreement"
	// CommandPrefix and a signal's name make the name of its command.
	CommandPrefix = "cmd_"
)

// Source is one signal, measured or commanded, and where it comes from.
type Source struct {
	ood.Signal
	// Path is a field of the messages on From, such as "effort[left_wheel]". With no
	// topic it is the title of a column, or "" for a column that is named as the signal.
	From Input
	Path string
	// Period is the usual time between the values of a signal that is slow, or
	// that only some of its topic's messages hold. Otherwise it is zero.
	Period time.Duration
	// Blank marks a command for which NaN means "not commanded", and is no fault.
	Blank bool
}

// MovedTo returns the source on another topic, and reports whether that can hold it.
// A standard signal has its own place in each type, and any other keeps its path.
func (s Source) MovedTo(in Input) (Source, bool) {
	parts := Expand(in)
	switch i := Find(parts, s.Name); {
	case s.From.Topic != "" && (s.From.Type == in.Type || !IsStandard(s.Name)):
	case i >= 0:
		s.Path = parts[i].Path
	default:
		return s, false
	}
	s.From = in
	return s, true
}

// IsPart reports whether the source is one of those that its topic expands into.
func (s Source) IsPart() bool {
	parts := Expand(s.From)
	i := Find(parts, s.Name)
	return i >= 0 && (parts[i].Path == s.Path || s.Derivation() != "" && s.Derivation() != OdometryTwist)
}

// Issue returns the command that is in force once a value has been sent.
func (s *Source) Issue(value, before float64) float64 {
	switch {
	case !s.Blank || !math.IsNaN(value):
		return value
	case s.Kind == ood.KindPosition:
		return before
	}
	return 0
}

// Never is the time-out that does not expire.
const Never = 365 * 24 * time.Hour

// Timeouts are the silences after which a message no longer counts. Zero leaves
// one to the default.
type Timeouts struct {
	// Command is the base's own time-out, after which a command counts as zero. Zero
	// says that it is not known whether the base stops or holds its command.
	Command time.Duration
	// Signal is the silence after which a measured signal is stale.
	Signal time.Duration
	// Inhibit is the silence after which an inhibit lapses.
	Inhibit time.Duration
}

// Timeout converts seconds as a user gives them: 0 and infinity are both Never.
func Timeout(seconds float64) time.Duration {
	if seconds == 0 || seconds >= Never.Seconds() {
		return Never
	}
	return time.Duration(seconds*float64(time.Second) + 0.5)
}

// Or fills the time-outs that are zero from others.
func (t Timeouts) Or(others Timeouts) Timeouts {
	return Timeouts{cmp.Or(t.Command, others.Command), cmp.Or(t.Signal, others.Signal), cmp.Or(t.Inhibit, others.Inhibit)}
}

// Layout says which messages or columns make up a sample.
type Layout struct {
	// Readings is the topic that sets the pace. Each of its messages gives a sample,
	// but for those of another publisher, which hold none of its regular signals.
	Readings Input
	// Command is the twist or the Ackermann drive that the base really gets, if it gets any.
	Command Input
	// Rate is a model's, in readings a second, or zero before there is one.
	Rate float64
	// Frame is the frame of the velocities on Readings, or "" where unknown.
	Frame string
	// ByArrival times the readings by their arrival, since their stamps make no clock.
	ByArrival bool

	Signals []Source
	// A command that is named for a signal, with or without CommandPrefix, is that
	// signal's. The others are the controls.
	Commands []Source
	// Inhibit lists std_msgs/msg/Bool topics, such as an e-stop or a dock.
	Inhibit []string
	// Policies are the command topics behind the Disagreement signal.
	Policies []Input
	// Proposed, if it has a topic, is the policy that fills Sample.Proposed, and
	// Candidate is one on trial. A model keeps neither.
	Proposed, Candidate Input
	Timeouts            Timeouts

	// Definitions holds the .msg text, with its dependencies, of each type that is not built in.
	Definitions map[string]string
	// Columns maps time, episode and inhibit to the CSV columns that held them.
	Columns map[string]string
	// TimeUnit is that of a CSV file's time column, or zero for its default.
	TimeUnit time.Duration
}

// Describe returns what some sources are of.
func Describe(sources []Source) []ood.Signal {
	var signals []ood.Signal
	for _, s := range sources {
		signals = append(signals, s.Signal)
	}
	return signals
}

// Names lists the names of the measured signals, in order.
func (l Layout) Names() []string { return ood.Names(Describe(l.Signals)) }

// Commanded returns the name of the signal that a command would belong to.
func Commanded(command string) string { return strings.TrimPrefix(command, CommandPrefix) }

// Find returns the place of a signal in a list, or -1. A command is found with
// or without CommandPrefix.
func Find(list []Source, name string) int {
	return slices.IndexFunc(list, func(s Source) bool { return Commanded(s.Name) == Commanded(name) })
}

// Controls lists the commands that belong to no signal.
func (l Layout) Controls() []Source {
	return slices.DeleteFunc(slices.Clone(l.Commands), func(c Source) bool { return Find(l.Signals, c.Name) >= 0 })
}

// CommandEntries lists the source of each entry of Sample.Command. That of a signal which
// nobody commands is the zero Source, and the others have their signal's kind.
func (l Layout) CommandEntries() []Source {
	if len(l.Commands) == 0 {
		return nil
	}
	entries := make([]Source, len(l.Signals))
	for _, c := range l.Commands {
		if i := Find(l.Signals, c.Name); i >= 0 {
			c.Kind = l.Signals[i].Kind
			entries[i] = c
		}
	}
	return append(entries, l.Controls()...)
}

// Log returns a log of the layout's signals, with nothing in it yet.
func (l Layout) Log() ood.Log {
	return ood.Log{Signals: Describe(l.Signals), Controls: Describe(l.Controls())}
}

// StaleAfter is the silence after which a signal's value no longer counts. The
// rule is that of the readings, at the signal's own pace if that is slower.
func (l Layout) StaleAfter(s Source) time.Duration {
	period := s.Period.Seconds()
	if l.Rate > 0 {
		period = max(period, 1/l.Rate)
	}
	return Timeout(ood.Options{Timeout: cmp.Or(l.Timeouts.Signal, DefaultTimeout).Seconds()}.Gap(period))
}

// Moved returns the layout on other main topics, which may be of other types. What came from the old
// ones, or from columns, moves if it can. The new command asks for each velocity that has no other.
func (l Layout) Moved(readings, command Input) Layout {
	moved := l
	moved.Readings, moved.Command = readings, command
	moved.Signals, moved.Commands = slices.Clone(l.Signals), nil
	move := func(s Source, main Input) (Source, bool) {
		switch s.From {
		case Input{}:
			return s.MovedTo(main)
		case l.Readings:
			return s.MovedTo(readings)
		case l.Command:
			return s.MovedTo(command)
		}
		return s, true
	}
	for i, s := range l.Signals {
		if s, ok := move(s, readings); ok {
			moved.Signals[i] = s
		} else {
			moved.Signals[i].From = Input{}
		}
	}
	for _, c := range l.Commands {
		c, ok := move(c, command)
		if !ok {
			c.From = Input{}
		}
		// A velocity that the new type cannot ask for is simply not commanded.
		if ok || !IsStandard(c.Name) || Find(l.Signals, c.Name) < 0 {
			moved.Commands = append(moved.Commands, c)
		}
	}
	for _, c := range Expand(command) {
		if Find(l.Signals, c.Name) >= 0 && Find(moved.Commands, c.Name) < 0 {
			c.Name = CommandPrefix + c.Name
			moved.Commands = append(moved.Commands, c)
		}
	}
	return moved
}

// For returns the part of the layout that a model needs, in the model's order and with its descriptions.
func (l Layout) For(model ood.Info) Layout {
	pick := func(list []Source, signal ood.Signal) Source {
		var s Source
		if i := Find(list, signal.Name); i >= 0 {
			s = list[i]
		}
		s.Signal = signal
		return s
	}
	kept := l
	kept.Rate = model.Rate
	kept.Signals, kept.Commands = nil, nil
	for _, signal := range model.Signals {
		kept.Signals = append(kept.Signals, pick(l.Signals, signal))
		if i := Find(l.Commands, signal.Name); i >= 0 {
			kept.Commands = append(kept.Commands, pick(l.Commands, ood.Signal{Name: l.Commands[i].Name}))
		}
	}
	for _, control := range model.Controls {
		kept.Commands = append(kept.Commands, pick(l.Commands, control))
	}
	kept.Definitions = maps.Clone(l.Definitions)
	maps.DeleteFunc(kept.Definitions, func(name, _ string) bool {
		return !slices.ContainsFunc(slices.Concat(kept.Signals, kept.Commands), func(s Source) bool {
			return s.From.Type == name
		})
	})
	return kept
}

var safeName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// CheckName refuses what could not name a parameter and a column.
func CheckName(name string) error {
	if !safeName.MatchString(name) || len(name) > 128 {
		return fmt.Errorf("%.80q cannot name a signal: use up to 128 bytes of letters, digits and underscores, and no "+
			"digit first", name)
	}
	return nil
}
