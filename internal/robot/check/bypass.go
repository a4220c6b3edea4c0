package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

var commandTypes = []string{new(msgs.Twist).TypeName(), new(msgs.TwistStamped).TypeName(),
	new(msgs.AckermannDriveStamped).TypeName()}

func isCommand(p ros.Peer) bool { return slices.Contains(commandTypes, p.Type) }

// link is a node that reads one command topic and publishes another. The graph cannot
// tell whether it passes commands on, as twist_mux does, or only looks at them.
type link struct{ node, from, to string }

func (w *wiring) links() (all []link) {
	for _, in := range w.others {
		if in.Publishes || !isCommand(in) || in.Node == unnamed {
			continue
		}
		for _, out := range w.others {
			if out.Publishes && isCommand(out) && out.Node == in.Node && out.Name != in.Name {
				all = append(all, link{in.Node, in.Name, out.Name})
			}
		}
	}
	return all
}

// reach lists the topics to which links lead from start, nearest first.
func reach(links []link, start string) []string {
	topics := []string{start}
	for i := 0; i < len(topics); i++ {
		for _, l := range links {
			if l.from == topics[i] && !slices.Contains(topics, l.to) {
				topics = append(topics, l.to)
			}
		}
	}
	return topics
}

// downstream follows commands from the mux's output to the base, through relays such as
// twist_mux or a collision monitor. It leaves out the links that lead back to the mux,
// as when a policy reads its last command, and returns the first of each such way as feedback.
func (w *wiring) downstream() (topics []string, relays, feedback []link) {
	links := w.links()
	onward := slices.DeleteFunc(slices.Clone(links), func(l link) bool { return w.feedsMux(l.to) })
	leadsBack := func(l link) bool {
		toBase := !w.feedsMux(l.to) && slices.Contains(reach(onward, l.to), w.heard)
		return !toBase && slices.ContainsFunc(reach(links, l.to), w.feedsMux)
	}
	topics = reach(slices.DeleteFunc(slices.Clone(links), leadsBack), w.output)
	for _, l := range links {
		from := slices.Index(topics, l.from)
		switch {
		case from < 0:
		case slices.Index(topics, l.to) > from:
			relays = append(relays, l)
		case leadsBack(l):
			feedback = append(feedback, l)
		}
	}
	return topics, relays, feedback
}

func (w *wiring) feedsMux(topic string) bool {
	return slices.ContainsFunc(subscribers(w.plan, topic), func(own ros.Peer) bool { return own.Node != w.monitor })
}

// impostors finds others who would speak for the monitor.
func (w *wiring) impostors() (found []finding) {
	for _, own := range w.plan {
		rivals := publishers(w.others, own.Name)
		if own.Publishes && len(rivals) > 0 && strings.HasPrefix(own.Name, w.monitor+"/") {
			found = append(found, finding{
				text:   fmt.Sprintf("%s also publishes %s, which is the monitor's", nodes(rivals), own.Name),
				remedy: "Stop it, or give it a namespace of its own; leave the monitor's topics out of a bag that is played",
			})
		}
	}
	return found
}

// bypasses finds the ways to the base that do not lead through the mux. The accepted
// nodes, named from the monitor's namespace, may take such a way.
func (w *wiring) bypasses(accepted []string) (found []finding) {
	if w.output == "" {
		return nil
	}
	topics, relays, feedback := w.downstream()
	if w.heard != "" && !slices.Contains(topics, w.heard) {
		found = append(found, finding{
			text: fmt.Sprintf("the monitor reads the command on %s, to which nothing leads from the mux's %s", w.heard,
				w.output),
			remedy: "Point cmd_vel:= at the topic that the base reads, and start whatever stands between the mux and the base",
		})
	}
	for _, l := range feedback {
		found = append(found, w.judgeFeedback(l))
	}
	for _, p := range w.others {
		onTheWay := slices.Contains(topics, p.Name)
		relayed := slices.ContainsFunc(relays, func(l link) bool {
			return l.node == p.Node && (l.to == p.Name || !p.Publishes)
		})
		sources := publishers(w.others, p.Name)
		switch {
		case p.Publishes && onTheWay && !relayed:
			found = append(found, w.judgeBypass(p, accepted))
		case !p.Publishes && !onTheWay && relayed && isCommand(p) && len(sources) > 0:
			found = append(found, finding{
				text:     fmt.Sprintf("%s can drive the base past the mux, through %s's input %s", nodes(sources), p.Node, p.Name),
				remedy:   "That suits a joystick. Anything autonomous belongs before the mux",
				advisory: true,
			})
		}
	}
	return found
}

// judgeFeedback is sure of a loop only where the base's own command is the mux's input.
func (w *wiring) judgeFeedback(l link) finding {
	if l.to == w.heard {
		return finding{
			text:   fmt.Sprintf("the mux's output comes back to its input %s, through %s", l.to, l.node),
			remedy: "Give the policy a topic of its own, with cmd_vel_policy:=",
		}
	}
	return finding{
		text: fmt.Sprintf("%s reads %s, after the mux, and publishes %s, before it", l.node, l.from, l.to),
		remedy: "That suits a policy which looks at its last command. A node that repeats the command would keep " +
			"the robot moving",
		advisory: true,
	}
}

func (w *wiring) judgeBypass(p ros.Peer, accepted []string) finding {
	f := finding{
		text: fmt.Sprintf("%s publishes %s, and so bypasses the mux", p.Node, p.Name),
		remedy: "Remap its output to the mux's input, cmd_vel_policy:=, or stop it. If it must bypass the mux, name " +
			"it in bypass:=",
	}
	namespace := path.Dir(w.monitor)
	if slices.ContainsFunc(accepted, func(node string) bool { return p.Node == fullName(namespace, node) }) {
		f.remedy = "This bypass is accepted. A fallback neither slows nor stops the robot while that node drives it"
		f.advisory = true
	}
	return f
}

func fullName(namespace, node string) string {
	if path.IsAbs(node) {
		return node
	}
	return path.Join(namespace, node)
}
