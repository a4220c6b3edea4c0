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

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
	"github.com/ood-monitor/ood_monitor/msgs"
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

// Fast DDS reads its profile once, so the node is this test in another process.
func TestNodeSeesTheWholeGraphUnderADiscoveryServer(t *testing.T) {
	if os.Getenv("OOD_TEST_NODE") != "" {
		awaitUnusedTopic(t)
		return
	}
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
	self, err := os.Executable()
	must(t, err)
	for _, way := range []struct{ setting, folder string }{
		{"ROS_DISCOVERY_SERVER=" + server, ""},
		{profileVariables[0] + "=" + profile, ""},
		{profileVariables[0] + "=", folder},
	} {
		node := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
		node.Dir = way.folder
		node.Env = append(node.Environ(), domain.Env()...)
		node.Env = append(node.Env, "OOD_TEST_NODE=1", "ROS_SUPER_CLIENT=False", way.setting)
		if output, err := node.CombinedOutput(); err != nil {
			t.Errorf("%+v: %v\n%s", way, err, output)
		}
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
