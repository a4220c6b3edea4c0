package logs

import (
	"fmt"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// topic is one topic of a recording.
type topic struct {
	// Input's Type is the ROS 2 name, or "" for what cannot be decoded.
	signal.Input
	recorded string // the type as the log spells it
	count    int64
	axes     []string
	file     string // the CSV file that holds this topic alone
}

// event is one message, decoded if its topic can be.
type event struct {
	time      time.Duration
	topic     int32
	malformed bool
	message   signal.Message
}

// block is a part of a recording whose events fit in memory.
type block struct {
	start time.Duration // none of its events is earlier
	// read appends the events, in any order.
	read func([]event) ([]event, error)
}

// source is where a recording's events come from.
type source interface {
	// blocks divides up the events of the wanted topics, in the order of
	// recording. Those with equal starts must be read in that order.
	blocks(wanted []bool) []block
	// problem says why a topic's first malformed message was so.
	problem(topic int) error
	close() error
}

// recording is a log that is made of topics: a bag, or CSV exports of one.
type recording struct {
	source
	path    string
	options *Options
	topics  []topic
}

func (r *recording) name() string { return r.path }

// Among messages with one time, a reading comes after what it is measured with
// and before the command that answers it, as in a row of a plain CSV file.
const (
	rankFeature = iota
	rankReading
	rankCommand
)

func (r *recording) stream(layout signal.Layout, visit func(*Reading) error) error {
	t := layout.Timeouts.Or(signal.Timeouts{Command: signal.DefaultTimeout, Feature: signal.DefaultTimeout, Inhibit: signal.DefaultTimeout})
	aligner, err := signal.New(layout, signal.Options{CommandTimeout: t.Command, FeatureTimeout: t.Feature, InhibitTimeout: t.Inhibit})
	if err != nil {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	ports, wanted, ranks := r.connect(aligner, layout)
	malformed := make([]int64, len(r.topics))
	reading := Reading{Run: r.path, First: true, path: r.path}
	err = r.merge(wanted, ranks, func(e *event) error {
		if e.malformed {
			malformed[e.topic]++
			reading.Malformed = true
			return nil
		}
		aligned := ports[e.topic].Put(e.message, e.time)
		if aligned == nil {
			return nil
		}
		reading.Reading, reading.Wall = *aligned, wallTime(e.time)
		err := visit(&reading)
		reading.First, reading.Malformed = false, false
		return err
	})
	if err != nil {
		return err
	}
	return r.reportMalformed(malformed)
}

// connect returns, for each topic, its port, whether it has one, and its rank.
func (r *recording) connect(aligner *signal.Aligner, layout signal.Layout) (ports []*signal.Port, wanted []bool, ranks []int) {
	for _, t := range r.topics {
		var port *signal.Port
		if i := slices.IndexFunc(aligner.Ports(), func(p *signal.Port) bool { return p.Input == t.Input }); i >= 0 {
			port = aligner.Ports()[i]
		}
		rank := rankFeature
		switch t.Input {
		case layout.Readings:
			rank = rankReading
		case layout.Command:
			rank = rankCommand
		}
		ports, wanted, ranks = append(ports, port), append(wanted, port != nil), append(ranks, rank)
	}
	return ports, wanted, ranks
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
