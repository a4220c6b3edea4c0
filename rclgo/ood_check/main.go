// Command ood_check is the check before arming, on rcl.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/preflight"
	"github.com/ood-monitor/ood_monitor/rclgo/internal/transport"
)

func main() { preflight.Main(transport.Dial) }
