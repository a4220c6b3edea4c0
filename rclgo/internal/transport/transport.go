// Package transport is the ros.Transport of a robot: rcl, over whichever rmw the
// environment selects.
//
// A binding makes and owns the context, the node and every endpoint. It is rclgo,
// or with the tag rcl, for the distros on which rclgo does not compile, plain calls
// to rcl. The loop is this package's own, because rclgo's takes no time-out and
// hands over waiting messages by subscription rather than by age.
package transport

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/fastdds"
)

// lastWordsWait is how long Close waits, in all, for subscribers to acknowledge a
// final message, such as a zero command.
const lastWordsWait = 200 * time.Millisecond

type transport struct {
	*ros.Timers
	rcl           *binding
	publishers    []*publisher
	subscriptions []*subscription
	services      []*service
}

// Dial is a ros.Dialer. rcl reads the domain, the rmw and the security settings
// from the environment.
func Dial(id ros.Identity) (ros.Transport, error) {
	// Names arrive remapped and the nodes keep their own log, so rcl needs little of
	// the command line, and has no reason to open a log file.
	words := []string{"--ros-args", "--disable-rosout-logs", "--disable-external-lib-logs"}
	if id.Enclave != "" {
		words = append(words, "--enclave", id.Enclave)
	}
	if strings.HasPrefix(rmwName(), "rmw_fastrtps") {
		restore, err := fastdds.AvoidSharedMemory()
		if err != nil {
			warn("a frozen node may hold up the others through Fast DDS's shared memory, since " + err.Error())
		}
		defer restore()
		restoreClient, err := fastdds.SeeWholeGraph()
		if err != nil {
			warn("the Discovery Server will hide the topics that this node does not use, since " + err.Error())
		}
		defer restoreClient()
	}
	runtime.LockOSThread() // rcl keeps its last error by thread
	defer runtime.UnlockOSThread()
	rcl, err := bind(id, words)
	if err != nil {
		return nil, fmt.Errorf("starting rcl: %w", err)
	}
	return &transport{Timers: ros.NewTimers(), rcl: rcl}, nil
}

func (t *transport) Spin(ctx context.Context) error {
	runtime.LockOSThread() // rcl keeps its last error by thread
	defer runtime.UnlockOSThread()
	set, err := newWaitSet(t.rcl.context)
	if err != nil {
		return err
	}
	woken := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { woken <- set.wake() })
	for err == nil && ctx.Err() == nil {
		err = t.step(set)
	}
	if !stop() {
		err = errors.Join(err, <-woken) // before the set is freed under wake
	}
	return errors.Join(err, set.close())
}

// step runs the timers that are due, the handler of the oldest message, and any
// service that has a request.
func (t *transport) step(set *waitSet) error {
	timeout := t.RunDue()
	if oldest(t.subscriptions) != nil {
		timeout = 0
	}
	if err := set.wait(t.subscriptions, t.services, timeout); err != nil {
		return err
	}
	for i, s := range t.subscriptions {
		if set.hasMessage(i) {
			survive(s.fetch())
		}
	}
	if s := oldest(t.subscriptions); s != nil {
		s.deliver()
	}
	for i, s := range t.services {
		if set.hasRequest(i) {
			survive(s.answer())
		}
	}
	return nil
}

// survive logs an error that a peer can cause, such as a caller that left before
// its reply, and that therefore must not end the node.
func survive(err error) {
	if err != nil {
		warn(err.Error())
	}
}

func (t *transport) Close() error {
	if t.rcl == nil {
		return nil
	}
	deadline := time.Now().Add(lastWordsWait)
	for _, p := range t.publishers {
		p.awaitAcknowledgements(max(0, time.Until(deadline)))
		p.rcl = nil // about to be freed; rcl refuses a late Publish on nil
	}
	for _, s := range t.subscriptions {
		s.free()
	}
	err := t.rcl.close()
	*t = transport{Timers: t.Timers}
	return err
}
