// Package monitor is the node that scores a robot's readings and publishes the
// fallback flag. The decisions are those of an ood.Monitor; this package adds
// what only a live process has: topics, a steady clock and a disk.
package monitor

import (
	"maps"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/monitor/blackbox"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/internal/signal"
	"github.com/ood-monitor/ood_monitor/msgs"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const (
	// heartbeatPeriod lets four heartbeats be lost within the mux's time-out.
	heartbeatPeriod = 100 * time.Millisecond
	// stalePeriods lets a slow sensor miss two readings, as ood.Options.Timeout does.
	stalePeriods = 3
)

// Program returns the monitor node.
func Program() ros.Program {
	c := new(config)
	return ros.Program{
		Name:       "ood_monitor",
		Summary:    "Scores a robot's velocities against a model from `oodctl fit`, given with --params-file, and latches a fallback flag.",
		Parameters: c.table(),
		Setup: func(n *ros.Node) error {
			model, err := loadModel(n)
			if err != nil {
				return err
			}
			return setup(n, c, model, openStateFile)
		},
	}
}

func loadModel(n *ros.Node) (modelfile.File, error) {
	model, err := modelfile.FromParams(n.Overrides())
	if err != nil {
		return model, err
	}
	values := maps.Clone(n.Overrides())
	maps.DeleteFunc(values, func(name string, _ param.Value) bool { return !strings.HasPrefix(name, "model.") })
	return model, n.Declare(param.Fixed(values, "Part of the fitted model."))
}

type monitor struct {
	node   *ros.Node
	config *config
	model  modelfile.File
	core   *ood.Monitor

	inputs    inputs
	outputs   outputs
	keeper    keeper
	blackBox  *blackbox.Recorder // nil for none
	candidate *candidate         // nil for none

	// On the steady clock:
	staleAfter time.Duration // the silence that is a fault
	graceEnds  time.Duration
	ranAt      time.Duration // the latest heartbeat
	staleAt    time.Duration // when the readings become stale, unless another comes

	readings, alarms int
	detail           detail
}

// detail is what the node knows of a fault beyond its kind, such as the topic.
type detail struct {
	fault ood.Fault
	text  string
}

func setup(n *ros.Node, c *config, model modelfile.File, open storeOpener) error {
	core, err := ood.NewMonitor(model.Model, c.monitorOptions())
	if err != nil {
		return err
	}
	info := model.Model.Info()
	m := &monitor{node: n, config: c, model: model, core: core}
	m.staleAfter = time.Duration(max(c.options.Timeout, stalePeriods/info.Rate) * float64(time.Second))
	stateFile, blackBox, err := c.paths(n.Identity)
	if err != nil {
		return err
	}
	if err := m.subscribe(); err != nil {
		return err
	}
	if err := m.restore(stateFile, open); err != nil {
		return err
	}
	m.openBlackBox(blackBox)
	m.advertise()
	ros.Serve(n, "~/reset", m.reset)
	n.Every(heartbeatPeriod, m.heartbeat)
	n.Diagnose(m.diagnose)

	m.ranAt = n.Steady()
	m.graceEnds = m.ranAt + c.grace
	m.staleAt = max(m.graceEnds, m.ranAt+m.staleAfter)
	n.Log.Info().Str("method", info.Method).Strs("features", info.Features).Str("model", model.Hash).
		Bool("shadow", c.shadow).Str("state_file", stateFile).Msg("monitoring")
	m.decide(core.Status())
	return nil
}

func (m *monitor) openBlackBox(directory string) {
	if directory == "" {
		return
	}
	info, options := m.model.Model.Info(), m.config.blackBox
	options.Directory, options.Quota = directory, int64(m.config.quotaMB*1e6)
	m.blackBox = blackbox.New(options, info.Features, info.Rate, m.node.Log)
	m.node.OnClose(m.blackBox.Close)
}

// score is the path from a reading to the flag. A changed flag goes out before
// the score, so whoever waits for the score has been sent the flag.
func (m *monitor) score(r *signal.Reading, now time.Duration) {
	m.readings++
	m.staleAt = now + m.staleAfter
	m.inputs.inhibited = r.Inhibited
	r.Inhibited = r.Inhibited || m.commandsUnknown(now)
	tripped := m.core.Latch().Tripped && !m.config.shadow
	status := r.Step(m.core)
	if r.Stale != "" {
		m.detail = detail{ood.FaultStale, "nothing on " + m.fullName(r.Stale)}
	} else if r.WrongFrame {
		m.detail = detail{ood.FaultFrame, "the readings are in " + r.Frame + ", the model in " + m.model.Layout.Frame}
	}
	if status.Alarm && !tripped {
		m.alarms++
	}
	m.decide(status)
	m.publishScore(status)

	if m.candidate != nil {
		m.candidate.compare(now)
	}
	if m.blackBox != nil {
		m.blackBox.Add(r.Sample)
		if status.Alarm {
			m.blackBox.Trigger(now, m.node.Wall())
		}
	}
}

// heartbeat runs in the loop that scores, so a monitor that hangs looks dead.
func (m *monitor) heartbeat() {
	now := m.wake()
	m.ranAt = now
	if now > m.staleAt {
		m.fault(ood.FaultStale, "nothing on "+m.fullName(odomTopic))
	}
	m.repeat(m.core.Status())
	if m.blackBox != nil {
		m.blackBox.Tick(now)
	}
}

func (m *monitor) fault(fault ood.Fault, text string) {
	m.core.Fault(fault)
	m.detail = detail{fault, text}
}

func (m *monitor) reset(_ *msgs.TriggerRequest, reply *msgs.TriggerResponse) {
	was := m.core.Latch()
	if err := m.core.Reset(); err != nil {
		reply.Message = err.Error()
		m.node.Log.Warn().Msg(reply.Message)
		return
	}
	reply.Success, reply.Message = true, "there was no alarm; the evidence is cleared"
	if was.Tripped {
		reply.Message = "cleared the alarm (" + was.Cause + "); the flag drops once a fresh window is scored"
	}
	m.releaseStop()
	m.decide(m.core.Status())
	m.node.Log.Info().Msg("reset: " + reply.Message)
}

// fullName is a topic's name as the user sees it in the graph.
func (m *monitor) fullName(topic string) string {
	name, _ := m.node.Resolve(topic) // a bad name has already failed the start
	return name
}
