// Package stack runs the nodes as real processes for tests, and watches them from
// a probe in the test's own process. Everything waits for a condition, and fails
// the test only once Patience has run out.
package stack

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// Patience is reached only by a failing test.
	Patience   = 60 * time.Second
	pollPeriod = 10 * time.Millisecond
)

// Await polls until a condition holds. what completes "gave up waiting for".
func Await(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(pollPeriod) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s after %v", what, Patience)
		}
	}
}

// Process is a running program, in a process group of its own.
type Process struct {
	tb     testing.TB
	name   string
	cmd    *exec.Cmd
	output string // the file behind its standard output and error
	exited chan struct{}
}

// Start runs a program with env added to the test's environment. When the test
// ends its group is killed, and its output is shown if the test failed.
func Start(tb testing.TB, env []string, program string, args ...string) *Process {
	tb.Helper()
	return StartWithStderr(tb, nil, env, program, args...)
}

// StartWithStderr is Start with standard error sent to a file of the test's, unless
// that is nil.
func StartWithStderr(tb testing.TB, stderr *os.File, env []string, program string, args ...string) *Process {
	tb.Helper()
	output, err := os.Create(filepath.Join(tb.TempDir(), "output"))
	must(tb, err)
	defer output.Close()
	if signal.Ignored(syscall.SIGHUP) { // under nohup; a signal that we catch is not ignored by a child
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), output, cmp.Or(stderr, output)
	// Pdeathsig covers a test binary that times out, and so runs no cleanup.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	must(tb, cmd.Start())
	p := &Process{tb: tb, name: filepath.Base(program), cmd: cmd, output: output.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Wait reads the status from ProcessState
		close(p.exited)
	}()
	tb.Cleanup(func() {
		if p.Running() {
			p.Kill()
		}
		if tb.Failed() {
			tb.Logf("%s %s (%v)\n%s", p.name, strings.Join(args, " "), cmd.ProcessState, p.Output())
		}
	})
	return p
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Running reports whether the process has yet to exit.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Signal sends a signal to the whole group, as a terminal does.
func (p *Process) Signal(signal syscall.Signal) {
	p.tb.Helper()
	if !p.Running() {
		p.tb.Fatalf("%s has already ended: %v", p.name, p.cmd.ProcessState)
	}
	must(p.tb, syscall.Kill(-p.cmd.Process.Pid, signal))
}

// Kill is kill -9. It returns once the process is gone.
func (p *Process) Kill() {
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // it may just have ended by itself
	<-p.exited
}

// Interrupt is Ctrl-C. It fails the test unless the process exits with status 0.
func (p *Process) Interrupt() {
	p.tb.Helper()
	p.Signal(syscall.SIGINT)
	p.Succeed()
}

// Wait waits for the process to end, and returns its status: -1 after a signal.
func (p *Process) Wait() int {
	p.tb.Helper()
	Await(p.tb, p.name+" to exit", func() bool { return !p.Running() })
	return p.cmd.ProcessState.ExitCode()
}

// Succeed waits for the process to end, and fails the test unless its status is 0.
func (p *Process) Succeed() {
	p.tb.Helper()
	if p.Wait() != 0 {
		p.tb.Fatalf("%s ended with %v", p.name, p.cmd.ProcessState)
	}
}

// Output returns all that the process has printed so far.
func (p *Process) Output() string {
	text, err := os.ReadFile(p.output)
	must(p.tb, err)
	return string(text)
}

// AwaitOutput waits until the process has printed text.
func (p *Process) AwaitOutput(text string) {
	p.tb.Helper()
	Await(p.tb, p.name+" to print "+text, func() bool {
		running := p.Running()
		found := strings.Contains(p.Output(), text)
		if !found && !running {
			p.tb.Fatalf("%s ended without printing %q", p.name, text)
		}
		return found
	})
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
