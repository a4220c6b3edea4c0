// Package nodetest runs nodes in memory, on a simulated clock, and stands in for
// the rest of the robot.
package nodetest

import (
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
)

// depth is more than any test sends at once.
const depth = 100_000

// Bench is a graph and the test's own place in it.
type Bench struct {
	memory.Graph
	T testing.TB

	codec      msgs.Codec
	publishers map[ros.Endpoint]ros.Publisher
}

// New returns an empty graph.
func New(t testing.TB) *Bench { return &Bench{T: t, publishers: map[ros.Endpoint]ros.Publisher{}} }

// Process is a node under test.
type Process struct {
	*ros.Node
	bench     *Bench
	transport *suspendable
}

// Start starts a node that must start. It is closed when the test ends.
func (b *Bench) Start(program ros.Program, args ...string) *Process {
	b.T.Helper()
	p, err := b.TryStart(program, args...)
	if err != nil {
		b.T.Fatal(err)
	}
	return p
}

// TryStart starts a node that may refuse to.
func (b *Bench) TryStart(program ros.Program, args ...string) (*Process, error) {
	p := &Process{bench: b, transport: &suspendable{Transport: b.peer()}}
	var err error
	p.Node, err = program.Start(args, func(ros.Identity) (ros.Transport, error) { return p.transport, nil }, zerolog.NewTestWriter(b.T))
	if err != nil {
		return nil, err
	}
	b.T.Cleanup(p.Kill)
	return p, nil
}

// Kill ends a node without its last words being heard.
func (p *Process) Kill() {
	p.bench.check(p.transport.Close())
	p.bench.check(p.Close())
}

// Suspend stops a node as SIGSTOP does, until the function returned is called.
// The messages sent meanwhile then arrive, topic by topic.
func (p *Process) Suspend() (resume func()) {
	p.transport.suspended = true
	return p.transport.resume
}

// Send publishes a message, reliably, and delivers it and all that it causes.
func (b *Bench) Send(topic string, m msgs.Message) {
	b.SendBytes(ros.Endpoint{Name: topic, Type: m.TypeName(), QoS: ros.Reliable(depth)}, b.codec.Encode(m))
}

// SendBytes is Send for any payload and QoS.
func (b *Bench) SendBytes(e ros.Endpoint, payload []byte) {
	if b.publishers[e] == nil {
		publisher, err := b.peer().Publisher(e)
		b.check(err)
		b.publishers[e] = publisher
	}
	b.check(b.publishers[e].Publish(payload))
	b.Advance(0)
}

// Recording is what was heard on a topic.
type Recording[T any] struct {
	Messages []T
	Times    []time.Duration
	t        testing.TB
}

// Record listens to a topic from now on, reliably.
func Record[T any, M message[T]](b *Bench, topic string) *Recording[T] {
	return RecordWith[T, M](b, topic, ros.Reliable(depth))
}

// RecordWith is Record for any QoS.
func RecordWith[T any, M message[T]](b *Bench, topic string, qos ros.QoS) *Recording[T] {
	r := &Recording[T]{t: b.T}
	b.check(b.peer().Subscribe(ros.Endpoint{Name: topic, Type: M(new(T)).TypeName(), QoS: qos}, func(payload []byte) {
		var m T
		b.check(b.codec.Decode(payload, M(&m)))
		r.Messages, r.Times = append(r.Messages, m), append(r.Times, b.Now())
	}))
	b.Advance(0)
	return r
}

type message[T any] interface {
	*T
	msgs.Message
}

// Last returns the latest message, and fails the test if there is none.
func (r *Recording[T]) Last() T {
	r.t.Helper()
	if len(r.Messages) == 0 {
		r.t.Fatalf("no %T was heard", *new(T))
	}
	return r.Messages[len(r.Messages)-1]
}

// Take returns the messages so far, and forgets them.
func (r *Recording[T]) Take() []T {
	messages := r.Messages
	r.Messages, r.Times = nil, nil
	return messages
}

// Diagnosis returns the diagnostics that the node of that name sends while wait
// lets a second pass.
func (b *Bench) Diagnosis(name string, wait func(time.Duration)) msgs.DiagnosticStatus {
	b.T.Helper()
	heard := Record[msgs.DiagnosticArray](b, "/diagnostics")
	wait(time.Second)
	for _, array := range heard.Messages {
		if array.Status[0].Name == name {
			return array.Status[0]
		}
	}
	b.T.Fatalf("%s sent no diagnostics within a second", name)
	return msgs.DiagnosticStatus{}
}

// Value returns one of a diagnosis's values, or "".
func Value(status msgs.DiagnosticStatus, key string) string {
	for _, pair := range status.Values {
		if pair.Key == key {
			return pair.Value
		}
	}
	return ""
}

func (b *Bench) peer() ros.Transport {
	transport, err := b.Dial(ros.Identity{Name: "test", Namespace: "/"})
	b.check(err)
	return transport
}

func (b *Bench) check(err error) {
	if err != nil {
		b.T.Helper()
		b.T.Fatal(err)
	}
}
