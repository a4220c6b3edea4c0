//go:build fastdds

package dds

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

func TestThreeProcessesSwapToTheCautiousPolicy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.toy("")
	cautious := stack.Record[msgs.Twist](s.Probe, "/cmd_vel_cautious")
	s.Run()
	const seed = "1"
	if got := simulate(t, "--world floor --episodes 1 --seed "+seed); got.Crashes != 1 {
		t.Fatalf("with this seed the tight policy must crash, but got %+v", got)
	}
	r.startAll("-p world:=floor -p speed:=4 -p start_timeout:=60 -p seed:=" + seed)

	alarm := r.awaitState("alarm", r.awaitMode("policy", always))
	swap := r.awaitMode("cautious", alarm.At)
	if got := r.outcomes.AwaitCount(1, always)[0].Message.Data; got != "goal" {
		t.Errorf("the episode ended in a %s", got)
	}
	// From here on the probe is known to hear both topics.
	heard := cautious.AwaitCount(1, swap)[0].At
	for _, h := range r.wheels.AwaitCount(40, r.awaitCruise(heard)) {
		cautious.Await("the command that reached the wheels", always, func(m msgs.Twist) bool { return m == h.Message })
	}
}

type simulation struct{ Crashes int }

func simulate(t *testing.T, flags string) (result simulation) {
	t.Helper()
	text, err := oodctl(strings.Fields("simulate --json " + flags)...)
	must(t, err)
	must(t, json.Unmarshal(text, &result))
	return result
}

// Here the processes take turns as fast as they can, so that any race between
// topics would show as a delay.
func TestFullSpeedIsQuietOnNominal(t *testing.T) {
	t.Parallel()
	const episodes = 10
	r := newToy(t)
	nodes := r.startAll(fmt.Sprint("-p speed:=1000 -p start_timeout:=60 -p episodes:=", episodes))
	nodes[bridgeNode].Succeed()
	if got := strings.Count(nodes[bridgeNode].Output(), "INF goal"); got != episodes {
		t.Errorf("got %d goals", got)
	}
	r.neverAlarmed()
}

// The orders differ in nothing else: no parameter but the world is set. Each also
// serves as an order of shutdown.
func TestEveryStartAndShutdownOrder(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{
		{monitorNode, muxNode, bridgeNode}, {monitorNode, bridgeNode, muxNode},
		{muxNode, monitorNode, bridgeNode}, {muxNode, bridgeNode, monitorNode},
		{bridgeNode, monitorNode, muxNode}, {bridgeNode, muxNode, monitorNode},
	} {
		t.Run(strings.Join(order, ",")+"/floor", func(t *testing.T) {
			t.Parallel()
			r := newToy(t)
			r.startInOrder(order, "floor")
			r.awaitMode("cautious", r.awaitState("alarm", r.awaitMode("policy", always)).At)
		})
		t.Run(strings.Join(order, ",")+"/nominal", func(t *testing.T) {
			t.Parallel()
			r := newToy(t)
			nodes := r.startInOrder(order, "nominal")
			r.awaitMode("policy", r.awaitCruise(always))
			r.staysQuiet()
			for _, node := range nodes {
				node.Interrupt()
			}
			if last := r.wheels.AwaitSilence(lasting).Message; last != (msgs.Twist{}) {
				t.Errorf("the base was left with %+v", last)
			}
			restart := time.Now()
			r.start(monitorNode, "")
			if first := r.status.Await("a status", restart, func(m msgs.Status) bool { return sentAfter(m, restart) }); first.Message.State == "alarm" {
				t.Errorf("the shutdown left the robot tripped: %s", first.Message.Cause)
			}
		})
	}
}

// startInOrder starts each node once the one before has been heard.
func (r *robot) startInOrder(order []string, world string) (nodes []*stack.Process) {
	r.tb.Helper()
	for _, node := range order {
		switch node {
		case monitorNode:
			nodes = append(nodes, r.start(node, ""))
			r.status.AwaitCount(1, always)
		case muxNode:
			nodes = append(nodes, r.start(node, ""))
			r.mode.AwaitCount(1, always)
		case bridgeNode:
			nodes = append(nodes, r.start(node, "-p world:="+world))
			r.odom.AwaitCount(1, always)
		}
	}
	return nodes
}

func TestTwoRobotsInTwoNamespacesShareNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sound, changed := s.toy("/sound"), s.toy("/changed")
	s.Run()
	nodes := sound.startAll("-p speed:=4")
	changed.startAll("-p speed:=4 -p world:=floor")

	swap := changed.awaitMode("cautious", changed.awaitState("alarm", always).At)
	sound.awaitMode("policy", sound.awaitCruise(swap))
	sound.staysQuiet()

	// They have one ROS_HOME, and a restart must not bring in the other's latch.
	nodes[monitorNode].Kill()
	restart := time.Now()
	sound.start(monitorNode, "")
	sound.awaitMode("policy", sound.awaitState("normal", restart).At)
}

func TestOodctlFindsTheAlarmInTheBlackBox(t *testing.T) {
	t.Parallel()
	r := newToy(t)
	r.start(monitorNode, "-p black_box.after:=1")
	r.start(muxNode, "")
	r.start(bridgeNode, "-p speed:=4 -p world_schedule:=['3:severe']")
	live := r.awaitState("alarm", always).Message

	var logs []string
	stack.Await(t, "the black box's log", func() bool {
		logs, _ = filepath.Glob(filepath.Join(r.home, "ood_monitor/*/ood_monitor.alarms/alarm-*.csv")) // the pattern is valid
		return len(logs) > 0
	})
	text, err := oodctl("score", logs[0], "--model", r.model, "--json")
	must(t, err)
	var offline struct{ Runs []struct{ Cause string } }
	must(t, json.Unmarshal(text, &offline))
	if !slices.Contains(offline.Runs, struct{ Cause string }{live.Cause}) {
		t.Errorf("the monitor said %q, and oodctl score %s", live.Cause, text)
	}
}

func TestANodeWithoutATransportSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	bare := t.TempDir()
	must(t, build(bare, "", muxNode)) // the others have the same dialer, and cost more to link
	node := stack.Start(t, nil, filepath.Join(bare, muxNode))
	if status, said := node.Wait(), node.Output(); status != 1 || !strings.Contains(said, "colcon build") || !strings.Contains(said, "make build") {
		t.Errorf("it ended with status %d", status)
	}
}
