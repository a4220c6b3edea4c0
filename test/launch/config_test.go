package launch

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/bridge"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// example is a parameter in a comment, for the user to turn on.
var example = regexp.MustCompile(`(?m)^( +)# ([a-z_.]+: )`)

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestConfigRepeatsNoDefaultAndNamesOnlyRealParameters(t *testing.T) {
	for _, name := range []string{"robot.yaml", "simulation.yaml", "warehouse.yaml"} {
		file, err := param.Parse(example.ReplaceAll(read(t, "../../config/"+name), []byte("$1$2")))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, program := range []ros.Program{monitor.Program(), mux.Program(), bridge.Program()} {
			values, err := file.For("/" + program.Name)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if err := program.Parameters.Apply(nil); err != nil {
				t.Fatal(err)
			}
			defaults := program.Parameters.Values()
			if unknown := program.Parameters.Unknown(values); len(unknown) > 0 {
				t.Errorf("%s: %s has no %s", name, program.Name, unknown)
			}
			if err := program.Parameters.Apply(values); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			for key, value := range program.Parameters.Values() {
				if _, given := values[key]; given && param.Format(value) == param.Format(defaults[key]) {
					t.Errorf("%s repeats the default of %s's %s", name, program.Name, key)
				}
			}
		}
	}
}

func TestNodesStartOnTheLaunchsArgumentsWithoutAWarning(t *testing.T) {
	t.Setenv("ROS_HOME", t.TempDir())
	for _, given := range []string{
		"", "params:=../../config/robot.yaml", "stack:=nav2 stamped:=true use_sim_time:=true", "stack:=twist_mux",
		"stack:=ros2_control controller:=base", "cmd_vel_cautious:=slow enclave:=/ood", "stack:=nav2 shadow:=true",
	} {
		line := Check(t, "/r1", append(strings.Fields(given), "model:="+model)...)
		_, line, _ = strings.Cut(line, "-r ") // after the check's own options
		programs := []ros.Program{monitor.Program(), mux.Program()}
		for i, words := range strings.Split("-r "+line, " --mux ") {
			var log bytes.Buffer
			args := slices.Concat(strings.Fields(words), []string{"--log-level", "warn"})
			node, err := programs[i].Start(args, new(memory.Graph).Dial, &log)
			if err == nil {
				err = node.Close()
			}
			if err != nil || log.Len() > 0 {
				t.Errorf("%s %s: %v %s", programs[i].Name, words, err, &log)
			}
		}
	}
}

func TestDocsStartASimulatedRobotOnlyInADomainOfItsOwn(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	shellBlock := regexp.MustCompile("(?s)```sh\n(.*?)```")
	starts := regexp.MustCompile(`(?m)^(\S*/|ros2 run ood_monitor )?sim_bridge\b`)
	confined := regexp.MustCompile(
		`^export ROS_DOMAIN_ID=[1-9]\d* ROS_LOCALHOST_ONLY=1 ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST\b`)
	found := 0
	for _, page := range append(pages, "../../README.md") {
		for _, block := range shellBlock.FindAllSubmatch(read(t, page), -1) {
			if !starts.Match(block[1]) {
				continue
			}
			found++
			if !confined.Match(block[1]) {
				t.Errorf("%s runs this in the shell's domain:\n%s", page, block[1])
			}
		}
	}
	if found == 0 {
		t.Error("no page starts sim_bridge")
	}
}
