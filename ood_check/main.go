// Command ood_check checks a live ROS 2 graph before the nodes are armed on it.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/preflight"
	"github.com/ood-monitor/ood_monitor/internal/ros/native"
)

func main() { preflight.Main(native.Dial) }
