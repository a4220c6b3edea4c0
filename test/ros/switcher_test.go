//go:build ros2

package ros

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

const jointControllers = `
controller_manager:
  ros__parameters:
    update_rate: 50
    policy: {type: forward_command_controller/ForwardCommandController}
    hold: {type: forward_command_controller/ForwardCommandController}
policy: {ros__parameters: {joints: [left, right], interface_name: velocity}}
hold: {ros__parameters: {joints: [left, right], interface_name: velocity}}
`

// jointModel is that of two joints that have never gone faster than 0.6 rad/s.
func jointModel(s *shell) string {
	log := "time,dq_left,dq_right\n"
	for i := range 1000 {
		log += fmt.Sprintf("%g,%g,%g\n", float64(i)/20, 0.25+0.35*math.Sin(float64(i/20)), 0.25+0.35*math.Cos(float64(i/30)))
	}
	model := filepath.Join(s.home, "model.yaml")
	s.ros2("run", "ood_monitor", "oodctl", "fit", s.write("joints.csv", log), "--signal", "dq_left", "--signal",
		"dq_right",
		"--method", "gaussian", "-o", model)
	return model
}

func TestTheControllerManagerSwitchesAtAnAlarmAndAtADeadMonitorAndBackAfterAReset(t *testing.T) {
	s := beside(t, "controller_manager", "forward_command_controller")
	settings := s.write("controllers.yaml", jointControllers)
	s.start("topic", "pub", "--once", "--keep-alive", "600", "--qos-durability", "transient_local", "--qos-reliability",
		"reliable",
		"/robot_description", "std_msgs/msg/String", "{data: '"+mockRobot()+"'}")
	s.start("run", "controller_manager", "ros2_control_node", "--ros-args", "--params-file", settings,
		"-r", "/controller_manager/robot_description:=/robot_description")
	spawn := func(args ...string) {
		s.ros2(append([]string{"run", "controller_manager", "spawner", "--param-file", settings,
			"--controller-manager-timeout", "60"}, args...)...)
	}
	inCharge := func(active, inactive string) {
		t.Helper()
		s.until([]string{"name='" + active + "', state='active'", "name='" + inactive + "', state='inactive'"},
			"service", "call", "/controller_manager/list_controllers", "controller_manager_msgs/srv/ListControllers")
	}
	reset := func() {
		s.until([]string{"success=True"}, "service", "call", "/ood_monitor/reset", "std_srvs/srv/Trigger")
	}
	joints := func(speed string) *stack.Process {
		return s.start("topic", "pub", "-r", "20", "/joint_states", "sensor_msgs/msg/JointState",
			"{header: auto, name: [right, left], velocity: [0.3, "+speed+"]}")
	}
	spawn("policy")
	healthy := joints("0.3")
	params := s.write("params.yaml",
		`/**: {ros__parameters: {sources: ["dq_*=joint_states:sensor_msgs/msg/JointState:velocity[*]"]}}`)
	launch := s.launch("robot", "model:="+jointModel(s), "params:="+params, "fallback_controller:=hold")
	launch.AwaitOutput("hold is not loaded and configured")

	// The switch fails at first, and is tried again.
	healthy.Kill()
	changed := joints("3")
	launch.AwaitOutput("alarm:")
	spawn("--inactive", "hold")
	inCharge("hold", "policy")
	changed.Kill()
	joints("0.3")
	s.echo("- right", "--once", "/joint_states")
	reset()
	launch.AwaitOutput("the policy is in charge")
	inCharge("policy", "hold")

	signal := func(name string) {
		must(t, exec.Command("pkill", name, "-f", "ood_monitor_node.*"+params).Run())
	}
	signal("-STOP")
	launch.AwaitOutput("since the monitor is silent")
	inCharge("hold", "policy")
	signal("-CONT")
	s.until([]string{"data: normal"}, "topic", "echo", "--once", "/ood_monitor/state")
	inCharge("hold", "policy")
	reset()
	inCharge("policy", "hold")
	s.interrupt(launch)
	lacks(t, launch.Output(), "Traceback")
}
