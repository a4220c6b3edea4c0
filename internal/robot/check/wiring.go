package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// unnamed stands for every node whose name discovery has not told.
const unnamed = "a node without a name"

// wiring is the graph as it would be once armed.
type wiring struct {
	// plan is the nodes' own endpoints, and others those of the rest of the robot.
	plan, others []ros.Peer
	monitor      string
	// output is the mux's, and heard the command that the monitor reads. Each is empty
	// where there is none.
	output, heard string
}

// newWiring leaves out the nodes' running namesakes, which arming replaces.
func newWiring(live ros.Transport, r *rehearsal) *wiring {
	w := &wiring{plan: r.plan, monitor: r.monitor.FullName()}
	for _, topic := range live.Topics() {
		for _, peer := range live.Peers(topic) {
			if path.Base(peer.Node) != name && !slices.ContainsFunc(w.plan, func(own ros.Peer) bool { return own.Node == peer.Node }) {
				peer.Node = cmp.Or(peer.Node, unnamed)
				w.others = append(w.others, peer)
			}
		}
	}
	slices.SortStableFunc(w.others, func(a, b ros.Peer) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Node, b.Node)) })
	w.others = slices.Compact(w.others)
	w.heard = w.planned(r.monitor, "cmd_vel")
	if r.mux != nil {
		w.output = w.planned(r.mux, "cmd_vel")
	}
	return w
}

// planned returns the full name of one of a node's topics, or "" if it would not use it.
func (w *wiring) planned(node *ros.Node, topic string) string {
	full, _ := node.Resolve(topic) // a bad name is not in the plan
	if slices.ContainsFunc(w.plan, func(own ros.Peer) bool { return own.Name == full && own.Node == node.FullName() }) {
		return full
	}
	return ""
}

func publishers(peers []ros.Peer, topic string) []ros.Peer {
	return slices.DeleteFunc(slices.Clone(peers), func(p ros.Peer) bool { return p.Name != topic || !p.Publishes })
}

func subscribers(peers []ros.Peer, topic string) []ros.Peer {
	return slices.DeleteFunc(slices.Clone(peers), func(p ros.Peer) bool { return p.Name != topic || p.Publishes })
}

func nodes(peers []ros.Peer) string {
	var names []string
	for _, p := range peers {
		names = append(names, p.Node)
	}
	return strings.Join(slices.Compact(names), ", ")
}

// optional reports whether a node works without the input: only a governor sends it.
func optional(input ros.Peer) bool { return strings.HasSuffix(input.Name, "/speed_limit") }

// connections finds endpoints that would be alone, or that DDS would not connect.
func (w *wiring) connections() (found []finding) {
	for _, own := range w.plan {
		partners := subscribers(w.others, own.Name)
		if !own.Publishes {
			partners = publishers(slices.Concat(w.plan, w.others), own.Name)
		}
		switch {
		case len(partners) > 0:
		case !own.Publishes && !optional(own):
			found = append(found, finding{
				text:   fmt.Sprintf("nothing publishes %s, which %s reads", own.Name, own.Node),
				remedy: "Start its source, or remap one of the two" + w.candidates(own),
			})
		case own.Publishes && own.Name == w.output:
			found = append(found, finding{
				text:   fmt.Sprintf("nothing subscribes to %s, the output of %s", own.Name, own.Node),
				remedy: "Start the base's driver, or point cmd_vel:= at the topic that it reads" + w.candidates(own),
			})
		}
		for _, partner := range partners {
			if f, differs := mismatch(own, partner); differs {
				found = append(found, f)
			}
		}
	}
	return found
}

// candidates names the topics on which a lone endpoint would find a partner.
func (w *wiring) candidates(own ros.Peer) string {
	var topics []string
	for _, other := range w.others {
		if other.Publishes != own.Publishes && (other.Type == own.Type || isCommand(other) && isCommand(own)) {
			topics = append(topics, other.Name)
		}
	}
	if len(topics) == 0 {
		return ""
	}
	return "; the graph offers " + strings.Join(slices.Compact(topics), ", ")
}

func mismatch(own, partner ros.Peer) (f finding, differs bool) {
	from, to := partner, own
	if own.Publishes {
		from, to = own, partner
	}
	switch {
	case from.Type != to.Type:
		f.text = fmt.Sprintf("%s publishes %s as %s, but %s reads %s", from.Node, from.Name, from.Type, to.Node, to.Type)
		f.remedy = "Set the monitor's odom_type, or fit on a recording of this type"
		if isCommand(own) && isCommand(partner) {
			f.remedy = "Choose the types with stack:= or stamped:=, or set the mux's input_type and output_type and the monitor's command_type"
		}
	case to.QoS.Reliable && !from.QoS.Reliable:
		f.text = fmt.Sprintf("%s publishes %s best-effort, which the reliable subscription of %s never hears", from.Node, from.Name, to.Node)
		f.remedy = "Set the parameter reliable to false, or make the publisher reliable"
	case to.QoS.Latched && !from.QoS.Latched:
		f.text = fmt.Sprintf("%s asks for %s transient-local, and so never hears %s", to.Node, to.Name, from.Node)
		f.remedy = "Make the subscription volatile"
	}
	return f, f.text != ""
}

// unfed reports whether one of the monitor's inputs has no publisher that it could hear.
func (w *wiring) unfed() bool {
	return slices.ContainsFunc(w.plan, func(own ros.Peer) bool {
		return own.Node == w.monitor && !own.Publishes && own.Name != w.heard &&
			!slices.ContainsFunc(publishers(w.others, own.Name), func(p ros.Peer) bool { return p.Type == own.Type && p.QoS.Serves(own.QoS) })
	})
}

// table lists the nodes' inputs. Only the monitor's were listened to.
func (w *wiring) table(rates map[string]float64) display.Table {
	table := display.Table{Columns: []display.Column{{Name: "node"}, {Name: "reads"}, {Name: "type"}, {Name: "from"}, {Name: "Hz", Numeric: true}}}
	for _, own := range w.plan {
		if own.Publishes || optional(own) {
			continue
		}
		rate := ""
		if hertz, heard := rates[own.Name]; heard {
			rate = fmt.Sprintf("%.1f", hertz)
		}
		table.Rows = append(table.Rows, []string{own.Node, own.Name, path.Base(own.Type), nodes(publishers(slices.Concat(w.plan, w.others), own.Name)), rate})
	}
	return table
}
