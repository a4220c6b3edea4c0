// Package metrics is the monitor's side of the Prometheus endpoint. The HTTP server
// is a process of its own, so clients can take neither time nor memory from the
// node, and a node without metrics does not load it.
package metrics

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// Program is the server, installed beside the monitor. It reads a gob stream of
	// Snapshots on standard input.
	Program = "ood_exporter"
	// ListenerFD is the listening socket that it inherits.
	ListenerFD = 3
	// restartDelay keeps a server that cannot run from flooding the log.
	restartDelay = 5 * time.Second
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
	Readings, Withheld, Alarms, Cautions int
	DrivingSeconds                       float64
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

// Feed keeps the server running, and sends it snapshots.
type Feed struct {
	address net.Addr
	cancel  func()
	running sync.WaitGroup
	updated chan struct{}

	mutex  sync.Mutex
	latest Snapshot
}

// Start listens on an address, and runs the program at a path to answer there.
func Start(address, program string, log zerolog.Logger) (*Feed, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	if _, err := exec.LookPath(program); err != nil {
		return nil, err
	}
	socket, err := listener.(*net.TCPListener).File()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	f := &Feed{address: listener.Addr(), cancel: cancel, updated: make(chan struct{}, 1)}
	f.running.Go(func() {
		runtime.LockOSThread() // Pdeathsig follows the thread
		defer socket.Close()
		for ctx.Err() == nil {
			if err := f.run(ctx, program, socket); ctx.Err() == nil {
				log.Error().Err(err).Msgf("%s ended, and starts again in %v", Program, restartDelay)
			}
			select {
			case <-ctx.Done():
			case <-time.After(restartDelay):
			}
		}
	})
	return f, nil
}

// run feeds one server until it or ctx ends.
func (f *Feed) run(ctx context.Context, program string, socket *os.File) error {
	server := exec.CommandContext(ctx, program)
	server.ExtraFiles, server.Stderr = []*os.File{socket}, os.Stderr
	// A Ctrl-C is for the node alone, and no server may outlive the node with its port.
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	input, err := server.StdinPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	return errors.Join(f.send(ctx, input), input.Close(), server.Wait())
}

func (f *Feed) send(ctx context.Context, out io.Writer) (err error) {
	for encoder := gob.NewEncoder(out); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-f.updated:
		}
		f.mutex.Lock()
		err = encoder.Encode(&f.latest)
		f.mutex.Unlock()
	}
	return err
}

// Address is where the server listens.
func (f *Feed) Address() string { return f.address.String() }

// Update copies a snapshot, unless the last one is still being sent.
func (f *Feed) Update(next *Snapshot) {
	if !f.mutex.TryLock() {
		return
	}
	f.latest.copyFrom(next)
	f.mutex.Unlock()
	select {
	case f.updated <- struct{}{}:
	default:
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

// Close ends the server, and frees the port.
func (f *Feed) Close() {
	f.cancel()
	f.running.Wait()
}
