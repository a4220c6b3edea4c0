package param

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Graft returns the text of the file with groups of its parameters replaced. A
// group is the names that start with one word, such as "model". The groups are
// those in fresh, which Marshal wrote. All else stays, with its comments, and kept
// names the parameters among it. It changes f.
func (f File) Graft(fresh []byte) (text []byte, kept []string, err error) {
	scion, err := Parse(fresh)
	if err != nil || len(f.sections) == 0 {
		return fresh, nil, err
	}
	entries := scion.sections[0].parameters.Content
	groups := map[string]bool{}
	for entry := range slices.Chunk(entries, 2) {
		groups[groupOf(entry[0])] = true
	}
	home, names := f.prune(groups)
	if home == nil { // a document of its own would be lost on rcl, which reads one
		root := f.documents[0].Content[0]
		root.Kind, root.Tag, root.Content = yaml.MappingNode, "", append(root.Content, scion.documents[0].Content[0].Content...)
	} else {
		// They go last, so that a file which is cut short loses their end first.
		home.Kind, home.Tag, home.Style, home.Content = yaml.MappingNode, "", 0, append(home.Content, entries...)
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, document := range f.documents {
		err = errors.Join(err, encoder.Encode(document))
	}
	return out.Bytes(), names, errors.Join(err, encoder.Close())
}

// Merge adds the parameters of another file that f does not set under the same
// key, but for those of one group.
func (f *File) Merge(other File, except string) {
	if len(f.sections) == 0 {
		*f = other
		return
	}
	for _, s := range other.sections {
		for _, entry := range flatten("", s.parameters) {
			if groupOf(entry[0]) == except {
				continue
			}
			mine := f.section(s.nodes)
			if !slices.ContainsFunc(flatten("", mine), func(e [2]*yaml.Node) bool { return e[0].Value == entry[0].Value }) {
				mine.Kind, mine.Tag = yaml.MappingNode, ""
				mine.Content = append(mine.Content, entry[:]...)
			}
		}
	}
}

// section returns the parameters under a key, which is added if it is new.
func (f *File) section(nodes string) *yaml.Node {
	for _, s := range f.sections {
		if s.nodes == nodes {
			return s.parameters
		}
	}
	key := func(name string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: name} }
	parameters, root := &yaml.Node{Kind: yaml.MappingNode}, f.documents[0].Content[0]
	entry := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key(sectionKey), parameters}}
	root.Kind, root.Tag = yaml.MappingNode, ""
	root.Content = append(root.Content, key(nodes), entry)
	f.sections = append(f.sections, section{nodes, parameters})
	return parameters
}

// flatten lists a map's keys and values, joining nested names with dots.
func flatten(prefix string, mapping *yaml.Node) (entries [][2]*yaml.Node) {
	for entry := range slices.Chunk(mapping.Content, 2) {
		key := *entry[0]
		key.Value = prefix + key.Value
		if entry[1].Kind == yaml.MappingNode {
			entries = append(entries, flatten(key.Value+".", entry[1])...)
		} else {
			entries = append(entries, [2]*yaml.Node{&key, entry[1]})
		}
	}
	return entries
}

// prune takes the groups out of every section, and lists the names that are left.
// It returns the section that held them first, or else the one for every node.
func (f File) prune(groups map[string]bool) (home *yaml.Node, left []string) {
	var everyNode *yaml.Node
	names := map[string]bool{}
	for _, s := range f.sections {
		var rest []*yaml.Node
		for entry := range slices.Chunk(s.parameters.Content, 2) {
			if !groups[groupOf(entry[0])] {
				rest, names[entry[0].Value] = append(rest, entry...), true
			} else if home == nil {
				home = s.parameters
			}
		}
		if s.parameters.Content = rest; s.nodes == "/**" {
			everyNode = s.parameters
		}
	}
	if home == nil {
		home = everyNode
	}
	return home, slices.Sorted(maps.Keys(names))
}

func groupOf(key *yaml.Node) string {
	group, _, _ := strings.Cut(key.Value, ".")
	return group
}
