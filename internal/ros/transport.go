// Package ros makes a Go program a ROS 2 node: arguments, names, parameters,
// time and typed endpoints, over any Transport that can carry bytes.
package ros

import (
	"context"
	"path"
	"time"
)

// QoS is the quality of service of one endpoint. History is always keep-last.
type QoS struct {
	Reliable bool
	// Latched is transient-local durability: late joiners get the history.
	Latched bool
	Depth   int
}

// Reliable is ROS 2's default. As a subscription it hears only reliable publishers.
func Reliable(depth int) QoS { return QoS{Reliable: true, Depth: depth} }

// BestEffort never resends. As a subscription it hears every kind of publisher.
func BestEffort(depth int) QoS { return QoS{Depth: depth} }

// Latched keeps the last message for subscribers that join late and ask for it.
func Latched() QoS { return QoS{Reliable: true, Latched: true, Depth: 1} }

// Serves is DDS's matching rule: a publisher must offer what a subscription asks for.
func (q QoS) Serves(asked QoS) bool {
	return (q.Reliable || !asked.Reliable) && (q.Latched || !asked.Latched)
}

// Endpoint names a topic or a service.
type Endpoint struct {
	// Name is fully qualified and already remapped, such as "/robot1/odom".
	Name string
	// Type is the ROS 2 name, such as "nav_msgs/msg/Odometry".
	Type string
	QoS  QoS
}

// Peer is a publisher or a subscription as discovery describes it, which is
// without its depth.
type Peer struct {
	Endpoint
	// Node is the owner's full name, or empty until that is known: see Identity.Inspects.
	Node      string
	Publishes bool
}

// Identity is a node's place in the graph.
type Identity struct {
	Name string
	// Namespace starts with a slash.
	Namespace string
	// Enclave names the node's ROS 2 security files, or is empty.
	Enclave string
	// Inspects is set for a node that needs to know its peers' nodes. That costs
	// memory in proportion to the whole graph, so a transport may spare the others.
	Inspects bool
}

// FullName joins namespace and name, as in "/robot1/ood_mux".
func (id Identity) FullName() string { return path.Join(id.Namespace, id.Name) }

// Publisher sends messages on one topic.
type Publisher interface {
	// Publish sends one CDR payload, header included, and does not keep it.
	Publish(payload []byte) error
	// Matched counts the subscribers that will hear a message.
	Matched() int
}

// Transport joins one node to a ROS 2 graph. Endpoints and timers are made
// before Spin, though a handler may also subscribe. Every handler runs inside Spin,
// one at a time, so a node needs no locks, and a node that hangs also stops its
// heartbeat. A payload passed to a handler is valid until the handler returns.
type Transport interface {
	Publisher(Endpoint) (Publisher, error)
	Subscribe(e Endpoint, handle func(payload []byte)) error
	// Serve answers each CDR request with the CDR reply that handle returns. A
	// nil reply, for a malformed request, sends nothing.
	Serve(e Endpoint, handle func(request []byte) (reply []byte)) error
	// Every calls tick once a period of the steady clock.
	Every(period time.Duration, tick func())
	// Steady is the time since an arbitrary start. It never jumps or pauses.
	Steady() time.Duration
	// Wall is the system time.
	Wall() time.Time
	// Topics lists the topics that some node publishes or subscribes to, sorted.
	Topics() []string
	// Peers lists a topic's publishers and subscriptions, this node's among them,
	// whether or not they can connect.
	Peers(topic string) []Peer
	// Spin runs the handlers until ctx ends, and then returns nil. Publishing
	// still works between Spin's return and Close, for a node's last words.
	Spin(ctx context.Context) error
	Close() error
}

// Dialer opens a transport for one node.
type Dialer func(Identity) (Transport, error)
