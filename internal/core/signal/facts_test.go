package signal

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestAModelTakesTheSourcesThatAMonitorRecorded(t *testing.T) {
	joints, twist := Input{Topic: "/r1/joints", Type: "sensor_msgs/msg/JointState"}, "geometry_msgs/msg/Twist"
	live := Layout{
		Readings: Input{Topic: "/r1/wheels", Type: Odometry}, Command: Input{Topic: "/r1/drive", Type: twist},
		Features: []Feature{{Name: "vx"}, {Name: "current", From: joints, Path: "effort[arm:left]"}},
		Commands: []Feature{{Name: "throttle", From: Input{Topic: "/r1/pedal", Type: "std_msgs/msg/Float64"}, Path: "data"}},
		Inhibit:  []string{"/r1/stop", "/r1/docked"}, Policies: []Input{{Topic: "/a", Type: twist}, {Topic: "/b", Type: twist}},
		Timeouts: Timeouts{Command: Never, Feature: 1500 * time.Millisecond},
	}
	facts := live.Facts(func(topic string) string { return topic })
	fromCSV := Layout{Features: []Feature{{Name: "vx"}, {Name: "current"}}, Commands: []Feature{{Name: "throttle"}}}
	if diff := cmp.Diff(live, fromCSV.AsRecorded(facts)); diff != "" || fromCSV.Features[1].Path != "" {
		t.Error(diff)
	}
	odom := Input{Topic: "/odom", Type: Odometry}
	other := Layout{Readings: odom, Features: []Feature{{Name: "wz", From: odom}}}
	if got := other.AsRecorded(facts).Features[0].From; got != live.Readings {
		t.Errorf("another model's velocity comes from %v", got)
	}
}
