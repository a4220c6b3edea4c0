package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/bridge"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

// followPage runs the oodctl commands in a page's sh blocks, in an empty folder that prepare may fill,
// and that it leaves current. Each line of a text block must have been printed by the sh block before it.
// It returns the other commands.
func followPage(t *testing.T, name string, prepare ...func()) (others []string) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join("..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return follow(t, string(page), prepare...)
}

func follow(t *testing.T, page string, prepare ...func()) (others []string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, fill := range prepare {
		fill()
	}
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var printed string
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if block[1] == "sh" {
			printed = ""
		}
		for line := range strings.Lines(block[2]) {
			args, isOodctl := strings.CutPrefix(strings.TrimSpace(line), "oodctl ")
			switch {
			case block[1] == "text" && !strings.Contains(squeezed(printed), squeezed(strings.ReplaceAll(line, "...", ""))):
				t.Errorf("no %q in\n%s", line, printed)
			case block[1] == "text":
			case isOodctl && strings.HasPrefix(args, "review "): // it would serve for ever
				printed += succeed(t, strings.Fields(args+" --json")...).stdout
			case isOodctl:
				printed += succeed(t, strings.Fields(args)...).stdout
			default:
				others = append(others, strings.TrimSpace(line))
			}
		}
	}
	if printed == "" && others == nil {
		t.Fatal("the page has no commands")
	}
	return others
}

func TestSimulatorPagesCommandsRun(t *testing.T) { followPage(t, "simulator.md") }

func TestIdentifyPagesCommandsRun(t *testing.T) { followPage(t, "identify.md") }

// deploy runs the nodes of some shell lines in memory for a minute, and returns
// the mux's last mode and the episodes' outcomes.
func deploy(t *testing.T, lines ...string) (mode string, outcomes []msgs.String) {
	t.Helper()
	programs := map[string]ros.Program{"mux_node": mux.Program(), "ood_monitor_node": monitor.Program(), "sim_bridge": bridge.Program()}
	bench := nodetest.New(t)
	modes, ended := nodetest.Record[msgs.String](bench, "/ood_mux/mode"), nodetest.Record[msgs.String](bench, "/sim_bridge/outcome")
	var nodes []*nodetest.Process
	for _, line := range lines {
		if words := strings.Fields(strings.NewReplacer("&", "", `"`, "").Replace(line)); words[0] != "export" {
			nodes = append(nodes, bench.Start(programs[words[0]], words[1:]...))
		}
	}
	bench.Advance(time.Minute)
	mode = modes.Last().Data
	for _, node := range nodes {
		if err := node.Close(); err != nil { // waits for the black box
			t.Fatal(err)
		}
	}
	return mode, ended.Messages
}

// deployQuietly requires that the policy keeps the robot, and reaches that many goals.
func deployQuietly(t *testing.T, goals int, lines ...string) {
	t.Helper()
	mode, outcomes := deploy(t, lines...)
	if mode != "policy" || len(outcomes) < goals || slices.ContainsFunc(outcomes, func(o msgs.String) bool { return o.Data != "goal" }) {
		t.Errorf("mode %s, outcomes %v", mode, outcomes)
	}
}

func TestTheLoopClosesOnTheToy(t *testing.T) {
	page, err := os.ReadFile("testdata/toy_loop.md")
	if err != nil {
		t.Fatal(err)
	}
	follow(t, string(page))

	t.Run("the nodes run what it made without an alarm", func(t *testing.T) {
		deployQuietly(t, 4, "mux_node",
			"ood_monitor_node --ros-args --params-file floor_model.yaml -p episode_topic:=episode -p state_file:=''",
			"sim_bridge --ros-args -p world:=floor -p policy:=policy.yaml")
	})

	t.Run("a node's own black box trains as well", func(t *testing.T) {
		mode, _ := deploy(t, "mux_node --ros-args -p cautious_source:=topic -p zero_veto:=false -p "+
			"limit.linear_speed:=1.5 -p limit.linear_acceleration:=1e6",
			"ood_monitor_node --ros-args --params-file model.yaml -p state_file:='' -p episode_topic:=episode -p black_box.directory:=alarms",
			"sim_bridge --ros-args -p world:=nominal -p world_schedule:=['36:floor']")
		boxes, _ := filepath.Glob("alarms/*.csv")
		if mode != "cautious" || len(boxes) != 1 {
			t.Fatalf("mode %s, black boxes %v", mode, boxes)
		}
		if got := succeed(t, "identify", boxes[0]); !strings.Contains(got.stderr, "--last") {
			t.Errorf("no warning of a log from before and after the change: %+v", got)
		}
		succeed(t, "train", "--strategy", "calibrate", "--log", boxes[0], "--last", "10", "-o", "box_policy.yaml")
		if got := succeedJSON[sim.Summary](t, "simulate", "--world", "floor", "--policy", "box_policy.yaml"); got.Goals < 190 {
			t.Errorf("got %+v", got)
		}
	})
}
