// Package relay is the benchmark's yardstick: a node that does nothing but
// answer, with the topics and QoS of the mux and the monitor.
package relay

import (
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// depth is ROS 2's default.
const depth = 10

// Program returns the relay node.
func Program() ros.Program {
	return ros.Program{
		Name:    "relay",
		Summary: "Copies cmd_vel_policy to cmd_vel, and answers each message on odom with a number on score.",
		Setup: func(n *ros.Node) error {
			command := ros.Advertise[msgs.Twist](n, "cmd_vel", ros.Reliable(depth))
			ros.Subscribe(n, "cmd_vel_policy", ros.BestEffort(depth), command.Publish)
			score, zero := ros.Advertise[msgs.Float64](n, "score", ros.Reliable(depth)), new(msgs.Float64)
			n.SubscribeBytes("odom", new(msgs.Odometry).TypeName(), ros.BestEffort(depth), func([]byte) { score.Publish(zero) })
			return nil
		},
	}
}
