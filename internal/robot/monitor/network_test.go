package monitor

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// maxDelay is the longest that the network holds a message.
const maxDelay = 300 * time.Millisecond

// network is a simulated graph that loses, delays, reorders and duplicates
// messages, and whose processes can be suspended and killed.
type network struct {
	random                 *rand.Rand
	loss, delay, duplicate float64 // the chance of each, for one delivery
	watcher                *oracle // with none, nothing that a node publishes is carried
	severed                string  // a topic that is not carried

	now      time.Duration
	wall     time.Time
	monitor  *process
	mux      *process
	inFlight []packet // in order of arrival
}

type packet struct {
	topic         string
	payload       []byte
	to            *process
	sent, arrives time.Duration
}

// process is one life of a node. It implements ros.Transport.
type process struct {
	network   *network
	node      *ros.Node
	topics    []string
	handlers  []func([]byte)
	reset     func([]byte) []byte
	timers    []timer
	dead      bool
	suspended bool
	backlog   []packet
}

type timer struct {
	period, next time.Duration
	tick         func()
}

func (n *network) chance(p float64) bool { return p > 0 && n.random.Float64() < p }

func (n *network) send(topic string, payload []byte) {
	for _, to := range [...]*process{n.monitor, n.mux} {
		if to == nil || topic == n.severed || !slices.Contains(to.topics, topic) {
			continue
		}
		for again := !n.chance(n.loss); again; again = n.chance(n.duplicate) {
			p := packet{topic, slices.Clone(payload), to, n.now, n.now}
			if n.chance(n.delay) {
				p.arrives += time.Duration(n.random.Int64N(int64(maxDelay)))
			}
			i := len(n.inFlight)
			for i > 0 && n.inFlight[i-1].arrives > p.arrives {
				i--
			}
			n.inFlight = slices.Insert(n.inFlight, i, p)
		}
	}
}

// advance delivers messages and fires timers, in the order of their times.
func (n *network) advance(d time.Duration) {
	for end := n.now + d; ; {
		due := n.nextTimer()
		switch {
		case len(n.inFlight) > 0 && n.inFlight[0].arrives <= end && (due == nil || n.inFlight[0].arrives <= due.next):
			p := n.inFlight[0]
			n.inFlight = slices.Delete(n.inFlight, 0, 1)
			n.now = p.arrives
			p.to.deliver(p)
		case due != nil && due.next <= end:
			n.now = max(n.now, due.next)
			due.next = n.now + due.period
			due.tick()
		default:
			n.now = end
			return
		}
	}
}

func (n *network) nextTimer() (due *timer) {
	for _, p := range [...]*process{n.monitor, n.mux} {
		for i := 0; p.running() && i < len(p.timers); i++ {
			if due == nil || p.timers[i].next < due.next {
				due = &p.timers[i]
			}
		}
	}
	return due
}

func (p *process) running() bool { return p != nil && !p.dead && !p.suspended }

func (p *process) deliver(message packet) {
	switch {
	case p.dead:
	case p.suspended:
		p.backlog = append(p.backlog, message)
	default:
		if p.network.watcher != nil {
			p.network.watcher.delivered(message)
		}
		p.handlers[slices.Index(p.topics, message.topic)](message.payload)
	}
}

// resume lets the overdue timers run either before the backlog or after it.
func (p *process) resume() {
	p.suspended = false
	if p.network.chance(0.5) {
		p.network.advance(0)
	}
	for _, message := range p.backlog {
		p.deliver(message)
	}
	p.backlog = nil
	p.network.advance(0)
}

type outlet struct {
	from  *process
	topic string
}

func (o outlet) Publish(payload []byte) error {
	if n := o.from.network; n.watcher != nil {
		n.watcher.published(o.topic, payload)
		n.send(o.topic, payload)
	}
	return nil
}

func (outlet) Matched() int { return 1 }

func (p *process) Publisher(e ros.Endpoint) (ros.Publisher, error) { return outlet{p, e.Name}, nil }

func (p *process) Subscribe(e ros.Endpoint, handle func([]byte)) error {
	p.topics, p.handlers = append(p.topics, e.Name), append(p.handlers, handle)
	return nil
}

func (p *process) Serve(e ros.Endpoint, handle func([]byte) []byte) error {
	if e.Name == "/ood_monitor/reset" {
		p.reset = handle
	}
	return nil
}

func (p *process) Every(period time.Duration, tick func()) {
	p.timers = append(p.timers, timer{period, p.network.now + period, tick})
}

func (p *process) Steady() time.Duration    { return p.network.now }
func (p *process) Wall() time.Time          { return p.network.wall.Add(p.network.now) }
func (*process) Topics() []string           { return nil }
func (*process) Peers(string) []ros.Peer    { return nil }
func (*process) Spin(context.Context) error { return nil }
func (p *process) Close() error             { p.dead = true; return nil }
