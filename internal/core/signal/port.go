package signal

import (
	"fmt"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
)

// Port is where the messages of one topic enter an Aligner. Receive times may
// come from any clock, as long as every port of an Aligner gets the same one.
type Port struct {
	Input
	// Paths lists the fields that a Message's Values must hold, in order.
	Paths []string

	aligner    *Aligner
	definition *msgdef.Type
	decoder    *Decoder
	// The port's roles:
	commands, decides bool
	words             words

	message Message
	arrival
	// since is when the first message after the latest reading arrived.
	since time.Duration
	// regular lists the slots that every message should fill, and occasional the values that
	// only some do. Timeout is the longest of all their time-outs.
	regular    []int
	occasional []*value
	timeout    time.Duration
}

// words name a topic in a cause. They are made ahead, so that a reading does not allocate.
type words struct{ silent, stuck, raised string }

func wordsFor(topic string) words {
	return words{silent: "nothing on " + topic, stuck: topic + " repeats one message", raised: topic + " is true"}
}

// arrival is when a value last came.
type arrival struct {
	heard  bool
	at     moment
	placed bool // at.driven is known, which takes the next reading
}

// slot returns the place in Paths of a field, which is added if it is new.
func (p *Port) slot(path string) int {
	if !slices.Contains(p.Paths, path) {
		p.Paths, p.message.Values = append(p.Paths, path), append(p.message.Values, 0)
	}
	return slices.Index(p.Paths, path)
}

// IsCommand reports whether the port feeds Sample.Command.
func (p *Port) IsCommand() bool { return p.commands }

// Decides reports whether the port has any part in a Sample, as a candidate's has not.
func (p *Port) Decides() bool { return p.decides }

// Definition is the .msg text of the port's type, with its dependencies.
func (p *Port) Definition() string { return p.definition.Text() }

// Decode reads a ROS 2 payload, for Put. The Message is valid until the next call.
func (p *Port) Decode(payload []byte) (m Message, err error) {
	err = p.decoder.Decode(payload, &m)
	return m, err
}

// Receive decodes a ROS 2 payload and passes it to Put.
func (p *Port) Receive(payload []byte, received time.Duration) (*Reading, error) {
	message, err := p.Decode(payload)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Topic, err)
	}
	return p.Put(message, received), nil
}

// Put takes one message. For a reading it returns a Reading, which is valid until
// the next one; otherwise it returns nil. It also returns nil during a signal's
// first time-out, while that has yet to be heard.
func (p *Port) Put(message Message, received time.Duration) *Reading {
	a := p.aligner
	a.ager.receive(received)
	now := arrival{heard: true, at: a.ager.now}
	for _, v := range p.occasional {
		if number := message.Values[v.slot]; !msgdef.IsAbsent(number) {
			v.held, *v.arrival = v.Issue(number, v.held), now
		}
	}
	if p.isForeign(message) {
		return nil
	}
	repeat := p == a.readings && p.heard && message.Stamp == p.message.Stamp &&
		slices.Equal(message.Values, p.message.Values)
	if p.commands {
		a.watch.hear()
	}
	if p.placed || !p.heard {
		p.since = now.at.received
	}
	p.arrival = now
	p.message.Stamp, p.message.Frame = message.Stamp, message.Frame
	copy(p.message.Values, message.Values)
	if p != a.readings {
		return nil
	}
	return a.read(received, repeat)
}

// isForeign reports whether a message is another publisher's, with other joints and perhaps another clock.
// Once a measurement's own publisher has been silent for the time-out, such messages are taken, so that
// the fault can name what they lack.
func (p *Port) isForeign(message Message) bool {
	if !p.lacks(message.Values) {
		return false
	}
	return p.commands || !p.lacks(p.message.Values) && p.aligner.ager.now.received-p.at.received <= p.timeout
}

func (p *Port) lacks(values []float64) bool {
	for _, slot := range p.regular {
		if !msgdef.IsAbsent(values[slot]) {
			return false
		}
	}
	return len(p.regular) > 0
}

// value is one number of a sample. With no port it is zero.
type value struct {
	Source
	port *Port
	slot int
	// number and arrival are the port's, unless the value is derived or occasional.
	number  *float64
	arrival *arrival
	held    float64
	timeout time.Duration
	// The causes of a fault are worded ahead, so that it does not allocate.
	silent, absent string
}

func (v *value) get() float64 {
	if v.number != nil {
		return *v.number
	}
	return v.port.message.Values[v.slot]
}

// fresh reports whether the value still counts at the latest reading.
func (v *value) fresh() bool {
	return v.port != nil && v.arrival.heard && !v.port.aligner.ager.older(v.arrival.at, v.timeout)
}

// command is the command in force. Silence means zero.
func (v *value) command() float64 {
	if !v.fresh() {
		return 0
	}
	return v.get()
}
