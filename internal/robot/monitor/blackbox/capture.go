package blackbox

import (
	"cmp"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// chunkSize is about what rosbag2 writes.
	chunkSize = 768 << 10
	// longestLead is how far before the first reading a topic's last earlier message
	// is put at most. It says what was in force, and any usual time-out has let it lapse.
	longestLead = 10 * time.Second
	// longestCell keeps a row of the CSV file within what oodctl reads.
	longestCell = 3 << 20
)

// capture is what the writer is given of one alarm.
type capture struct {
	alarm
	ring   ring
	topics []Topic
	// encoded is the checkpoint's text. The writer makes it once, for every pass over both logs.
	encoded string
}

// samples yields the wanted samples, one of which has the checkpoint.
func (c *capture) samples() iter.Seq2[*entry, ood.Sample] {
	return func(yield func(*entry, ood.Sample) bool) {
		for k := c.ring.first; k < c.ring.count; k++ {
			e, sample := c.ring.at(k)
			if k == c.checkpoint.after {
				sample.Checkpoint = c.encoded
			}
			if !yield(e, sample) {
				return
			}
		}
	}
}

func (c *capture) writeCSV(w io.Writer) error {
	var runs [][]ood.Sample
	var clock []time.Time
	var run int
	for e, sample := range c.samples() {
		if e.run != run {
			run, runs = e.run, append(runs, nil)
		}
		if len(sample.Checkpoint) > longestCell {
			sample.Checkpoint = ""
		}
		runs[len(runs)-1], clock = append(runs[len(runs)-1], sample), append(clock, time.Unix(0, e.wall))
	}
	info := c.model.Info()
	log := ood.Log{Signals: info.Signals, Controls: info.Controls, Streams: []ood.Stream{ood.NewStream("", runs...)}}
	return plaincsv.Write(w, log, plaincsv.Dates(clock))
}

// incomplete names the topics that were never heard, or of which messages found no room.
func (c *capture) incomplete() []string {
	var names []string
	for _, t := range c.topics {
		if t.Awaited || t.tape.hasLost && t.tape.lost >= c.ring.horizon() {
			names = append(names, t.Name)
		}
	}
	return names
}

// message is one message of a capture.
type message struct {
	topic   int
	at      time.Duration
	payload []byte
}

// messages lists, in order of arrival, those from the first reading on, and each
// topic's last before it.
func (c *capture) messages() []message {
	var all []message
	start := c.ring.horizon()
	for i, t := range c.topics {
		first := len(all)
		for at, payload := range t.tape.all() {
			if at <= start {
				all = all[:first]
			}
			if at >= start || !t.Momentary {
				all = append(all, message{i, at, payload})
			}
		}
	}
	slices.SortFunc(all, func(a, b message) int { return cmp.Compare(a.at, b.at) })
	for i := range all {
		all[i].at = max(all[i].at, min(start, all[len(all)-1].at)-longestLead)
	}
	return all
}

func (c *capture) facts() map[string]string {
	facts := map[string]string{"cause": c.cause, "time": c.wall.UTC().Format(time.RFC3339Nano)}
	if names := c.incomplete(); len(names) > 0 {
		facts["incomplete"] = strings.Join(names, " ")
	}
	timelines := map[string]mcap.Timeline{}
	var mode string
	for e, sample := range c.samples() {
		note := func(key, value string) {
			timelines[key] = append(timelines[key], mcap.Moment{Time: c.logTime(e.received), Value: value})
		}
		if sample.Mode != mode {
			note(mcap.Modes, sample.Mode)
		}
		if sample.Checkpoint != "" {
			note(mcap.Checkpoints, sample.Checkpoint)
		}
		mode = sample.Mode
	}
	for key, timeline := range timelines {
		facts[key] = timeline.String()
	}
	maps.Copy(facts, c.model.Facts)
	return facts
}

func (c *capture) logTime(received time.Duration) time.Duration { return max(c.epoch+received, 0) }

func (c *capture) writeMCAP(out io.Writer) error {
	w := mcap.NewWriter(out, mcap.Options{Library: "ood_monitor " + cli.Version})
	w.Metadata(mcap.BlackBox, c.facts())
	channels := make([]int, len(c.topics))
	for i, t := range c.topics {
		if t.Type != "" {
			channels[i] = w.Channel(t.recordedName(), t.Type, t.Definition(), t.Latched)
		}
	}
	for _, m := range c.messages() {
		if w.Message(channels[m.topic], c.logTime(m.at), m.payload) >= chunkSize {
			w.EndChunk()
		}
	}
	return w.Close()
}
