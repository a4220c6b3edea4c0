//go:build ros2

package ros

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

// planner stands for the robot's other nodes: it has keys, and may send commands and odometry.
const planner = `<enclave path="/planner"><profiles><profile ns="/" node="planner">
  <topics publish="ALLOW"><topic>cmd_vel_policy</topic><topic>odom</topic><topic>rosout</topic><topic>parameter_events</topic></topics>
  <services reply="ALLOW"><service>/_ros2cli*</service></services>
</profile></profiles></enclave>`

// with returns a shell on the same domain, with other settings.
func (s *shell) with(settings ...string) *shell {
	other := *s
	other.env = slices.Concat(s.env, settings)
	return &other
}

// The robot moves with its sensor frozen, so the flag stays up, and a false one can only be forged.
func TestSecurityKeepsOutsidersFromTheFlagAndTheReset(t *testing.T) {
	need(t, "sros2")
	for _, rmw := range []string{fastRTPS, cycloneDDS} {
		t.Run(rmw, func(t *testing.T) {
			need(t, rmw)
			t.Parallel()
			keyless := newShell(t, build(t, "auto"), rmw)
			shipped, err := os.ReadFile(keyless.config("security.xml"))
			must(t, err)
			keystore := filepath.Join(keyless.home, "keystore")
			policy := keyless.write("policy.xml", strings.Replace(string(shipped), "</enclaves>", planner+"</enclaves>", 1))
			keyless.ros2("security", "generate_artifacts", "-k", keystore, "-p", policy)
			secure := keyless.with("ROS_SECURITY_ENABLE=true", "ROS_SECURITY_STRATEGY=Enforce", "ROS_SECURITY_KEYSTORE="+keystore)
			operator, keyed := secure.with("ROS_SECURITY_ENCLAVE_OVERRIDE=/ood/operator"), secure.with("ROS_SECURITY_ENCLAVE_OVERRIDE=/planner")

			launch := secure.launch("robot", "model:="+secure.config("toy_model.yaml"), "enclave:=/ood")
			keyed.start("topic", "pub", "-r", "4", "-p", "1000", "/odom", "nav_msgs/msg/Odometry", "{header: {stamp: now}, twist: {twist: {linear: {x: 0.5}}}}")
			launch.AwaitOutput("fault: frozen signal")
			forge := []string{"topic", "pub", "-r", "20", "-p", "20", "/ood_monitor/fallback", "std_msgs/msg/Bool", "{data: false}"}
			reset := []string{"service", "call", "/ood_monitor/reset", "std_srvs/srv/Trigger"}
			for _, denied := range [][]string{forge, reset} {
				if p := keyed.start(denied...); p.Wait() == 0 || !strings.Contains(strings.ToLower(p.Output()), "failed to create") {
					t.Errorf("the planner could run %q:\n%s", denied, p.Output())
				}
			}

			forger, caller := keyless.start(forge...), keyless.start(reset...)
			forger.AwaitOutput("publishing #20")
			caller.AwaitOutput("waiting for service")
			flags := operator.start("topic", "echo", "--no-daemon", "/ood_monitor/fallback", "std_msgs/msg/Bool")
			keyed.start("topic", "pub", "-r", "20", "-p", "1000", "/cmd_vel_policy", "geometry_msgs/msg/Twist", "{linear: {x: 2.0}}")
			lacks(t, operator.echo("x: 0.1\n", "--no-daemon", "/cmd_vel", "geometry_msgs/msg/Twist"), "x: 2.0")
			stack.Await(t, "five seconds of flags", func() bool { return strings.Count(flags.Output(), "data: true") >= 50 })
			lacks(t, flags.Output(), "data: false")
			lacks(t, launch.Output(), "mode=policy")

			contains(t, operator.ros2(reset...), "Trigger_Response")
			lacks(t, caller.Output(), "Trigger_Response")
			secure.interrupt(launch)
		})
	}
}
