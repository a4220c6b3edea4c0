// Command sim_bridge is the toy robot on rclgo.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/lab/bridge"
	"github.com/ood-monitor/ood_monitor/rclgo/internal/transport"
)

func main() { bridge.Program().Main(transport.Dial) }
