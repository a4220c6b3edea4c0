package monitor

import (
	"fmt"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
)

// stream is one subscription. It lasts as long as the node, and serves every
// model that reads its topic.
type stream struct {
	signal.Input
	// The latest message, for a new model: a held command is not sent again.
	payload  []byte
	received time.Duration
}

// episodes follows a simulator's episode topic.
type episodes struct {
	number int
	start  time.Duration // the stamp at which that episode begins
}

// checkStreams refuses what a subscription would fail on, which would end the node.
func (m *monitor) checkStreams(w *watch) error {
	for _, port := range w.aligner.Ports() {
		name, err := m.node.Resolve(port.Topic)
		if err != nil {
			return fmt.Errorf("%s: %w", port.Topic, err)
		}
		for _, s := range m.streams {
			if m.fullName(s.Topic) == name && s.Type != port.Type {
				return fmt.Errorf("the model reads %s as a %s, and the node as a %s: a topic's type changes only with a restart", name, port.Type, s.Type)
			}
		}
	}
	return nil
}

// connect subscribes to those of a model's topics that are new, and gives it the
// latest message of the others.
func (m *monitor) connect(w *watch) error {
	w.ports = map[*stream]*signal.Port{}
	for _, port := range w.aligner.Ports() {
		i := slices.IndexFunc(m.streams, func(s *stream) bool { return s.Input == port.Input })
		if i < 0 {
			s := &stream{Input: port.Input}
			i, m.streams = len(m.streams), append(m.streams, s)
			m.node.SubscribeBytes(s.Topic, s.Type, m.config.streamQoS(), func(payload []byte) { m.receive(s, payload) })
		}
		w.ports[m.streams[i]] = port
	}
	byAge := slices.SortedFunc(slices.Values(m.streams), func(a, b *stream) int { return int(a.received - b.received) })
	for _, s := range byAge {
		if s.payload != nil && s.Topic != w.layout.Readings.Topic {
			m.feed(w, s, m.node.Steady())
		}
	}
	return nil
}

func (m *monitor) followEpisodes() {
	if topic := m.config.episodeTopic; topic != "" {
		ros.Subscribe(m.node, topic, ros.Reliable(m.config.queueDepth), func(first *msgs.Header) {
			m.episodes = episodes{m.episodes.number + 1, first.Stamp.Duration()}
		})
	}
}

// receive passes a message to each model at work. The one in force comes after
// the one that it replaced, so that it reports that one's alarm at once.
func (m *monitor) receive(s *stream, payload []byte) {
	now := m.wake()
	s.payload, s.received = append(s.payload[:0], payload...), m.node.Elapsed()
	m.recordMessage(s)
	for _, w := range [...]*watch{m.swap.outgoing, m.watch, m.swap.incoming} {
		if w != nil {
			m.feed(w, s, now)
		}
	}
}

// feed gives a model a stream's latest message, if it reads that topic.
func (m *monitor) feed(w *watch, s *stream, now time.Duration) {
	port := w.ports[s]
	if port == nil {
		return
	}
	message, err := port.Decode(s.payload)
	if err != nil && !port.Decides() {
		return
	} else if err != nil {
		w.fault(ood.FaultMalformed, m.fullName(s.Topic)+": "+err.Error())
		m.decide(m.core.Status())
		return
	}
	if port == w.aligner.Readings() && w.episode != m.episodes.number && message.Stamp >= m.episodes.start {
		w.episode = m.episodes.number
		w.restart()
		if w == m.watch {
			m.restartRecords()
		}
	}
	aligned := port.Put(message, s.received)
	if aligned == nil {
		return
	}
	w.reading = *aligned
	r := &w.reading
	switch w {
	case m.watch:
		m.score(r, now)
	case m.swap.incoming:
		m.tryIncoming(m.step(w, r, now))
	case m.swap.outgoing:
		m.retireOutgoing(m.step(w, r, now))
	}
}

// step adds to a reading what only the node knows, and scores it.
func (m *monitor) step(w *watch, r *signal.Reading, now time.Duration) ood.Status {
	w.inhibited = r.Inhibited
	r.Inhibited = r.Inhibited || m.backlog.draining
	r.Mode = m.modes.told(w.info.Modes, now)
	var status ood.Status
	r.Step(w.core, &status)
	switch {
	case r.Lacks != "":
		w.detail = detail{ood.FaultStale, m.fullName(r.Stale) + " has no " + r.Lacks}
	case r.Stale != "":
		w.detail = detail{ood.FaultStale, "nothing on " + m.fullName(r.Stale)}
	case r.WrongFrame:
		w.detail = detail{ood.FaultFrame, "the readings are in " + r.Frame + ", the model in " + w.model.Layout.Frame}
	}
	return status
}
