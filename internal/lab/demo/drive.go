package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/lab/bridge"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
	"github.com/ood-monitor/ood_monitor/ood"
)

// depth is ample, since in memory nothing waits.
const depth = 10

// drive is what an onlooker saw of one episode.
type drive struct {
	outcome string
	samples []ood.Sample
	// cause is that of the alarm, or "". It came this long after the start.
	cause string
	after time.Duration
}

// node is a program and its ROS arguments.
type node struct {
	program ros.Program
	args    []string
}

// toyMux returns the mux's settings in config/simulation.yaml, which leave the toy's
// cautious policy as it is.
func toyMux() []string {
	return []string{
		"-p", "cautious_source:=topic", "-p", "zero_veto:=false",
		"-p", "limit.linear_speed:=1.5", "-p", "limit.linear_acceleration:=1.0e+12",
	}
}

// wiring returns the nodes of one drive. With no model file the policy is wired
// straight to the wheels.
func wiring(world string, seed int, modelPath string) []node {
	robot := []string{"-p", "world:=" + world, "-p", fmt.Sprint("seed:=", seed), "-p", "episodes:=1"}
	if modelPath == "" {
		return []node{{bridge.Program(), append(robot, "-r", "cmd_vel_policy:=cmd_vel", "-p", "start_timeout:=0")}}
	}
	return []node{
		{monitor.Program(), []string{"--params-file", modelPath, "-p", "state_file:=''", "-p", "episode_topic:=episode"}},
		{mux.Program(), toyMux()},
		{bridge.Program(), robot},
	}
}

// watch runs nodes on a graph of their own until the last of them quits. Each
// drive starts afresh, or one latched alarm would cover all the later drives.
func watch(nodes []node) (d drive, err error) {
	var graph memory.Graph
	var last *ros.Node
	onlooker := node{program: ros.Program{Name: "onlooker", Setup: d.subscribe}}
	for _, n := range append([]node{onlooker}, nodes...) {
		started, startErr := n.program.Start(append([]string{"--ros-args"}, n.args...), graph.Dial, io.Discard)
		if startErr != nil {
			return d, fmt.Errorf("%s: %w", n.program.Name, startErr)
		}
		defer func() { err = errors.Join(err, started.Close()) }()
		last = started
	}
	err = last.Spin(context.Background())
	return d, err
}

func layout() signal.Layout {
	odom, command := signal.Input{Topic: "odom", Type: signal.Odometry}, signal.Input{Topic: "cmd_vel", Type: signal.Twist}
	return signal.Layout{Readings: odom, Signals: signal.Expand(odom)[:2]}.Moved(odom, command)
}

func (d *drive) subscribe(n *ros.Node) error {
	var start time.Duration
	ros.Subscribe(n, "episode", ros.Reliable(depth), func(m *msgs.Header) { start = m.Stamp.Duration() })
	ros.Subscribe(n, "sim_bridge/outcome", ros.Reliable(depth), func(m *msgs.String) { d.outcome = m.Data })
	// At its default speed the robot's time is the graph's, which stamps the status.
	ros.Subscribe(n, "ood_monitor/status", ros.Reliable(depth), func(m *msgs.Status) {
		if flagged := m.State == ood.StateCaution.String() || m.Alarms > 0; flagged && d.cause == "" {
			d.cause, d.after = m.Cause, m.Header.Stamp.Duration()-start
		}
	})
	return d.record(n)
}

// record logs odom and cmd_vel, as `ros2 bag record` would.
func (d *drive) record(n *ros.Node) error {
	aligner, err := signal.New(layout())
	if err != nil {
		return err
	}
	for _, port := range aligner.Ports() {
		n.SubscribeBytes(port.Topic, port.Type, ros.Reliable(depth), func(payload []byte) {
			r, err := port.Receive(payload, n.Steady())
			if err != nil {
				n.Quit(err)
			} else if r != nil {
				d.samples = append(d.samples, r.Clone())
			}
		})
	}
	return nil
}
