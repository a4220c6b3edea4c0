package mux

import (
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/msgs"
)

const (
	// crawl, in m/s, is told in place of less, since Nav2 takes zero for no limit.
	crawl = 0.001
	// liftRepeats is how often the end of a limit is sent to a listener. After that
	// the topic is left to Nav2's own speed filter.
	liftRepeats = int(time.Second / modePeriod)
)

// planner tells Nav2 of the speed limit, so that it plans for the speed that it gets.
type planner struct {
	node    *ros.Node
	topic   *ros.Topic[*msgs.SpeedLimit]
	message msgs.SpeedLimit
	// signature marks our own messages, in the frame, which Nav2 does not read.
	signature string
	// other is the latest limit that another node set on the topic, such as a zone's.
	other msgs.SpeedLimit
	// lifts counts those sent to a listener. It starts at 0, since a mux that died
	// may have left a limit behind.
	lifts int
}

// newPlanner also listens, since Nav2 keeps only the latest limit: another node's
// must be neither raised by a fallback nor lost at its end.
func newPlanner(n *ros.Node, topic string) *planner {
	p := &planner{node: n, topic: ros.Advertise[msgs.SpeedLimit](n, topic, ros.Reliable(commandDepth)), signature: n.FullName()}
	ros.Subscribe(n, topic, ros.Reliable(commandDepth), func(m *msgs.SpeedLimit) {
		if m.Header.FrameID != p.signature {
			p.other = *m
		}
	})
	return p
}

func (p *planner) tell(speed float64, fallback bool) {
	switch {
	case fallback:
		if !p.other.Percentage && p.other.SpeedLimit > 0 {
			speed = min(speed, p.other.SpeedLimit)
		}
		p.message, p.lifts = msgs.SpeedLimit{SpeedLimit: max(speed, crawl)}, 0
	case p.lifts < liftRepeats:
		p.message = p.other
		if p.topic.Matched() > 1 { // one is our own
			p.lifts++
		}
	default:
		return
	}
	p.message.Header = msgs.Header{Stamp: msgs.TimeAt(p.node.Now()), FrameID: p.signature}
	p.topic.Publish(&p.message)
}
