package blackbox

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/cli"
	"github.com/ood-monitor/ood_monitor/internal/logs/mcap"
	"github.com/ood-monitor/ood_monitor/internal/logs/plaincsv"
)

const (
	// chunkSize is about what rosbag2 writes.
	chunkSize = 768 << 10
	// longestLead is how far before the first reading a topic's last earlier message
	// is put at most. It says what was in force, and any usual time-out has let it lapse.
	longestLead = 10 * time.Second
)

// capture is what the writer is given of one alarm.
type capture struct {
	alarm
	ring   ring
	topics []Topic
}

func (c *capture) writeCSV(w io.Writer) error {
	log, clock := c.ring.log()
	log.Features, log.Signals = c.model.Features, c.model.Signals
	return plaincsv.Write(w, log, plaincsv.Dates(clock))
}

// incomplete names the topics of which messages found no room.
func (c *capture) incomplete() []string {
	var names []string
	for _, t := range c.topics {
		if t.tape.hasLost && t.tape.lost >= c.ring.horizon() {
			names = append(names, t.name)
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

func (c *capture) writeMCAP(out io.Writer) error {
	w := mcap.NewWriter(out, mcap.Options{Library: "ood_monitor " + cli.Version})
	facts := map[string]string{"cause": c.cause, "time": c.wall.UTC().Format(time.RFC3339Nano)}
	if names := c.incomplete(); len(names) > 0 {
		facts["incomplete"] = strings.Join(names, " ")
	}
	maps.Copy(facts, c.model.Facts)
	w.Metadata(mcap.BlackBox, facts)
	channels := make([]int, len(c.topics))
	for i, t := range c.topics {
		channels[i] = w.Channel(t.name, t.typeName, t.define())
	}
	for _, m := range c.messages() {
		if w.Message(channels[m.topic], max(c.epoch+m.at, 0), m.payload) >= chunkSize {
			w.EndChunk()
		}
	}
	return w.Close()
}
