package param

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// sectionKey is the key under which a node's parameters stand.
const sectionKey = "ros__parameters"

// The limits of a parameter file. They are far above any model, and bound the
// memory that a wrong file can take.
const (
	MaxFileSize = 16 << 20
	// maxItems counts the marks that may start a value, such as commas and line breaks.
	maxItems = 1_000_000
	maxDepth = 32
	// maxName is the length of a key, with the keys that it stands under.
	maxName = 256
)

// File is a ROS 2 parameter file.
type File struct {
	documents []*yaml.Node
	sections  []section
}

type section struct {
	nodes      string // such as "/robot1/ood_mux" or "/**"
	parameters *yaml.Node
}

// ReadFile parses the parameter file at path.
func ReadFile(path string) (File, error) {
	source, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer source.Close()
	data, err := io.ReadAll(io.LimitReader(source, MaxFileSize+1))
	if err != nil {
		return File{}, err
	}
	file, err := Parse(data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Parse finds the sections of a parameter file. Their values are read by For, so
// that a mistake in another node's section stops no node of ours.
func Parse(data []byte) (File, error) {
	if err := checkText(data); err != nil {
		return File{}, err
	}
	var file File
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return file, nil
		} else if err != nil {
			return File{}, err
		}
		if err := checkNesting(document.Content[0], 0, 0); err != nil {
			return File{}, err
		}
		if err := file.findSections("", document.Content[0]); err != nil {
			return File{}, err
		}
		file.documents = append(file.documents, &document)
	}
}

func checkText(data []byte) error {
	var items int
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
		items += bytes.Count(data, []byte(mark))
	}
	switch {
	case bytes.Contains(data, []byte{0, 0, 0}): // which not even UTF-16 has
		return errors.New("it is a binary file, such as a bag, and a model or a parameter file is YAML text")
	case len(data) > MaxFileSize:
		return fmt.Errorf("it is too large for a model or a parameter file: the limit is %d MiB", MaxFileSize>>20)
	case items > maxItems:
		return fmt.Errorf("it has too many values for a model or a parameter file: the limit is %d", maxItems)
	}
	return nil
}

// checkNesting is given how deep a node lies, and the length of its full name.
func checkNesting(node *yaml.Node, depth, name int) error {
	if depth > maxDepth || name > maxName {
		return fmt.Errorf("line %d: it is nested too deeply, or a name is too long: the limits are %d levels and %d bytes", node.Line, maxDepth, maxName)
	}
	for i, child := range node.Content {
		key := 0
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = len(node.Content[i-1].Value)
		}
		if err := checkNesting(child, depth+1, name+key); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) findSections(name string, node *yaml.Node) error {
	if node.ShortTag() == "!!null" {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: a value must stand under a node's name (or /**) and then %s", node.Line, sectionKey)
	}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch {
		case key.Value != sectionKey:
			if err := f.findSections(name+"/"+strings.Trim(key.Value, "/"), value); err != nil {
				return err
			}
		case name == "":
			return fmt.Errorf("line %d: %s must stand under a node's name, or /** for every node", key.Line, sectionKey)
		case value.Kind != yaml.MappingNode && value.ShortTag() != "!!null":
			return fmt.Errorf("line %d: %s must hold a map of names to values", key.Line, sectionKey)
		default:
			f.sections = append(f.sections, section{name, value})
		}
	}
	return nil
}

// Nodes lists the node names and wildcards by which the file is keyed.
func (f File) Nodes() []string {
	return mapped(f.sections, func(s section) string { return s.nodes })
}

// Reaches reports whether any section, even an empty one, is keyed for a node.
func (f File) Reaches(node string) bool {
	return slices.ContainsFunc(f.sections, func(s section) bool { return matches(s.nodes, node) })
}

// For returns the parameters of a node, given its full name, such as
// "/robot1/ood_mux". Of two sections that match, the later one wins.
func (f File) For(node string) (Values, error) {
	values := Values{}
	for _, s := range f.sections {
		if !matches(s.nodes, node) {
			continue
		}
		if err := values.collect("", s.parameters); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// matches reports whether a key names a node. In a key, * stands for one name
// and ** for any number.
func matches(key, node string) bool {
	wildcards := strings.NewReplacer(`/\*\*`, `(/\w+)*`, `/\*`, `/\w+`)
	matched, err := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(key))+"$", node)
	return err == nil && matched
}

// collect adds the values of a YAML map, joining nested names with dots.
func (v Values) collect(prefix string, mapping *yaml.Node) error {
	for i := 0; i < len(mapping.Content); i += 2 {
		key, node := mapping.Content[i], mapping.Content[i+1]
		name := prefix + key.Value
		if node.Kind == yaml.MappingNode {
			if err := v.collect(name+".", node); err != nil {
				return err
			}
			continue
		}
		value, err := nodeValue(node)
		if err != nil {
			return fmt.Errorf("line %d: parameter %s: %w", key.Line, name, err)
		}
		v[name] = value
	}
	return nil
}

// Marshal returns a parameter file, keyed /**, with the present values of the
// table's variables. The comment heads the file, and each description its
// parameter. An empty list is left out, because rcl gives it no value and C++
// nodes then refuse the whole file: bind a list that may be empty to a nil default.
func (t Table) Marshal(comment string) []byte {
	var out bytes.Buffer
	writeComment(&out, "", comment)
	fmt.Fprintf(&out, "/**:\n  %s:\n", sectionKey)
	for _, p := range t {
		if value := p.get(); !isEmptyList(value) {
			writeComment(&out, "    ", p.description)
			fmt.Fprintf(&out, "    %s: %s\n", p.name, Format(value))
		}
	}
	return out.Bytes()
}

// writeComment splits text at everything that YAML takes for a line break.
func writeComment(out *bytes.Buffer, indent, text string) {
	isBreak := func(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }
	for line := range strings.FieldsFuncSeq(text, isBreak) {
		fmt.Fprintf(out, "%s# %s\n", indent, line)
	}
}
