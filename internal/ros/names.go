package ros

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
)

// token is the grammar of one part of a ROS name.
const token = `[A-Za-z_][A-Za-z0-9_]*`

var (
	nodeName = regexp.MustCompile(`^` + token + `$`)
	fullName = regexp.MustCompile(`^(/` + token + `)+$`)
)

// A remap with one of these prefixes applies to that kind of name alone.
const (
	topicScheme   = "rostopic://"
	serviceScheme = "rosservice://"
)

// identity applies the __node and __ns remaps to a node's default name.
func (a arguments) identity(name string) (Identity, error) {
	id := Identity{Name: name, Namespace: "/", Enclave: a.enclave}
	if to, found := a.firstRemap(name, "__node", "__name"); found {
		id.Name = to
	}
	if to, found := a.firstRemap(id.Name, "__ns"); found {
		id.Namespace = to
	}
	if !nodeName.MatchString(id.Name) {
		return id, cli.Usagef("%q is not a node name: use letters, digits and _, and no digit first", id.Name)
	}
	if id.Namespace != "/" && !fullName.MatchString(id.Namespace) {
		return id, cli.Usagef("%q is not a namespace: write it like /robot1", id.Namespace)
	}
	return id, nil
}

func (a arguments) firstRemap(node string, from ...string) (string, bool) {
	for _, r := range a.remaps {
		if r.appliesTo(node) && slices.Contains(from, r.from) {
			return r.to, true
		}
	}
	return "", false
}

// resolve expands a topic or service name and applies the first remap that
// matches it, as rcl does.
func (a arguments) resolve(id Identity, scheme, name string) (string, error) {
	full := id.expand(name)
	for _, r := range a.remaps {
		if r.appliesTo(id.Name) && id.expand(strings.TrimPrefix(r.from, scheme)) == full {
			name, full = r.to, id.expand(r.to)
			break
		}
	}
	if !fullName.MatchString(full) {
		return "", fmt.Errorf("%q is not a topic or service name: use letters, digits and _ between single slashes", name)
	}
	return full, nil
}

// Remapped reports whether a remap names a topic, even if only to give it the same name.
func (n *Node) Remapped(topic string) bool {
	return slices.ContainsFunc(n.args.remaps, func(r rule) bool {
		return r.appliesTo(n.Name) && n.expand(strings.TrimPrefix(r.from, topicScheme)) == n.expand(topic)
	})
}

// expand makes a relative or private name absolute.
func (id Identity) expand(name string) string {
	name = strings.ReplaceAll(name, "{node}", id.Name)
	name = strings.ReplaceAll(name, "{ns}", id.Namespace)
	name = strings.ReplaceAll(name, "{namespace}", id.Namespace)
	switch {
	case strings.HasPrefix(name, "/"):
		return name
	case name == "~" || strings.HasPrefix(name, "~/"):
		return id.FullName() + name[1:]
	default:
		return strings.TrimSuffix(id.Namespace, "/") + "/" + name
	}
}
