package monitor

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// candidate reports how far a policy on trial is from the commands that drive
// the robot. It has no part in any decision.
type candidate struct {
	topic      *ros.Topic[*msgs.Float64]
	difference msgs.Float64

	// Over the readings at which either was commanding, and both were finite:
	count         int
	mean, largest float64
}

func newCandidate(n *ros.Node, c *config) *candidate {
	return &candidate{topic: ros.Advertise[msgs.Float64](n, "~/candidate_difference", ros.Reliable(c.queueDepth))}
}

// compare runs at a reading, by when both policies have answered the reading before.
func (k *candidate) compare(r *signal.Reading) {
	k.difference.Data = r.CandidateDistance
	k.topic.Publish(&k.difference)
	if !r.Parked && r.CandidateDistance < math.Inf(1) {
		k.count++
		k.mean += (r.CandidateDistance - k.mean) / float64(k.count)
		k.largest = max(k.largest, r.CandidateDistance)
	}
}
