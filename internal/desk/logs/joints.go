package logs

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
)

var (
	// jointField matches an exported column of a joint topic, with slashes for dots, and takes the topic.
	// PlotJuggler may put a joint's name before the field, and the other tools an index after it.
	jointField = regexp.MustCompile(
		`^(.*joint[^/]*/)(?:[^/]+/(?:position|velocity|effort)|(?:name|position|velocity|effort)\W?\d+\]?)$`)
	nameFirst = regexp.MustCompile(`^(.+)\.(position|velocity|effort)$`)
	arrayItem = regexp.MustCompile(`^(.*?)[._\[]?(\d+)\]?$`)
	// quoted matches each name in a list that is printed in one cell.
	quoted = regexp.MustCompile(`['"]([^'"]+)['"]`)
)

// joints finds the items of an exported topic's arrays by name. Each row may name others,
// as where several publishers share the topic.
type joints struct {
	// nameColumns hold one name each, in order, or the first holds them all.
	nameColumns []int
	// arrays maps the path of each array to the columns of its items, by index.
	arrays map[string]map[int]int
	// names lists all that were seen, and usual is the first at each index.
	names, usual []string
	// varies is set if an index has had several names.
	varies bool
}

// findJoints sorts out the topic's columns, and spells their paths as a bag does.
func (t *exportedTopic) findJoints() {
	t.arrays = map[string]map[int]int{}
	isJoints := t.Type == "" && strings.Contains(t.Topic, "joint")
	for i, path := range t.paths {
		if match := nameFirst.FindStringSubmatch(path); match != nil && isJoints {
			t.paths[i], t.Type = match[2]+"["+match[1]+"]", jointState
		} else if match := arrayItem.FindStringSubmatch(path); match != nil {
			index, _ := strconv.Atoi(match[2]) // one that overflows is never asked for
			if t.arrays[match[1]] == nil {
				t.arrays[match[1]] = map[int]int{}
			}
			t.arrays[match[1]][index] = t.columns[i]
		}
	}
	for _, array := range []string{"name", "names", "joint_names"} {
		for _, index := range slices.Sorted(maps.Keys(t.arrays[array])) {
			t.nameColumns = append(t.nameColumns, t.arrays[array][index])
		}
		if column := t.column(array); column >= 0 {
			t.nameColumns = []int{column}
		}
		delete(t.arrays, array)
	}
	if t.Type == "" && t.nameColumns != nil && t.arrays["position"] != nil ||
		t.Type == "" && isJoints && len(t.arrays) > 0 {
		t.Type = jointState
	}
}

// namesIn returns the names in a row, by index. Those that it lacks are "".
func (j *joints) namesIn(cell func(column int) string) (names []string) {
	for _, column := range j.nameColumns {
		text := cell(column)
		if !strings.HasPrefix(text, "[") {
			names = append(names, strings.Trim(text, `"'`))
			continue
		}
		for _, match := range quoted.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// note takes the names of each row in turn.
func (j *joints) note(names []string) {
	for i, name := range names {
		if i == len(j.usual) {
			j.usual = append(j.usual, "")
		}
		if name != "" && !slices.Contains(j.names, name) && len(j.names) < msgdef.MaxFields {
			j.names = append(j.names, strings.Clone(name))
		}
		if j.usual[i] == "" {
			j.usual[i] = strings.Clone(name)
		}
		j.varies = j.varies || name != "" && name != j.usual[i]
	}
}

// byName splits a path such as effort[left], if it is that of a named item.
func (j *joints) byName(path string) (items map[int]int, name string) {
	array, item, _ := strings.Cut(strings.TrimSuffix(path, "]"), "[")
	if !slices.Contains(j.names, item) {
		return nil, ""
	}
	return j.arrays[array], item
}

// isItem reports whether a column holds an item of an array that has names.
func (j *joints) isItem(column int) bool {
	for _, items := range j.arrays {
		if len(j.names) > 0 && slices.Contains(slices.Collect(maps.Values(items)), column) {
			return true
		}
	}
	return false
}

// namedPaths lists every item of every array by its name.
func (j *joints) namedPaths() (paths []string) {
	for _, array := range slices.Sorted(maps.Keys(j.arrays)) {
		for _, name := range j.names {
			paths = append(paths, array+"["+name+"]")
		}
	}
	return paths
}
