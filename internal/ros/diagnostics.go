package ros

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

const (
	// diagnosticsPeriod is the rate that diagnostic_aggregator expects.
	diagnosticsPeriod = time.Second
	// diagnosticsDepth is ROS 2's default for topics.
	diagnosticsDepth = 10
)

// Diagnose publishes what report returns on /diagnostics, once a second. It
// fills in the name and hardware id, and adds what any node can get wrong:
// unknown or misdirected parameters, a missing /clock, and topics on which a peer
// uses another type.
func (n *Node) Diagnose(report func() msgs.DiagnosticStatus) {
	topic := Advertise[msgs.DiagnosticArray](n, "/diagnostics", Reliable(diagnosticsDepth))
	var logged []string
	n.Every(diagnosticsPeriod, func() {
		status := report()
		status.Name, status.HardwareID = n.FullName()[1:], n.Namespace
		if len(n.unknown) > 0 {
			status.Values = append(status.Values, msgs.KeyValue{Key: "unknown_parameters", Value: strings.Join(n.unknown, ", ")})
		}
		if len(n.astray) > 0 {
			status.Values = append(status.Values, msgs.KeyValue{Key: "unmatched_parameter_keys", Value: strings.Join(n.astray, ", ")})
		}
		if n.clock.missing {
			status.Level = max(status.Level, msgs.LevelWarn)
			status.Message += "; " + noClock
		}
		mismatches := n.typeMismatches()
		for _, mismatch := range mismatches {
			status.Level = max(status.Level, msgs.LevelWarn)
			status.Message += "; " + mismatch
			status.Values = append(status.Values, msgs.KeyValue{Key: "type_mismatch", Value: mismatch})
			if !slices.Contains(logged, mismatch) {
				n.Log.Warn().Msg(mismatch)
			}
		}
		logged = mismatches
		topic.Publish(&msgs.DiagnosticArray{
			Header: msgs.Header{Stamp: msgs.TimeAt(n.Now())},
			Status: []msgs.DiagnosticStatus{status},
		})
	})
}

// typeMismatches describes each peer that can never connect to the node. DDS
// itself is silent about these.
func (n *Node) typeMismatches() []string {
	var found []string
	for _, e := range n.topics {
		for _, other := range n.transport.Peers(e.Name) {
			if other.Type != e.Type {
				found = append(found, fmt.Sprintf("type mismatch on %s: this node uses %s, another %s", e.Name, e.Type, other.Type))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
