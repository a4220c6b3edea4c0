//go:build ros2

package ros

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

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
	s := anywhere(t)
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
	s := anywhere(t)
	launch := s.launch("robot", "model:="+s.write("model.yaml", s.toyModel()))
	s.start("topic", "pub", "-r", "20", "/cmd_vel_policy", "geometry_msgs/msg/Twist", "{linear: {x: 2.0}}")
	launch.AwaitOutput("the monitor raised the fallback flag") // it gets no readings
	s.write("model.yaml", damaged(s.toyModel()))
	pid, err := strconv.Atoi(regexp.MustCompile(`ood_monitor_node-\d+\]: process started with pid \[(\d+)`).FindStringSubmatch(launch.Output())[1])
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	stack.Await(t, "two failed starts", func() bool { return strings.Count(launch.Output(), "exit code 1,") >= 2 })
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
	s := anywhere(t)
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
	s := anywhere(t)
	bag, model := arm(s)
	other := newShell(t, s.installation, s.rmw)
	replay := s.launch("replay", "bag:="+bag, "model:="+model, "loop:=true", "domain:="+strconv.Itoa(other.domain.ID))
	contains(t, other.echo("state: normal", "/replay/ood_monitor/status", "ood_monitor/msg/Status"), "- heat", "- load")
	s.interrupt(replay)
}
