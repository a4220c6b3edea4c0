package blackbox

import (
	"path"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
)

// Topic is one topic of the MCAP file.
type Topic struct {
	// Type is "" until it is known.
	Name, Type string
	// Definition returns the type's. The writer calls it, so it may read files.
	Definition func() string
	Latched    bool
	// Budget is the bytes that an extra topic may fill. It is 0 for one of the monitor's own.
	Budget int
	// Awaited is set until the first message of a topic whose absence is a loss.
	Awaited bool
	// Momentary says that no message stays in force, so the file needs none from
	// before its first reading. Only the monitor's verdicts are so.
	Momentary bool

	recorder *Recorder
	tape     tape
}

// Topic adds a topic.
func (r *Recorder) Topic(t Topic) *Topic {
	t.recorder, t.tape.budget = r, t.Budget
	if t.Budget == 0 {
		t.tape.budget = r.memory
	}
	r.topics = append(r.topics, &t)
	return &t
}

// Add copies a message. On a nil Topic it does nothing.
func (t *Topic) Add(payload []byte, received time.Duration) {
	if t == nil {
		return
	}
	r := t.recorder
	r.shift += max(r.received-received, 0)
	r.received, r.clock = received, max(received+r.shift, r.clock+1)
	t.tape.add(payload, r.clock, r.ring.horizon())
	t.Awaited = false
	if t.Budget == 0 {
		r.brought += entryHead + len(payload)
	}
}

// recordedName is the topic's own only where it holds measurements or verdicts, so that
// playing the file commands nothing.
func (t *Topic) recordedName() string {
	harmless := t.Momentary
	switch t.Type {
	case "nav_msgs/msg/Odometry", "nav_msgs/msg/OccupancyGrid", "tf2_msgs/msg/TFMessage":
		harmless = true
	case "sensor_msgs/msg/JointState": // some robots are commanded with it
		harmless = path.Base(t.Name) == "joint_states"
	case "sensor_msgs/msg/Joy":
	default:
		harmless = harmless || strings.HasPrefix(t.Type, "sensor_msgs/")
	}
	if harmless {
		return t.Name
	}
	return mcap.Muffled + t.Name
}
