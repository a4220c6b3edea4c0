// Package exporter serves a monitor's snapshots to Prometheus.
package exporter

import (
	"encoding/gob"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/net/netutil"

	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/metrics"
)

// These bound the memory and the time that clients can take from the robot.
const (
	mostConnections = 8
	mostHeaderBytes = 8 << 10
	clientTimeout   = 10 * time.Second
)

// Serve answers /metrics with the latest of a stream of snapshots, until that ends.
func Serve(listener net.Listener, snapshots io.Reader) error {
	var latest atomic.Pointer[metrics.Snapshot]
	registry, routes := prometheus.NewRegistry(), http.NewServeMux()
	registry.MustRegister(collector{&latest})
	// A compressor alone would take a megabyte, to save a few kilobytes.
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}))
	server := http.Server{Handler: routes, MaxHeaderBytes: mostHeaderBytes, ReadTimeout: clientTimeout, WriteTimeout: clientTimeout}
	defer server.Close()
	for decoder := gob.NewDecoder(snapshots); ; {
		next := new(metrics.Snapshot) // gob leaves out what is zero
		if err := decoder.Decode(next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if latest.Swap(next) == nil {
			go server.Serve(netutil.LimitListener(listener, mostConnections)) //nolint:errcheck // it ends with Close
		}
	}
}
