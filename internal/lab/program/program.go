// Package program runs a user's own policy. The program reads one observation a
// line, as JSON, and answers each with one command.
package program

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

// The ways in which a program ends its episode, besides sim.ErrNotFinite.
var (
	ErrHung      = errors.New("the policy hung")
	ErrDied      = errors.New("the policy died")
	ErrMalformed = errors.New("the policy's answer is malformed")
)

const (
	// startFactor times the usual wait is allowed for the first answer, before
	// which a program loads its libraries and weights.
	startFactor = 30
	// grace is the time that a program gets to exit once its input has ended.
	grace = 200 * time.Millisecond
)

// notFinite matches how languages print numbers that JSON does not have.
var notFinite = regexp.MustCompile(`(?i):\s*"?[-+]?(nan|inf|infinity|null)\b`)

type question struct {
	Episode int `json:"episode"`
	warehouse.Observation
}

type answer struct {
	Forward     *float64 `json:"vx"`
	Turn        *float64 `json:"wz"`
	Uncertainty float64  `json:"uncertainty"`
}

// Policy is a warehouse.Policy. One process serves episode after episode, and a
// new one replaces it after an error. Close it when done.
type Policy struct {
	// Line is a command line for sh.
	Line string
	// Timeout is the longest wait for an answer.
	Timeout time.Duration
	// Stderr receives the program's standard error.
	Stderr io.Writer

	process     *exec.Cmd // nil while none runs
	in, out     *os.File
	lines       *bufio.Scanner
	wait        time.Duration
	episode     int
	uncertainty float64
}

// Start implements warehouse.Policy.
func (p *Policy) Start(episode int) error {
	if p.episode = episode; p.process != nil {
		return nil
	}
	stdin, in, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	out, stdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, in.Close())
	}
	defer stdout.Close()
	process := exec.Command("sh", "-c", p.Line) //nolint:gosec,noctx // The user's own command line; stop ends it.
	process.Stdin, process.Stdout, process.Stderr, process.WaitDelay = stdin, stdout, p.Stderr, grace
	// A group of its own lets stop reach whatever the program has started.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := process.Start(); err != nil {
		return errors.Join(fmt.Errorf("%w: %w", ErrDied, err), in.Close(), out.Close())
	}
	p.process, p.in, p.out, p.lines, p.wait = process, in, out, bufio.NewScanner(out), startFactor*p.Timeout
	return nil
}

// Command implements warehouse.Policy.
func (p *Policy) Command(o warehouse.Observation) (r2.Vec, error) {
	command, err := p.ask(o)
	if err == nil {
		p.wait = p.Timeout
		return command, nil
	}
	if state := p.stop(); errors.Is(err, ErrDied) {
		err = fmt.Errorf("%w (%v)", err, state)
	}
	return r2.Vec{}, err
}

func (p *Policy) ask(o warehouse.Observation) (r2.Vec, error) {
	deadline := time.Now().Add(p.wait)
	err := errors.Join(p.in.SetDeadline(deadline), p.out.SetDeadline(deadline), json.NewEncoder(p.in).Encode(question{p.episode, o}))
	answered := err == nil && p.lines.Scan()
	switch err = errors.Join(err, p.lines.Err()); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return r2.Vec{}, fmt.Errorf("%w: no line within %v (does it flush its output?)", ErrHung, p.wait)
	case errors.Is(err, bufio.ErrTooLong):
		return r2.Vec{}, fmt.Errorf("%w: its line is too long", ErrMalformed)
	case !answered:
		return r2.Vec{}, ErrDied
	}
	var a answer
	if json.Unmarshal(p.lines.Bytes(), &a) == nil && a.Forward != nil && a.Turn != nil {
		p.uncertainty = a.Uncertainty
		return r2.Vec{X: *a.Forward, Y: *a.Turn}, nil
	}
	if notFinite.Match(p.lines.Bytes()) {
		return r2.Vec{}, fmt.Errorf("%w: %.80q", sim.ErrNotFinite, p.lines.Text())
	}
	return r2.Vec{}, fmt.Errorf("%w: %.80q is no JSON object with the numbers vx and wz", ErrMalformed, p.lines.Text())
}

// Uncertainty is that of the latest command. It is zero unless the program gives one.
func (p *Policy) Uncertainty() float64 { return p.uncertainty }

// Close ends the program, and all that it has started.
func (p *Policy) Close() {
	if p.process != nil {
		p.stop()
	}
}

func (p *Policy) stop() *os.ProcessState {
	// Each of these fails only where there is nothing left to close or to kill,
	// and the state says how the program ended.
	process := p.process
	kill := func() { _ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	_ = p.in.Close()
	timer := time.AfterFunc(grace, kill)
	_ = process.Wait()
	timer.Stop()
	kill()
	_ = p.out.Close()
	p.process = nil
	return process.ProcessState
}

// String names the program.
func (p *Policy) String() string { return "the program " + p.Line }
