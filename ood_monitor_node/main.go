// Command ood_monitor_node scores a robot's velocities and latches the fallback flag.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/internal/ros/native"
)

func main() { monitor.Program().Main(native.Dial) }
