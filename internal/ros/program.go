package ros

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/term"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// gcPercent makes Go collect at a heap of 1 MB, not 4. Messages allocate nothing,
// so collections stay minutes apart, and the difference is only garbage.
const gcPercent = 25

// yieldPeriod is under the 10 ms after which Go's scheduler takes a goroutine for a hog.
// The loop waits in C, so unless it yields it seems one, and is preempted as a message
// comes. That costs 30 µs a message; yielding costs an idle node over 1% of a core.
const yieldPeriod = 8 * time.Millisecond

// Program describes a node, whatever its transport.
type Program struct {
	// Name is the node's name unless it is remapped.
	Name string
	// Summary opens the answer to --help.
	Summary string
	// Parameters are set and checked before Setup runs.
	Parameters param.Table
	// Setup makes the node's endpoints and timers.
	Setup func(*Node) error
}

// failedLater is the exit status of a node that had started. robot.launch.py takes
// cli's two, for a failure and for wrong arguments, to mean that it never did.
const failedLater = 3

// Main runs the program with the process's arguments until SIGINT, SIGTERM or
// SIGHUP, and exits. Nothing that happens to standard error stops or delays it.
func (p Program) Main(dial Dialer) {
	debug.SetGCPercent(gcPercent)
	debug.SetTraceback("crash") // or a panic would exit with the status of wrong arguments
	signal.Ignore(syscall.SIGPIPE, syscall.SIGTTOU)
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	stderr := newConsole(os.Stderr)
	zerolog.TimeFieldFormat = time.RFC3339Nano
	logs := zerolog.ConsoleWriter{Out: stderr, TimeFormat: "2006-01-02T15:04:05.000Z07:00", NoColor: !term.IsTerminal(int(os.Stderr.Fd()))}
	logs.FormatPrepare = printable
	status, err := p.run(ctx, os.Args[1:], dial, logs)
	if err != nil {
		fmt.Fprintf(display.Terminal{Out: stderr}, "%s: %v\n", p.Name, err)
	}
	stderr.close(consolePatience)
	stop()
	os.Exit(status)
}

func (p Program) run(ctx context.Context, args []string, dial Dialer, logs io.Writer) (status int, err error) {
	node, err := p.Start(args, dial, logs)
	switch {
	case errors.Is(err, errHelp):
		fmt.Print(p.usage())
		return 0, nil
	case errors.Is(err, errVersion):
		fmt.Println(p.Name, cli.Version)
		return 0, nil
	case err != nil:
		return cli.ExitStatus(err), err
	}
	node.Every(yieldPeriod, runtime.Gosched)
	if err := errors.Join(node.Spin(ctx), node.Close()); err != nil {
		return failedLater, err
	}
	return 0, nil
}

// Start makes the node from ROS arguments, ready to Spin. Its log goes to logs,
// as zerolog's JSON.
func (p Program) Start(args []string, dial Dialer, logs io.Writer) (*Node, error) {
	n, err := newNode(p.Name, p.Parameters, args, logs)
	if err != nil {
		return nil, err
	}
	if err := n.Declare(slices.Concat(p.Parameters, n.clock.parameters())); err != nil {
		return nil, err
	}
	if n.transport, err = dial(n.Identity); err != nil {
		return nil, err
	}
	n.publishLog()
	n.followClock()
	n.serveParameters()
	n.topics = nil // those so far have every node for a peer, and no type to get wrong
	if err := p.Setup(n); err != nil || n.err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.unknown = n.parameters.Unknown(n.overrides) // only now, as Setup may declare more
	if err := n.parameters.Refuse(n.unknown, n.addressed); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	if len(n.unknown) > 0 {
		n.Log.Warn().Strs("parameters", n.unknown).Msg("ignoring unknown parameters; --help lists the known ones")
	}
	n.announceParameters()
	return n, nil
}

func (p Program) usage() string {
	return p.Summary + `

Arguments, after --ros-args:
  --params-file FILE   read parameters from a ROS 2 parameter file
  -p NAME:=VALUE       set one parameter
  -r FROM:=TO          remap a topic or a service
  -r __node:=NAME      rename the node (default ` + p.Name + `)
  -r __ns:=/NAMESPACE  move the node into a namespace
  --log-level LEVEL    debug, info, warn, error or fatal
  --version            print the version

Parameters:
` + slices.Concat(p.Parameters, new(clock).parameters()).Help()
}
