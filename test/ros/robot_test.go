//go:build ros2

package ros

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

// With no odometry the monitor never says "no fallback", so the mux limits the
// policy to its default speed.
func TestRobotLaunchLimitsAnUnwatchedPolicy(t *testing.T) {
	everywhere(t, func(s *shell) {
		launch := s.launch("robot", "model:="+s.config("toy_model.yaml"), "namespace:=r1", "stamped:=true",
			"odom:=wheel/odom", "cmd_vel_policy:=cmd_vel_nav", "cmd_vel_out:=cmd_vel_safe", "cmd_vel:=/base/cmd_vel")
		s.start("topic", "pub", "-r", "20", "/r1/cmd_vel_nav", "geometry_msgs/msg/TwistStamped", "{twist: {linear: {x: 2.0}}}")
		lacks(s.T, s.echo("x: 0.1\n", "/r1/cmd_vel_safe", "geometry_msgs/msg/TwistStamped"), "x: 2.0")
		s.until([]string{"/r1/wheel/odom: nav_msgs/msg/Odometry", "/base/cmd_vel: geometry_msgs/msg/TwistStamped"},
			"node", "info", "/r1/ood_monitor")
		s.interrupt(launch)
		lacks(s.T, launch.Output(), "unknown parameters", "has nothing for")
	})
}

func TestRobotLaunchTakesACautiousPolicy(t *testing.T) {
	s := anywhere(t)
	launch := s.launch("robot", "model:="+s.config("toy_model.yaml"), "cmd_vel_cautious:=slow")
	s.start("topic", "pub", "-r", "20", "/cmd_vel_policy", "geometry_msgs/msg/Twist", "{linear: {x: 2.0}}")
	s.start("topic", "pub", "-r", "20", "/slow", "geometry_msgs/msg/Twist", "{linear: {y: 0.25}}")
	s.echo("y: 0.1\n", "/cmd_vel", "geometry_msgs/msg/Twist")
	s.interrupt(launch)
}

func TestShadowModeStartsNoMuxAndOffersNoFlag(t *testing.T) {
	everywhere(t, func(s *shell) {
		launch := s.launch("robot", "model:="+s.config("toy_model.yaml"), "shadow:=true")
		lacks(s.T, s.until([]string{"/ood_monitor/score", "/ood_monitor/status"}, "topic", "list"), "fallback", "/ood_mux")
		s.interrupt(launch)
		lacks(s.T, launch.Output(), "mux_node")
		keepsNoLatch(s)
	})
}

func keepsNoLatch(s *shell) {
	s.Helper()
	if _, err := os.Stat(filepath.Join(s.home, "ood_monitor")); !os.IsNotExist(err) {
		s.Errorf("the monitor made its folder in ROS_HOME (%v)", err)
	}
}

func TestRobotLaunchNamesAMistake(t *testing.T) {
	s := anywhere(t)
	for mistake, message := range map[string]string{
		"model:=missing.yaml":     "model:=missing.yaml is not a file",
		"params:=missing.yaml":    "params:=missing.yaml is not a file",
		"cmd_vel_policy:=cmd_vel": "would read its own output",
	} {
		launch := s.launch("robot", "model:="+s.config("toy_model.yaml"), mistake)
		launch.Wait()
		contains(t, launch.Output(), message)
		lacks(t, launch.Output(), "process started")
	}
}

// The wiring is that of docs/robot.md, with twist_mux's own example file.
func TestJoystickOverridesThroughTwistMux(t *testing.T) {
	s := beside(t, "twist_mux")
	share := s.ros2("pkg", "prefix", "--share", "twist_mux")
	s.start("run", "twist_mux", "twist_mux", "--ros-args", "-p", "use_stamped:=false",
		"-r", "cmd_vel_out:=twist_mux/cmd_vel", // as its launch file does
		"--params-file", filepath.Join(strings.TrimSpace(share), "config", "twist_mux_topics.yaml"))
	launch := s.launch("robot", "model:="+s.config("toy_model.yaml"), "stack:=twist_mux", "output_type:=twist")
	base := s.start("topic", "echo", "/twist_mux/cmd_vel", "geometry_msgs/msg/Twist")
	s.start("topic", "pub", "-r", "20", "/cmd_vel", "geometry_msgs/msg/Twist", "{linear: {x: 2.0}}")
	base.AwaitOutput("x: 0.1\n")
	s.start("topic", "pub", "-r", "20", "/joy_vel", "geometry_msgs/msg/Twist", "{linear: {x: -0.75}}")
	base.AwaitOutput("x: -0.75\n")
	lacks(t, base.Output(), "x: 2.0")
	s.interrupt(launch)
}

// Without systemd, this runs the unit's command and stops it as the unit would.
func TestSystemdUnitsCommandStartsAndStopsTheNodes(t *testing.T) {
	s := anywhere(t)
	unit, err := os.ReadFile(s.config("ood_monitor.service"))
	must(t, err)
	command := regexp.MustCompile(`(?m)^ExecStart=/bin/bash -c '(.*)'$`).FindSubmatch(unit)
	if command == nil {
		t.Fatalf("no ExecStart in:\n%s", unit)
	}
	// The test's own environment has ROS 2 sourced, but not the package.
	env := append(s.domain.Env(), "ROS_HOME="+s.home, "PYTHONUNBUFFERED=1", "OOD_ROS=/dev/null",
		"OOD_PACKAGE="+filepath.Join(s.prefix, "share", "ood_monitor", "local_setup.bash"),
		"OOD_MODEL="+s.config("toy_model.yaml"), "OOD_PARAMS="+s.config("robot.yaml"))
	pidFile := filepath.Join(t.TempDir(), "pid")
	launch := stack.Start(t, env, "bash", "-c", `echo $$ >"$0"; `+strings.ReplaceAll(string(command[1]), "$$", "$"), pidFile)
	s.until([]string{"/ood_monitor\n", "/ood_mux\n"}, "node", "list")

	mustRun(t, "", nil, "bash", "-c", `kill -INT "$(<"$0")"`, pidFile) // the launcher alone, not its group
	s.awaitEnd(launch)
	if latches, _ := filepath.Glob(filepath.Join(s.home, "ood_monitor", "*", "*.state")); len(latches) != 1 {
		t.Errorf("latch files under ROS_HOME: %q", latches)
	}
}
