package logs

import (
	"fmt"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// obviousReadings picks the velocities: /odom, or else the only Odometry, or
// else the only twist that is no command, or else the only Imu. A better kind
// that is declared but empty is an error, and no reason to take a worse one.
func (l topicList) obviousReadings() (topic, error) {
	usable := l.where(readingsRole().fits)
	if odom := usable.filled().named("/odom"); len(odom) > 0 {
		return odom.busiest(), nil
	}
	twists := usable.where(func(t topic) bool { return t.Type != signal.Imu && !t.looksLikeCommand() })
	for _, kind := range []topicList{usable.ofType(signal.Odometry), twists, usable.ofType(signal.Imu)} {
		if len(kind) > 0 {
			return kind.onlyReadings()
		}
	}
	if odom := l.named("/odom"); len(odom) > 0 {
		return l.find("/odom", readingsRole())
	}
	if len(usable) > 0 {
		return topic{}, fmt.Errorf("there are commands but no measured velocities: %s; if one of them is measured, name it with --odom", usable)
	}
	return topic{}, fmt.Errorf("no topic holds velocities (Odometry, Twist, TwistStamped, TwistWithCovarianceStamped or Imu); "+
		"name a pose with --odom, or other signals with --signal (see `oodctl inspect --fields`); the topics are: %s", l)
}

// onlyReadings returns the one topic with messages. Of one robot's several, the
// one called odom wins, as /odom does where there is no namespace.
func (l topicList) onlyReadings() (topic, error) {
	filled := l.filled()
	if len(filled) == 0 {
		return topic{}, fmt.Errorf("the topics for velocities are empty, with no messages on %s; name another with --odom", l)
	}
	if len(filled) == 1 {
		return filled[0], nil
	}
	if odom := filled.endingLike("odom"); len(odom) == 1 {
		space := namespace(odom[0].Topic)
		if outside := filled.where(func(t topic) bool { return !strings.HasPrefix(fullName(t.Topic), space) }); len(outside) == 0 {
			return odom[0], nil
		}
	}
	return topic{}, fmt.Errorf("several topics hold velocities: %s; choose one with --odom", filled)
}

// obviousCommands lists the best candidates for the command behind some
// readings: the nearest cmd_vel, or else all that are named as commands are.
func (l topicList) obviousCommands(readings topic) topicList {
	usable := l.where(commandRole("--cmd").fits).filled()
	for _, name := range []string{"cmd_vel_base", "cmd_vel"} { // the first is where our own mux is documented to publish
		if nearest := usable.nearest(name, readings); len(nearest) > 0 {
			return topicList{nearest.busiest()}
		}
	}
	return usable.where(topic.looksLikeCommand)
}
