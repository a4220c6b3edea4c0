package check

import (
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/test/launch"
)

// stockNav2 is a parked robot under Jazzy's navigation_launch.py, with the input of its collision monitor.
func stockNav2(t *testing.T, namespace, commandType, collisionInput string) *robot {
	r := newRobot(t)
	command := func(name string) ros.Endpoint { return topic(path.Join(namespace, name), commandType) }
	node := func(name string) string { return path.Join(namespace, name) }
	r.odom.Name = path.Join(namespace, "odom")
	r.policy = command("cmd_vel_nav") // the controller server's
	r.command = command("cmd_vel")
	r.reads(node("behavior_server"), command("cmd_vel_teleop"))
	r.publishes(node("behavior_server"), command("cmd_vel_nav"))
	r.reads(node("velocity_smoother"), command("cmd_vel_nav"))
	r.publishes(node("velocity_smoother"), command("cmd_vel_smoothed"))
	r.reads(node("collision_monitor"), command(collisionInput))
	r.publishes(node("collision_monitor"), command("cmd_vel"))
	r.publishes(node("docking_server"), command("cmd_vel"))
	r.publishes(node("following_server"), command("cmd_vel")) // from Lyrical on
	return r
}

// recordedModel is the argument for a model from a bag of that robot.
func recordedModel(t *testing.T, namespace, commandType string) string {
	return "model:=" + launch.RecordedModel(t, path.Join(namespace, "cmd_vel"), commandType)
}

func TestPassesOnAParkedStockNav2WiredAsDocumented(t *testing.T) {
	for namespace, commandType := range map[string]string{"/": twist, "/r1": stamped} {
		args := launch.Check(t, namespace, recordedModel(t, namespace, commandType), "stack:=nav2")
		out, err := stockNav2(t, namespace, commandType, "cmd_vel_limited").check(args)
		if err != nil || !strings.Contains(out, "Note: "+path.Join(namespace, "docking_server")+" publishes") {
			t.Errorf("wired, with %s: %v after:\n%s", commandType, err, out)
		}
		out, err = stockNav2(t, namespace, commandType, "cmd_vel_smoothed").check(args)
		if err == nil || !strings.Contains(out, "nothing subscribes to "+path.Join(namespace, "cmd_vel_limited")) {
			t.Errorf("not yet wired, with %s: %v after:\n%s", commandType, err, out)
		}
	}
}

func TestNav2AllowsOnlyTheBypassesThatAreNamed(t *testing.T) {
	for bypass, passes := range map[string]bool{"": false, "lift,teleop": true} {
		r := stockNav2(t, "/", twist, "cmd_vel_limited")
		r.publishes("teleop", r.command)
		args := launch.Check(t, "/", recordedModel(t, "/", twist), "stack:=nav2", "bypass:="+bypass)
		if out, err := r.check(args); (err == nil) != passes {
			t.Errorf("bypass:=%s: %v after:\n%s", bypass, err, out)
		}
	}
}

// docs/robot.md gives these arguments for a robot whose docking must be limited too.
func TestPassesWithTheMuxAfterAllOfNav2(t *testing.T) {
	r := stockNav2(t, "/", twist, "cmd_vel_smoothed")
	r.command.Name = "/cmd_vel_base"
	out, err := r.check(launch.Check(t, "/", recordedModel(t, "/", twist), "stack:=nav2",
		"cmd_vel_policy:=cmd_vel", "cmd_vel:=cmd_vel_base", "cmd_vel_out:=cmd_vel_base"))
	if err != nil || strings.Contains(out, "bypass") {
		t.Errorf("%v after:\n%s", err, out)
	}
}

// The tutorial checks the rewired robot before there is a mux, and so while it cannot drive.
func TestTutorialsCheckPassesBeforeAndAfterTheNodesStart(t *testing.T) {
	page, err := os.ReadFile("../../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	command := regexp.MustCompile(`robot\.launch\.py (.* check:=true)`).FindSubmatch(page)
	if command == nil {
		t.Fatal("the tutorial has no check")
	}
	given := strings.NewReplacer(
		"model:=model.yaml", recordedModel(t, "/", twist), "params:=", "params:=../../../config/",
	).Replace(string(command[1]))
	args := launch.Check(t, "/", strings.Fields(given)...)
	for _, started := range []bool{false, true} {
		r := stockNav2(t, "/", twist, "cmd_vel_limited")
		if started {
			r.reads("ood_mux", topic("/cmd_vel_smoothed", twist))
			r.publishes("ood_mux", topic("/cmd_vel_limited", twist))
			r.publishes("ood_monitor", topic("/ood_monitor/fallback", "std_msgs/msg/Bool"))
		}
		// The two notes are on docking and following.
		if out, err := r.check(args); err != nil || strings.Count(out, "Note: ") != 2 {
			t.Errorf("started %t: %v after:\n%s", started, err, out)
		}
	}
}
