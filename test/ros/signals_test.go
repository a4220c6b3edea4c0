//go:build ros2

package ros

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

// armMessages is a package that the nodes are built without.
var armMessages = map[string]string{
	"msg/Phase.msg": "string name\nfloat32 current\n",
	"msg/Drive.msg": "uint8 READY=1\nstd_msgs/Header header\nuint8 state\nPhase[] phases\nfloat64 torque\n",
	"package.xml": `<package format="3"><name>arm_msgs</name><version>0.0.0</version><description>A test's types</description>
		<maintainer email="maintainers@ood-monitor.invalid">The ood_monitor project</maintainer><license>Apache-2.0</license>
		<member_of_group>rosidl_interface_packages</member_of_group><export><build_type>ament_cmake</build_type></export></package>`,
	"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
		project(arm_msgs)
		find_package(rosidl_default_generators REQUIRED)
		find_package(ament_cmake REQUIRED)
		find_package(std_msgs REQUIRED)
		rosidl_generate_interfaces(arm_msgs msg/Phase.msg msg/Drive.msg DEPENDENCIES std_msgs)
		ament_package()`,
}

// buildArmMessages returns the file to source.
var buildArmMessages = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(work, "arm")
	if err := os.MkdirAll(filepath.Join(dir, "src", "msg"), 0o755); err != nil {
		return "", err
	}
	for name, text := range armMessages {
		if err := os.WriteFile(filepath.Join(dir, "src", name), []byte(text), 0o644); err != nil {
			return "", err
		}
	}
	_, err := run(dir, nil, "colcon", "build")
	return filepath.Join(dir, "install", "local_setup.bash"), err
})

func TestJointStateAndAnUnknownTypeScoreAsTheirRecording(t *testing.T) {
	need(t, "rosbag2_py")
	const readings = 200
	setup, err := buildArmMessages()
	must(t, err)
	everywhere(t, func(s *shell) {
		s.env = strings.Split(strings.TrimRight(mustRun(s.T, "", s.env, "bash", "-c", `source "$0" && env -0`, setup), "\x00"), "\x00")
		oodctl := filepath.Join(s.prefix, "bin", "oodctl")
		file := func(name string) string { return filepath.Join(s.home, name) }
		mustRun(s.T, "", s.env, "python3", "testdata/arm.py", file("normal"), "2400")
		mustRun(s.T, "", s.env, oodctl, "fit", file("normal"), "-o", file("model.yaml"), "--feature-timeout", "60",
			"--signal", "elbow=/joint_states:effort[elbow]", "--signal", "current=/drive:phases[1].current", "--command", "torque=/drive:torque")

		// A monitor that a busy machine held up would skip readings, as the recording does not.
		params := s.write("params.yaml", "/**: {ros__parameters: {timeout: 60.0, reliable: true}}")
		launch := s.launch("robot", "model:="+file("model.yaml"), "params:="+params, "use_sim_time:=true")
		launch.AwaitOutput("monitoring")
		arm := stack.Start(s, s.env, "bash", "-c", `exec python3 testdata/arm.py "$0" $1 live >"$2"`, file("changed"), strconv.Itoa(readings), file("live"))
		arm.Succeed()
		s.interrupt(launch)
		contains(s.T, launch.Output(), "caution: elbow is higher")

		mustRun(s.T, "", s.env, oodctl, "score", file("changed"), "--model", file("model.yaml"), "--timeout", "60", "-o", file("scores.csv"))
		rows, err := csv.NewReader(strings.NewReader(mustRun(s.T, "", nil, "cat", file("scores.csv")))).ReadAll()
		must(s.T, err)
		live := strings.Fields(mustRun(s.T, "", nil, "cat", file("live")))
		if len(live) != readings || len(rows) != 1+readings {
			s.Fatalf("%d readings gave %d scores live, and %d rows", readings, len(live), len(rows))
		}
		column := slices.Index(rows[0], "score")
		for i, row := range rows[1:] {
			got, err := strconv.ParseFloat(live[i], 64)
			if want, _ := strconv.ParseFloat(row[column], 64); err != nil || got != want {
				s.Fatalf("reading %d: the node scored %s, and oodctl %s", i, live[i], row[column])
			}
		}
	})
}
