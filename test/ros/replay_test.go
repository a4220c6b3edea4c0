//go:build ros2

package ros

import (
	"strconv"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

func TestReplayCannotDriveALiveRobot(t *testing.T) {
	everywhere(t, func(robot *shell) {
		bag, model := turtleBot(robot)
		live := robot.launch("robot", "model:="+model)
		base := robot.start("topic", "echo", "/cmd_vel", "geometry_msgs/msg/Twist", "--field", "linear.x")
		stack.Await(robot, "the base to listen", func() bool {
			return strings.Contains(robot.until([]string{"Publisher count: 1"}, "topic", "info", "/cmd_vel"), "Subscription count: 2")
		})

		// From the robot's own shell, the replay goes to its own domain.
		other := newShell(robot.T, robot.installation, robot.rmw)
		replay := robot.launch("replay", "bag:="+bag, "model:="+model, "rate:=10", "loop:=true", "domain:="+strconv.Itoa(other.domain.ID))
		other.echo("state: normal", "/replay/ood_monitor/status", "ood_monitor/msg/Status")
		lacks(robot.T, other.until([]string{"/replay/cmd_vel", "/replay/odom"}, "topic", "list"), "\n/cmd_vel", "\n/odom", "/clock", "ood_mux")
		lacks(robot.T, robot.ros2("topic", "list"), "/replay")
		robot.interrupt(replay)

		// From another shell it can be aimed at the robot's domain, and still moves nothing.
		replay = other.launch("replay", "bag:="+bag, "model:="+model, "rate:=20", "domain:="+strconv.Itoa(robot.domain.ID))
		other.awaitEnd(replay)
		contains(robot.T, replay.Output(), "normal node=/replay/ood_monitor")
		keepsNoLatch(other)

		for line := range strings.Lines(base.Output()) {
			if speed, err := strconv.ParseFloat(strings.TrimSpace(line), 64); err == nil && speed != 0 {
				robot.Fatalf("the base was told to drive at %v", speed)
			}
		}
		lacks(robot.T, live.Output(), "normal node=/ood_monitor", "mode=policy")

		// The base would have heard a command.
		robot.start("topic", "pub", "-r", "20", "/cmd_vel_policy", "geometry_msgs/msg/Twist", "{linear: {x: 0.0625}}")
		base.AwaitOutput("0.0625")
		robot.interrupt(live)
	})
}

func TestReplayRefusesTheShellsOwnDomain(t *testing.T) {
	s := anywhere(t)
	replay := s.launch("replay", "bag:="+t.TempDir(), "model:="+s.config("toy_model.yaml"), "domain:="+strconv.Itoa(s.domain.ID))
	replay.Wait()
	contains(t, replay.Output(), "is this shell's ROS_DOMAIN_ID")
	lacks(t, replay.Output(), "process started")
}
