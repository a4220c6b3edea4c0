// Package msgdef reads numbers out of serialised ROS messages of any type. It
// parses the type's .msg definition, of ROS 1 or ROS 2, and compiles field paths
// into a plan of skips and reads.
package msgdef

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The limits on a definition. The largest types of ROS 2 and PX4 need a tenth of each.
const (
	// MaxText bounds a definition with its dependencies, in bytes.
	MaxText = 1 << 20
	// MaxDepth bounds the nesting of types.
	MaxDepth = 32
	// MaxFields bounds the fields of a type and of all that it nests, an array counting once.
	MaxFields = 1 << 14
	// MaxArray bounds the length of a fixed array.
	MaxArray = 1 << 24
)

// kind is a primitive type, or nested.
type kind uint8

const (
	kindNested kind = iota
	kindString
	kindWString
	kindBool
	kindInt8
	kindUint8
	kindInt16
	kindUint16
	kindInt32
	kindUint32
	kindFloat32
	kindInt64
	kindUint64
	kindFloat64
)

var kindNames = [...]string{"", "string", "wstring", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "int64", "uint64", "float64"}

// size is that of a number, and zero for what is none.
func (k kind) size() int { return int([...]uint8{0, 0, 0, 1, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8}[k]) }

// The lengths of a field that is no fixed array.
const (
	single   = 0
	sequence = -1
)

type field struct {
	name, unit string
	kind       kind
	nested     *Type
	length     int
}

// Type is a message type, with all that it nests.
type Type struct {
	// Name is as in ROS 2, such as "sensor_msgs/msg/Imu".
	Name   string
	ros1   bool
	fields []field
	// Of the type and all that it nests:
	depth, weight int
}

const (
	headerType   = "std_msgs/msg/Header"
	timeType     = "builtin_interfaces/msg/Time"
	durationType = "builtin_interfaces/msg/Duration"
)

// FullName spells a type as ROS 2 does, where ROS 1 and definitions leave out "msg".
func FullName(name string) string {
	if strings.Count(name, "/") == 1 {
		return strings.Replace(name, "/", "/msg/", 1)
	}
	return name
}

var (
	typeName = regexp.MustCompile(`^\w+/\w+/\w+$`)
	// A field is a type, a bound on a string, an array, a name, and a default or a constant's value.
	fieldLine = regexp.MustCompile(`^([\w/]+)(?:<=\d+)?(\[(<=)?(\d*)\])?\s+([A-Za-z_]\w*)\s*(=|\s|$|[-+"'\[])`)
	// rosidl takes a unit from square brackets in a field's comment.
	unitInComment = regexp.MustCompile(`\[([^\d,\[\]@][^,\[\]]{0,11})\]`)
)

// parser turns the sources of types into Types.
type parser struct {
	library Library
	ros1    bool
	sources map[string]string
	types   map[string]*Type // nil while it is being parsed
	size    int
}

// split divides a definition into the sources of its types.
func split(name, text string) map[string]string {
	sources := map[string]string{}
	var start, at int
	for line := range strings.Lines(text) {
		if next, ok := strings.CutPrefix(line, "MSG: "); ok {
			sources[name], name, start = text[start:at], FullName(strings.TrimSpace(next)), at+len(line)
		}
		at += len(line)
	}
	sources[name] = text[start:]
	return sources
}

func (p *parser) add(name, text string) error {
	if p.size += len(text); p.size > MaxText {
		return fmt.Errorf("it is longer than the limit of %d bytes", MaxText)
	}
	for name, source := range split(name, text) {
		if _, known := p.sources[name]; !known {
			p.sources[name] = source
		}
	}
	return nil
}

func (p *parser) parse(name string, depth int) (*Type, error) {
	t, seen := p.types[name]
	switch {
	case seen && t == nil:
		return nil, fmt.Errorf("%s contains itself", name)
	case depth >= MaxDepth || seen && depth+t.depth > MaxDepth:
		return nil, fmt.Errorf("its types nest deeper than the limit of %d", MaxDepth)
	case seen:
		return t, nil
	case !typeName.MatchString(name):
		return nil, fmt.Errorf("%.100q is not the name of a type", name)
	}
	if _, known := p.sources[name]; !known {
		text, err := p.library.source(name)
		if err == nil {
			err = p.add(name, text)
		}
		if err != nil {
			return nil, err
		}
	}
	p.types[name], t = nil, &Type{Name: name, ros1: p.ros1, depth: 1}
	for line := range strings.Lines(p.sources[name]) {
		if err := p.parseLine(t, line, depth); err != nil {
			return nil, err
		}
	}
	if p.ros1 && name == headerType && t.find("seq") < 0 { // the source was one of ROS 2
		t.fields = slices.Insert(t.fields, 0, field{name: "seq", kind: kindUint32})
	}
	p.types[name] = t
	return t, nil
}

func (p *parser) parseLine(t *Type, line string, depth int) error {
	code, comment, _ := strings.Cut(line, "#")
	if code = strings.TrimSpace(code); strings.Trim(code, "=") == "" {
		return nil
	}
	match := fieldLine.FindStringSubmatch(code)
	if match == nil {
		return fmt.Errorf("%s has the line %.100q, which is no field and no constant", t.Name, code)
	}
	if match[6] == "=" {
		return nil
	}
	f := field{name: match[5]}
	if t.find(f.name) >= 0 {
		return fmt.Errorf("%s has two fields named %s", t.Name, f.name)
	}
	if unit := unitInComment.FindStringSubmatch(comment); unit != nil {
		f.unit = unit[1]
	}
	if match[2] != "" {
		f.length = sequence
	}
	if match[3] == "" && match[4] != "" {
		if f.length, _ = strconv.Atoi(match[4]); f.length < 1 || f.length > MaxArray {
			return fmt.Errorf("%s.%s has a length outside 1 to %d", t.Name, f.name, MaxArray)
		}
	}
	if name := p.resolve(t.Name, match[1]); slices.Contains(kindNames[1:], name) {
		f.kind = kind(slices.Index(kindNames[:], name))
	} else {
		var err error
		if f.nested, err = p.parse(name, depth+1); err != nil {
			return err
		}
		t.depth, t.weight = max(t.depth, f.nested.depth+1), t.weight+f.nested.weight
	}
	if t.weight++; t.weight > MaxFields {
		return fmt.Errorf("%s has more fields than the limit of %d", t.Name, MaxFields)
	}
	t.fields = append(t.fields, f)
	return nil
}

// resolve gives the primitive or the full name that a word means within a type.
func (p *parser) resolve(within, word string) string {
	switch {
	case word == "byte" && p.ros1:
		return "int8"
	case word == "byte" || word == "char":
		return "uint8"
	case word == "time":
		return timeType
	case word == "duration":
		return durationType
	case slices.Contains(kindNames[1:], word) || strings.Contains(word, "/"):
		return FullName(word)
	}
	pkg, _, _ := strings.Cut(within, "/")
	name := pkg + "/msg/" + word
	if _, own := p.sources[name]; word == "Header" && !own {
		return headerType
	}
	return name
}

func (t *Type) find(name string) int {
	return slices.IndexFunc(t.fields, func(f field) bool { return f.name == name })
}

// Text is the definition as ROS 2 would record it, without constants and
// comments, and with its dependencies.
func (t *Type) Text() string {
	var text strings.Builder
	short := func(t *Type) string { return strings.Replace(t.Name, "/msg/", "/", 1) }
	for i, types := 0, []*Type{t}; i < len(types); i++ {
		if i > 0 {
			fmt.Fprintf(&text, "%s\nMSG: %s\n", strings.Repeat("=", 80), short(types[i]))
		}
		for _, f := range types[i].fields {
			if t.ros1 && types[i].Name == headerType && f.name == "seq" {
				continue
			}
			word := kindNames[f.kind]
			if f.nested != nil {
				if word = short(f.nested); !slices.Contains(types, f.nested) {
					types = append(types, f.nested)
				}
			}
			if f.length == sequence {
				word += "[]"
			} else if f.length != single {
				word += fmt.Sprintf("[%d]", f.length)
			}
			fmt.Fprintln(&text, word, f.name)
		}
	}
	return text.String()
}
