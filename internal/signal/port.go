package signal

import (
	"fmt"
	"time"
)

// Port is where the messages of one topic enter an Aligner. Receive times may
// come from any clock, as long as every port of an Aligner gets the same one.
type Port struct {
	Input

	aligner *Aligner
	decoder *Decoder

	heard   bool
	message Message
	arrived moment
	placed  bool // arrived.driven is known, which takes the next reading
}

// Receive decodes a ROS 2 payload and passes it to Put.
func (p *Port) Receive(payload []byte, received time.Duration) (*Reading, error) {
	message, err := p.decoder.Decode(payload)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Topic, err)
	}
	return p.Put(message, received), nil
}

// Put takes one message. On the topic of the readings it returns a Reading,
// which is valid until the next one; otherwise it returns nil. It also returns
// nil during the first Options.FeatureTimeout, while a feature's topic has yet
// to be heard.
func (p *Port) Put(message Message, received time.Duration) *Reading {
	a := p.aligner
	a.ager.receive(received)
	p.heard, p.message, p.arrived, p.placed = true, message, a.ager.now, false
	if p != a.readings {
		return nil
	}
	return a.read(received)
}

// fresh reports whether the port's message still counts at the latest reading.
func (p *Port) fresh(timeout time.Duration) bool {
	return p.heard && !p.aligner.ager.older(p.arrived, timeout)
}

// command is the command in force on the port. Silence means zero.
func (p *Port) command() [6]float64 {
	if !p.fresh(p.aligner.options.CommandTimeout) {
		return [6]float64{}
	}
	return p.message.Velocity
}
