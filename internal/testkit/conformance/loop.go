package conformance

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

func answersServiceCalls(r *rig) {
	server, calls := r.node("server"), 0
	service := ros.Endpoint{Name: "/conformance/server/count", Type: "std_srvs/srv/Trigger", QoS: ros.Reliable(10)}
	var codec msgs.Codec
	r.must(server.Serve(service, func(request []byte) []byte {
		r.check(codec.Decode(request, new(msgs.TriggerRequest)))
		calls++
		return codec.Encode(&msgs.TriggerResponse{Success: calls%2 == 1, Message: strconv.Itoa(calls)})
	}))
	var spinning sync.WaitGroup
	if !r.Simulated {
		spinning.Go(func() { r.check(server.Spin(r.ctx)) })
	}
	for _, want := range []msgs.TriggerResponse{{Success: true, Message: "1"}, {Success: false, Message: "2"}} {
		if got, err := r.Trigger(service.Name); err != nil || got != want {
			r.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	r.finish()
	spinning.Wait()
}

func timersFollowTheSteadyClock(r *rig) {
	const period, count = 10 * time.Millisecond, 10
	n := r.node("ticker")
	steady, wall, ticks := n.Steady(), n.Wall(), 0
	n.Every(period, func() {
		ticks++
		if elapsed := n.Steady() - steady; elapsed < time.Duration(ticks)*period {
			r.Errorf("tick %d came early, after %v", ticks, elapsed)
		}
		if ticks == count {
			r.finish()
		}
	})
	r.spin(n)
	if !n.Wall().After(wall) {
		r.Errorf("the system time went from %v to %v", wall, n.Wall())
	}
}

func handlersNeverOverlap(r *rig) {
	const wanted = 50
	talker, listener := r.node("talker"), r.node("listener")
	var busy atomic.Bool
	var runs [3]atomic.Int32
	handler := func(i int) {
		if busy.Swap(true) {
			r.Error("two handlers ran at once")
		}
		runtime.Gosched()
		runs[i].Add(1)
		if min(runs[0].Load(), runs[1].Load(), runs[2].Load()) >= wanted {
			r.finish()
		}
		busy.Store(false)
	}
	for i, name := range []string{"left", "right"} {
		p := talker.publisher(name, ros.Reliable(10))
		talker.Every(time.Millisecond, func() { p.say(name) })
		listener.subscribe(name, ros.Reliable(10), func(string) { handler(i) })
	}
	listener.Every(time.Millisecond, func() { handler(2) })
	r.spin(talker, listener)
}

func idleSpinEndsWithItsContext(r *rig) {
	n := r.node("idler")
	n.subscribe("silence", ros.Reliable(1), func(text string) { r.Errorf("heard %q", text) })
	var cancel func()
	r.ctx, cancel = context.WithTimeout(r.ctx, 10*pollPeriod)
	defer cancel()
	r.spin(n)
}
