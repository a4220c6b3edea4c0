package ros

import (
	"fmt"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// serviceDepth is ROS 2's default for services.
const serviceDepth = 10

// message is a pointer to the message type T.
type message[T any] interface {
	*T
	msgs.Message
}

// Topic is a node's publisher of one message type.
type Topic[M msgs.Message] struct {
	node      *Node
	name      string
	publisher Publisher
	codec     msgs.Codec
}

// Advertise returns a publisher, as in Advertise[msgs.Bool](n, "~/fallback", Latched()).
func Advertise[T any, M message[T]](n *Node, name string, qos QoS) *Topic[M] {
	topic := &Topic[M]{node: n}
	n.addTopic(name, M(new(T)).TypeName(), qos, func(e Endpoint) (err error) {
		topic.name = e.Name
		topic.publisher, err = n.transport.Publisher(e)
		return err
	})
	return topic
}

// Publish sends m. Pass a message that is reused, such as a field, and it does
// not allocate. A failure is logged: the receiver's time-out is what handles it.
func (t *Topic[M]) Publish(m M) {
	if t.publisher == nil { // Advertise failed, and Start is about to say so
		return
	}
	if err := t.publisher.Publish(t.codec.Encode(m)); err != nil {
		t.node.repeats.Error().Err(err).Str("topic", t.name).Msg("cannot publish")
	}
}

// Matched counts the subscribers that will hear a message.
func (t *Topic[M]) Matched() int {
	if t.publisher == nil {
		return 0
	}
	return t.publisher.Matched()
}

// Subscribe calls handle with each message, which is valid until handle returns.
// A malformed message is logged and dropped.
func Subscribe[T any, M message[T]](n *Node, name string, qos QoS, handle func(M)) {
	var codec msgs.Codec
	m := M(new(T))
	n.SubscribeBytes(name, m.TypeName(), qos, func(payload []byte) {
		if err := codec.Decode(payload, m); err != nil {
			n.repeats.Warn().Err(err).Str("topic", name).Msg("dropping a message")
			return
		}
		handle(m)
	})
}

// SubscribeBytes calls handle with each CDR payload, for a node that learns the
// type at run time or must react to a malformed message.
func (n *Node) SubscribeBytes(name, typeName string, qos QoS, handle func(payload []byte)) {
	n.addTopic(name, typeName, qos, func(e Endpoint) error { return n.transport.Subscribe(e, handle) })
}

func (n *Node) addTopic(name, typeName string, qos QoS, open func(Endpoint) error) {
	n.topics = append(n.topics, n.addEndpoint(topicScheme, Endpoint{name, typeName, qos}, open))
}

// Serve offers a service. handle fills in an empty response.
func Serve[Q, R any, Request message[Q], Response message[R]](n *Node, name string, handle func(Request, Response)) {
	var codec msgs.Codec
	answer := func(payload []byte) []byte {
		request, response := Request(new(Q)), Response(new(R))
		if err := codec.Decode(payload, request); err != nil {
			n.repeats.Warn().Err(err).Str("service", name).Msg("dropping a request")
			return nil
		}
		handle(request, response)
		return codec.Encode(response)
	}
	typeName := strings.TrimSuffix(Request(new(Q)).TypeName(), "_Request")
	n.addEndpoint(serviceScheme, Endpoint{name, typeName, Reliable(serviceDepth)}, func(e Endpoint) error {
		return n.transport.Serve(e, answer)
	})
}

// addEndpoint resolves an endpoint's name and opens it. A failure ends the node.
func (n *Node) addEndpoint(scheme string, e Endpoint, open func(Endpoint) error) Endpoint {
	full, err := n.args.resolve(n.Identity, scheme, e.Name)
	if err == nil {
		e.Name = full
		err = open(e)
	}
	if err != nil {
		n.Quit(fmt.Errorf("%s: %w", e.Name, err))
	}
	return e
}

// Resolve returns the full name of a topic, after remapping.
func (n *Node) Resolve(name string) (string, error) {
	return n.args.resolve(n.Identity, topicScheme, name)
}
