//go:build fastdds

package fastdds

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
)

const clientProfile = `<profiles xmlns="http://www.eprosima.com">
<participant profile_name="robot" is_default_profile="true"><rtps><builtin><discovery_config>
<discoveryProtocol>CLIENT</discoveryProtocol>
<discoveryServersList><RemoteServer prefix="44.53.00.5f.45.50.52.4f.53.49.4d.41"><metatrafficUnicastLocatorList>
<locator><udpv4><address>127.0.0.1</address><port>%s</port></udpv4></locator>
</metatrafficUnicastLocatorList></RemoteServer></discoveryServersList>
</discovery_config></builtin></rtps></participant></profiles>`

// startServer runs a Discovery Server on loopback, and returns its port.
func startServer(t *testing.T) string {
	free, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	port := strconv.Itoa(free.LocalAddr().(*net.UDPAddr).Port)
	must(t, free.Close())
	server := exec.CommandContext(t.Context(), "fast-discovery-server", "-i", "0", "-l", "127.0.0.1", "-p", port)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // it is killed as the test ends
	return port
}

// Fast DDS keeps its profile and its servers for as long as the process lasts, so the
// robot and the node are each this test in another process.
func TestNodeSeesTheWholeGraphUnderADiscoveryServer(t *testing.T) {
	switch os.Getenv(role) {
	case "node":
		awaitUnusedTopic(t)
	case "robot":
		playRobot(t)
	default:
		rerun(t, "", role+"=robot")
	}
}

const role = "OOD_TEST_ROLE"

// rerun runs the test in another process, in a folder and with more variables.
func rerun(t *testing.T, folder string, variables ...string) {
	self, err := os.Executable()
	must(t, err)
	process := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	process.Dir = folder
	process.Env = append(process.Environ(), variables...)
	if output, err := process.CombinedOutput(); err != nil {
		t.Errorf("with %q: %v\n%s", variables, err, output)
	}
}

func playRobot(t *testing.T) {
	domain, port := loopback.ForTest(t), startServer(t)
	server := "127.0.0.1:" + port
	t.Setenv("ROS_DISCOVERY_SERVER", server)
	robot, err := openParticipant(settings{domain: domain.ID, reach: reachLoopback}, "plain client")
	must(t, err)
	defer robot.close()
	_, err = robot.addWriter(topicName("/scan"), new(msgs.Bool).TypeName(), ros.Reliable(1))
	must(t, err)

	folder := t.TempDir()
	profile := filepath.Join(folder, profileFiles[0])
	must(t, os.WriteFile(profile, fmt.Appendf(nil, clientProfile, port), 0o600))
	for _, way := range []struct{ setting, folder string }{
		{"ROS_DISCOVERY_SERVER=" + server, ""},
		{profileVariables[0] + "=" + profile, ""},
		{profileVariables[0] + "=", folder},
	} {
		rerun(t, way.folder, append(domain.Env(), role+"=node", "ROS_SUPER_CLIENT=False", way.setting)...)
	}
}

func awaitUnusedTopic(t *testing.T) {
	node, err := Dialer(os.Getenv)(ros.Identity{Name: "node", Namespace: "/"})
	must(t, err)
	defer node.Close()
	ctx, found := context.WithTimeout(t.Context(), patience)
	defer found()
	node.Every(matchPoll, func() {
		if len(node.Peers("/scan")) > 0 {
			found()
		}
	})
	must(t, node.Spin(ctx))
	if peers := node.Peers("/scan"); len(peers) != 1 || peers[0].Type != new(msgs.Bool).TypeName() {
		t.Errorf("on /scan it sees %+v", peers)
	}
}
