package logs

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// commandName matches the names that people give to command topics.
var commandName = regexp.MustCompile(`(?i)cmd|command|teleop|joy_vel|key_vel|/reference(_unstamped)?$`)

// role is what a topic is wanted for.
type role struct {
	what  string // for messages
	flag  string
	types []string // nil for any
}

func readingsRole() role {
	return role{"velocities", "--odom", []string{
		signal.Odometry, signal.Twist, signal.TwistStamped, signal.TwistWithCovarianceStamped, signal.Imu,
	}}
}

func commandRole(flag string) role {
	return role{"commands", flag, signal.CommandTypes()}
}

func inhibitRole() role { return role{"an inhibit", "--inhibit", []string{signal.Bool}} }

func (o role) fits(t topic) bool { return o.types == nil || slices.Contains(o.types, t.Type) }

// fullName gives a topic the leading slash that users and ROS 1 may omit.
func fullName(name string) string { return "/" + strings.TrimPrefix(name, "/") }

// namespace is a topic's full name up to and with its last slash.
func namespace(name string) string {
	space, _ := path.Split(fullName(name))
	return space
}

// answersTo reports whether a name means this topic, or the file that holds it.
func (t topic) answersTo(name string) bool {
	if t.Topic == "" {
		return false
	}
	if t.file != "" && (filepath.Base(name) == filepath.Base(t.file) || topicOfFile(name) == t.Topic) {
		return true
	}
	return fullName(name) == fullName(t.Topic)
}

func (t topic) looksLikeCommand() bool {
	ackermann := t.Type == signal.AckermannDrive || t.Type == signal.AckermannDriveStamped
	return ackermann || signal.IsCommand(t.Type) && commandName.MatchString(t.Topic)
}

func (t topic) String() string { return fmt.Sprintf("%s (%s)", t.Topic, path.Base(t.recorded)) }

// topicList is some of a recording's topics.
type topicList []topic

func (l topicList) where(keep func(topic) bool) topicList {
	return slices.DeleteFunc(slices.Clone(l), func(t topic) bool { return !keep(t) })
}

func (l topicList) filled() topicList { return l.where(func(t topic) bool { return t.count > 0 }) }

func (l topicList) ofType(messageType string) topicList {
	return l.where(func(t topic) bool { return t.Type == messageType })
}

func (l topicList) named(name string) topicList {
	return l.where(func(t topic) bool { return t.answersTo(name) })
}

// endingLike keeps the topics that differ from a name by a namespace at most.
func (l topicList) endingLike(name string) topicList {
	return l.where(func(t topic) bool { return path.Base(t.Topic) == path.Base(name) })
}

// nearest finds a name in the namespace of a topic, or the closest one around it.
func (l topicList) nearest(name string, to topic) topicList {
	for space := path.Dir(fullName(to.Topic)); ; space = path.Dir(space) {
		if found := l.named(path.Join(space, name)); len(found) > 0 || space == "/" {
			return found
		}
	}
}

// busiest picks among the types that were published under one name.
func (l topicList) busiest() topic {
	return slices.MaxFunc(l, func(a, b topic) int { return cmp.Compare(a.count, b.count) })
}

func (l topicList) String() string {
	const most = 20 // a robot may have hundreds
	var names []string
	for _, t := range l[:min(len(l), most)] {
		names = append(names, t.String())
	}
	if len(l) > most {
		names = append(names, fmt.Sprintf("%d more", len(l)-most))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// find returns the topic that a user named for a role.
func (l topicList) find(name string, as role) (topic, error) {
	named := l.named(name)
	fitting := named.where(as.fits)
	switch {
	case len(named) == 0:
		return topic{}, fmt.Errorf("%s: there is no topic %s; the candidates are: %s", as.flag, name, l.where(as.fits).filled())
	case len(fitting) == 0:
		return topic{}, fmt.Errorf("%s: %s has the wrong type, %s; %s can come from %s",
			as.flag, name, named[0].recorded, as.what, strings.Join(as.types, ", "))
	case len(fitting.filled()) == 0:
		return topic{}, fmt.Errorf("%s: %s is empty: it has no messages", as.flag, name)
	}
	return fitting.busiest(), nil
}
