//go:build ros2

package ros

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

// The topics that a command passes, from Nav2's controller to the robot's measured speed.
const (
	planned, smoothed, limited = "cmd_vel_nav", "cmd_vel_smoothed", "cmd_vel_limited"
	toBase, measured           = "cmd_vel", "odom"
)

// event is a line from testdata/navigator.py. X is where the robot was.
type event struct {
	Topic, Text    string
	X, Speed, Turn float64
}

// navigator is the MuJoCo robot under Nav2, with the monitor and the mux wired as in docs/robot.md.
type navigator struct {
	*shell
	script, nodes *stack.Process
	heard         []event
	parsed        int // bytes of the script's output
}

// zone limits the speed from the start line up to x = end.
type zone struct {
	end     float64
	percent int
}

func (z zone) speed() float64 { return fullSpeed * float64(z.percent) / 100 }

const nav2Settings = "testdata/nav2.yaml"

// startStack starts the robot and Nav2, whose collision monitor reads the given topic.
func startStack(t *testing.T, stamped bool, z zone, collisionInput string) *navigator {
	n := &navigator{shell: newShell(t, build(t, "mujoco"), usualRMW(t))}
	stamps := strconv.FormatBool(stamped)
	start := func(pkg, program string, args ...string) {
		n.start(append([]string{"run", pkg, program, "--ros-args", "--params-file", nav2Settings}, args...)...)
	}
	start("ood_monitor", "sim_bridge", "-p", "stamped:="+stamps)
	// The remaps are those of Nav2's own launch file.
	nav2Stamps, remap := "enable_stamped_cmd_vel:="+stamps, "cmd_vel:="+planned
	start("nav2_controller", "controller_server", "-p", nav2Stamps, "-r", remap)
	start("nav2_velocity_smoother", "velocity_smoother", "-p", nav2Stamps, "-r", remap)
	start("nav2_collision_monitor", "collision_monitor", "-p", nav2Stamps, "-p", "cmd_vel_in_topic:="+collisionInput)
	n.script = stack.Start(t, n.env, "python3", "testdata/navigator.py", stamps, fmt.Sprint(z.end), fmt.Sprint(z.percent))
	n.await(0, "ready", "")
	return n
}

// fitOnNav2 records the healthy robot under Nav2 as it ships, and fits a model, as in the tutorial.
func fitOnNav2(t *testing.T, model string) {
	slow := zone{end: 1.5, percent: 20}
	n := startStack(t, false, slow, smoothed)
	bag, topics := filepath.Join(n.home, "healthy"), []string{"/odom", "/cmd_vel", "/imu", "/joint_states"}
	recorder := n.start(append([]string{"bag", "record", "--storage", "mcap", "-o", bag, "--topics"}, topics...)...)
	for _, topic := range topics {
		recorder.AwaitOutput("Subscribed to topic '" + topic + "'")
	}
	for _, speed := range []float64{slow.speed(), slow.speed(), fullSpeed, fullSpeed, fullSpeed} {
		n.setOff()
		n.holds(speed)
		n.cancel()
		n.holds(0)
	}
	n.setOff()
	n.await(n.now(), "result", "arrived")
	n.holds(0)
	recorder.Interrupt()
	t.Log(n.ros2("run", "ood_monitor", "oodctl", "fit", bag, "--signal", "auto", "-o", model))
}

// nav2Model returns the path of that model, which the tests share.
func nav2Model(t *testing.T) string {
	need(t, "nav2_controller", "nav2_regulated_pure_pursuit_controller")
	need(t, "nav2_velocity_smoother", "nav2_collision_monitor", "rosbag2_storage_mcap")
	if os.Getenv("ROS_DISTRO") < "jazzy" {
		t.Skip("before Jazzy, Nav2 is wired in another way")
	}
	model := filepath.Join(work, "nav2_model.yaml")
	if _, err := os.Stat(model); err != nil && !t.Run("fit", func(t *testing.T) { fitOnNav2(t, model) }) {
		t.FailNow()
	}
	return model
}

// startNav2 returns with the robot parked, and the monitor content.
func startNav2(t *testing.T, model string, stamped bool, z zone) *navigator {
	n := startStack(t, stamped, z, limited) // the one change that docs/robot.md asks for
	n.nodes = n.launch("robot", "model:="+model, "params:="+nav2Settings,
		"stack:=nav2", "stamped:="+strconv.FormatBool(stamped), "use_sim_time:=true")
	n.await(0, "mode", "stop")
	n.nodes.AwaitOutput("INF normal")
	return n
}

func (n *navigator) setOff() { n.script.Signal(syscall.SIGUSR1) }
func (n *navigator) cancel() { n.script.Signal(syscall.SIGUSR2) }

func (n *navigator) setWorld(name string) {
	n.Helper()
	n.until([]string{"successful"}, "param", "set", "/sim_bridge", "world", name)
}

// events returns all that has happened. A moment is an index into it.
func (n *navigator) events() []event {
	for line := range strings.Lines(n.script.Output()[n.parsed:]) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		n.parsed += len(line)
		if strings.HasPrefix(line, "{") {
			var e event
			must(n.T, json.Unmarshal([]byte(line), &e))
			n.heard = append(n.heard, e)
		}
	}
	return n.heard
}

func (n *navigator) now() int { return len(n.events()) }

// await returns the first moment, from another on, at which a topic says text.
func (n *navigator) await(from int, topic, text string) int {
	n.Helper()
	found := -1
	stack.Await(n, topic+" "+text, func() bool {
		found = slices.IndexFunc(n.events()[from:], func(e event) bool { return e.Topic == topic && e.Text == text })
		return found >= 0
	})
	return from + found
}

// holds waits until the robot has newly kept a speed for a second, and returns that moment.
func (n *navigator) holds(speed float64) int {
	n.Helper()
	const run, tolerance = 50, 0.03
	from := n.now()
	stack.Await(n, fmt.Sprint("a steady ", speed, " m/s"), func() bool {
		readings := on(measured, n.events()[from:])
		return len(readings) >= run && !slices.ContainsFunc(readings[len(readings)-run:], func(e event) bool {
			return math.Abs(e.Speed-speed) > tolerance
		})
	})
	return len(n.heard)
}

func on(topic string, events []event) []event {
	return slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.Topic != topic })
}
