package memory

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// transport is one node's place in a Graph.
type transport struct {
	graph  *Graph
	node   string
	closed bool
}

type publisher struct {
	ros.Endpoint
	owner   *transport
	history [][]byte // for late joiners
}

type subscription struct {
	ros.Endpoint
	owner   *transport
	handle  func([]byte)
	waiting int // deliveries in flight
}

type service struct {
	ros.Endpoint
	owner  *transport
	handle func([]byte) []byte
}

type timer struct {
	owner        *transport
	period, next time.Duration
	tick         func()
}

func (t *transport) Publisher(e ros.Endpoint) (ros.Publisher, error) {
	p := &publisher{Endpoint: e, owner: t}
	t.graph.publishers = append(t.graph.publishers, p)
	return p, nil
}

func (t *transport) Subscribe(e ros.Endpoint, handle func([]byte)) error {
	s := &subscription{Endpoint: e, owner: t, handle: handle}
	t.graph.subscriptions = append(t.graph.subscriptions, s)
	for _, p := range t.graph.publishers {
		if e.QoS.Latched && p.reaches(s) {
			for _, payload := range p.history {
				s.send(payload)
			}
		}
	}
	return nil
}

func (t *transport) Serve(e ros.Endpoint, handle func([]byte) []byte) error {
	t.graph.services = append(t.graph.services, service{e, t, handle})
	return nil
}

func (t *transport) Every(period time.Duration, tick func()) {
	t.graph.timers = append(t.graph.timers, &timer{t, period, t.graph.now + period, tick})
}

func (t *transport) Steady() time.Duration { return t.graph.now }

func (t *transport) Wall() time.Time {
	epoch := t.graph.Epoch
	if epoch.IsZero() {
		epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC) // any time that a stamp can hold
	}
	return epoch.Add(t.graph.now)
}

func (t *transport) Topics() []string {
	var topics []string
	for _, peer := range t.graph.peers() {
		topics = append(topics, peer.Name)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

func (t *transport) Peers(topic string) []ros.Peer {
	return slices.DeleteFunc(t.graph.peers(), func(peer ros.Peer) bool { return peer.Name != topic })
}

func (g *Graph) peers() []ros.Peer {
	peers := make([]ros.Peer, 0, len(g.publishers)+len(g.subscriptions))
	add := func(e ros.Endpoint, owner *transport, publishes bool) {
		e.QoS.Depth = 0
		peers = append(peers, ros.Peer{Endpoint: e, Node: owner.node, Publishes: publishes})
	}
	for _, p := range g.publishers {
		add(p.Endpoint, p.owner, true)
	}
	for _, s := range g.subscriptions {
		add(s.Endpoint, s.owner, false)
	}
	return peers
}

// Spin runs the whole graph, not this node alone, as fast as it can.
func (t *transport) Spin(ctx context.Context) error {
	for ctx.Err() == nil {
		if !t.graph.step(math.MaxInt64) {
			<-ctx.Done() // no message and no timer is left, so nothing can happen again
		}
	}
	return nil
}

func (t *transport) Close() error {
	g := t.graph
	t.closed = true
	g.publishers = slices.DeleteFunc(g.publishers, func(p *publisher) bool { return p.owner == t })
	g.subscriptions = slices.DeleteFunc(g.subscriptions, func(s *subscription) bool { return s.owner == t })
	g.services = slices.DeleteFunc(g.services, func(s service) bool { return s.owner == t })
	g.timers = slices.DeleteFunc(g.timers, func(timer *timer) bool { return timer.owner == t })
	return nil
}

func (p *publisher) reaches(s *subscription) bool {
	return p.Name == s.Name && p.Type == s.Type && p.QoS.Serves(s.QoS)
}

func (p *publisher) Publish(payload []byte) error {
	if p.owner.closed {
		return errors.New("the transport is closed")
	}
	payload = slices.Clone(payload)
	if p.QoS.Latched {
		p.history = append(p.history, payload)
		p.history = p.history[max(0, len(p.history)-p.QoS.Depth):]
	}
	for _, s := range p.owner.graph.subscriptions {
		if p.reaches(s) {
			s.send(payload)
		}
	}
	return nil
}

func (p *publisher) Matched() int {
	count := 0
	for _, s := range p.owner.graph.subscriptions {
		if p.reaches(s) {
			count++
		}
	}
	return count
}

func (s *subscription) send(payload []byte) {
	s.waiting++
	s.owner.graph.inFlight = append(s.owner.graph.inFlight, delivery{s, payload})
}

// receive drops a message that newer ones have pushed out of the history.
func (s *subscription) receive(payload []byte) {
	s.waiting--
	if s.waiting < s.QoS.Depth && !s.owner.closed {
		s.handle(payload)
	}
}
