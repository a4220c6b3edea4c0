package ladder

import "time"

// Backlog tells the messages that queued up on one topic during a stall from new ones.
// However late a backlog is handed over, it comes in a burst and ends. Only a live
// publisher goes on for a whole time-out.
type Backlog struct {
	heard series
	// liveAt is when the publisher was last known to be live.
	liveAt time.Duration
}

// Holds takes a message, and reports whether it may be older than the latest stall,
// which ended at resumed. That is zero if there has been none.
func (b *Backlog) Holds(now, resumed, timeout time.Duration) bool {
	b.heard.hear(now, timeout)
	if b.heard.length() >= timeout {
		b.liveAt = now
	}
	return b.liveAt < resumed
}
