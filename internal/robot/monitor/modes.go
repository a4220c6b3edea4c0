package monitor

import (
	"fmt"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// modes follows the topic on which the robot says which of its normals it is in.
type modes struct {
	topic   string // in full, or "" for none
	timeout time.Duration

	name    string
	heard   bool
	heardAt time.Duration
	logged  string // the latest warning
}

func (m *monitor) followModes() {
	c := m.config
	if c.modeTopic == "" {
		return
	}
	m.modes = modes{topic: m.fullName(c.modeTopic), timeout: c.modeTimeout}
	qos := c.streamQoS()
	if c.modeTimeout == 0 {
		qos = ros.Latched()
	}
	ros.Subscribe(m.node, c.modeTopic, qos, func(mode *msgs.String) {
		m.modes.name, m.modes.heard, m.modes.heardAt = mode.Data, true, m.node.Steady()
	})
}

func (o *modes) fresh(now time.Duration) bool {
	return o.heard && (o.timeout == 0 || now-o.heardAt <= o.timeout)
}

// told returns the mode on the topic if it is one of a model's, and otherwise "",
// which leaves it to the best match.
func (o *modes) told(known []string, now time.Duration) string {
	if o.fresh(now) && slices.Contains(known, o.name) {
		return o.name
	}
	return ""
}

// warning says why the topic is not being followed, or is "".
func (o *modes) warning(known []string, now time.Duration) string {
	const instead = ", so the mode is found by matching"
	switch {
	case o.topic == "" || o.told(known, now) != "":
		return ""
	case len(known) == 0:
		return "the model has no modes, so " + o.topic + " is ignored"
	case !o.heard:
		return "no mode has been heard on " + o.topic + instead
	case !o.fresh(now):
		return "the mode on " + o.topic + " is stale" + instead
	}
	return fmt.Sprintf("the mode %.64q on %s is none of the model's %q%s", o.name, o.topic, known, instead)
}
