//go:build ros2

package ros

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/logs/bagtest"
	"github.com/ood-monitor/ood_monitor/msgs"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

// wiring evaluates a Python expression over launch/ood_wiring.py, which needs no ROS.
func wiring(t *testing.T, expression string) string {
	t.Helper()
	script := "from ood_wiring import *\nprint(" + expression + ")"
	return strings.TrimSpace(mustRun(t, "../../launch", nil, "python3", "-B", "-c", script))
}

// The rows are those of docs/robot.md, for every distro and not only the sourced one.
func TestEachStackIsWiredAsItsDistroShipsIt(t *testing.T) {
	const controller = "diff_drive_controller/cmd_vel"
	for _, row := range []struct{ stack, distros, policy, out, base, shadow, types string }{
		{"nav2", "humble", "cmd_vel", "cmd_vel_base", "cmd_vel_base", "cmd_vel", "twist twist"},
		{"nav2", "jazzy", "cmd_vel_smoothed", "cmd_vel_limited", "cmd_vel", "cmd_vel", "twist twist"},
		{"nav2", "kilted lyrical rolling", "cmd_vel_smoothed", "cmd_vel_limited", "cmd_vel", "cmd_vel", "twist_stamped twist_stamped"},
		{"ros2_control", "humble jazzy", "cmd_vel", controller, controller, controller, "twist twist_stamped"},
		{"ros2_control", "kilted", "cmd_vel", controller, controller, controller, "twist_stamped twist_stamped"},
		{"twist_mux", "humble", "cmd_vel", "nav_vel", "twist_mux/cmd_vel", "twist_mux/cmd_vel", "twist twist"},
		{"twist_mux", "jazzy", "cmd_vel", "nav_vel", "twist_mux/cmd_vel", "twist_mux/cmd_vel", "twist twist_stamped"},
		{"twist_mux", "kilted", "cmd_vel", "nav_vel", "twist_mux/cmd_vel", "twist_mux/cmd_vel", "twist_stamped twist_stamped"},
	} {
		for distro := range strings.FieldsSeq(row.distros) {
			wire := fmt.Sprintf("wire(Wiring(), stack_wiring('%s', '%s', 'diff_drive_controller', %%s), Wiring(cmd_vel='recorded'))", row.stack, distro)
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
		"format=2, readings_topic='/r1/wheel/odom', command_topic='/base/cmd', command_type=" + stamped:             "wheel/odom base/cmd twist_stamped True",
		"format=1, readings_topic='/wheel/odom', command_topic='/base/cmd', command_type='geometry_msgs/msg/Twist'": "odom cmd_vel  True",
		"format=2, command_topics=['/drive'], command_types=['ackermann_msgs/msg/AckermannDriveStamped']":           "odom drive ackermann_stamped True",
		"format=2, features=['vx'], command_topics=['/thrust'], command_types=['std_msgs/msg/Float64']":             "odom cmd_vel  False",
		"format=2, features=['effort'], readings_topic='/joint_states'":                                             "joint_states cmd_vel  False",
		"format=2, features=['vx']": "odom cmd_vel  True",
	} {
		got := wiring(t, "(w := wire(Wiring(), Wiring(), model_wiring(m := dict("+model+"), 'r1'))).odom, w.cmd_vel, w.input_type, takes_twist(m)")
		if got != want {
			t.Errorf("%s: got %q, want %q", model, got, want)
		}
	}
}

func (s *shell) write(name, text string) string {
	s.Helper()
	path := filepath.Join(s.home, name)
	must(s.T, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (s *shell) toyModel() string {
	s.Helper()
	text, err := os.ReadFile(s.config("toy_model.yaml"))
	must(s.T, err)
	return string(text)
}

func damaged(model string) string {
	return strings.Replace(model, "model.threshold", "model.treshold", 1)
}

func TestANodeThatCannotStartEndsTheLaunch(t *testing.T) {
	s := newShell(t, build(t, "fastdds"), fastRTPS)
	for mistake, messages := range map[string][]string{
		"model:=" + s.write("damaged.yaml", damaged(s.toyModel())): {"model.threshold", "ood_monitor could not start"},
		"model:=" + s.write("notes.yaml", "a: b"):                  {"is not a file from `oodctl fit`"},
		"cmd_vel_policy:=/cmd_vel":                                 {"its own output", "ood_mux could not start"},
	} {
		launch := s.launch("robot", "model:="+s.config("toy_model.yaml"), mistake)
		if launch.Wait() == 0 {
			t.Errorf("%s: the launch ended with status 0", mistake)
		}
		contains(t, launch.Output(), messages...)
	}
}

func TestALaterFailureOfTheMonitorNeverEndsTheMux(t *testing.T) {
	s := newShell(t, build(t, "fastdds"), fastRTPS)
	launch := s.launch("robot", "model:="+s.write("model.yaml", s.toyModel()))
	launch.AwaitOutput("monitoring")
	s.write("model.yaml", damaged(s.toyModel()))
	pid, err := strconv.Atoi(regexp.MustCompile(`ood_monitor_node-\d+\]: process started with pid \[(\d+)`).FindStringSubmatch(launch.Output())[1])
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	stack.Await(t, "two failed starts", func() bool { return strings.Count(launch.Output(), "exit code 1,") >= 2 })
	s.start("topic", "pub", "-r", "20", "/cmd_vel_policy", "geometry_msgs/msg/Twist", "{linear: {x: 2.0}}")
	s.echo("x: 0.1\n", "/cmd_vel", "geometry_msgs/msg/Twist")
}

func TestRosToolsSeeTheLogAndChangeALimit(t *testing.T) {
	everywhere(t, func(s *shell) {
		launch := s.launch("robot", "model:="+s.config("toy_model.yaml"))
		s.echo("msg: monitoring", "/rosout", "rcl_interfaces/msg/Log", "--qos-durability", "transient_local", "--qos-reliability", "reliable", "--qos-depth", "100")
		events := s.start("topic", "echo", "/parameter_events", "rcl_interfaces/msg/ParameterEvent")
		stack.Await(s, "the event", func() bool {
			s.until([]string{"successful"}, "param", "set", "/ood_mux", "limit.linear_speed", "0.0625")
			return strings.Contains(events.Output(), "double_value: 0.0625")
		})
		s.start("topic", "pub", "-r", "20", "/cmd_vel_policy", "geometry_msgs/msg/Twist", "{linear: {x: 2.0}}")
		s.echo("x: 0.0625\n", "/cmd_vel", "geometry_msgs/msg/Twist")
		s.interrupt(launch)
	})
}

// arm returns the bag of a robot with no odometry and no twist, and its model.
func arm(s *shell) (bag, model string) {
	var log []bagtest.Message
	for i := range 600 {
		at := time.Hour + time.Duration(i)*100*time.Millisecond
		log = append(log, bagtest.Record("/arm/heat", at, &msgs.Float64{Data: 40 + math.Sin(0.7*float64(i))}),
			bagtest.Record("/arm/joints", at, &msgs.JointState{Name: []string{"elbow"}, Effort: []float64{2 + math.Sin(float64(i))}}))
	}
	bag, model = bagtest.Save(s, "arm.db3", bagtest.SQLite(s, log)), filepath.Join(s.home, "arm.yaml")
	s.ros2("run", "ood_monitor", "oodctl", "fit", bag, "--signal", "load=/arm/joints:effort[elbow]", "--signal", "heat=/arm/heat:data", "-o", model)
	return bag, model
}

func TestAnArmNeedsOnlyItsModelAndGetsNoMux(t *testing.T) {
	s := newShell(t, build(t, "fastdds"), fastRTPS)
	_, model := arm(s)
	launch := s.launch("robot", "model:="+model)
	s.start("topic", "pub", "-r", "10", "/arm/joints", "sensor_msgs/msg/JointState", "{name: [elbow], effort: [2.0]}")
	s.start("topic", "pub", "-r", "10", "/arm/heat", "std_msgs/msg/Float64", "{data: 40.0}")
	s.echo("state: normal", "/ood_monitor/status", "ood_monitor/msg/Status")
	s.interrupt(launch)
	contains(t, launch.Output(), "takes no twist")
	lacks(t, launch.Output(), "mux_node", "unknown parameters")
}

func TestReplayPlaysEveryTopicThatTheModelNames(t *testing.T) {
	need(t, "ros2bag")
	s := newShell(t, build(t, "fastdds"), fastRTPS)
	bag, model := arm(s)
	other := newShell(t, s.installation, s.rmw)
	replay := s.launch("replay", "bag:="+bag, "model:="+model, "loop:=true", "domain:="+strconv.Itoa(other.domain.ID))
	contains(t, other.echo("state: normal", "/replay/ood_monitor/status", "ood_monitor/msg/Status"), "- heat", "- load")
	s.interrupt(replay)
}
