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
	// lifts counts those sent to a listener. It starts at 0, since a mux that died
	// may have left a limit behind.
	lifts int
}

func (p *planner) tell(speed float64, fallback bool) {
	switch {
	case fallback:
		p.message.SpeedLimit, p.lifts = max(speed, crawl), 0
	case p.lifts < liftRepeats && p.topic.Matched() > 0:
		p.message.SpeedLimit = 0
		p.lifts++
	default:
		return
	}
	p.message.Header.Stamp = msgs.TimeAt(p.node.Now())
	p.topic.Publish(&p.message)
}
