// Command ood_check is the check before arming, on rcl.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/robot/check"
	"github.com/ood-monitor/ood_monitor/rclgo/internal/transport"
)

func main() { check.Main(transport.Dial) }
