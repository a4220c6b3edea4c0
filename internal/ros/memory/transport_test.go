package memory_test

import (
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
	"github.com/ood-monitor/ood_monitor/internal/testkit/conformance"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, func(*testing.T) conformance.Network {
		var graph memory.Graph
		trigger := func(service string) (response msgs.TriggerResponse, err error) {
			err = graph.Call(service, new(msgs.TriggerRequest), &response)
			return response, err
		}
		return conformance.Network{Dial: graph.Dial, Trigger: trigger, Simulated: true}
	})
}
