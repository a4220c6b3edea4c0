//go:build ros2

package ros

import (
	"syscall"
	"testing"
)

func TestCheckFindsABypassAndThenPasses(t *testing.T) {
	everywhere(t, func(s *shell) {
		const twist = "geometry_msgs/msg/Twist"
		s.start("topic", "pub", "-n", "base", "-r", "4", "/r1/odom", "nav_msgs/msg/Odometry", "{header: {stamp: now}}")
		s.start("topic", "pub", "-n", "planner", "/r1/cmd_vel_policy", twist)
		// Left to itself, echo takes the durability of the dock, if that is there first.
		base := s.start("topic", "echo", "--qos-durability", "volatile", "/r1/cmd_vel", twist)
		dock := s.start("topic", "pub", "-n", "dock", "/r1/cmd_vel", twist)
		base.AwaitOutput("linear")

		// On a busy machine `topic pub` does miss its rate.
		params := s.write("params.yaml", "/**/ood_monitor: {ros__parameters: {timeout: 3.0, rate_tolerance: 0.0}}")
		args := []string{"model:=" + s.config("toy_model.yaml"), "params:=" + params, "namespace:=r1", "check:=true"}
		failed := s.launch("robot", args...)
		if failed.Wait() == 0 {
			s.Error("the launch ended with status 0")
		}
		contains(s.T, failed.Output(), "Problem: /dock publishes /r1/cmd_vel, and so bypasses the mux", "found 1 problem")
		lacks(s.T, failed.Output(), "mux_node")

		dock.Signal(syscall.SIGINT)
		dock.Wait()
		passed := s.launch("robot", args...)
		passed.Succeed()
		contains(s.T, passed.Output(), "No problem found", "/base", "/planner")
		keepsNoLatch(s)
	})
}
