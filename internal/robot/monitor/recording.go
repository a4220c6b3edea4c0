package monitor

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/journal"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/blackbox"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
)

// statusRate is the most statuses a second that the black box holds. One with many signals is large.
const statusRate = 100

// recording is the node's side of the black box.
type recording struct {
	// The topics that the models read, by stream and by full name.
	streams map[*stream]*blackbox.Topic
	names   map[string]bool

	score, status, alarm *blackbox.Topic
	codec                msgs.Codec
}

// openBlackBox starts the recorder, unless directory is "".
func (m *monitor) openBlackBox(directory string) error {
	if directory == "" {
		return nil
	}
	c := m.config
	options := c.blackBox
	options.Directory, options.Quota, options.SimTime = directory, int64(c.quotaMB*1e6), m.node.SimTime()
	m.blackBox = blackbox.New(options, m.recordedModel(), m.node.Log)
	m.node.OnClose(m.blackBox.Close)
	own := func(name string, message msgs.Message) *blackbox.Topic {
		topic := m.blackBox.Topic(blackbox.Topic{Name: m.fullName(name), Momentary: true})
		m.describeTopic(topic, message.TypeName())
		return topic
	}
	m.recording = recording{
		streams: map[*stream]*blackbox.Topic{}, names: map[string]bool{},
		score: own("~/score", new(msgs.Float64)), status: own("~/status", new(msgs.Status)), alarm: own("~/alarm", new(msgs.String)),
	}
	m.recording.names[m.fullName("~/score")], m.recording.names[m.fullName("~/status")] = true, true
	return m.recordExtras(slices.DeleteFunc(append(slices.Clone(c.extraTopics), c.modeTopic), func(name string) bool { return name == "" }))
}

func (m *monitor) recordExtras(names []string) error {
	tapped := map[string]bool{}
	for _, name := range names {
		if tapped[m.fullName(name)] {
			continue
		}
		tapped[m.fullName(name)] = true
		budget := int(m.config.extraMB*1e6) / len(names)
		topic := m.blackBox.Topic(blackbox.Topic{Name: m.fullName(name), Budget: budget, Awaited: true})
		err := m.node.Tap(name, func(e ros.Endpoint) func([]byte) {
			return func(payload []byte) {
				if m.recording.names[e.Name] { // it is recorded anyway
					topic.Awaited = false
					return
				}
				if topic.Type == "" {
					topic.Latched = e.QoS.Latched
					m.describeTopic(topic, e.Type)
				}
				topic.Add(payload, m.arrival())
			}
		})
		if err != nil {
			return fmt.Errorf("parameter black_box.topics: %w", err)
		}
	}
	return nil
}

// describeTopic gives a topic its type. The definition is a model's, or the sourced
// workspace's, or a built-in one.
func (m *monitor) describeTopic(topic *blackbox.Topic, typeName string) {
	name, status, log := topic.Name, new(msgs.Status), m.node.Log
	library := msgdef.Library{Known: map[string]string{status.TypeName(): status.Definition()}}
	for _, w := range [...]*watch{m.watch, m.swap.incoming} {
		if w != nil {
			maps.Copy(library.Known, w.layout.Definitions)
		}
	}
	topic.Type = typeName
	topic.Definition = sync.OnceValue(func() string {
		definition, err := library.Parse(typeName, "", false)
		if err != nil {
			log.Warn().Err(err).Str("topic", name).Msg("the black box holds a topic without its definition")
			return ""
		}
		return definition.Text()
	})
}

func (m *monitor) recordedModel() blackbox.Model {
	facts := m.layout.Facts(m.fullName)
	facts["model"], facts["node"] = m.model.Hash, m.node.FullName()
	return blackbox.Model{Model: m.model.Model, Facts: facts}
}

// arrival is the time at which the black box files a message.
func (m *monitor) arrival() time.Duration {
	if m.node.SimTime() {
		return m.node.Now()
	}
	return m.node.Steady()
}

// recordMessage keeps a stream's latest message.
func (m *monitor) recordMessage(s *stream) {
	if m.blackBox == nil {
		return
	}
	r := &m.recording
	topic, known := r.streams[s]
	if !known {
		if name := m.fullName(s.Topic); !r.names[name] {
			topic, r.names[name] = m.blackBox.Topic(blackbox.Topic{Name: name}), true
			m.describeTopic(topic, s.Type)
		}
		r.streams[s] = topic
	}
	topic.Add(s.payload, m.arrival())
}

func (m *monitor) recordReading(r *signal.Reading) {
	if m.blackBox != nil {
		m.blackBox.Add(&r.Sample, m.node.Wall(), m.core)
	}
}

// recordVerdict keeps the score and the status of a reading, once the flags are out.
func (m *monitor) recordVerdict(status ood.Status, now time.Duration) {
	if m.blackBox == nil {
		return
	}
	r, out, at := &m.recording, &m.outputs, m.arrival()
	out.number.Data = status.Score
	r.score.Add(r.codec.Encode(&out.number), at)
	if status.Alarm || m.readings%max(1, int(m.info.Rate/statusRate)) == 0 {
		r.status.Add(r.codec.Encode(m.statusMessage(status)), at)
	}
	m.blackBox.Tick(now)
}

func (m *monitor) saveBlackBox() {
	if m.blackBox == nil {
		return
	}
	r, cause := &m.recording, m.core.Latch().Cause.Text
	r.alarm.Add(r.codec.Encode(&msgs.String{Data: cause + " (model " + m.model.Hash + ")"}), m.arrival())
	m.blackBox.Trigger(m.node.Steady(), m.node.Wall(), cause)
}

// restartRecords makes the next reading the first of a new run.
func (m *monitor) restartRecords() {
	m.journal.Restart()
	if m.blackBox != nil {
		m.blackBox.Restart()
	}
}

// openJournal starts the journal, unless directory is "".
func (m *monitor) openJournal(directory string) {
	if directory != "" && m.config.journalMB > 0 {
		m.journal = journal.New(directory, int64(m.config.journalMB*1e6), m.journalLayout(), m.node.Log)
		m.node.OnClose(m.journal.Close)
	}
}

func (m *monitor) journalLayout() *journal.Layout {
	layout := &journal.Layout{Signals: ood.Names(m.info.Signals), Rate: m.info.Rate}
	for _, command := range m.layout.CommandEntries() {
		layout.Commands = append(layout.Commands, signal.Commanded(command.Name))
	}
	return layout
}
