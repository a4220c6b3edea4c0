package logs

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// velocityField splits the name of an exported column, with slashes for dots,
// into what stands before the field, the field's path, and its axis.
var velocityField = regexp.MustCompile(
	`(?i)^(|.*?[^/]/)((?:twist/){0,2}(linear|angular)|angular_velocity)/([xyz])$`)

// exportedTopic says which columns of a CSV export hold one topic's fields. A
// field that was not exported has column -1.
type exportedTopic struct {
	topic
	prefix  string
	paths   []string
	columns []int          // of the paths
	byKey   map[string]int // the same, by fieldKey
	axes    []string       // the velocities among them
	joints
	frame int
	// A stamp is one number, or seconds and nanoseconds.
	stamp, seconds, nanoseconds int
}

// fieldKey is what the tools' spellings of one path have in common: data[2], data.2, data/2 and data_2.
func fieldKey(path string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, path)
}

// column finds the first of some paths that was exported. PlotJuggler puts a joint's name first.
func (t *exportedTopic) column(paths ...string) int {
	for _, path := range paths {
		array, item, _ := strings.Cut(path, "[")
		for _, key := range []string{fieldKey(path), fieldKey(item + array)} {
			if column, ok := t.byKey[key]; ok {
				return column
			}
		}
	}
	return -1
}

// exportedTopics finds the topics in a header. PlotJuggler puts the topic before
// each field; the other tools write one topic a file, which is named after it.
// Known lists prefixes that are sure to be topics.
func exportedTopics(names []string, file string, known ...string) []*exportedTopic {
	separators := strings.NewReplacer(".", "/", " ", "_")
	slashed := make([]string, len(names))
	for i, name := range names {
		slashed[i] = separators.Replace(ownUnit.ReplaceAllString(name, ""))
		prefix, _, _, found := splitField(slashed[i])
		if !found {
			prefix, _, found = strings.Cut(slashed[i], "header/stamp")
		}
		if match := jointField.FindStringSubmatch(slashed[i]); !found && match != nil {
			prefix, found = match[1], true
		}
		if found && (isAlone(prefix) || strings.Contains(name, "/")) {
			known = append(known, prefix)
		}
	}
	var topics []*exportedTopic
	for i, name := range slashed {
		prefix, found := topicPrefix(name, known)
		if !found {
			continue
		}
		k := slices.IndexFunc(topics, func(t *exportedTopic) bool { return strings.EqualFold(t.prefix, prefix) })
		if k < 0 {
			k, topics = len(topics), append(topics, &exportedTopic{prefix: prefix, byKey: map[string]int{}})
		}
		topics[k].addColumn(name, i)
	}
	for _, t := range topics {
		t.describe(file)
	}
	return topics
}

// isAlone reports whether a prefix names no topic, since the file has but one.
func isAlone(prefix string) bool { return prefix == "" || strings.EqualFold(prefix, "field/") }

// topicPrefix finds a column's topic: the longest known one, or else all before the last slash.
func topicPrefix(name string, known []string) (prefix string, found bool) {
	if slices.Contains([]string{"time", plotJugglerTime, rostopicTime}, strings.ToLower(name)) {
		return "", false
	}
	for _, p := range known {
		if len(p) >= len(prefix) && len(p) <= len(name) && strings.EqualFold(name[:len(p)], p) && (p != "" || name[0] != '/') {
			prefix, found = p, true
		}
	}
	if !found && strings.HasPrefix(name, "/") && path.Dir(name) != "/" {
		return name[:strings.LastIndex(name, "/")+1], true
	}
	return prefix, found
}

// splitField recognises a column that holds a velocity, a steering angle or a Bool's value.
func splitField(name string) (prefix, kind, field string, ok bool) {
	for _, f := range [][3]string{{"data", signal.Bool}, {"drive/speed", signal.AckermannDriveStamped, "vx"}} {
		if lower := strings.ToLower(name); len(lower) == len(name) && (lower == f[0] || strings.HasSuffix(lower, "/"+f[0])) {
			return name[:len(name)-len(f[0])], f[1], f[2], true
		}
	}
	match := velocityField.FindStringSubmatch(name)
	if match == nil {
		return "", "", "", false
	}
	if field = "w"; strings.EqualFold(match[3], "linear") {
		field = "v"
	}
	kinds := []string{signal.Twist, signal.TwistStamped, signal.Odometry}
	if kind = kinds[strings.Count(match[2], "/")]; match[3] == "" {
		kind = signal.Imu
	}
	return match[1], kind, field + strings.ToLower(match[4]), true
}

func (t *exportedTopic) addColumn(name string, column int) {
	path := strings.ReplaceAll(name[len(t.prefix):], "/", ".")
	if t.column(path) >= 0 {
		return
	}
	t.paths, t.columns, t.byKey[fieldKey(path)] = append(t.paths, path), append(t.columns, column), column
	prefix, kind, axis, ok := splitField(name)
	if !ok || len(prefix) != len(t.prefix) {
		return
	}
	if t.Type == "" || t.Type == signal.Bool {
		t.Type = kind
	}
	if axis != "" && !slices.Contains(t.axes, axis) {
		// bagpy shortens an Odometry's paths, so a velocity also goes by its name.
		t.axes, t.byKey[" "+axis] = append(t.axes, axis), column
	}
}

// describe completes a topic that has all its columns.
func (t *exportedTopic) describe(file string) {
	t.frame, t.stamp = t.column("child_frame_id"), t.column("header.stamp")
	t.seconds = t.column("header.stamp.sec", "header.stamp.secs")
	t.nanoseconds = t.column("header.stamp.nanosec", "header.stamp.nsecs", "header.stamp.nsec")
	// The fields do not tell an Odometry from a TwistWithCovarianceStamped, whose
	// twist is in the header's frame. With no child frame, none is claimed.
	if t.frame >= 0 && len(t.axes) > 0 {
		t.Type = signal.Odometry
	} else if t.Type != signal.Odometry && len(t.axes) > 0 {
		t.frame = t.column("header.frame_id")
	}
	if t.Topic = "/" + strings.Trim(t.prefix, "/"); isAlone(t.prefix) {
		t.Topic, t.file = topicOfFile(file), file
	}
	t.findJoints()
	for _, part := range signal.Expand(t.Input) {
		if slices.Contains(t.axes, part.Name) {
			t.byKey[fieldKey(part.Path)] = t.byKey[" "+part.Name]
		}
		if t.column(part.Path) >= 0 {
			t.parts = append(t.parts, part)
		}
	}
	t.recorded = cmp.Or(t.Type, "csv")
}

// topicOfFile undoes bagpy's naming: /robot/cmd_vel is in robot-cmd_vel.csv.
func topicOfFile(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return "/" + strings.Trim(strings.ReplaceAll(stem, "-", "/"), "/")
}
