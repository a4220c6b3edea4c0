package launch

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const confineScript = `
import sys
from ood_confinement import *
shell = dict(word.split('=', 1) for word in sys.argv[3:])
print(shell_line(confinement(int(sys.argv[1]), sys.argv[2], shell)))`

// robotShell leads to a robot in every way that an rmw knows.
var robotShell = []string{
	"ROS_DOMAIN_ID=7", "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET", "ROS_STATIC_PEERS=robot", "ROS_DISCOVERY_SERVER=robot",
	"ROS2_EASY_MODE=robot", "CYCLONEDDS_URI=robot.xml", "FASTDDS_ENVIRONMENT_FILE=robot.json",
	"FASTDDS_DEFAULT_PROFILES_FILE=robot.xml", "FASTRTPS_DEFAULT_PROFILES_FILE=robot.xml",
	"ZENOH_SESSION_CONFIG_URI=robot.json5", "ZENOH_ROUTER_CONFIG_URI=robot.json5",
	`ZENOH_CONFIG_OVERRIDE=connect/endpoints=["tcp/robot:7447"]`,
}

// The line that the launch prints is run in a shell, so it is tested too.
func TestConfinementLeavesNoWayToARobot(t *testing.T) {
	const ownRouter = `ZENOH_CONFIG_OVERRIDE=scouting/multicast/enabled=false;` +
		`listen/endpoints=["tcp/127.0.0.1:0"];connect/endpoints=["tcp/127.0.0.1:29150"]`
	for _, row := range []struct{ distro, rmw, want string }{
		{"humble", "rmw_fastrtps_cpp", "ROS_LOCALHOST_ONLY=1"},
		{"jazzy", "rmw_cyclonedds_cpp", "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"},
		{"kilted", "rmw_fastrtps_cpp", "SKIP_DEFAULT_XML_FILE=1"},
		{"jazzy", "rmw_zenoh_cpp", ownRouter},
	} {
		before := append([]string{"ROS_DISTRO=" + row.distro}, robotShell...)
		line := mustPython(t, confineScript, append([]string{"87", row.rmw}, before...)...)
		shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", "cd /; unset OLDPWD; "+line+"; /usr/bin/env")
		shell.Env = before
		output, err := shell.Output()
		after := strings.Fields(string(output))
		confined := slices.Contains(after, "ROS_DOMAIN_ID=87") && slices.Contains(after, row.want)
		if err != nil || !confined || strings.Contains(string(output), "robot") {
			t.Errorf("%+v: %v after %s:\n%s", row, err, line, output)
		}
	}
}

func TestConfinedZenohRouterConnectsToNoOther(t *testing.T) {
	got := mustPython(t, "from ood_confinement import *; print(*router_environment(87).values())")
	want := `scouting/multicast/enabled=false;listen/endpoints=["tcp/127.0.0.1:29150"];connect/endpoints=[]`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestConfinementRefusesTheShellsOwnDomain(t *testing.T) {
	for _, row := range []struct{ domain, shell, want string }{
		{"7", "ROS_DOMAIN_ID=7", "is this shell's ROS_DOMAIN_ID"},
		{"0", "ROS_DOMAIN_ID=", "is this shell's ROS_DOMAIN_ID"},
		{"-1", "ROS_DOMAIN_ID=0", "is not from 0 to 232"},
	} {
		got, err := python(t, confineScript, row.domain, "rmw_cyclonedds_cpp", row.shell)
		if err == nil || !strings.Contains(got, row.want) {
			t.Errorf("%+v: got %v after %s", row, err, got)
		}
	}
}
