// Package monitor is the node that scores a robot's readings and publishes the
// fallback flag. The decisions are those of an ood.Monitor; this package adds
// what only a live process has: topics, a steady clock and a disk.
package monitor

import (
	"time"

	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/journal"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/blackbox"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/history"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
)

// heartbeatPeriod lets four heartbeats be lost within the mux's time-out.
const heartbeatPeriod = 100 * time.Millisecond

// Program returns the monitor node.
func Program() ros.Program {
	m := &monitor{config: new(config)}
	return ros.Program{
		Name:       "ood_monitor",
		Summary:    "Scores a robot's signals against a model from `oodctl fit`, given with --params-file, and latches a fallback flag.",
		Parameters: m.config.table(m.setModelFile),
		Setup: func(n *ros.Node) error {
			model, err := history.FromParams(n.Overrides())
			if path := m.config.modelFile; path != "" {
				model, err = history.Read(path)
			}
			if err != nil {
				return err
			}
			return m.setup(n, model, openStateFile)
		},
	}
}

type monitor struct {
	node   *ros.Node
	config *config
	*watch // the model in force
	swap   swap

	streams    []*stream
	episodes   episodes
	modes      modes
	backlog    backlog
	outputs    outputs
	speedLimit speedLimit
	keeper     keeper
	exporter   exporter
	recording  recording
	blackBox   *blackbox.Recorder // nil for none
	journal    *journal.Writer    // likewise
	candidate  *candidate         // nil for none

	// On the steady clock:
	staleAt time.Duration // when the readings become stale, unless another comes

	readings, alarms, cautions int
	event                      event
}

func (m *monitor) setup(n *ros.Node, model history.Model, open storeOpener) error {
	m.node = n
	c := m.config
	launched, err := m.newWatch(model)
	if err != nil {
		return err
	}
	paths, err := c.paths(n.Identity)
	if err != nil {
		return err
	}
	if err := m.keeper.open(paths.stateFile, open); err != nil {
		return err
	}
	m.swap.folder = c.modelFolder(n)
	m.watch = m.resume(launched, paths.models)
	m.declare(m.model)
	m.restore()
	m.advertise()
	if err := m.connect(m.watch); err != nil {
		return err
	}
	m.followEpisodes()
	m.followModes()
	if c.candidateTopic != "" {
		m.candidate = newCandidate(n, c)
	}
	if err := m.openBlackBox(paths.blackBox); err != nil {
		return err
	}
	m.openJournal(paths.journal)
	if err := m.export(); err != nil {
		return err
	}
	ros.Serve(n, "~/reset", m.reset)
	ros.Serve(n, "~/rollback", m.rollback)
	n.Every(heartbeatPeriod, m.heartbeat)
	n.Diagnose(m.diagnose)

	now := n.Steady()
	m.backlog.ranAt, m.staleAt = now, now+max(c.grace, m.staleAfter)
	n.Log.Info().Str("method", m.info.Method).Strs("features", ood.Names(m.info.Signals)).Str("model", m.model.Hash).
		Bool("shadow", c.shadow).Str("state_file", paths.stateFile).Msg("monitoring")
	m.decide(m.core.Status())
	return nil
}

// score is the path from a reading to the flag. A changed flag goes out before
// the score, so whoever waits for the score has been sent the flag.
func (m *monitor) score(r *signal.Reading, now time.Duration) {
	m.readings++
	m.staleAt = now + m.staleAfter
	m.backlog.read(r.Time, now)
	tripped := m.core.Latch().Tripped && !m.config.shadow
	status := m.step(m.watch, r, now)
	m.recordReading(r)
	if status.Alarm && !tripped {
		m.countAlarm()
	} else if status.Alarm {
		m.saveBlackBox() // it has turned severe
	}
	if status.State == ood.StateCaution && m.outputs.last.Event.Kind != ood.StateCaution {
		m.cautions++
	}
	if m.judged(&status) {
		m.swap.prove(1 / m.info.Rate)
	}
	m.event.observe(&status, m.watch)
	m.govern(&r.Sample, &status)
	m.decide(status)
	m.publishScore(status)
	m.exporter.count(&status, 1/m.info.Rate)
	m.recordVerdict(status, now)
	m.journal.Add(&r.Sample, &status, m.node.Wall())
	if m.candidate != nil {
		m.candidate.compare(r)
	}
}

// countAlarm counts a trip of the latch, but in shadow mode only an event's first.
func (m *monitor) countAlarm() {
	if m.event.begin() || !m.config.shadow {
		m.alarms++
		m.saveBlackBox()
	}
}

// heartbeat runs in the loop that scores, so a monitor that hangs looks dead.
func (m *monitor) heartbeat() {
	now := m.wake()
	m.backlog.ranAt = now
	if now > m.staleAt {
		m.fault(ood.FaultStale, "nothing on "+m.fullName(m.layout.Readings.Topic))
	}
	m.hurryIncoming(now)
	m.repeat(m.core.Status())
	m.journal.Flush()
	if m.blackBox != nil {
		m.blackBox.Tick(now)
	}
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
		reply.Message = "cleared the alarm (" + was.Cause.Text + "); the flag drops after " + awaited(m.core.Status())
	}
	m.swap.outgoing, m.event = nil, event{}
	if m.blackBox != nil {
		m.blackBox.Forget()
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
