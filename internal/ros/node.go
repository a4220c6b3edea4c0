package ros

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// Node is a running ROS 2 node. Endpoints and timers are made in Program.Setup;
// if one cannot be made, Start fails, so Setup need not check each. All handlers
// run one at a time, and a Node is not safe for use from other goroutines.
type Node struct {
	Identity
	Log zerolog.Logger

	args      arguments
	transport Transport
	clock     clock
	topics    []Endpoint

	overrides  param.Values
	parameters param.Table
	files      map[string]string // the parameter file that last set each
	addressed  []string          // the overrides that were given to this node alone
	unknown    []string          // those that it lacks, and so takes for another node's
	astray     []string          // keys of parameter files that look meant for this node, but miss it
	events     *Topic[*msgs.ParameterEvent]

	// repeats is the log for complaints that could come with every message.
	repeats zerolog.Logger
	rosout  rosout
	onClose []func()
	cancel  func() // ends Spin
	quit    bool
	err     error
}

// repeatPeriod keeps a stream of bad messages from flooding the log.
const repeatPeriod = 5 * time.Second

// nodeField is the node's name in each entry of its log.
const nodeField = "node"

func newNode(name string, table param.Table, words []string, logs io.Writer) (*Node, error) {
	args, err := parseArguments(words)
	if err != nil {
		return nil, err
	}
	id, err := args.identity(name)
	if err != nil {
		return nil, err
	}
	level, err := args.level(id)
	if err != nil {
		return nil, err
	}
	n := &Node{
		Identity: id, args: args, overrides: param.Values{}, files: map[string]string{},
		rosout: make(rosout, rosoutDepth), cancel: func() {},
	}
	n.Log = zerolog.New(zerolog.MultiLevelWriter(logs, n.rosout)).Level(level).With().Timestamp().Str(nodeField, id.FullName()).Logger()
	n.repeats = n.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: repeatPeriod})
	return n, n.readOverrides(table)
}

// Overrides returns every parameter given to the node, known to it or not.
func (n *Node) Overrides() param.Values { return n.overrides }

// ParameterFile returns the path of the last parameter file that set a name, or "".
func (n *Node) ParameterFile(name string) string { return n.files[name] }

// Declare sets a table's variables from the overrides, and adds it to what the
// parameter services offer. Program.Parameters is declared already.
func (n *Node) Declare(table param.Table) error {
	n.parameters = append(n.parameters, table...)
	return table.Apply(n.overrides)
}

// Redeclare replaces the read-only parameters whose names start with prefix, and
// whatever the node was given under those names.
func (n *Node) Redeclare(prefix string, table param.Table) {
	n.parameters = append(n.parameters.Without(prefix), table...)
	maps.DeleteFunc(n.overrides, func(name string, _ param.Value) bool { return strings.HasPrefix(name, prefix) })
	maps.Copy(n.overrides, table.Values())
}

// Every calls tick once a period of the steady clock. A period that is not
// positive is an error.
func (n *Node) Every(period time.Duration, tick func()) {
	if period <= 0 {
		n.Quit(errors.New("a timer's period must be positive"))
		return
	}
	n.transport.Every(period, tick)
}

// OnClose registers the node's last words, which may still publish. They run in
// reverse order, like deferred calls.
func (n *Node) OnClose(last func()) { n.onClose = append(n.onClose, last) }

// Quit makes Spin return: for a node whose job is done, or, with an error that
// Close then returns, cannot be done.
func (n *Node) Quit(err error) {
	n.quit, n.err = true, errors.Join(n.err, err)
	n.cancel()
}

// Spin runs the handlers until ctx ends or the node quits.
func (n *Node) Spin(ctx context.Context) error {
	if n.quit {
		return nil
	}
	ctx, n.cancel = context.WithCancel(ctx)
	defer n.cancel()
	return n.transport.Spin(ctx)
}

// Close runs the node's last words and leaves the graph.
func (n *Node) Close() error {
	for _, last := range slices.Backward(n.onClose) {
		last()
	}
	n.onClose = nil
	return errors.Join(n.err, n.transport.Close())
}
