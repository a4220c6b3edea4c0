package monitor

import (
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/signal"
	"github.com/ood-monitor/ood_monitor/msgs"
	"github.com/ood-monitor/ood_monitor/ood"
)

// drainTime is ample for working off a full queue, at microseconds a message.
const drainTime = 200 * time.Millisecond

type inputs struct {
	aligner *signal.Aligner
	// awaitCommand is set until a model that predicts from commands has heard one.
	awaitCommand bool
	// inhibited is what the inhibit topics said at the latest reading.
	inhibited bool

	// nextEpisode is the stamp at which a new run begins, if episodeDue.
	nextEpisode time.Duration
	episodeDue  bool

	// drainedAt is when the queues that filled during a stall are empty again.
	drainedAt time.Duration
	draining  bool
}

func (m *monitor) subscribe() error {
	c, n := m.config, m.node
	layout, err := c.liveLayout(m.model.Layout, n.Namespace)
	if err != nil {
		return err
	}
	options := c.align
	options.FeatureTimeout = m.staleAfter
	if c.monitorOptions().Envelope != nil {
		options.Proposed = signal.Input{Topic: policyTopic, Type: layout.Command.Type}
	}
	if m.inputs.aligner, err = signal.New(layout, options); err != nil {
		return err
	}
	m.inputs.awaitCommand = m.model.Model.Info().NeedsCommands
	for _, port := range m.inputs.aligner.Ports() {
		if err := m.subscribePort(port); err != nil {
			return err
		}
	}
	if c.episodeTopic != "" {
		ros.Subscribe(n, c.episodeTopic, ros.Reliable(c.queueDepth), func(first *msgs.Header) {
			m.inputs.nextEpisode, m.inputs.episodeDue = first.Stamp.Duration(), true
		})
	}
	if c.candidateTopic != "" {
		m.candidate, err = newCandidate(n, c, layout.Command.Type)
	}
	return err
}

func (m *monitor) subscribePort(port *signal.Port) error {
	decoder, err := signal.NewDecoder(port.Type)
	if err != nil {
		return err
	}
	m.node.SubscribeBytes(port.Topic, port.Type, m.config.streamQoS(), func(payload []byte) {
		message, err := decoder.Decode(payload)
		if err != nil {
			m.fault(ood.FaultMalformed, m.fullName(port.Topic)+": "+err.Error())
			m.decide(m.core.Status())
			return
		}
		m.receive(port, message)
	})
	return nil
}

func (m *monitor) receive(port *signal.Port, message signal.Message) {
	in, now := &m.inputs, m.wake()
	switch {
	case port.Topic == commandTopic:
		in.awaitCommand = false
	case port.Topic == odomTopic && in.episodeDue && message.Stamp >= in.nextEpisode:
		in.episodeDue = false
		in.aligner.Restart()
		m.restart()
	}
	received := now
	if m.node.SimTime() {
		received = m.node.Now()
	}
	if reading := port.Put(message, received); reading != nil {
		m.score(reading, now)
	}
}

// restart clears the windows, and never the latch.
func (m *monitor) restart() {
	m.core.Restart()
	if m.blackBox != nil {
		m.blackBox.Restart()
	}
}

// wake reads the steady clock, and notices that the process was suspended. The
// messages that queued up meanwhile have lost their order across topics, and
// would look like a robot that ignores its commands.
func (m *monitor) wake() time.Duration {
	in, now := &m.inputs, m.node.Steady()
	if now-m.ranAt > m.staleAfter+heartbeatPeriod {
		m.ranAt, in.drainedAt, in.draining = now, now+drainTime, true
	}
	if in.draining && now >= in.drainedAt {
		in.draining = false
		m.restart()
	}
	if in.draining {
		m.fault(ood.FaultStale, "the monitor itself was held up")
	}
	return now
}

// commandsUnknown reports that silence on cmd_vel may not mean zero: discovery
// may not have finished, or the queues are out of step.
func (m *monitor) commandsUnknown(now time.Duration) bool {
	return m.inputs.draining || m.inputs.awaitCommand && now < m.graceEnds
}
