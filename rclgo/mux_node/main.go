// Command mux_node is the mux on rclgo.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/rclgo/internal/transport"
)

func main() { mux.Program().Main(transport.Dial) }
