package blackbox

import (
	"slices"

	"github.com/ood-monitor/ood_monitor/ood"
)

// renewal is the share of the ring's samples after which a new checkpoint is made. The
// older of two then lies early in the ring, but after a start in which a replay settles.
const renewal = 0.45

// checkpoint is a monitor's memory after one of the ring's samples.
type checkpoint struct {
	words []uint64
	after int
}

// checkpoints holds the latest two. From either, a replay gathers just the evidence that
// the monitor did, however long ago that began.
type checkpoints struct {
	latest [2]checkpoint // the older first
	count  int
}

func (c *checkpoints) keep(r *ring, monitor *ood.Monitor) {
	k := r.count - 1
	if c.count > 0 && float64(k-c.latest[1].after) < renewal*float64(r.held()) {
		return
	}
	c.latest[0], c.latest[1] = c.latest[1], c.latest[0]
	c.latest[1].words = monitor.AppendCheckpoint(c.latest[1].words[:0])
	c.latest[1].after, c.count = k, c.count+1
}

// take gives away the oldest that the ring still reaches back to, if there is one.
func (c *checkpoints) take(r *ring) (oldest checkpoint) {
	for _, candidate := range slices.Backward(c.latest[max(0, 2-c.count):]) {
		if candidate.after >= r.first {
			oldest = candidate
		}
	}
	*c = checkpoints{}
	return oldest
}
