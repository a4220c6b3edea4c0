//go:build ros2

package ros

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

// simulate launches the toy in a free domain. inside is a second
// terminal, which has run the line that the launch printed.
func (s *shell) simulate(args ...string) (launch *stack.Process, inside *shell) {
	s.Helper()
	inside = newShell(s.T, s.installation, s.rmw)
	launch = s.launch("simulation", append(args, "domain:="+strconv.Itoa(inside.domain.ID))...)
	launch.AwaitOutput("process started")
	line := regexp.MustCompile(`(?m)export .*$`).FindString(launch.Output())
	// An empty value has to do for unset, since a process also inherits the test's environment.
	const unset = `unset() { for name; do export "$name="; done; }; `
	env := mustRun(s.T, "", s.env, "bash", "-c", unset+line+"; env -0")
	inside.env = strings.FieldsFunc(env, func(r rune) bool { return r == 0 })
	return launch, inside
}

func TestSimulationIsNotHeardInTheShellsDomain(t *testing.T) {
	everywhere(t, func(s *shell) {
		base := s.start("topic", "echo", "/cmd_vel", "geometry_msgs/msg/Twist")
		launch, inside := s.simulate("namespace:=/")
		inside.echo("linear", "/cmd_vel", "geometry_msgs/msg/Twist")
		lacks(s.T, s.until([]string{"/cmd_vel"}, "topic", "list"), "/odom", "/ood_mux")
		lacks(s.T, base.Output(), "linear")
		s.interrupt(launch)
	})
}

func TestEveryLaunchFileRefusesAnUnknownArgument(t *testing.T) {
	s := anywhere(t)
	model := "model:=" + s.config("toy_model.yaml")
	for file, args := range map[string][]string{
		"robot": {model}, "replay": {model, "bag:=" + s.home}, "simulation": nil, "warehouse": nil, "plot": nil,
	} {
		launch := s.launch(file, append(args, "limit.linear_sped:=0.05")...)
		if launch.Wait() == 0 {
			t.Errorf("%s ended with status 0", file)
		}
		contains(t, launch.Output(), "limit.linear_sped:= is not an argument")
		lacks(t, launch.Output(), "process started")
	}
}

// bringUp has an argument of its own, and includes a launch file under a namespace and a remap.
const bringUp = `<launch>
  <arg name="map" default=""/>
  <group>
    <push-ros-namespace namespace="fleet"/>
    <set_remap from="odom" to="wheel/odom"/>
    <include file="%s">
      <arg name="namespace" value="r1"/>
      <arg name="model" value="$(var model)"/>
    </include>
  </group>
</launch>`

func TestNodesAndCheckFollowAnIncludingFile(t *testing.T) {
	s := anywhere(t)
	robot := filepath.Join(s.prefix, "share", "ood_monitor", "launch", "robot.launch.py")
	file := s.write("bringup.launch.xml", fmt.Sprintf(bringUp, robot))
	args := []string{"launch", file, "map:=yard", "model:=" + s.config("toy_model.yaml")}

	launch := s.start(args...)
	s.until([]string{"/fleet/r1/wheel/odom: "}, "node", "info", "/fleet/r1/ood_monitor")
	s.interrupt(launch)

	check := s.start(append(args, "check:=true")...)
	check.Wait()
	contains(t, check.Output(), "nothing publishes /fleet/r1/wheel/odom, which /fleet/r1/ood_monitor reads")
}
