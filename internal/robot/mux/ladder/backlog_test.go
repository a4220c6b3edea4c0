package ladder

import (
	"testing"
	"time"
)

func TestABacklogEndsOnceItsPublisherHasGoneOnForATimeOut(t *testing.T) {
	const timeout, resumed = 500 * ms, time.Hour
	var b Backlog
	if b.Holds(time.Minute, 0, timeout) {
		t.Error("a message is held though there was no stall")
	}
	for _, message := range []struct {
		after time.Duration
		held  bool
	}{
		{0, true}, {ms, true}, {400 * ms, true}, // a burst, and the rest of it
		{5 * s, true}, {5*s + 250*ms, true}, {5*s + timeout - 1, true},
		{5*s + timeout, false}, {time.Minute, false},
	} {
		if got := b.Holds(resumed+message.after, resumed, timeout); got != message.held {
			t.Errorf("%v after the stall, held is %v", message.after, got)
		}
	}
	if !b.Holds(2*resumed, 2*resumed, timeout) {
		t.Error("the next stall's backlog is not held")
	}
}
