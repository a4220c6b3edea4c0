// Package memory is a transport without a network. The nodes of one Graph run in
// the caller's goroutine on a simulated clock, so a run is exactly repeatable.
package memory

import (
	"fmt"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// Graph is a set of nodes and their clock. Messages take no time and arrive in
// the order in which they were sent; the clock moves only when none is in
// flight. The zero value is ready to use. It is not safe for concurrent use.
type Graph struct {
	// Epoch is the system time at which the simulated clock starts. Changing it
	// later is a jump of the system time.
	Epoch time.Time

	now           time.Duration
	publishers    []*publisher
	subscriptions []*subscription
	services      []service
	timers        []*timer
	inFlight      []delivery
}

type delivery struct {
	to      *subscription
	payload []byte
}

// Dial is the graph's ros.Dialer. Closing what it returns, without closing the
// ros.Node, is how a test kills a node.
func (g *Graph) Dial(id ros.Identity) (ros.Transport, error) {
	return &transport{graph: g, node: id.FullName()}, nil
}

// Now returns the simulated time since the start.
func (g *Graph) Now() time.Duration { return g.now }

// Advance runs every node for d of simulated time, and leaves no message in
// flight. Advance(0) only delivers messages.
func (g *Graph) Advance(d time.Duration) {
	end := g.now + d
	for more := true; more; {
		more = g.step(end)
	}
	g.now = end
}

// step runs one handler, and reports whether there was one to run by the deadline.
func (g *Graph) step(deadline time.Duration) bool {
	if len(g.inFlight) > 0 {
		next := g.inFlight[0]
		g.inFlight = g.inFlight[1:]
		next.to.receive(next.payload)
		return true
	}
	var due *timer
	for _, t := range g.timers {
		if t.next <= deadline && (due == nil || t.next < due.next) {
			due = t
		}
	}
	if due == nil {
		return false
	}
	g.now = due.next
	due.next += due.period
	due.tick()
	return true
}

// Call calls a service by its full name, after delivering the messages in flight.
func (g *Graph) Call(name string, request, response msgs.Message) error {
	g.Advance(0)
	i := slices.IndexFunc(g.services, func(s service) bool {
		return s.Name == name && s.Type+"_Request" == request.TypeName()
	})
	if i < 0 {
		return fmt.Errorf("no service %s takes a %s", name, request.TypeName())
	}
	var codec msgs.Codec
	reply := g.services[i].handle(codec.Encode(request))
	if reply == nil {
		return fmt.Errorf("service %s did not reply", name)
	}
	return codec.Decode(reply, response)
}
