package launch

import (
	"strings"
	"testing"
)

const model = "../../config/toy_model.yaml"

func TestNodesGetOnlyWhatTheUserGave(t *testing.T) {
	const (
		monitor = "-r __ns:=/ --params-file " + model
		topics  = " -r cmd_vel_policy:=cmd_vel_policy -r cmd_vel:=cmd_vel"
		params  = "../../config/robot.yaml"
	)
	for given, want := range map[string]string{
		"shadow:=false":          topics,
		"params:=" + params:      " --params-file " + params + topics,
		"use_sim_time:=true":     " -p use_sim_time:=true" + topics,
		"cmd_vel_cautious:=slow": ` -p cautious_source:="topic"` + topics + " -r cmd_vel_cautious:=slow",
	} {
		first, mux, _ := strings.Cut(Check(t, "/", "model:="+model, given), " --mux -r __ns:=/")
		if !strings.HasPrefix(first, monitor) || mux != want {
			t.Errorf("%s: the monitor gets %q, and the mux %q", given, first, mux)
		}
	}
}

func TestCheckGetsWhatAnIncludingFileGivesEveryNode(t *testing.T) {
	got := mustPython(t, `
import collections, sys
from ood_plan import Plan
plan = Plan(collections.defaultdict(str, model=sys.argv[1]), '/fleet/r1', 'jazzy')
print(*plan.check_arguments([{'use_sim_time': True}], [('odom', 'wheel/odom')]))`, model)
	monitor, mux, _ := strings.Cut(got, "--mux ")
	for _, words := range []string{monitor, mux} {
		// Of remaps the first wins, and of parameters the last.
		_, remaps, _ := strings.Cut(words, " -r ")
		if !strings.HasPrefix(words, "-r __ns:=/fleet/r1 -p use_sim_time:=true ") ||
			!strings.HasPrefix(remaps, "odom:=wheel/odom") {
			t.Errorf("got %q", words)
		}
	}
}

func TestAnUnknownArgumentIsRefused(t *testing.T) {
	const script = "import sys, ood_arguments; ood_arguments.refuse_unknown(sys.argv[1:], ['params', 'shadow'])"
	mustPython(t, script, "shadow", "launch-prefix")
	for name, want := range map[string]string{
		"shadw":              "shadw:= is not an argument of this launch file; did you mean shadow:=?",
		"limit.linear_speed": "the arguments are params, shadow",
	} {
		if got, err := python(t, script, "params", name); err == nil || !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %v after %s", name, err, got)
		}
	}
}

func TestNoStackOverridesACommandThatTheMuxCannotSpeak(t *testing.T) {
	for _, kind := range []string{"ackermann_msgs/msg/AckermannDrive", "std_msgs/msg/Float64"} {
		recorded := "model:=" + RecordedModel(t, "/drive", kind)
		if got := Check(t, "/", recorded, "stack:=nav2", "shadow:=true"); strings.Contains(got, "command_type") {
			t.Errorf("%s: the monitor gets %s", kind, got)
		}
		if got := Check(t, "/", recorded, "output_type:=twist"); !strings.Contains(got, `command_type:="Twist"`) {
			t.Errorf("%s, and the user's own type: the monitor gets %s", kind, got)
		}
	}
}
