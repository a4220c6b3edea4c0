// Command ood_exporter serves a monitor's metrics to Prometheus. The monitor starts it.
package main

import (
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/robot/exporter"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/metrics"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", metrics.Program, err)
		os.Exit(cli.ExitStatus(err))
	}
}

func run() error {
	if slices.Contains(os.Args, "--version") {
		fmt.Println(metrics.Program, cli.Version)
		return nil
	}
	listener, err := net.FileListener(os.NewFile(metrics.ListenerFD, "socket"))
	if err != nil {
		return cli.Usagef("ood_monitor_node starts this program, when its metrics_address is set (%w)", err)
	}
	return exporter.Serve(listener, os.Stdin)
}
