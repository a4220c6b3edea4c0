// Command ood_check checks a live ROS 2 graph before the nodes are armed on it.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/robot/check"
	"github.com/ood-monitor/ood_monitor/internal/ros/native"
)

func main() { check.Main(native.Dial) }
