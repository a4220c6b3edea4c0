package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/msgs"
)

var commandTypes = []string{new(msgs.Twist).TypeName(), new(msgs.TwistStamped).TypeName(), new(msgs.AckermannDriveStamped).TypeName()}

func isCommand(p ros.Peer) bool { return slices.Contains(commandTypes, p.Type) }

// downstream follows commands from the mux's output, through relays such as twist_mux
// or a collision monitor: nodes that read one command topic and publish another.
func (w *wiring) downstream() (topics, relays []string) {
	topics = []string{w.output}
	for i := 0; i < len(topics); i++ {
		for _, reader := range subscribers(w.others, topics[i]) {
			for _, p := range w.others {
				// A node that only writes to a topic which it also reads relays nothing.
				if p.Node != reader.Node || p.Node == unnamed || !p.Publishes || !isCommand(p) || slices.Contains(topics[:i+1], p.Name) {
					continue
				}
				relays = append(relays, p.Node)
				if !slices.Contains(topics, p.Name) {
					topics = append(topics, p.Name)
				}
			}
		}
	}
	return topics, relays
}

// bypasses finds the ways to the base that do not lead through the mux, and others
// who would speak for the monitor.
func (w *wiring) bypasses() (found []finding) {
	for _, own := range w.plan {
		if rivals := publishers(w.others, own.Name); own.Publishes && len(rivals) > 0 && strings.HasPrefix(own.Name, w.monitor+"/") {
			found = append(found, finding{
				text:   fmt.Sprintf("%s also publishes %s, which is the monitor's", nodes(rivals), own.Name),
				remedy: "Stop it, or give it a namespace of its own; leave the monitor's topics out of a bag that is played",
			})
		}
	}
	if w.output == "" {
		return found
	}
	topics, relays := w.downstream()
	if w.heard != "" && !slices.Contains(topics, w.heard) {
		found = append(found, finding{
			text:   fmt.Sprintf("the monitor reads the command on %s, to which nothing leads from the mux's %s", w.heard, w.output),
			remedy: "Point cmd_vel:= at the topic that the base reads, and start whatever stands between the mux and the base",
		})
	}
	for _, own := range w.plan {
		if !own.Publishes && own.Node != w.monitor && slices.Contains(topics, own.Name) {
			found = append(found, finding{
				text:   fmt.Sprintf("the mux's output comes back to its input %s", own.Name),
				remedy: "Give the policy a topic of its own, with cmd_vel_policy:=",
			})
		}
	}
	for _, p := range w.others {
		switch onTheWay, relayed := slices.Contains(topics, p.Name), slices.Contains(relays, p.Node); {
		case p.Publishes && onTheWay && !relayed:
			found = append(found, finding{
				text:   fmt.Sprintf("%s publishes %s, and so bypasses the mux", p.Node, p.Name),
				remedy: "Remap its output to the mux's input, cmd_vel_policy:=, or stop it",
			})
		case !p.Publishes && !onTheWay && relayed && isCommand(p) && len(publishers(w.others, p.Name)) > 0:
			found = append(found, finding{
				text:     fmt.Sprintf("%s can drive the base past the mux, through %s's input %s", nodes(publishers(w.others, p.Name)), p.Node, p.Name),
				remedy:   "That suits a joystick. Anything autonomous belongs before the mux",
				advisory: true,
			})
		}
	}
	return found
}
