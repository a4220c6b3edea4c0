package monitor

import (
	"time"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// leastDrain is ample for working off the queues, at microseconds a message.
	leastDrain = 500 * time.Millisecond
	// A reading is part of the backlog if it comes this much later, for its stamp,
	// than the last before the hold-up.
	backlogLag = 250 * time.Millisecond
	// longestDrain bounds the wait for readings to catch up. They never do if their
	// source was held up too.
	longestDrain = 3 * time.Second
)

// backlog notices that the process was suspended. The messages that queued up
// meanwhile say nothing of the robot as it is now. They have also lost their order
// across topics, and would look like a robot that ignores its commands.
type backlog struct {
	ranAt, resumedAt time.Duration // on the steady clock
	draining         bool
	lag              time.Duration // of the steady clock on the readings' time
}

// wake reads the steady clock, and holds the flag up while a backlog drains.
func (m *monitor) wake() time.Duration {
	b, now := &m.backlog, m.node.Steady()
	if now-b.ranAt > m.staleAfter+heartbeatPeriod {
		b.ranAt, b.resumedAt, b.draining = now, now, true
	}
	if b.draining = b.draining && now-b.resumedAt < longestDrain; b.draining {
		m.fault(ood.FaultStale, "the monitor itself was held up")
	}
	return now
}

// read takes the time of each reading, and ends the drain at the first fresh one.
func (b *backlog) read(seconds float64, now time.Duration) {
	lag := now - time.Duration(seconds*float64(time.Second))
	if b.draining = b.draining && (now-b.resumedAt < leastDrain || lag-b.lag > backlogLag); !b.draining {
		b.lag = lag
	}
}
