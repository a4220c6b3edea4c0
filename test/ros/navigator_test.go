//go:build ros2

package ros

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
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

// startNav2 returns with the robot parked, and the mux passing the policy.
func startNav2(t *testing.T, stamped bool, z zone) *navigator {
	need(t, "nav2_controller", "nav2_regulated_pure_pursuit_controller")
	need(t, "nav2_velocity_smoother", "nav2_collision_monitor")
	if os.Getenv("ROS_DISTRO") < "jazzy" {
		t.Skip("before Jazzy, Nav2 is wired in another way")
	}
	const settings = "testdata/nav2.yaml"
	n := &navigator{shell: newShell(t, build(t, "mujoco"), usualRMW(t))}
	stamps := strconv.FormatBool(stamped)
	start := func(pkg, program string, args ...string) {
		n.start(append([]string{"run", pkg, program, "--ros-args", "--params-file", settings}, args...)...)
	}
	start("ood_monitor", "sim_bridge", "-p", "stamped:="+stamps)
	// The remaps are those of Nav2's own launch file.
	nav2Stamps, remap := "enable_stamped_cmd_vel:="+stamps, "cmd_vel:="+planned
	start("nav2_controller", "controller_server", "-p", nav2Stamps, "-r", remap)
	start("nav2_velocity_smoother", "velocity_smoother", "-p", nav2Stamps, "-r", remap)
	start("nav2_collision_monitor", "collision_monitor", "-p", nav2Stamps)
	n.nodes = n.launch("robot", "model:="+n.config("warehouse_model.yaml"), "params:="+settings,
		"stack:=nav2", "stamped:="+stamps, "use_sim_time:=true")
	n.script = stack.Start(t, n.env, "python3", "testdata/navigator.py", stamps, fmt.Sprint(z.end), fmt.Sprint(z.percent))
	n.await(0, "ready", "")
	n.await(0, "mode", "policy")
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
