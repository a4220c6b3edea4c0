//go:build fastdds

package dds

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros/fastdds"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

// lasting is longer than any default time-out, so what holds for this long stays.
const lasting = 1200 * time.Millisecond

// always is the moment before anything was heard.
var always time.Time

// site is a test's own DDS domain, ROS_HOME and probe.
type site struct {
	*stack.Probe
	tb     testing.TB
	domain *loopback.Domain
	home   string
}

func newSite(tb testing.TB) *site {
	tb.Helper()
	domain := loopback.ForTest(tb)
	return &site{tb: tb, domain: domain, home: tb.TempDir(), Probe: stack.NewProbe(tb, fastdds.Dialer(domain.Getenv))}
}

// robot is one namespace of a site, and what the probe has heard there.
type robot struct {
	*site
	namespace string // "" or "/name"
	model     string
	muxArgs   []string // ahead of each start's own
	stderr    *os.File // for the nodes started from now on; nil is their usual output

	odom     *stack.Tape[msgs.Odometry]
	wheels   *stack.Tape[msgs.Twist]
	score    *stack.Tape[msgs.Float64]
	status   *stack.Tape[msgs.Status]
	mode     *stack.Tape[msgs.String]
	outcomes *stack.Tape[msgs.String]
}

func (s *site) robot(namespace, model string) *robot {
	return &robot{
		site: s, namespace: namespace, model: shared(model + ".yaml"),
		// These leave the robot's own cautious policy as it is.
		muxArgs: []string{"--params-file", "../../config/simulation.yaml"},
		wheels:  stack.Record[msgs.Twist](s.Probe, namespace+"/cmd_vel"),
		score:   stack.Record[msgs.Float64](s.Probe, namespace+"/ood_monitor/score"),
		status:  stack.Record[msgs.Status](s.Probe, namespace+"/ood_monitor/status"),
		mode:    stack.Record[msgs.String](s.Probe, namespace+"/ood_mux/mode"),
	}
}

// toy is a robot that sim_bridge drives, under the default method.
func (s *site) toy(namespace string) *robot {
	r := s.robot(namespace, "dynamics")
	r.odom = stack.Record[msgs.Odometry](s.Probe, namespace+"/odom")
	r.outcomes = stack.Record[msgs.String](s.Probe, namespace+"/sim_bridge/outcome")
	return r
}

// newToy returns a toy robot with a site to itself.
func newToy(tb testing.TB) *robot {
	tb.Helper()
	r := newSite(tb).toy("")
	r.Run()
	return r
}

// start runs a node. args are ROS arguments, separated by spaces.
func (r *robot) start(node, args string) *stack.Process {
	r.tb.Helper()
	words := append([]string{"--ros-args"}, strings.Fields(args)...)
	if r.namespace != "" {
		words = append(words, "-r", "__ns:="+r.namespace)
	}
	if node == monitorNode {
		words = append(words, "--params-file", r.model)
	}
	if node == muxNode {
		words = slices.Concat(words[:1], r.muxArgs, words[1:])
	}
	return stack.StartWithStderr(r.tb, r.stderr, append(r.domain.Env(), "ROS_HOME="+r.home), filepath.Join(*nodesDir, node), words...)
}

// startAll runs the three nodes, with arguments for sim_bridge.
func (r *robot) startAll(bridgeArgs string) map[string]*stack.Process {
	r.tb.Helper()
	return map[string]*stack.Process{
		monitorNode: r.start(monitorNode, ""), muxNode: r.start(muxNode, ""), bridgeNode: r.start(bridgeNode, bridgeArgs),
	}
}

func (r *robot) awaitMode(mode string, after time.Time) time.Time {
	r.tb.Helper()
	return r.mode.Await(mode, after, func(m msgs.String) bool { return m.Data == mode }).At
}

// awaitState goes by the status's own stamp, so it is never that of a monitor
// that had ended by then.
func (r *robot) awaitState(state string, after time.Time) stack.Heard[msgs.Status] {
	r.tb.Helper()
	return r.status.Await("state "+state, after, func(m msgs.Status) bool { return m.State == state && sentAfter(m, after) })
}

func sentAfter(m msgs.Status, moment time.Time) bool {
	return time.Unix(0, int64(m.Header.Stamp.Duration())).After(moment)
}

func (r *robot) awaitZero(after time.Time) time.Time {
	r.tb.Helper()
	return r.wheels.Await("zero", after, func(m msgs.Twist) bool { return m == msgs.Twist{} }).At
}

// awaitCruise waits for the toy robot to be seen at speed.
func (r *robot) awaitCruise(after time.Time) time.Time {
	r.tb.Helper()
	return r.odom.Await("cruising speed", after, func(m msgs.Odometry) bool { return m.Twist.Twist.Linear.X > 0.5 }).At
}

// staysQuiet lets the monitor score enough readings to alarm, and fails the test if
// it ever has. An input fault is no alarm: a busy machine may cause one.
func (r *robot) staysQuiet() {
	r.tb.Helper()
	const enough = 8
	last := r.score.AwaitCount(enough, time.Now())[enough-1]
	r.status.AwaitCount(1, last.At)
	r.neverAlarmed()
}

func (r *robot) neverAlarmed() {
	r.tb.Helper()
	r.status.AwaitCount(1, always)
	if h, found := r.status.Find(always, func(m msgs.Status) bool { return m.Alarms > 0 || m.State == "alarm" }); found {
		r.tb.Fatalf("the monitor alarmed: %s", h.Message.Cause)
	}
}
