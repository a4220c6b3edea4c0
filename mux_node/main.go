// Command mux_node chooses the command that reaches the base.
package main

import (
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros/native"
)

func main() { mux.Program().Main(native.Dial) }
