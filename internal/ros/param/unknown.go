package param

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// slip is the most letters by which a misspelt name is taken to differ from the right one.
const slip = 2

// Addressed returns the names in the sections that are keyed by the node's own name, as
// "/**/ood_mux" is. Those of a section such as "/**" may be any node's.
func (f File) Addressed(node string) (names []string) {
	for _, s := range f.sections {
		if matches(s.nodes, node) && !strings.HasSuffix(s.nodes, "*") {
			values := Values{}
			_ = values.collect("", s.parameters) // For reports what cannot be read
			names = slices.AppendSeq(names, maps.Keys(values))
		}
	}
	return names
}

// Refuse returns an error that names each of the unknown parameters that was meant for
// the table's node: one that was addressed to it, or that is a slip away from one of
// its dotted names. A plain name that is so near, such as wheel_base, may be another node's.
func (t Table) Refuse(unknown, addressed []string) error {
	var errs []error
	for _, name := range unknown {
		distance := func(known string) int { return levenshtein.ComputeDistance(name, known) }
		nearest := slices.MinFunc(t.Names(), func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
		misspelt := strings.Contains(nearest, ".") && distance(nearest) <= slip
		if misspelt || slices.Contains(addressed, name) && !ofROS(name) {
			errs = append(errs, fmt.Errorf("there is no parameter %s; the nearest is %s", name, nearest))
		}
	}
	return errors.Join(errs...)
}

// ofROS reports whether ROS 2's client libraries declare a parameter for their nodes,
// so that a launch file may give it to any.
func ofROS(name string) bool {
	return name == "start_type_description_service" || strings.HasPrefix(name, "qos_overrides.")
}
