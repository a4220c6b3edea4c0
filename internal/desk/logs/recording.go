package logs

import (
	"fmt"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// topic is one topic of a recording.
type topic struct {
	// Input's Type is the ROS 2 name, or "" where that is unknown or cannot be decoded.
	signal.Input
	index    int    // in the recording
	recorded string // the type as the log spells it
	count    int64
	// parts are the signals that it expands into.
	parts []signal.Source
	label string // what it is called if it has no name
	file  string // the CSV file that holds this topic alone
}

// event is one message, decoded if any of its fields are wanted.
type event struct {
	time      time.Duration
	topic     int32
	malformed bool
	first     bool // of its topic in a run of a plain CSV file
	message   signal.Message
}

// batch holds events, and their values. It is reused from block to block.
type batch struct {
	events []event
	values []float64
}

// add appends an event, for its message to be filled in place and then kept.
func (b *batch) add(at time.Duration, topic int) *event {
	b.events = append(b.events, event{})
	e := &b.events[len(b.events)-1]
	e.time, e.topic = at, int32(topic)
	return e
}

// keep copies a message's values into the batch.
func (b *batch) keep(m *signal.Message) {
	b.values = append(b.values, m.Values...)
	m.Values = b.values[len(b.values)-len(m.Values):]
}

// block is a part of a recording whose events fit in memory.
type block struct {
	start time.Duration // none of its events is earlier
	// read adds the events, in any order.
	read func(*batch) error
}

// selection maps the wanted topics to the paths of their values. Of a topic with
// nil paths only the times are wanted.
type selection map[int][]string

// source is where a recording's events come from. A new format of log is one of these.
type source interface {
	// blocks divides up the wanted events, in the order of recording. Those with
	// equal starts must be read in that order.
	blocks(wanted selection) ([]block, error)
	// These three are as in logFile.
	field(topic int, path string) (unit, definition string, err error)
	fields(topics topicList, whole bool) ([][]string, error)
	problem(topic int) error
	// damage words the losses that have shown so far.
	damage() []string
	close() error
}

// recording is a log that is made of topics: a bag, or CSV exports of one.
type recording struct {
	source
	path    string
	options *Options
	topics  topicList
	// facts is the metadata of a black box, and nil for any other log.
	facts map[string]string
	// split is set where one message may have become several events.
	split bool
}

func (r *recording) name() string { return r.path }

func (r *recording) close() error {
	damage := r.damage()
	for i, warning := range damage {
		if slices.Index(damage, warning) == i {
			r.options.Log.Warn().Msg(warning)
		}
	}
	return r.source.close()
}

func (r *recording) list() topicList { return r.topics }

func (r *recording) quiet() logFile {
	copied := *r
	copied.options = r.options.quiet()
	return &copied
}

func (r *recording) each(wanted selection, visit func(*event) error) error {
	return r.merge(wanted, make([]int, len(r.topics)), visit)
}

// Among messages with one time, a reading comes after what it is measured with
// and before the command that answers it, as in a row of a plain CSV file.
const (
	rankSignal = iota
	rankReading
	rankCommand
)

func (r *recording) stream(layout signal.Layout, visit func(*Reading) error) error {
	aligner, err := signal.NewUndecoded(layout)
	if err != nil {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	ports, wanted, ranks := r.connect(aligner)
	untimed, err := r.untimed(wanted, ranks)
	if err != nil {
		return err
	}
	malformed := make([]int64, len(r.topics))
	reading := Reading{Run: r.path, First: true, Path: r.path}
	modes, checkpoints := mcap.ParseTimeline(r.facts[mcap.Modes]), mcap.ParseTimeline(r.facts[mcap.Checkpoints])
	var mode string
	err = r.merge(wanted, ranks, func(e *event) error {
		if e.malformed {
			malformed[e.topic]++
			reading.Malformed = true
			return nil
		}
		if untimed && e.time == 0 {
			return nil
		}
		aligned := ports[e.topic].Put(e.message, e.time)
		if aligned == nil {
			return nil
		}
		reading.Reading, reading.logged = *aligned, e.time
		mode = modes.Advance(e.time, mode)
		reading.Mode, reading.Checkpoint = mode, checkpoints.Advance(e.time, "")
		err := visit(&reading)
		reading.First, reading.Malformed = false, false
		return err
	})
	if err != nil {
		return err
	}
	return r.reportMalformed(malformed)
}

// connect returns each topic's port, the fields that the ports want, and each topic's rank.
func (r *recording) connect(aligner *signal.Aligner) (ports []*signal.Port, wanted selection, ranks []int) {
	ports, wanted, ranks = make([]*signal.Port, len(r.topics)), selection{}, make([]int, len(r.topics))
	for _, port := range aligner.Ports() {
		for _, t := range r.topics.where(func(t topic) bool { return t.Input == port.Input }) {
			ports[t.index], wanted[t.index] = port, append([]string{}, port.Paths...)
			if port == aligner.Readings() {
				ranks[t.index] = rankReading
			} else if port.IsCommand() {
				ranks[t.index] = rankCommand
			}
		}
	}
	return ports, wanted, ranks
}

// untimed reports whether a log starts with several readings at time 0, as from a
// recorder that has yet to hear /clock. They have lost their order across topics.
func (r *recording) untimed(wanted selection, ranks []int) (bool, error) {
	blocks, err := r.blocks(wanted)
	if err != nil || !slices.ContainsFunc(blocks, func(b block) bool { return b.start == 0 }) {
		return false, err
	}
	var readings int
	var later bool
	err = r.quiet().(*recording).merge(wanted, ranks, func(e *event) error {
		if later = e.time != 0; later {
			return errEnough
		}
		if ranks[e.topic] == rankReading {
			readings++
		}
		return nil
	})
	untimed := later && readings > 1
	if untimed {
		r.options.Log.Warn().Msgf("%s: left out its first %d readings, which were all logged at time 0, so that their commands are not known", r.path, readings)
	}
	return untimed, unlessEnough(err)
}

func (r *recording) reportMalformed(counts []int64) error {
	for i, count := range counts {
		t := r.topics[i]
		if count > 0 && count >= t.count {
			return fmt.Errorf("%s: no message on %s is a %s: %w", r.path, t.Topic, t.recorded, r.problem(i))
		}
		if count > 0 {
			r.options.Log.Warn().Msgf("%s: left out %d of the %d messages on %s: %v", r.path, count, t.count, t.Topic, r.problem(i))
		}
	}
	return nil
}
