package logs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/logs/table"
	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// velocityField splits the name of an exported column, with slashes for dots,
// into what stands before the field, the field's path, and its axis.
var velocityField = regexp.MustCompile(
	`(?i)^(|.*?[^/]/)((?:twist/){0,2}(linear|angular)|angular_velocity)/([xyz])$`)

// exportedTopic says which columns of a CSV export hold one topic's fields. A
// field that was not exported has column -1.
type exportedTopic struct {
	topic
	velocity [6]int
	set      int // of a Bool
	frame    int
	// A stamp is one number, or seconds and nanoseconds.
	stamp, seconds, nanoseconds int
}

// exportedTopics finds the topics in a header. PlotJuggler puts the topic before
// each field; the other tools write one topic a file, which is named after it.
func exportedTopics(names []string, path string) []*exportedTopic {
	separators := strings.NewReplacer(".", "/", " ", "_")
	columns := map[string]int{}
	slashed := make([]string, len(names))
	for i, name := range names {
		slashed[i] = separators.Replace(ownUnit.ReplaceAllString(name, ""))
		columns[strings.ToLower(slashed[i])] = i
	}
	var topics []*exportedTopic
	byPrefix := map[string]*exportedTopic{}
	for i, name := range slashed {
		prefix, kind, axis, ok := splitField(name)
		alone := prefix == "" || strings.EqualFold(prefix, "field/")
		if !ok || !alone && !strings.Contains(names[i], "/") {
			continue
		}
		t := byPrefix[strings.ToLower(prefix)]
		if t == nil {
			t = newExportedTopic(prefix, kind, columns)
			if alone {
				t.Topic, t.file = topicOfFile(path), path
			}
			topics, byPrefix[strings.ToLower(prefix)] = append(topics, t), t
		}
		if kind == signal.Bool {
			t.set = i
		} else if t.velocity[axis] < 0 {
			t.velocity[axis], t.axes = i, append(t.axes, signal.Axes()[axis])
		}
	}
	return topics
}

// splitField recognises a column that holds a velocity or a Bool's value.
func splitField(name string) (prefix, kind string, axis int, ok bool) {
	if lower := strings.ToLower(name); lower == "data" || strings.HasSuffix(lower, "/data") {
		return name[:len(name)-len("data")], signal.Bool, 0, true
	}
	match := velocityField.FindStringSubmatch(name)
	if match == nil {
		return "", "", 0, false
	}
	if axis = strings.Index("xyz", strings.ToLower(match[4])); !strings.EqualFold(match[3], "linear") {
		axis += 3
	}
	kinds := []string{signal.Twist, signal.TwistStamped, signal.Odometry}
	if kind = kinds[strings.Count(match[2], "/")]; match[3] == "" {
		kind = signal.Imu
	}
	return match[1], kind, axis, true
}

func newExportedTopic(prefix, kind string, columns map[string]int) *exportedTopic {
	column := func(fields ...string) int {
		for _, field := range fields {
			if i, ok := columns[strings.ToLower(prefix)+field]; ok {
				return i
			}
		}
		return -1
	}
	t := &exportedTopic{
		velocity: [6]int{-1, -1, -1, -1, -1, -1}, set: -1,
		frame:       column("child_frame_id"),
		stamp:       column("header/stamp"),
		seconds:     column("header/stamp/sec", "header/stamp/secs"),
		nanoseconds: column("header/stamp/nanosec", "header/stamp/nsecs", "header/stamp/nsec"),
	}
	// The fields do not tell an Odometry from a TwistWithCovarianceStamped, whose
	// twist is in the header's frame. With no child frame, none is claimed.
	if t.frame >= 0 && kind != signal.Bool {
		kind = signal.Odometry
	} else if kind != signal.Odometry {
		t.frame = column("header/frame_id")
	}
	t.Topic, t.Type, t.recorded = "/"+strings.Trim(prefix, "/"), kind, kind
	return t
}

// topicOfFile undoes bagpy's naming: /robot/cmd_vel is in robot-cmd_vel.csv.
func topicOfFile(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return "/" + strings.Trim(strings.ReplaceAll(stem, "-", "/"), "/")
}

// inRow reports whether the current row holds a message of this topic.
func (t *exportedTopic) inRow(rows *table.Reader) bool {
	return rows.Cell(t.set) != "" || slices.ContainsFunc(t.velocity[:], func(column int) bool { return rows.Cell(column) != "" })
}

// message reads the current row. A stamp in one column counts stampUnit.
func (t *exportedTopic) message(rows *table.Reader, stampUnit time.Duration) (m signal.Message, err error) {
	if t.Type == signal.Bool {
		m.Set, err = rows.Bool(t.set)
		return m, err
	}
	for axis, column := range t.velocity {
		if column < 0 {
			continue
		}
		if m.Velocity[axis], err = rows.Number(column); err != nil {
			return m, err
		}
	}
	m.Frame = strings.Trim(rows.Cell(t.frame), `"'`)
	if rows.Cell(t.seconds) != "" && rows.Cell(t.nanoseconds) != "" {
		if m.Stamp, err = rows.Time(t.seconds, time.Second); err != nil {
			return m, err
		}
		nanoseconds, err := rows.Time(t.nanoseconds, time.Nanosecond)
		m.Stamp += nanoseconds
		return m, err
	}
	if rows.Cell(t.stamp) != "" {
		m.Stamp, err = rows.Time(t.stamp, stampUnit)
	}
	return m, err
}
