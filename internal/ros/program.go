package ros

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/rs/zerolog"
	"golang.org/x/term"

	"github.com/ood-monitor/ood_monitor/internal/cli"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// gcPercent makes Go collect at a heap of 1 MB, not 4. Messages allocate nothing,
// so collections stay minutes apart, and the difference is only garbage.
const gcPercent = 25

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

// Main runs the program with the process's arguments until SIGINT or SIGTERM. It
// exits with status 2 if they are wrong, and 1 if the node cannot start or fails.
func (p Program) Main(dial Dialer) {
	debug.SetGCPercent(gcPercent)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	logs := zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: "15:04:05", NoColor: !term.IsTerminal(int(os.Stderr.Fd()))}
	switch err := p.run(ctx, os.Args[1:], dial, logs); {
	case errors.Is(err, errHelp):
		fmt.Print(p.usage())
	case errors.Is(err, errVersion):
		fmt.Println(p.Name, cli.Version)
	case err != nil:
		fmt.Fprintf(os.Stderr, "%s: %v\n", p.Name, err)
		os.Exit(cli.ExitStatus(err)) //nolint:gocritic // the deferred stop is moot once the process ends
	}
}

func (p Program) run(ctx context.Context, args []string, dial Dialer, logs io.Writer) error {
	node, err := p.Start(args, dial, logs)
	if err != nil {
		return err
	}
	return errors.Join(node.Spin(ctx), node.Close())
}

// Start makes the node from ROS arguments, ready to Spin. Its log goes to logs,
// as zerolog's JSON.
func (p Program) Start(args []string, dial Dialer, logs io.Writer) (*Node, error) {
	n, err := newNode(p.Name, args, logs)
	if err != nil {
		return nil, err
	}
	if err := n.Declare(slices.Concat(p.Parameters, n.clock.parameters())); err != nil {
		return nil, err
	}
	if n.transport, err = dial(n.Identity); err != nil {
		return nil, err
	}
	n.followClock()
	n.serveParameters()
	if err := p.Setup(n); err != nil || n.err != nil {
		return nil, errors.Join(err, n.Close())
	}
	if n.unknown = n.parameters.Unknown(n.overrides); len(n.unknown) > 0 {
		n.Log.Warn().Strs("parameters", n.unknown).Msg("ignoring unknown parameters; --help lists the known ones")
	}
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
