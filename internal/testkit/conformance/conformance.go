// Package conformance is the one test suite that every ros.Transport must pass.
package conformance

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

const (
	// patience is reached only by a failing test. Discovery alone can take 3 s.
	patience = 30 * time.Second
	// pollPeriod is how often a test looks at a condition.
	pollPeriod = 5 * time.Millisecond
)

// Network is a graph that nothing else is on, made afresh for each test.
type Network struct {
	Dial ros.Dialer
	// Trigger calls a std_srvs/srv/Trigger service from outside the nodes.
	Trigger func(service string) (msgs.TriggerResponse, error)
	// Simulated says that spinning one node runs them all, and that Trigger runs
	// the service's handler itself.
	Simulated bool
	// Lenient says that endpoints match whatever their QoS, as under rmw_zenoh.
	Lenient bool
}

// Run tests a transport.
func Run(t *testing.T, newNetwork func(*testing.T) Network) {
	for _, c := range []struct {
		name string
		test func(*rig)
	}{
		{"DeliversPayloadsIntactAndInOrder", deliversPayloadsIntactAndInOrder},
		{"DeliversALargePayload", deliversALargePayload},
		{"BestEffortHearsBothKindsOfPublisher", bestEffortHearsBothKindsOfPublisher},
		{"LateJoinerGetsTheLastLatchedMessage", lateJoinerGetsTheLastLatchedMessage},
		{"VolatileSubscriberGetsNoHistory", volatileSubscriberGetsNoHistory},
		{"SlowSubscriberKeepsTheNewest", slowSubscriberKeepsTheNewest},
		{"IncompatibleEndpointsNeverMatch", incompatibleEndpointsNeverMatch},
		{"GraphDescribesEveryPeer", graphDescribesEveryPeer},
		{"HandlerMaySubscribe", handlerMaySubscribe},
		{"ClosedSubscriberIsUnmatched", closedSubscriberIsUnmatched},
		{"LastWordsArrive", lastWordsArrive},
		{"AnswersServiceCalls", answersServiceCalls},
		{"TimersFollowTheSteadyClock", timersFollowTheSteadyClock},
		{"HandlersNeverOverlap", handlersNeverOverlap},
		{"IdleSpinEndsWithItsContext", idleSpinEndsWithItsContext},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := &rig{T: t, Network: newNetwork(t)}
			r.ctx, r.finish = context.WithCancel(t.Context())
			c.test(r)
		})
	}
}

// rig is one test's network. A test makes its nodes, then spins them until a
// handler calls finish.
type rig struct {
	*testing.T
	Network
	ctx    context.Context
	finish func()
}

// node is a transport whose errors fail the test.
type node struct {
	ros.Transport
	rig   *rig
	close func()
}

func (r *rig) node(name string) node {
	r.Helper()
	transport, err := r.Dial(ros.Identity{Name: name, Namespace: "/conformance", Inspects: true})
	r.must(err)
	n := node{transport, r, sync.OnceFunc(func() { r.check(transport.Close()) })}
	r.Cleanup(n.close)
	return n
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// check is must for handlers, which may not end the test's goroutine.
func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Error(err)
		r.finish()
	}
}

// spin runs the nodes until finish, after which other nodes can be spun.
func (r *rig) spin(nodes ...node) {
	r.Helper()
	if r.Simulated {
		nodes = nodes[:1]
	}
	timeout := time.AfterFunc(patience, r.finish)
	var spinning sync.WaitGroup
	for _, n := range nodes {
		spinning.Go(func() { r.check(n.Spin(r.ctx)) })
	}
	spinning.Wait()
	if !timeout.Stop() {
		r.Fatalf("not finished after %v", patience)
	}
	r.ctx, r.finish = context.WithCancel(r.Context())
}

// texts is a publisher of strings.
type texts struct {
	ros.Publisher
	rig *rig
}

func textTopic(name string, qos ros.QoS) ros.Endpoint {
	return ros.Endpoint{Name: "/conformance/" + name, Type: new(msgs.String).TypeName(), QoS: qos}
}

func (n node) publisher(name string, qos ros.QoS) texts {
	n.rig.Helper()
	p, err := n.Publisher(textTopic(name, qos))
	n.rig.must(err)
	return texts{p, n.rig}
}

func (p texts) say(text string) {
	payload := new(msgs.Codec).Encode(&msgs.String{Data: text})
	p.rig.check(p.Publish(payload))
	clear(payload) // a transport that kept it would deliver zeros
}

func (n node) subscribe(name string, qos ros.QoS, hear func(string)) {
	n.rig.Helper()
	n.rig.must(n.Subscribe(textTopic(name, qos), func(payload []byte) {
		var m msgs.String
		n.rig.check(new(msgs.Codec).Decode(payload, &m))
		hear(m.Data)
	}))
}

// once runs act in the node's loop as soon as ready holds.
func (n node) once(ready func() bool, act func()) {
	done := false
	n.Every(pollPeriod, func() {
		if !done && ready() {
			done = true
			act()
		}
	})
}

func (p texts) isMatched() bool { return p.Matched() > 0 }
