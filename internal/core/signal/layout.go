package signal

import (
	"cmp"
	"fmt"
	"maps"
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
	// Disagreement names the feature that measures how far the commands on
	// Layout.Policies lie apart.
	Disagreement = "disagreement"
	// CommandPrefix and a feature's name make the name of its command.
	CommandPrefix = "cmd_"
)

// Feature is one signal, measured or commanded, and its source.
type Feature struct {
	Name string
	// From is empty for Layout.Readings, or for a command Layout.Command.
	From Input
	// Path is the field, such as "effort[left_wheel]". It is empty for a velocity
	// in the usual place for its message type.
	Path string
	// Unit is empty where it is unknown, or is a velocity's.
	Unit string
	// Period is the usual time between the values of a signal that is slow, or
	// that only some of its topic's messages hold. Otherwise it is zero.
	Period time.Duration
}

// Never is the time-out that does not expire.
const Never = 365 * 24 * time.Hour

// Timeouts are the silences after which a message no longer counts. Zero leaves
// one to the default.
type Timeouts struct {
	// Command is the base's own time-out, after which a command counts as zero. Zero
	// says that it is not known whether the base stops or holds its command.
	Command time.Duration
	// Feature is the silence after which a feature's topic is stale.
	Feature time.Duration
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
	return Timeouts{cmp.Or(t.Command, others.Command), cmp.Or(t.Feature, others.Feature), cmp.Or(t.Inhibit, others.Inhibit)}
}

// Motion says how the velocities are had from the readings' messages.
type Motion string

// The ways to the velocities.
const (
	BodyTwist  Motion = ""            // the twist as it stands
	WorldTwist Motion = "world_twist" // the twist, turned by the pose's orientation
	PoseChange Motion = "pose"        // the change of the pose since the message before
)

// Layout says which messages or columns make up a sample.
type Layout struct {
	// Readings is the topic that sets the pace: one sample for each message.
	Readings Input
	// Rate is a model's, in readings a second, or zero before there is one.
	Rate   float64
	Motion Motion
	// Frame is the frame of the velocities on Readings, or "" where unknown.
	Frame    string
	Features []Feature
	// Command is the topic of the commands that the base really gets. It commands
	// each velocity among the features that Commands leaves out.
	Command Input
	// Commands are named commands. One that is named for a feature, with or
	// without CommandPrefix, is that feature's. The others are the controls.
	Commands []Feature
	// Inhibit lists std_msgs/msg/Bool topics, such as an e-stop or a dock.
	Inhibit []string
	// Policies are the command topics behind the Disagreement feature.
	Policies []Input
	// Proposed, if it has a topic, is the policy that fills Sample.Proposed, and
	// Candidate is one on trial. A model keeps neither.
	Proposed, Candidate Input
	Timeouts            Timeouts
	// Definitions holds the .msg text, with its dependencies, of each type in
	// which a Path is read.
	Definitions map[string]string

	// Columns maps names of the plain CSV format to the columns that held them.
	Columns map[string]string
	// TimeUnit is that of a CSV file's time column, or zero for its default.
	TimeUnit time.Duration
}

// Names lists the names of the features, in order.
func (l Layout) Names() []string {
	names := make([]string, len(l.Features))
	for i, f := range l.Features {
		names[i] = f.Name
	}
	return names
}

// Commanded returns the name of the feature that a command would belong to.
func Commanded(command string) string { return strings.TrimPrefix(command, CommandPrefix) }

// Find returns the place of a signal in a list, or -1. A command is found with
// or without CommandPrefix.
func Find(list []Feature, name string) int {
	return slices.IndexFunc(list, func(f Feature) bool { return Commanded(f.Name) == Commanded(name) })
}

// HasCommands reports whether the samples carry any command.
func (l Layout) HasCommands() bool { return l.Command.Topic != "" || len(l.Commands) > 0 }

// Controls lists the commands that belong to no feature, as in Sample.Controls.
func (l Layout) Controls() []Feature {
	return slices.DeleteFunc(slices.Clone(l.Commands), func(c Feature) bool { return Find(l.Features, c.Name) >= 0 })
}

// Signals describes the features, and then the controls.
func (l Layout) Signals() ood.Signals {
	var signals ood.Signals
	for _, f := range l.Features {
		role := ood.RoleMeasured
		if Axis(f.Name) >= 0 {
			role = ood.RoleVelocity
		}
		signals = append(signals, ood.Signal{Name: f.Name, Unit: cmp.Or(f.Unit, UsualUnit(f.Name)), Role: role})
	}
	for _, c := range l.Controls() {
		signals = append(signals, ood.Signal{Name: c.Name, Unit: cmp.Or(c.Unit, UsualUnit(c.Name)), Role: ood.RoleControl})
	}
	return signals
}

// StaleAfter is the silence after which a feature's value no longer counts. The
// rule is that of the readings, at the feature's own pace if that is slower.
func (l Layout) StaleAfter(f Feature) time.Duration {
	period := f.Period.Seconds()
	if l.Rate > 0 {
		period = max(period, 1/l.Rate)
	}
	return Timeout(ood.Options{Timeout: cmp.Or(l.Timeouts.Feature, DefaultTimeout).Seconds()}.Gap(period))
}

// Directions words a feature's positive and negative commands. Usual says that
// any wheeled base can be told to move that way.
func Directions(name string) (words [2]string, usual bool) {
	switch name {
	case "vx":
		return [2]string{"driving forward", "reversing"}, true
	case "vy":
		return [2]string{"moving left", "moving right"}, false
	case "wz":
		return [2]string{"turning left", "turning right"}, true
	}
	return [2]string{"positive " + name, "negative " + name}, false
}

// UsualUnit is the unit that ROS gives a velocity or its command, or else "".
func UsualUnit(name string) string {
	if axis := Axis(Commanded(name)); axis >= 0 {
		return [...]string{"m/s", "rad/s"}[axis/3]
	}
	if Commanded(name) == Steering {
		return "rad"
	}
	return ""
}

// For returns the part of the layout that a model needs, in the model's order.
func (l Layout) For(model ood.Info) Layout {
	pick := func(list []Feature, name string) Feature {
		var f Feature
		if i := Find(list, name); i >= 0 {
			f = list[i]
		}
		f.Name = name
		return f
	}
	kept := l
	kept.Rate, kept.Features, kept.Commands = model.Rate, nil, nil
	for _, name := range model.Features {
		kept.Features = append(kept.Features, pick(l.Features, name))
		if i := Find(l.Commands, name); i >= 0 {
			kept.Commands = append(kept.Commands, l.Commands[i])
		}
	}
	for _, name := range model.Signals.Controls() {
		kept.Commands = append(kept.Commands, pick(l.Commands, name))
	}
	kept.Definitions = maps.Clone(l.Definitions)
	maps.DeleteFunc(kept.Definitions, func(name, _ string) bool {
		return !slices.ContainsFunc(slices.Concat(kept.Features, kept.Commands), func(f Feature) bool { return f.From.Type == name })
	})
	return kept
}

var safeName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// CheckName refuses what could not name a parameter and a column.
func CheckName(name string) error {
	if !safeName.MatchString(name) || len(name) > 128 {
		return fmt.Errorf("%.80q cannot name a signal: use up to 128 bytes of letters, digits and underscores, and no digit first", name)
	}
	return nil
}
