//go:build ros2

package ros

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

func TestSimulationOnTheFloorEndsCautious(t *testing.T) {
	everywhere(t, func(s *shell) {
		launch, s := s.simulate("world:=floor", "seed:=3")
		launch.AwaitOutput("the monitor raised the fallback flag")
		launch.AwaitOutput("goal")

		// All of these join late. The outcome is not repeated, so only its history can answer.
		latched := []string{"--qos-reliability", "reliable", "--qos-durability", "transient_local"}
		s.echo("data: goal", append(latched, "/simulation/sim_bridge/outcome", "std_msgs/msg/String")...)
		s.echo("data: true", append(latched, "/simulation/ood_monitor/fallback", "std_msgs/msg/Bool")...)
		s.echo("data: cautious", "/simulation/ood_mux/mode", "std_msgs/msg/String")
		status := s.echo("drift:", "/simulation/ood_monitor/status", "ood_monitor/msg/Status")
		contains(s.T, status, "state: alarm", "fallback: true", "alarms: 1", "features:\n- vx\n- vy\nshares:\n- ")

		s.interrupt(launch)
		lacks(s.T, launch.Output(), "unknown parameters", "has nothing for")
	})
}

// At speed the monitor's queues fill, so this also checks that a transport keeps
// the order of arrival across topics.
func TestSimulationAtSpeedIsQuietOnNominalGround(t *testing.T) {
	everywhere(t, func(s *shell) {
		example, err := os.ReadFile(s.config("simulation.yaml"))
		must(s.T, err)
		fast := strings.NewReplacer("# speed: 10.0", "speed: 100.0", "# ramp_time:", "ramp_time:").Replace(string(example))
		params := filepath.Join(s.TempDir(), "fast.yaml")
		must(s.T, os.WriteFile(params, []byte(fast), 0o600))

		launch, _ := s.simulate("world:=nominal", "episodes:=10", "namespace:=toy", "params:="+params)
		s.awaitEnd(launch)
		contains(s.T, launch.Output(), "episode=9", "node=/toy/ood_monitor")
		lacks(s.T, launch.Output(), "alarm:")
	})
}

func TestROSToolsWorkOnTheNodes(t *testing.T) {
	everywhere(t, func(s *shell) {
		launch, s := s.simulate("namespace:=/")
		launch.AwaitOutput("the monitor raised the fallback flag")

		s.until([]string{"/ood_monitor\n", "/ood_mux\n", "/sim_bridge\n"}, "node", "list")
		s.until([]string{
			"/odom: nav_msgs/msg/Odometry", "/ood_monitor/status: ood_monitor/msg/Status",
			"/ood_monitor/reset: std_srvs/srv/Trigger", "/ood_monitor/set_parameters_atomically",
		}, "node", "info", "/ood_monitor")
		s.echo("model_hash", "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")

		contains(s.T, s.ros2("param", "list", "/ood_monitor"), "  model.threshold\n", "  shadow\n", "  use_sim_time\n")
		contains(s.T, s.ros2("param", "get", "/ood_mux", "heartbeat_timeout"), "Double value is: 0.5")
		contains(s.T, s.ros2("param", "describe", "/ood_mux", "heartbeat_timeout"), "Read only: true")
		refused := s.start("param", "set", "/ood_mux", "heartbeat_timeout", "60.0")
		refused.Wait()
		contains(s.T, refused.Output(), "Setting parameter failed", "read-only")
		dumpHoldsTheModel(s)

		// With the ground as it was, a reset hands the robot back.
		contains(s.T, s.ros2("param", "set", "/sim_bridge", "world", "nominal"), "Set parameter successful")
		s.until([]string{"success=True"}, "service", "call", "/ood_monitor/reset", "std_srvs/srv/Trigger")
		s.echo("data: policy", "/ood_mux/mode", "std_msgs/msg/String")
		s.interrupt(launch)
	})
}

func dumpHoldsTheModel(s *shell) {
	text := mustRun(s.T, "", s.env, "ros2", "param", "dump", "/ood_monitor")
	dump, err := param.Parse([]byte(text))
	must(s.T, err)
	model, err := param.ReadFile(s.config("toy_model.yaml"))
	must(s.T, err)
	got, err := dump.For("/ood_monitor")
	must(s.T, err)
	want, err := model.For("/ood_monitor")
	must(s.T, err)
	for name, value := range want {
		if param.Format(got[name]) != param.Format(value) {
			s.Errorf("the dump has %s = %s, the model %s", name, param.Format(got[name]), param.Format(value))
		}
	}
}
