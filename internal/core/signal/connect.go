package signal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/ood"
)

// ErrNoSource marks a signal of a model that was fitted on columns.
var ErrNoSource = errors.New("has no topic and field")

// New returns an Aligner for a layout, whose ports decode ROS 2 payloads.
func New(layout Layout) (*Aligner, error) {
	a, err := NewUndecoded(layout)
	if err != nil {
		return nil, err
	}
	library := msgdef.Library{Known: layout.Definitions}
	for _, p := range a.ports {
		if p.Type == "" {
			return nil, fmt.Errorf("the type of %s is not known", p.Topic)
		}
		if p.definition, err = library.Parse(p.Type, "", false); err == nil {
			p.decoder, err = NewDecoder(p.definition, p.Paths)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Topic, err)
		}
	}
	return a, nil
}

// NewUndecoded returns an Aligner whose ports take Messages alone, by Put.
func NewUndecoded(layout Layout) (*Aligner, error) {
	undecided := layout.Timeouts.Command == 0
	layout.Timeouts = layout.Timeouts.Or(Timeouts{Command: DefaultTimeout, Inhibit: DefaultTimeout})
	if t := layout.Timeouts; min(t.Command, t.Signal, t.Inhibit) < 0 {
		return nil, errors.New("the command, signal and inhibit time-outs must be above zero")
	}
	a := &Aligner{layout: layout, watch: commandWatch{timeout: layout.Timeouts.Command, undecided: undecided}}
	c := connector{Aligner: a}
	a.readings = c.port(layout.Readings)
	c.connectCommands()
	for _, in := range layout.Policies {
		a.policies = append(a.policies, c.twist(in, StandardNames()))
	}
	for _, topic := range layout.Inhibit {
		s := Source{From: Input{Topic: topic, Type: Bool}, Path: "data"}
		a.inhibits = append(a.inhibits, c.value(s, layout.Timeouts.Inhibit))
	}
	for _, s := range layout.Signals {
		a.signals = append(a.signals, c.signal(s))
	}
	if layout.Proposed.Topic != "" {
		a.proposed, a.reading.Proposed = c.twist(layout.Proposed, layout.Names()), make([]float64, len(a.signals))
	}
	if layout.Candidate.Topic != "" {
		c.connectCandidate()
	}
	a.reading.Values, a.reading.watch = make([]float64, len(a.signals)), &a.watch
	return a, c.err
}

// connector gives an Aligner its ports and values. It keeps the first error, and goes on.
type connector struct {
	*Aligner
	err error
}

func (c *connector) fail(format string, args ...any) {
	c.err = cmp.Or(c.err, fmt.Errorf(format, args...))
}

// port returns the one port of a topic, however many roles the topic has.
func (c *connector) port(in Input) *Port {
	if in.Topic == "" {
		c.fail("no topic is named")
	}
	for _, p := range c.ports {
		if p.Topic == in.Topic && p.Type != in.Type {
			c.fail("%s cannot be both a %s and a %s", in.Topic, p.Type, in.Type)
		}
		if p.Input == in {
			return p
		}
	}
	p := &Port{Input: in, aligner: c.Aligner, decides: true, words: wordsFor(in.Topic)}
	c.ports, c.arrivals = append(c.ports, p), append(c.arrivals, &p.arrival)
	return p
}

// value connects a source, which counts until it has been silent for the time-out.
func (c *connector) value(s Source, timeout time.Duration) *value {
	if s.From.Topic == "" || s.Path == "" {
		c.fail("%s %w", s.Name, ErrNoSource)
		return new(value)
	}
	p := c.port(s.From)
	v := &value{Source: s, port: p, arrival: &p.arrival, timeout: timeout}
	v.silent = fmt.Sprintf("%s: %s", ood.FaultStale, p.Topic)
	v.absent, p.timeout = v.silent+" has no "+s.Path, max(p.timeout, timeout)
	if derivation, axis := derived(s.Path); derivation != "" {
		if p != c.readings || placesOf(p.Type).pose == "" {
			c.fail("%s needs the pose of the readings, and %s is a %s", s.Name, p.Topic, p.Type)
		}
		if c.motion == nil {
			c.motion = newMotion(derivation, p)
		}
		v.number, v.timeout = &c.motion.velocity[axis], Never
		return v
	}
	v.slot = p.slot(s.Path)
	if s.Period > 0 || s.Blank {
		v.number, v.arrival = &v.held, new(arrival)
		p.occasional, c.arrivals = append(p.occasional, v), append(c.arrivals, v.arrival)
	}
	if s.Period == 0 {
		p.regular = append(p.regular, v.slot)
	}
	return v
}

// signal returns nil for Disagreement.
func (c *connector) signal(s Source) *value {
	if s.Name != Disagreement || s.From.Topic != "" {
		return c.value(s, c.layout.StaleAfter(s))
	}
	if len(c.policies) < 2 {
		c.fail("%s needs the topics of at least two policies", Disagreement)
	}
	return nil
}

// twist returns the named parts of a whole command, with zero for those that its type lacks.
func (c *connector) twist(in Input, names []string) []*value {
	c.checkCommand(in)
	c.port(in)
	parts := Expand(in)
	values := slices.Repeat([]*value{new(value)}, len(names))
	for k, name := range names {
		if i := Find(parts, name); i >= 0 {
			values[k] = c.value(parts[i], c.layout.Timeouts.Command)
		}
	}
	return values
}

func (c *connector) checkCommand(in Input) {
	if !IsCommand(in.Type) {
		c.fail("%s is a %s, but a command is a twist or an Ackermann drive", in.Topic, in.Type)
	}
	if in.Topic == c.readings.Topic {
		c.fail("%s cannot be both the readings and a command", in.Topic)
	}
}

func (c *connector) connectCommands() {
	if c.layout.Command.Topic != "" {
		c.checkCommand(c.layout.Command)
	}
	for _, s := range c.layout.CommandEntries() {
		if s.Name == "" {
			c.commands = append(c.commands, new(value))
			continue
		}
		timeout := c.layout.Timeouts.Command
		if s.Kind == ood.KindPosition {
			timeout = Never
		}
		v := c.value(s, timeout)
		if v.port != nil && !v.port.commands {
			v.port.commands, c.commandPorts = true, append(c.commandPorts, v.port)
		}
		c.commands = append(c.commands, v)
	}
	if c.commands != nil {
		c.reading.Command = make([]float64, len(c.commands))
	}
}

// connectCandidate comes last, so that it can tell whether its topic has another role.
func (c *connector) connectCandidate() {
	c.driving = c.twist(c.layout.Command, StandardNames())
	known := len(c.ports)
	c.candidate = c.twist(c.layout.Candidate, StandardNames())
	for _, p := range c.ports[known:] {
		p.decides = false
	}
}
