package nodetest

import (
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
)

// Tap is a transport that calls a node's handlers directly and only counts what
// it publishes, so that every allocation measured is the node's own. Its clock
// stands still.
type Tap struct {
	ros.Transport
	handlers map[string]func([]byte)
	counters map[string]*counter
}

// NewTap returns a Tap for one node.
func NewTap() *Tap { return &Tap{handlers: map[string]func([]byte){}, counters: map[string]*counter{}} }

// Dial is the Tap's ros.Dialer.
func (t *Tap) Dial(id ros.Identity) (transport ros.Transport, err error) {
	t.Transport, err = new(memory.Graph).Dial(id)
	return t, err
}

// Subscribe implements ros.Transport.
func (t *Tap) Subscribe(e ros.Endpoint, handle func([]byte)) error {
	t.handlers[e.Name] = handle
	return nil
}

// Publisher implements ros.Transport.
func (t *Tap) Publisher(e ros.Endpoint) (ros.Publisher, error) {
	t.counters[e.Name] = new(counter)
	return t.counters[e.Name], nil
}

// Deliver hands a payload to the node.
func (t *Tap) Deliver(topic string, payload []byte) { t.handlers[topic](payload) }

// Sent counts the messages that the node has published on a topic.
func (t *Tap) Sent(topic string) int { return t.counters[topic].count }

type counter struct{ count int }

func (c *counter) Publish([]byte) error { c.count++; return nil }

func (*counter) Matched() int { return 1 }
