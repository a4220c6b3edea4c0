// Command ood_monitor_node is the monitor on rclgo.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/rclgo/internal/transport"
)

func main() { monitor.Program().Main(transport.Dial) }
