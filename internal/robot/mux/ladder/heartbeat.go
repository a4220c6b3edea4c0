package ladder

import "time"

// Spacing is the least time between the two heartbeats that earn trust. A
// duplicate, or a backlog delivered in one burst, arrives closer than this; the
// monitor's own heartbeats are twice as far apart.
const Spacing = 50 * time.Millisecond

// lease is something that lapses unless it is renewed. Its zero value has lapsed.
type lease struct {
	from, span time.Duration
}

func (l *lease) renew(now, span time.Duration) { *l = lease{now, span} }

func (l lease) live(now time.Duration) bool { return now-l.from < l.span }

// series is messages that each came before the lease of the one before had lapsed.
type series struct {
	lease
	since time.Duration
}

func (s *series) hear(now, timeout time.Duration) {
	if !s.live(now) {
		s.since = now
	}
	s.renew(now, timeout)
}

// length is the time from the first message to the latest.
func (s series) length() time.Duration { return s.from - s.since }

// heartbeat follows the monitor's fallback flag.
type heartbeat struct {
	raised          lease
	lowered, either series
}

func (h *heartbeat) hear(now time.Duration, raised bool, timeout time.Duration) {
	h.either.hear(now, timeout)
	if raised {
		h.raised.renew(now, timeout)
		h.lowered = series{}
		return
	}
	h.lowered.hear(now, timeout)
}

// trusted reports whether a live "no fallback" stands.
func (h *heartbeat) trusted(now time.Duration) bool {
	return h.lowered.live(now) && h.lowered.length() >= Spacing && !h.raised.live(now)
}
