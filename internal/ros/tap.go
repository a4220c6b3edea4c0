package ros

import (
	"slices"
	"time"
)

const (
	// tapPeriod is how often the graph is asked for a topic that is not there yet.
	tapPeriod = 500 * time.Millisecond
	tapDepth  = 16
)

// Tap listens to a topic of any type, from when it has a publisher. It then calls
// found, for the handler of its CDR payloads. The node can do without the topic,
// so only a bad name is an error. It is best-effort, so that no publisher waits
// for it, unless the topic is latched.
func (n *Node) Tap(name string, found func(Endpoint) (handle func(payload []byte))) error {
	name, err := n.Resolve(name)
	if err != nil {
		return err
	}
	var tried bool
	n.Every(tapPeriod, func() {
		if tried {
			return
		}
		publishers := n.Publishers(name)
		if tried = len(publishers) > 0; !tried {
			return
		}
		e := Endpoint{Name: name, Type: publishers[0].Type, QoS: QoS{Reliable: true, Latched: true, Depth: tapDepth}}
		if slices.ContainsFunc(publishers, func(p Peer) bool { return !p.QoS.Serves(e.QoS) }) {
			e.QoS = BestEffort(tapDepth)
		}
		if err := n.transport.Subscribe(e, found(e)); err != nil {
			n.Log.Warn().Err(err).Str("topic", name).Msg("cannot listen to a topic")
		}
	})
	return nil
}

// Publishers lists those of a topic, given its full name. The node's own is among them.
func (n *Node) Publishers(topic string) []Peer {
	return slices.DeleteFunc(n.transport.Peers(topic), func(p Peer) bool { return !p.Publishes })
}
