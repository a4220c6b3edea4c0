//go:build fastdds

package fastdds

import (
	"context"
	"io"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
	"github.com/ood-monitor/ood_monitor/test/peer"
)

// besideCyclone runs a node until the test ends, and then starts a peer.
func besideCyclone(t *testing.T, setup func(*ros.Node)) *peer.Peer {
	t.Helper()
	t.Parallel()
	domain := loopback.ForTest(t)
	program := ros.Program{Name: "node", Setup: func(n *ros.Node) error {
		setup(n)
		return nil
	}}
	node, err := program.Start(nil, Dialer(domain.Getenv), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var spinning sync.WaitGroup
	spinning.Go(func() {
		if err := node.Spin(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		cancel()
		spinning.Wait()
		node.Close()
	})
	return peer.Start(t, domain)
}

func TestCycloneOdometryComesBackAsATwist(t *testing.T) {
	const stamp = 1_700_000_000*time.Second + 123
	cyclone := besideCyclone(t, func(n *ros.Node) {
		twist := ros.Advertise[msgs.Twist](n, "twist", ros.Latched())
		ros.Subscribe(n, "odom", ros.Latched(), func(m *msgs.Odometry) {
			if m.Header.Stamp.Duration() != stamp || m.ChildFrameID != "base" || m.Pose.Pose.Orientation.W != 1 {
				t.Errorf("decoded %+v", m)
			}
			twist.Publish(&m.Twist.Twist)
		})
	})
	sent := peer.Velocity{VX: 0.1, VY: -2e-9, WZ: 1.0 / 3}
	cyclone.Subscribe("/twist", peer.Twist, ros.Latched())
	cyclone.Advertise("/odom", peer.Odometry, ros.Latched())
	cyclone.SendOdometry("/odom", stamp, "base", sent)
	if got := cyclone.NextVelocity("/twist"); got != sent {
		t.Errorf("got %v, want %v", got, sent)
	}
}

func TestCycloneClientGetsEachReply(t *testing.T) {
	cyclone := besideCyclone(t, func(n *ros.Node) {
		text := ""
		ros.Serve(n, "~/grow", func(_ *msgs.TriggerRequest, r *msgs.TriggerResponse) {
			text += "a"
			r.Success, r.Message = true, text
		})
	})
	for _, want := range []string{"a", "aa", "aaa"} {
		if success, got := cyclone.Trigger("/node/grow"); !success || got != want {
			t.Errorf("got %v, %q; want true, %q", success, got, want)
		}
	}
}

func TestStoppedSubscriberNeverBlocksPublish(t *testing.T) {
	// A publisher that waited DDS's blocking time of 0.1 s for each would outlast the
	// subscriber's lease of 10 s. Many more would outlast it on a busy machine anyway.
	const count = 500
	stopped, published := make(chan struct{}), make(chan int, 1)
	cyclone := besideCyclone(t, func(n *ros.Node) {
		score := ros.Advertise[msgs.Float64](n, "score", ros.Reliable(10))
		n.Every(10*time.Millisecond, func() {
			score.Publish(&msgs.Float64{Data: 1})
			select {
			case <-stopped:
				for range count {
					score.Publish(&msgs.Float64{Data: 2})
				}
				published <- score.Matched()
				n.Quit(nil)
			default:
			}
		})
	})
	cyclone.Subscribe("/score", peer.Float64, ros.Reliable(10))
	cyclone.NextFloat64("/score")
	if err := cyclone.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	close(stopped)
	select {
	case matched := <-published:
		if matched != 1 {
			t.Error("publishing went on only once the subscriber had been given up")
		}
	case <-time.After(patience):
		t.Error("publishing blocked")
	}
}
