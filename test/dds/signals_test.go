//go:build fastdds

package dds

import (
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// These tests run the toy robot under the dynamics model, which would take any
// confusion about what was commanded when for a changed robot.

func TestEachNodeCanBeKilledOrSuspendedWithoutAnAlarm(t *testing.T) {
	t.Parallel()
	reactions := map[string]func(r *robot, fault time.Time){
		monitorNode: func(r *robot, fault time.Time) { r.awaitCruise(r.awaitMode("cautious", fault)) },
		muxNode: func(r *robot, _ time.Time) {
			r.wheels.AwaitSilence(lasting)
			// Nothing sends a zero. It is the base's own time-out that stops it.
			r.odom.Await("a standstill", time.Now(), func(m msgs.Odometry) bool { return m.Twist.Twist.Linear.X < 0.1 })
		},
		bridgeNode: func(r *robot, fault time.Time) {
			r.awaitZero(fault)
			r.awaitMode("stop", r.awaitState("fault", fault).At)
		},
	}
	for name, react := range reactions {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
			t.Run(name+"/"+unix.SignalName(signal), func(t *testing.T) {
				t.Parallel()
				r := newToy(t)
				args := map[string]string{bridgeNode: "-p speed:=2"}
				node := r.startAll(args[bridgeNode])[name]
				r.awaitMode("policy", r.awaitCruise(always))

				fault := time.Now()
				node.Signal(signal)
				react(r, fault)

				repair := time.Now()
				if signal == syscall.SIGSTOP {
					node.Signal(syscall.SIGCONT)
				} else {
					node.Wait()
					r.start(name, args[name])
				}
				r.awaitCruise(r.awaitMode("policy", r.awaitState("normal", repair).At))
				r.staysQuiet()
			})
		}
	}
}
