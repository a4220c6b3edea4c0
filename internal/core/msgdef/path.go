package msgdef

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// nameArrays are the fields whose strings name the items of the arrays beside and below them.
var nameArrays = []string{"name", "names", "joint_names", "interface_names"}

// step is one part of a path, resolved.
type step struct {
	field int
	// An array's item has an index, or else a key.
	index int
	key   string
	// The key is looked up in the field names of the type that holds the step at scope.
	scope, names int
}

var pathPart = regexp.MustCompile(`^(\w+)(?:\[([^\]]+)\])?(\.|$)`)

// resolve follows a path to a number or a string, whose field it returns.
func (t *Type) resolve(path string) (steps []step, last field, err error) {
	var holders []*Type
	var unit string
	for holder, rest := t, path; ; holder = last.nested {
		match := pathPart.FindStringSubmatch(rest)
		if match == nil || holder == nil || holder.find(match[1]) < 0 {
			return nil, last, t.wrongPath(path, "has no field")
		}
		s := step{field: holder.find(match[1])}
		last, holders, rest = holder.fields[s.field], append(holders, holder), rest[len(match[0]):]
		if own := unitOf(holder, last); own != "" {
			unit = own
		}
		if problem := s.choose(last, match[2], holders); problem != "" {
			return nil, last, t.wrongPath(path, problem)
		}
		if steps = append(steps, s); match[3] == "" {
			last.unit = unit
			return steps, last, nil
		}
	}
}

// choose sets the item that stands in brackets, or says what is wrong with it.
func (s *step) choose(f field, item string, holders []*Type) (problem string) {
	index, err := strconv.Atoi(item)
	switch {
	case f.length == single && item != "":
		return "has no array for"
	case f.length == single:
		return ""
	case item == "":
		return "needs an index or a name, in brackets, for the array in"
	case err == nil && (index < 0 || f.length != sequence && index >= f.length):
		return "has too short an array for"
	case err == nil:
		s.index = index
		return ""
	}
	for scope, holder := range slices.Backward(holders) {
		if names := holder.nameArray(); names >= 0 {
			s.key, s.scope, s.names = strings.Trim(item, `"'`), scope, names
			return ""
		}
	}
	return "has no array of names in which to look up"
}

func (t *Type) nameArray() int {
	return slices.IndexFunc(t.fields, func(f field) bool {
		return f.kind == kindString && f.length != single && slices.Contains(nameArrays, f.name)
	})
}

func (t *Type) wrongPath(path, problem string) error {
	return fmt.Errorf("%s %s %.200s; its numbers are: %.2000s", t.Name, problem, path, strings.Join(t.outline(""), ", "))
}

// outline lists the numeric fields, with a stand-in for the items of an array.
func (t *Type) outline(prefix string) (paths []string) {
	for _, f := range t.fields {
		path := prefix + f.name
		switch {
		case f.length > 0:
			path += fmt.Sprintf("[0..%d]", f.length-1)
		case f.length == sequence && t.nameArray() >= 0:
			path += "[NAME]"
		case f.length == sequence:
			path += "[INDEX]"
		}
		if f.nested != nil {
			paths = append(paths, f.nested.outline(path+".")...)
		} else if f.kind.size() > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// Unit checks that a path leads to a number, and returns its unit, if that is known.
func (t *Type) Unit(path string) (string, error) {
	_, f, err := t.resolve(path)
	if err == nil && f.kind.size() == 0 {
		err = t.wrongPath(path, "has no number at")
	}
	return f.unit, err
}

// LongestListed is the longest array of which Paths lists more than the first item.
const LongestListed = 64

// Paths lists the numbers in one message. An item has its name where it has one.
func (t *Type) Paths(payload []byte) ([]string, error) {
	w := walker{names: map[instance][]string{}}
	for range 2 { // the names may follow their arrays
		w.open(t, payload)
		w.paths = nil
		w.walk(t, "", nil, true)
		if err := w.close(t); err != nil {
			return nil, err
		}
	}
	return w.paths, nil
}

type walker struct {
	reader
	paths []string
	names map[instance][]string
}

// instance is one value of a type, by where it begins in the message.
type instance struct {
	of    *Type
	start int
}

func (w *walker) walk(t *Type, prefix string, names []string, listed bool) {
	if len(t.fields) == 0 && !w.ros1 {
		w.take(1, 1)
	}
	nameArray, here := t.nameArray(), instance{t, w.pos}
	if nameArray >= 0 {
		names = w.names[here]
	}
	for k, f := range t.fields {
		n := w.length(f.length, f.kind)
		var texts []string
		for i, before := 0, -1; i < n && w.err == nil && w.pos != before; i++ {
			var path string
			shown := listed && (i == 0 || n <= LongestListed) && len(w.paths) < MaxFields
			if before = w.pos; shown {
				path = prefix + f.name + itemOf(f, i, n, names)
			}
			switch size := f.kind.size(); {
			case f.nested != nil:
				w.walk(f.nested, path+".", names, shown)
			case size == 0:
				texts = append(texts, string(w.text(f.kind)))
			case shown:
				w.take(size, size)
				w.paths = append(w.paths, path)
			default:
				w.take((n-i)*size, size)
				i = n
			}
		}
		if k == nameArray && listed {
			w.names[here] = texts
		}
	}
}

// itemOf returns the brackets for an item, with its name if a path could hold that.
func itemOf(f field, i, n int, names []string) string {
	if f.length == single {
		return ""
	}
	if len(names) == n {
		name := names[i]
		if _, err := strconv.Atoi(name); err != nil && name != "" && !strings.ContainsAny(name, `]"'`) && slices.Index(names, name) == i {
			return "[" + name + "]"
		}
	}
	return "[" + strconv.Itoa(i) + "]"
}
