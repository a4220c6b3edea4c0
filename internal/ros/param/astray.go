package param

import "strings"

// Astray returns the keys of the sections that look meant for a node but do not
// reach it: most of their parameters are in its table. A file that also names the
// node has none, since it may well serve several robots.
func (f File) Astray(node string, table Table) (keys []string) {
	for _, s := range f.sections {
		if matches(s.nodes, node) {
			if !strings.HasSuffix(s.nodes, "*") {
				return nil
			}
			continue
		}
		values := Values{}
		_ = values.collect("", s.parameters) // what could be read is enough to go by
		if 2*len(table.Unknown(values)) < len(values) {
			keys = append(keys, s.nodes)
		}
	}
	return keys
}
