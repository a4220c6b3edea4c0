package signal

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestAModelTakesTheSourcesThatAMonitorRecorded(t *testing.T) {
	joints, twist := Input{Topic: "/r1/joints", Type: "sensor_msgs/msg/JointState"}, "geometry_msgs/msg/Twist"
	wheels := Input{Topic: "/r1/wheels", Type: Odometry}
	live := Layout{
		Readings: wheels, Command: Input{Topic: "/r1/drive", Type: twist},
		Signals: append(parts(wheels, "vx"), field("current", joints, "effort[arm:left]")),
		Commands: []Source{field("throttle", Input{Topic: "/r1/pedal", Type: "std_msgs/msg/Float64"}, "data"),
			field("cmd_vx", Input{Topic: "/r1/drive", Type: twist}, "linear.x")},
		Inhibit:  []string{"/r1/stop", "/r1/docked"},
		Policies: []Input{{Topic: "/a", Type: twist}, {Topic: "/b", Type: twist}},
		Timeouts: Timeouts{Command: Never, Signal: 1500 * time.Millisecond},
	}
	facts := live.Facts(func(topic string) string { return topic })
	column := func(name string) Source { return field(name, Input{}, "") }
	fromCSV := Layout{Signals: []Source{column("vx"), column("current")}, Commands: []Source{column("throttle")}}
	if diff := cmp.Diff(live, fromCSV.AsRecorded(facts)); diff != "" || fromCSV.Signals[1].Path != "" {
		t.Error(diff)
	}
	odom := Input{Topic: "/odom", Type: Odometry}
	other := Layout{Readings: odom, Signals: parts(odom, "wz")}
	if got := other.AsRecorded(facts).Signals[0].From; got != live.Readings {
		t.Errorf("another model's velocity comes from %v", got)
	}
}
