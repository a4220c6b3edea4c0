// Package metrics serves a monitor's state to Prometheus. The node only copies
// numbers into it, and never waits for a scrape.
package metrics

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/net/netutil"

	"github.com/ood-monitor/ood_monitor/ood"
)

// These bound the memory and the time that clients can take from the node.
const (
	mostConnections = 8
	mostHeaderBytes = 8 << 10
	clientTimeout   = 10 * time.Second
)

// Snapshot is what a monitor knows at one moment.
type Snapshot struct {
	// Updated is the system time, which stands still in a monitor that hangs.
	Updated time.Time
	Status  ood.Status
	Info    ood.Info
	Model   string // the hash
	Fitted  time.Time
	Shadow  bool
	// Unsaved is set while the latch or the model would not survive a restart.
	Unsaved bool
	Counts
}

// Counts are totals since the node started.
type Counts struct {
	Readings, Withheld, Alarms int
	DrivingSeconds             float64
}

// Server is the endpoint.
type Server struct {
	http    http.Server
	address net.Addr

	mutex  sync.Mutex
	latest Snapshot
}

// Address completes HOST:PORT, :PORT or PORT. With no host it is loopback.
func Address(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", fmt.Errorf("%q is neither PORT nor HOST:PORT", strings.TrimPrefix(text, ":"))
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

// Serve listens on an address, and answers /metrics from goroutines of its own.
func Serve(address string, first Snapshot) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Server{address: listener.Addr()}
	s.Update(&first)
	registry, routes := prometheus.NewRegistry(), http.NewServeMux()
	registry.MustRegister(collector{s})
	// A compressor alone would take a megabyte, to save a few kilobytes.
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}))
	s.http.Handler, s.http.MaxHeaderBytes = routes, mostHeaderBytes
	s.http.ReadTimeout, s.http.WriteTimeout = clientTimeout, clientTimeout
	go s.http.Serve(netutil.LimitListener(listener, mostConnections)) //nolint:errcheck // it ends with Close
	return s, nil
}

// Address is where the server listens.
func (s *Server) Address() string { return s.address.String() }

// Update copies a snapshot, unless a scrape is reading the last one just now.
func (s *Server) Update(next *Snapshot) {
	if s.mutex.TryLock() {
		s.latest.copyFrom(next)
		s.mutex.Unlock()
	}
}

// copyFrom reuses its slices, and keeps none that the monitor will overwrite.
func (s *Snapshot) copyFrom(other *Snapshot) {
	shares, residuals, drift := s.Status.Shares[:0], s.Status.Residuals[:0], s.Status.Drift[:0]
	*s = *other
	shares, residuals, drift = append(shares, s.Status.Shares...), append(residuals, s.Status.Residuals...), append(drift, s.Status.Drift...)
	s.Status.Shares, s.Status.Residuals, s.Status.Drift = shares, residuals, drift
	s.Status.Noise, s.Status.Ignorance, s.Status.Predictions = nil, nil, nil
}

func (s *Server) snapshot() (copied Snapshot) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	copied.copyFrom(&s.latest)
	return copied
}

// Close stops the server, and drops its clients.
func (s *Server) Close() error { return s.http.Close() }
