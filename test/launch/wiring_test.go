package launch

import (
	"fmt"
	"strings"
	"testing"
)

func wiring(t *testing.T, expression string) string {
	t.Helper()
	return mustPython(t, "from ood_wiring import *\nprint("+expression+")")
}

// The rows are those of docs/robot.md, for every distro and not only the sourced one.
func TestEachStackIsWiredAsItsDistroShipsIt(t *testing.T) {
	const controller = "diff_drive_controller/cmd_vel"
	for _, row := range []struct{ stack, distros, policy, out, base, shadow, types string }{
		{"nav2", "humble", "cmd_vel", "cmd_vel_base", "cmd_vel_base", "cmd_vel", "twist twist"},
		{"nav2", "jazzy", "cmd_vel_smoothed", "cmd_vel_limited", "cmd_vel", "cmd_vel", "twist twist"},
		{"nav2", "kilted lyrical rolling", "cmd_vel_smoothed", "cmd_vel_limited", "cmd_vel", "cmd_vel",
			"twist_stamped twist_stamped"},
		{"ros2_control", "humble jazzy", "cmd_vel", controller, controller, controller, "twist twist_stamped"},
		{"ros2_control", "kilted", "cmd_vel", controller, controller, controller, "twist_stamped twist_stamped"},
		{"twist_mux", "humble", "cmd_vel", "nav_vel", "twist_mux/cmd_vel", "twist_mux/cmd_vel", "twist twist"},
		{"twist_mux", "jazzy", "cmd_vel", "nav_vel", "twist_mux/cmd_vel", "twist_mux/cmd_vel", "twist twist_stamped"},
		{"twist_mux", "kilted", "cmd_vel", "nav_vel", "twist_mux/cmd_vel", "twist_mux/cmd_vel",
			"twist_stamped twist_stamped"},
	} {
		for distro := range strings.FieldsSeq(row.distros) {
			wire := fmt.Sprintf("wire(Wiring(), stack_wiring('%s', '%s', 'diff_drive_controller', %%s), "+
				"Wiring(cmd_vel='recorded'))", row.stack, distro)
			got := wiring(t, "(w := "+fmt.Sprintf(wire, "False")+").cmd_vel_policy, w.cmd_vel_out, w.cmd_vel, "+
				fmt.Sprintf(wire, "True")+".cmd_vel, w.input_type, w.output_type")
			if want := strings.Join([]string{row.policy, row.out, row.base, row.shadow, row.types}, " "); got != want {
				t.Errorf("%s on %s: got %q, want %q", row.stack, distro, got, want)
			}
		}
	}
}

func TestAModelSaysWhereItsRobotIsAndWhetherItTakesATwist(t *testing.T) {
	const stamped = "'geometry_msgs/msg/TwistStamped'"
	for model, want := range map[string]string{
		"format=2, readings_topic='/r1/wheel/odom', command_topic='/base/cmd', command_type=" +
			stamped: "wheel/odom base/cmd twist_stamped True",
		"format=1, readings_topic='/wheel/odom', command_topic='/base/cmd', " +
			"command_type='geometry_msgs/msg/Twist'": "wheel/odom base/cmd twist True",
		"format=2, command_topics=['/drive'], " +
			"command_types=['ackermann_msgs/msg/AckermannDriveStamped']": "odom drive ackermann_stamped True",
		"format=2, features=['vx'], command_topics=['/thrust'], " +
			"command_types=['std_msgs/msg/Float64']": "odom cmd_vel  False",
		"format=2, features=['effort'], readings_topic='/joint_states'": "joint_states cmd_vel  False",
		"format=2, features=['vx']":                                     "odom cmd_vel  True",
	} {
		got := wiring(t, "(w := wire(Wiring(), Wiring(), model_wiring(m := dict("+model+"), 'r1'))).odom, w.cmd_vel, "+
			"w.input_type, takes_twist(m)")
		if got != want {
			t.Errorf("%s: got %q, want %q", model, got, want)
		}
	}
}

func TestTheModelsTypeOutranksTheStacks(t *testing.T) {
	const controller = "diff_drive_controller/cmd_vel"
	const twists, stamps = " twist twist", " twist_stamped twist_stamped"
	for _, row := range []struct {
		stack, distro, topic, kind, given string
		// The monitor's command topic, and the types of the policy's command and the base's.
		armed, shadow string
	}{
		{"nav2", "jazzy", "cmd_vel", "STAMPED", "", "cmd_vel" + stamps, "cmd_vel" + stamps},
		{"nav2", "jazzy", "", "STAMPED", "", "cmd_vel" + stamps, "cmd_vel" + stamps},
		{"nav2", "jazzy", "cmd_vel_nav", "STAMPED", "", "cmd_vel" + stamps, "cmd_vel_nav" + stamps},
		{"nav2", "kilted", "cmd_vel", "TWIST", "", "cmd_vel" + twists, "cmd_vel" + twists},
		{"nav2", "humble", "cmd_vel", "STAMPED", "", "cmd_vel_base" + stamps, "cmd_vel" + stamps},
		{"nav2", "jazzy", "r1/cmd_vel", "STAMPED", "cmd_vel='cmd_vel'", "cmd_vel" + stamps, "cmd_vel" + stamps},
		{"nav2", "jazzy", "cmd_vel", "STAMPED", "input_type=TWIST, output_type=TWIST", "cmd_vel" + twists,
			"cmd_vel" + twists},
		{"twist_mux", "jazzy", "twist_mux/cmd_vel", "TWIST", "", "twist_mux/cmd_vel" + twists, "twist_mux/cmd_vel" + twists},
		{"ros2_control", "jazzy", "cmd_vel", "STAMPED", "", controller + stamps, "cmd_vel" + stamps},
		// These were recorded on one side of a converter, and say nothing of the other.
		{"ros2_control", "jazzy", "cmd_vel", "TWIST", "", controller + " twist twist_stamped", "cmd_vel" + twists},
		{"nav2", "jazzy", "drive", "ACKERMANN", "", "cmd_vel" + twists, "drive twist ackermann_stamped"},
	} {
		for shadow, want := range map[string]string{"False": row.armed, "True": row.shadow} {
			got := wiring(t, fmt.Sprintf("(w := wire(Wiring(%s), stack_wiring('%s', '%s', 'diff_drive_controller', %s), "+
				"Wiring(cmd_vel='%s', output_type=%s), %[4]s)).cmd_vel, w.input_type, w.output_type",
				row.given, row.stack, row.distro, shadow, row.topic, row.kind))
			if got != want {
				t.Errorf("%+v, shadow %s: got %q", row, shadow, got)
			}
		}
	}
}
