package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// step is how often the rehearsal's clock catches up with the real one.
	step  = 10 * time.Millisecond
	depth = 1000
)

// harmless keeps the rehearsed monitor off the files and the port of a running one.
var harmless = []string{"-p", `state_file:=""`, "-p", `black_box.directory:=""`, "-p", `metrics_address:=""`}

// remedies says what to do about each of the monitor's faults.
var remedies = map[ood.Fault]string{
	ood.FaultStale:      "Check that the driver is running and the link keeps up; for a slow sensor, raise the monitor's timeout",
	ood.FaultNotFinite:  "Mend the driver, or fit a model without that signal",
	ood.FaultFrame:      "Give the monitor the topic that the model was fitted on, or fit on a recording of this one",
	ood.FaultRate:       "Publish at the model's rate, stop any second publisher, or fit on a recording made at this rate",
	ood.FaultTimeJumps:  "Leave one publisher on the topic, and set use_sim_time alike on all nodes",
	ood.FaultMalformed:  "Fit on a recording of this robot, whose messages differ from those that the model was fitted on",
	ood.FaultUnjudged:   "Run the monitor on the robot's own computer, or mend the link or the driver's stamps",
	ood.FaultImpossible: "Check the sensor and its units against the recording that the model was fitted on",
}

// rehearsal is the nodes, in memory. Only the monitor runs.
type rehearsal struct {
	monitor, mux *ros.Node // mux is nil for a check of the monitor alone
	stage        memory.Graph
	// plan is the endpoints that the nodes would have.
	plan []ros.Peer

	warnings []string // logged at the start
	unheard  []finding
	// Over the second half of the listening:
	rates  map[string]float64
	faults map[ood.Fault]string
	alarm  string
}

// rehearse starts the nodes with the arguments before and after --mux.
func rehearse(args []string) (r *rehearsal, err error) {
	r = &rehearsal{rates: map[string]float64{}, faults: map[ood.Fault]string{}}
	r.stage.Epoch = time.Now()
	split := slices.Index(args, "--mux")
	if split >= 0 {
		if r.mux, err = r.start(mux.Program(), args[split+1:], new(memory.Graph)); err != nil {
			return nil, err
		}
		args = args[:split]
	}
	r.monitor, err = r.start(monitor.Program(), slices.Concat(args, harmless), &r.stage)
	return r, err
}

func (r *rehearsal) start(program ros.Program, args []string, graph *memory.Graph) (*ros.Node, error) {
	var log bytes.Buffer
	node, err := program.Start(slices.Concat(args, []string{"--log-level", "warn"}), graph.Dial, zerolog.ConsoleWriter{
		Out: &log, NoColor: true, PartsOrder: []string{zerolog.MessageFieldName},
	})
	if err != nil {
		return nil, fmt.Errorf("%s would not start: %w", program.Name, err)
	}
	for line := range strings.Lines(log.String()) {
		r.warnings = append(r.warnings, strings.TrimSpace(line))
	}
	view, err := graph.Dial(ros.Identity{})
	if err != nil {
		return nil, err
	}
	for _, topic := range view.Topics() {
		r.plan = append(r.plan, view.Peers(topic)...)
	}
	return node, nil
}

func (r *rehearsal) close() {
	for _, node := range []*ros.Node{r.monitor, r.mux} {
		if node != nil {
			node.Close()
		}
	}
}

// listen feeds the monitor from the live graph. Discovery has the first half of the
// time, in which missing input means nothing.
func (r *rehearsal) listen(ctx context.Context, live ros.Transport, duration time.Duration) error {
	feeder, err := r.stage.Dial(ros.Identity{Name: name})
	if err != nil {
		return err
	}
	start := live.Steady()
	catchUp := func() { r.stage.Advance(live.Steady() - start - r.stage.Now()) }
	judging := func() bool { return r.stage.Now() > duration/2 }
	for _, input := range r.plan {
		if _, fed := r.rates[input.Name]; fed || input.Publishes || input.Node != r.monitor.FullName() {
			continue
		}
		r.rates[input.Name], input.QoS.Depth = 0, depth
		inlet, err := feeder.Publisher(input.Endpoint)
		if err != nil {
			return err
		}
		err = live.Subscribe(input.Endpoint, func(payload []byte) {
			if catchUp(); judging() {
				r.rates[input.Name] += 2 / duration.Seconds()
			}
			_ = inlet.Publish(payload) // it fails only once closed
		})
		if err != nil {
			r.unheard = append(r.unheard, finding{text: "the monitor could not subscribe to " + input.Name, remedy: "The reason: " + err.Error()})
		}
	}
	topic, err := r.monitor.Resolve("~/status")
	var status msgs.Status
	err = errors.Join(err, feeder.Subscribe(ros.Endpoint{Name: topic, Type: status.TypeName(), QoS: ros.Reliable(depth)}, func(payload []byte) {
		if new(msgs.Codec).Decode(payload, &status) == nil && judging() {
			r.judge(&status)
		}
	}))
	if err != nil {
		return err
	}
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	live.Every(step, func() {
		if catchUp(); r.stage.Now() >= duration {
			finish()
		}
	})
	return live.Spin(ctx)
}

func (r *rehearsal) judge(status *msgs.Status) {
	switch status.State {
	case ood.StateAlarm.String(), ood.StateSevere.String():
		r.alarm = status.Cause
	case ood.StateFault.String():
		kind := ood.FaultNone
		for fault := range remedies {
			if strings.HasPrefix(status.Cause, fault.String()) {
				kind = fault
			}
		}
		r.faults[kind] = status.Cause
	}
}

// findings are the nodes' own complaints. Stale input is none where the wiring has
// already explained it.
func (r *rehearsal) findings(unfed bool) []finding {
	found := r.unheard
	for _, fault := range slices.Sorted(maps.Keys(r.faults)) {
		if fault != ood.FaultStale || !unfed {
			found = append(found, finding{
				text:   "the monitor would fall back for " + r.faults[fault],
				remedy: cmp.Or(remedies[fault], "See docs/troubleshooting.md"),
			})
		}
	}
	if r.alarm != "" {
		found = append(found, finding{
			text:   "the monitor would raise an alarm: " + r.alarm,
			remedy: "Mend the other problems first. If the robot is well, record it, and see with `oodctl score` what the model lacks",
		})
	}
	for _, warning := range r.warnings {
		found = append(found, finding{text: warning, remedy: "Check the names in the parameter file", advisory: true})
	}
	return found
}
