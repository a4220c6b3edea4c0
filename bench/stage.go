package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
	"github.com/ood-monitor/ood_monitor/internal/ros/native"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// runAsRelay, in the environment, makes this program the bare relay.
	runAsRelay = "OOD_BENCH_RELAY"
	// startupTime covers discovery and Python's start on a busy machine.
	startupTime = time.Minute
	// exitTime is how long a process has between SIGINT and SIGKILL.
	exitTime = 3 * time.Second
)

// stage is a DDS domain, a scratch folder and the processes under test.
type stage struct {
	ctx       context.Context // ends, with the cause, if a process does
	cancel    context.CancelCauseFunc
	dir       string
	domain    *loopback.Domain
	processes sync.WaitGroup

	training ood.Log
	samples  []ood.Sample // its only run
	model    string       // the path of the model fitted on it
}

func newStage(ctx context.Context) (*stage, error) {
	domain, err := loopback.Reserve()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "ood_bench")
	if err != nil {
		return nil, errors.Join(err, domain.Close())
	}
	s := &stage{dir: dir, domain: domain}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	if err := s.prepare(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// prepare confines this process and its children, and fits the model.
func (s *stage) prepare() (err error) {
	for _, setting := range append(s.domain.Env(), "ROS_HOME="+s.dir) {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	if s.training, s.samples, err = trainingDrive(); err != nil {
		return err
	}
	s.model, err = writeModel(s.dir, s.training)
	return err
}

// process is how to start a node.
type process struct {
	command []string
	env     []string
	// args are ROS arguments.
	args []string
}

// start runs a node in a namespace until the stage closes, and returns its
// process id. A failure ends the stage, for drive to report.
func (s *stage) start(namespace string, p process) int {
	args := slices.Concat(p.command[1:], []string{"--ros-args", "-r", "__ns:=" + namespace}, p.args)
	cmd := exec.CommandContext(s.ctx, p.command[0], args...)
	var output strings.Builder
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), p.env...), &output, &output
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, exitTime
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // a closed pipe ends the bench before the stage closes
	if err := cmd.Start(); err != nil {
		s.cancel(err)
		return 0
	}
	s.processes.Go(func() {
		_ = cmd.Wait() // ProcessState tells how it ended
		s.cancel(fmt.Errorf("%s ended early (%v):\n%s", filepath.Base(p.command[0]), cmd.ProcessState, output.String()))
	})
	return cmd.Process.Pid
}

// drive runs the measuring node until it quits.
func (s *stage) drive(setup func(*ros.Node)) error {
	program := ros.Program{Name: "bench", Setup: func(n *ros.Node) error {
		setup(n)
		return nil
	}}
	node, err := program.Start(nil, native.Dial, io.Discard)
	if err != nil {
		return err
	}
	return errors.Join(node.Spin(s.ctx), node.Close(), context.Cause(s.ctx))
}

func (s *stage) close() {
	s.cancel(nil)
	s.processes.Wait()
	os.RemoveAll(s.dir)
	s.domain.Close()
}
