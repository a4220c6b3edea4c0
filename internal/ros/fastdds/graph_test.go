//go:build fastdds

package fastdds

import (
	"context"
	"io"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
)

func TestAnnouncesTheNodeWithItsEndpoints(t *testing.T) {
	domain := loopback.ForTest(t)
	program := ros.Program{Name: "node", Setup: func(n *ros.Node) error {
		ros.Advertise[msgs.Bool](n, "flag", ros.Latched())
		return nil
	}}
	node, err := program.Start([]string{"-r", "__ns:=/r1"}, Dialer(domain.Getenv), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer node.Close()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := node.Spin(ended); err != nil {
		t.Fatal(err)
	}

	observer, err := openParticipant(settings{domain: domain.ID, reach: reachLoopback}, "observer")
	if err != nil {
		t.Fatal(err)
	}
	defer observer.close()
	var info msgs.ParticipantEntitiesInfo
	if _, _, err := observer.addReader("ros_discovery_info", info.TypeName(), ros.Latched()); err != nil {
		t.Fatal(err)
	}
	announcement, _ := observer.next(patience)
	if err := new(msgs.Codec).Decode(announcement.payload, &info); err != nil || len(info.Nodes) != 1 {
		t.Fatalf("got %+v, %v", info, err)
	}
	const parameterServices, topics = 6, 3 // flag, /rosout and /parameter_events
	got := info.Nodes[0]
	if got.Namespace != "/r1" || got.Name != "node" || len(got.Readers) != parameterServices || len(got.Writers) != parameterServices+topics {
		t.Errorf("announced %+v", got)
	}
	if [guidPrefixSize]byte(info.GID[:]) != [guidPrefixSize]byte(announcement.own.guid[:]) {
		t.Errorf("participant %x announced itself as %x", announcement.own.guid, info.GID)
	}
}
