package monitor

import (
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/signal"
	"github.com/ood-monitor/ood_monitor/msgs"
)

// candidate compares a policy on trial with the commands that drive the robot.
// It has no part in any decision.
type candidate struct {
	trial, driving heldCommand
	topic          *ros.Topic[*msgs.Float64]
	difference     msgs.Float64

	// Over the readings at which either was commanding, and both were finite:
	count         int
	mean, largest float64
}

// heldCommand is a topic's latest command, until it times out.
type heldCommand struct {
	velocity [6]float64
	until    time.Duration
}

func newCandidate(n *ros.Node, c *config, commandType string) (*candidate, error) {
	decoder, err := signal.NewDecoder(commandType)
	if err != nil {
		return nil, err
	}
	follow := func(topic string, held *heldCommand) {
		n.SubscribeBytes(topic, commandType, c.streamQoS(), func(payload []byte) {
			message, err := decoder.Decode(payload)
			if err != nil {
				message.Velocity[0] = math.NaN()
			}
			*held = heldCommand{message.Velocity, n.Steady() + c.align.CommandTimeout}
		})
	}
	k := &candidate{topic: ros.Advertise[msgs.Float64](n, "~/candidate_difference", ros.Reliable(c.queueDepth))}
	follow(c.candidateTopic, &k.trial)
	follow(commandTopic, &k.driving)
	return k, nil
}

// compare publishes the Euclidean distance between the two commands. It runs at a
// reading, by when both policies have answered the reading before.
func (k *candidate) compare(now time.Duration) {
	trial, driving := k.trial.at(now), k.driving.at(now)
	distance := floats.Distance(trial[:], driving[:], 2)
	k.difference.Data = distance
	k.topic.Publish(&k.difference)
	if parked := distance == 0 && *driving == [6]float64{}; !parked && distance < math.Inf(1) {
		k.count++
		k.mean += (distance - k.mean) / float64(k.count)
		k.largest = max(k.largest, distance)
	}
}

// at returns the command in force. Silence means zero.
func (h *heldCommand) at(now time.Duration) *[6]float64 {
	if now > h.until {
		clear(h.velocity[:])
	}
	return &h.velocity
}
