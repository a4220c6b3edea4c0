// Command sim_bridge is a simulated robot and its two policies, as a ROS 2 node.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/lab/bridge"
	"github.com/ood-monitor/ood_monitor/internal/ros/native"
)

func main() { bridge.Program().Main(native.Dial) }
