//go:build fastdds

package fastdds

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
)

const peerProfile = `<profiles xmlns="http://www.eprosima.com"><participant profile_name="robot" is_default_profile="true">
<rtps><builtin><initialPeersList><locator><udpv4><address>127.0.0.1</address><port>%d</port></udpv4></locator></initialPeersList></builtin></rtps>
</participant></profiles>`

// Fast DDS reads its profile once, so the node is this test in another process.
func TestLocalhostModeKeepsTheProfilesPeers(t *testing.T) {
	if os.Getenv("OOD_TEST_NODE") != "" {
		node, err := Dialer(os.Getenv)(ros.Identity{Name: "node", Namespace: "/"})
		must(t, err)
		defer node.Close()
		_, err = io.ReadAll(os.Stdin)
		must(t, err)
		return
	}
	t.Parallel()
	peer, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer peer.Close()
	profile := filepath.Join(t.TempDir(), "profile.xml")
	must(t, os.WriteFile(profile, fmt.Appendf(nil, peerProfile, peer.LocalAddr().(*net.UDPAddr).Port), 0o600))

	node := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	node.Env = append(node.Environ(), "OOD_TEST_NODE=1", profileVariables[0]+"="+profile, profileVariables[1]+"="+profile)
	node.Env = append(node.Env, loopback.ForTest(t).Env()...)
	stdin, err := node.StdinPipe()
	must(t, err)
	must(t, node.Start())
	defer func() {
		stdin.Close()
		must(t, node.Wait())
	}()

	magic := make([]byte, 4)
	must(t, peer.SetReadDeadline(time.Now().Add(patience)))
	if _, err := peer.Read(magic); err != nil || string(magic) != "RTPS" {
		t.Errorf("the profile's peer heard %q, %v", magic, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
