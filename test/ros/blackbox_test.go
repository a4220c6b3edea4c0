//go:build ros2

package ros

import (
	"path/filepath"
	"strconv"
	"testing"
)

const recordTransforms = `
/**/ood_monitor:
  ros__parameters:
    black_box: {after: 2.0, topics: [/tf_static]}
`

func TestABlackBoxPlaysItsLatchedTopicsAndNoCommand(t *testing.T) {
	need(t, "rosbag2_storage_mcap", "tf2_msgs")
	s := anywhere(t)
	model, transforms := "model:="+s.config("toy_model.yaml"), "tf2_msgs/msg/TFMessage"
	latched := []string{"--qos-durability", "transient_local", "--qos-reliability", "reliable"}
	s.start(append([]string{"topic", "pub", "-t", "1", "-w", "0", "--keep-alive", "600", "/tf_static", transforms,
		"{transforms: [{child_frame_id: lidar}]}"}, latched...)...).AwaitOutput("publishing #1")
	launch := s.launch("robot", model, "shadow:=true", "params:="+s.write("box.yaml", recordTransforms))
	// The robot is told to drive, and stands still.
	s.start("topic", "pub", "-r", "20", "-p", "1000", "/cmd_vel", "geometry_msgs/msg/Twist", "{linear: {x: 0.9}}")
	s.start("topic", "pub", "-r", "4", "-p", "1000", "/odom", "nav_msgs/msg/Odometry", "{header: {stamp: now}}")
	launch.AwaitOutput(".mcap")
	s.interrupt(launch)
	boxes, _ := filepath.Glob(filepath.Join(s.home, "ood_monitor", "*", "*.alarms", "*.mcap")) // the pattern is sound

	viewer := newShell(t, s.installation, s.rmw)
	viewer.start("bag", "play", boxes[0], "--storage", "mcap", "--disable-keyboard-controls", "--loop")
	lacks(t, "\n"+viewer.until([]string{"/odom\n", "/black_box/cmd_vel\n"}, "topic", "list"), "\n/cmd_vel\n")
	viewer.echo("child_frame_id: lidar", append([]string{"/tf_static", transforms}, latched...)...)

	elsewhere := newShell(t, s.installation, s.rmw)
	replay := viewer.launch("replay", "bag:="+boxes[0], model, "loop:=true", "domain:="+strconv.Itoa(elsewhere.domain.ID))
	replay.AwaitOutput("alarm: vx")
	viewer.interrupt(replay)
}
