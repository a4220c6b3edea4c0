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
func NewUndecoded(layout Layout) (_ *Aligner, err error) {
	undecided := layout.Timeouts.Command == 0
	layout.Timeouts = layout.Timeouts.Or(Timeouts{Command: DefaultTimeout, Inhibit: DefaultTimeout})
	if t := layout.Timeouts; min(t.Command, t.Feature, t.Inhibit) < 0 {
		return nil, errors.New("the command, feature and inhibit time-outs must be above zero")
	}
	a := &Aligner{layout: layout, watch: commandWatch{timeout: layout.Timeouts.Command, undecided: undecided}}
	a.reading.watch = &a.watch
	if a.readings, err = a.port(layout.Readings); err != nil {
		return nil, fmt.Errorf("readings: %w", err)
	}
	if a.motion, err = newMotion(layout.Motion, a.readings); err != nil {
		return nil, err
	}
	for _, connect := range []func() error{a.connectCommands, a.connectPolicies, a.connectInhibits, a.connectFeatures, a.connectCandidate} {
		if err := connect(); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// port returns the one port of a topic, however many roles the topic has.
func (a *Aligner) port(in Input) (*Port, error) {
	if in.Topic == "" {
		return nil, errors.New("no topic is named")
	}
	for _, p := range a.ports {
		if p.Topic == in.Topic && p.Type != in.Type {
			return nil, fmt.Errorf("%s cannot be both a %s and a %s", in.Topic, p.Type, in.Type)
		}
		if p.Input == in {
			return p, nil
		}
	}
	p := &Port{Input: in, aligner: a, decides: true, words: wordsFor(in.Topic)}
	a.ports, a.arrivals = append(a.ports, p), append(a.arrivals, &p.arrival)
	return p, nil
}

func (a *Aligner) source(in Input, path string, timeout time.Duration) (*source, error) {
	port, err := a.port(in)
	if err != nil {
		return nil, err
	}
	silent := fmt.Sprintf("%s: %s", ood.FaultStale, port.Topic)
	return &source{port: port, slot: port.slot(path), arrival: &port.arrival, timeout: timeout, silent: silent, absent: silent + " has no " + path}, nil
}

// commandSources returns the parts of a whole command, with zero for a name that its type lacks.
func (a *Aligner) commandSources(in Input, names []string) (sources []*source, err error) {
	if !IsCommand(in.Type) {
		return nil, fmt.Errorf("%s is a %s, but a command is a twist or an Ackermann drive", in.Topic, in.Type)
	}
	if in.Topic == a.readings.Topic {
		return nil, fmt.Errorf("%s cannot be both the readings and a command", in.Topic)
	}
	if _, err := a.port(in); err != nil {
		return nil, err
	}
	for _, name := range names {
		s := new(source)
		if path := UsualPath(in.Type, name); path != "" {
			s, _ = a.source(in, path, a.layout.Timeouts.Command)
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// namedCommand returns the source of an entry of Layout.Commands.
func (a *Aligner) namedCommand(c Feature) (*source, error) {
	from := cmp.Or(c.From, a.layout.Command)
	path := cmp.Or(c.Path, UsualPath(from.Type, Commanded(c.Name)))
	switch {
	case path != "":
		return a.source(from, path, a.layout.Timeouts.Command)
	case Axis(Commanded(c.Name)) >= 0 && from.Topic != "":
		return new(source), nil
	}
	return nil, fmt.Errorf("the command %s %w", c.Name, ErrNoSource)
}

// ErrNoSource marks a signal of a model that was fitted on columns.
var ErrNoSource = errors.New("has no topic and field")

func (a *Aligner) connectCommands() (err error) {
	l := &a.layout
	a.commands = slices.Repeat([]*source{new(source)}, len(l.Features))
	if l.Command.Topic != "" {
		if a.commands, err = a.commandSources(l.Command, l.Names()); err != nil {
			return err
		}
	}
	for _, c := range l.Commands {
		s, err := a.namedCommand(c)
		if err != nil {
			return err
		}
		if i := Find(l.Features, c.Name); i >= 0 {
			a.commands[i] = s
		} else {
			a.controls, a.reading.Controls = append(a.controls, s), append(a.reading.Controls, 0)
		}
	}
	for i, s := range slices.Concat(a.commands, a.controls) {
		if s.port != nil && !s.port.commands {
			s.port.commands, a.commandPorts = true, append(a.commandPorts, s.port)
		}
		if s.port != nil && i < len(a.commands) {
			a.reading.Command = make([]float64, len(a.commands))
		}
	}
	if l.Proposed.Topic != "" {
		a.proposed, err = a.commandSources(l.Proposed, l.Names())
		a.reading.Proposed = make([]float64, len(l.Features))
	}
	return err
}

func (a *Aligner) wholeCommand(in Input) ([]*source, error) {
	return a.commandSources(in, append(Axes(), Steering))
}

func (a *Aligner) connectPolicies() error {
	for _, in := range a.layout.Policies {
		policy, err := a.wholeCommand(in)
		if err != nil {
			return err
		}
		a.policies = append(a.policies, policy)
	}
	return nil
}

// connectCandidate comes last, so that it can tell whether its topic has another role.
func (a *Aligner) connectCandidate() (err error) {
	if a.layout.Candidate.Topic == "" {
		return nil
	}
	if a.driving, err = a.wholeCommand(a.layout.Command); err != nil {
		return err
	}
	known := len(a.ports)
	a.candidate, err = a.wholeCommand(a.layout.Candidate)
	for _, p := range a.ports[known:] {
		p.decides = false
	}
	return err
}

func (a *Aligner) connectInhibits() error {
	for _, topic := range a.layout.Inhibit {
		s, err := a.source(Input{Topic: topic, Type: Bool}, "data", a.layout.Timeouts.Inhibit)
		if err != nil {
			return fmt.Errorf("inhibit: %w", err)
		}
		a.inhibits = append(a.inhibits, s)
	}
	return nil
}

func (a *Aligner) connectFeatures() error {
	for _, f := range a.layout.Features {
		s, err := a.feature(f)
		if err != nil {
			return fmt.Errorf("feature %s: %w", f.Name, err)
		}
		a.features = append(a.features, s)
	}
	a.reading.Values = make([]float64, len(a.features))
	return nil
}

// feature returns nil for Disagreement.
func (a *Aligner) feature(f Feature) (*source, error) {
	from, axis := cmp.Or(f.From, a.layout.Readings), Axis(f.Name)
	path := f.Path
	switch {
	case path != "":
	case f.Name == Disagreement && len(a.policies) < 2:
		return nil, errors.New("it needs the topics of at least two policies")
	case f.Name == Disagreement:
		return nil, nil
	case axis < 0:
		return nil, fmt.Errorf("it %w", ErrNoSource)
	case from == a.layout.Readings && a.motion.kind != BodyTwist:
		return &source{port: a.readings, value: &a.motion.velocity[axis], arrival: &a.readings.arrival, timeout: Never}, nil
	case UsualPath(from.Type, f.Name) == "":
		return nil, fmt.Errorf("%s is a %s, which has no %s", from.Topic, from.Type, f.Name)
	default:
		path = UsualPath(from.Type, f.Name)
	}
	s, err := a.source(from, path, a.layout.StaleAfter(f))
	if err == nil && f.Period > 0 {
		s.value, s.arrival = &s.held, new(arrival)
		s.port.occasional, a.arrivals = append(s.port.occasional, s), append(a.arrivals, s.arrival)
	}
	return s, err
}
