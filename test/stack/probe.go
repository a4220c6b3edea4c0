package stack

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// depth is more than a probe ever falls behind.
const depth = 10_000

// Probe is the test's own node. Make its tapes, outlets and timers, and then call
// Run. Topics are given by their full names.
type Probe struct {
	tb        testing.TB
	transport ros.Transport
	// mutex is held by every handler.
	mutex sync.Mutex
}

// NewProbe joins a graph until the test ends.
func NewProbe(tb testing.TB, dial ros.Dialer) *Probe {
	tb.Helper()
	transport, err := dial(ros.Identity{Name: "probe", Namespace: "/"})
	must(tb, err)
	tb.Cleanup(func() { transport.Close() })
	return &Probe{tb: tb, transport: transport}
}

// Run handles messages and timers in the background until the test ends.
func (p *Probe) Run() {
	ctx, cancel := context.WithCancel(context.Background())
	var spinning sync.WaitGroup
	spinning.Go(func() {
		if err := p.transport.Spin(ctx); err != nil {
			p.tb.Error(err)
		}
	})
	p.tb.Cleanup(func() {
		cancel()
		spinning.Wait()
	})
}

// Do runs f between two handlers, and returns the time at which it did. Use it to
// publish from the test, or to change what the handlers read.
func (p *Probe) Do(f func()) time.Time {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := time.Now()
	f()
	return now
}

// Every calls tick once a period.
func (p *Probe) Every(period time.Duration, tick func()) {
	p.transport.Every(period, func() { p.Do(tick) })
}

// message is a pointer to the message type T.
type message[T any] interface {
	*T
	msgs.Message
}

// Subscribe calls handle with each message of a reliable publisher.
func Subscribe[T any, M message[T]](p *Probe, topic string, handle func(T)) {
	p.tb.Helper()
	var codec msgs.Codec
	e := ros.Endpoint{Name: topic, Type: M(new(T)).TypeName(), QoS: ros.Reliable(depth)}
	must(p.tb, p.transport.Subscribe(e, func(payload []byte) {
		var m T
		if err := codec.Decode(payload, M(&m)); err != nil {
			p.tb.Errorf("%s: %v", topic, err)
			return
		}
		p.Do(func() { handle(m) })
	}))
}

// Outlet is a reliable publisher. Use it in a handler, or through Probe.Do.
type Outlet[M msgs.Message] struct {
	tb        testing.TB
	publisher ros.Publisher
	codec     msgs.Codec
}

// Advertise returns an outlet, as in Advertise[msgs.Twist](p, "/cmd_vel").
func Advertise[T any, M message[T]](p *Probe, topic string) *Outlet[M] {
	p.tb.Helper()
	publisher, err := p.transport.Publisher(ros.Endpoint{Name: topic, Type: M(new(T)).TypeName(), QoS: ros.Reliable(depth)})
	must(p.tb, err)
	return &Outlet[M]{tb: p.tb, publisher: publisher}
}

// Send publishes a message.
func (o *Outlet[M]) Send(m M) { o.send(o.codec.Encode(m)) }

// SendCut publishes only the first size bytes of a message's body.
func (o *Outlet[M]) SendCut(m M, size int) { o.send(o.codec.Encode(m)[:msgs.HeaderSize+size]) }

func (o *Outlet[M]) send(payload []byte) {
	if err := o.publisher.Publish(payload); err != nil {
		o.tb.Error(err)
	}
}
