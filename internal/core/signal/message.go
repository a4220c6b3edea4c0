package signal

import (
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
)

// Message is what matters of one message, whatever its type.
type Message struct {
	// Stamp is the message's own, or zero where there is none.
	Stamp time.Duration
	// Frame is the frame of the velocities, or "" where the type names none.
	Frame string
	// Values has an entry for each path that was asked for, which may be msgdef.Absent.
	Values []float64
}

// stampField is a field that counts towards a stamp, and its unit.
type stampField struct {
	path string
	unit time.Duration
}

// stampFields finds a header, a bare stamp, or the microseconds of PX4.
func stampFields(t *msgdef.Type) []stampField {
	has := func(path string) bool { _, err := t.Unit(path); return err == nil }
	for _, stamp := range []string{"header.stamp", "stamp"} {
		if has(stamp+".sec") && has(stamp+".nanosec") {
			return []stampField{{stamp + ".sec", time.Second}, {stamp + ".nanosec", time.Nanosecond}}
		}
	}
	if strings.HasPrefix(t.Name, "px4") && has("timestamp") {
		return []stampField{{"timestamp", time.Microsecond}}
	}
	return nil
}

// Decoder turns the payloads of one topic into Messages, without allocating.
type Decoder struct {
	plan   *msgdef.Plan
	stamp  []stampField
	values []float64
}

// NewDecoder returns a Decoder of the numbers at some paths.
func NewDecoder(t *msgdef.Type, paths []string) (_ *Decoder, err error) {
	d := &Decoder{stamp: stampFields(t)}
	for _, f := range d.stamp {
		paths = append(slices.Clip(paths), f.path)
	}
	d.values = make([]float64, len(paths))
	if d.plan, err = t.Compile(paths, placesOf(t.Name).frame); err != nil {
		return nil, err
	}
	return d, nil
}

// Decode reads a payload into a Message, whose Values are valid until the next call.
// After an error the Message is as it was.
func (d *Decoder) Decode(payload []byte, m *Message) error {
	frame, err := d.plan.Read(payload, d.values)
	if err != nil {
		return err
	}
	m.Stamp, m.Frame, m.Values = 0, frame, d.values[:len(d.values)-len(d.stamp)]
	for i, f := range d.stamp {
		m.Stamp += time.Duration(d.values[len(m.Values)+i]) * f.unit
	}
	return nil
}
