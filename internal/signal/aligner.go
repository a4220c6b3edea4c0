// Package signal turns the messages of several topics into samples. The live
// node and the offline commands share it, so a log scores as the robot did.
//
// Topics line up by their order of arrival: a reading takes the latest message
// of every other topic. Stamps are never compared between topics, whose clocks
// may differ; they only space the readings.
package signal

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/ood"
)

// DefaultTimeout is that of diff_drive_controller and twist_mux.
const DefaultTimeout = 500 * time.Millisecond

// Options are the settings of an Aligner that a model does not fix.
type Options struct {
	// CommandTimeout is the silence after which a command counts as zero. It
	// should be the base's own.
	CommandTimeout time.Duration
	// FeatureTimeout is the silence after which a feature's topic is stale.
	FeatureTimeout time.Duration
	// InhibitTimeout is the silence after which an inhibit lapses.
	InhibitTimeout time.Duration
	// Proposed, if it has a topic, is the policy that fills Sample.Proposed.
	Proposed Input
}

// DefaultOptions sets every time-out to DefaultTimeout.
func DefaultOptions() Options {
	return Options{CommandTimeout: DefaultTimeout, FeatureTimeout: DefaultTimeout, InhibitTimeout: DefaultTimeout}
}

// Reading is a sample, and what was wrong with the messages behind it.
type Reading struct {
	// Sample's Time counts from the first reading.
	ood.Sample
	// Frame is the frame that the message named, or "".
	Frame string
	// WrongFrame is set where Frame and Layout.Frame are both known, and differ.
	WrongFrame bool
	// Stale names a feature's topic that has fallen silent, or is "". The values
	// from such a topic are NaN.
	Stale string

	staleCause string
}

// feature is where one value of a sample comes from. Disagreement has no port.
type feature struct {
	port *Port
	axis int
	// staleCause is worded ahead, so that a fault does not allocate.
	staleCause string
}

// Aligner makes one Reading for each message on Layout.Readings. It does not
// allocate after New, and is not safe for concurrent use.
type Aligner struct {
	options Options
	frame   string

	ports                       []*Port
	readings, command, proposed *Port
	inhibits, policies          []*Port
	features                    []feature

	clock   clock
	ager    ager
	first   time.Duration // ager's driving time at the first reading
	reading Reading
}

// New returns an Aligner for a layout. A feature with no topic comes from
// Layout.Readings. With no command topic, Sample.Command is nil.
func New(layout Layout, options Options) (*Aligner, error) {
	if min(options.CommandTimeout, options.FeatureTimeout, options.InhibitTimeout) <= 0 {
		return nil, errors.New("the command, feature and inhibit time-outs must be above zero")
	}
	a := &Aligner{options: options, frame: layout.Frame}
	var err error
	if a.readings, err = a.port(layout.Readings); err != nil {
		return nil, fmt.Errorf("readings: %w", err)
	}
	if err := a.connectCommands(layout); err != nil {
		return nil, err
	}
	for _, topic := range layout.Inhibit {
		port, err := a.port(Input{Topic: topic, Type: Bool})
		if err != nil {
			return nil, fmt.Errorf("inhibit: %w", err)
		}
		a.inhibits = append(a.inhibits, port)
	}
	for _, f := range layout.Features {
		if err := a.connectFeature(f); err != nil {
			return nil, fmt.Errorf("feature %s: %w", f.Name, err)
		}
	}
	a.reading.Values = make([]float64, len(a.features))
	return a, nil
}

func (a *Aligner) connectCommands(layout Layout) (err error) {
	if layout.Command.Topic != "" {
		if a.command, err = a.commandPort(layout.Command); err != nil {
			return err
		}
		a.reading.Command = make([]float64, len(layout.Features))
	}
	if a.options.Proposed.Topic != "" {
		if a.proposed, err = a.commandPort(a.options.Proposed); err != nil {
			return err
		}
		a.reading.Proposed = make([]float64, len(layout.Features))
	}
	for _, policy := range layout.Policies {
		port, err := a.commandPort(policy)
		if err != nil {
			return err
		}
		a.policies = append(a.policies, port)
	}
	return nil
}

func (a *Aligner) connectFeature(f Feature) (err error) {
	if f.Name == Disagreement {
		if len(a.policies) < 2 {
			return errors.New("it needs the topics of at least two policies")
		}
		a.features = append(a.features, feature{})
		return nil
	}
	port := a.readings
	if f.From.Topic != "" {
		if port, err = a.port(f.From); err != nil {
			return err
		}
	}
	if !slices.Contains(AxesOf(port.Type), f.Name) {
		return fmt.Errorf("%s is a %s, which has no %s", port.Topic, port.Type, f.Name)
	}
	a.features = append(a.features, feature{port, Axis(f.Name), fmt.Sprintf("%s: %s", ood.FaultStale, port.Topic)})
	return nil
}

func (a *Aligner) commandPort(in Input) (*Port, error) {
	if !IsCommand(in.Type) {
		return nil, fmt.Errorf("%s is a %s, but a command is a %s or a %s", in.Topic, in.Type, Twist, TwistStamped)
	}
	if in.Topic == a.readings.Topic {
		return nil, fmt.Errorf("%s cannot be both the readings and a command", in.Topic)
	}
	return a.port(in)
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
	decoder, err := NewDecoder(in.Type)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Topic, err)
	}
	p := &Port{Input: in, aligner: a, decoder: decoder}
	a.ports = append(a.ports, p)
	return p, nil
}

// Ports lists the topics to feed, each once, with the readings first.
func (a *Aligner) Ports() []*Port { return a.ports }

// Restart forgets every message, as at the start of an episode. The next
// reading's time is zero.
func (a *Aligner) Restart() {
	a.clock, a.ager = clock{}, ager{}
	for _, p := range a.ports {
		p.heard = false
	}
}

// read makes the Reading for the message that the readings' port just took.
func (a *Aligner) read(received time.Duration) *Reading {
	message := &a.readings.message
	a.advance(message.Stamp, received)

	r := &a.reading
	r.Time = float64(a.clock.now) / float64(time.Second)
	r.Frame = message.Frame
	r.WrongFrame = !SameFrame(r.Frame, a.frame)
	if !a.fillValues() {
		return nil
	}
	a.fillCommand(r.Command, a.command)
	a.fillCommand(r.Proposed, a.proposed)
	r.Inhibited = slices.ContainsFunc(a.inhibits, func(p *Port) bool {
		return p.message.Set && p.fresh(a.options.InhibitTimeout)
	})
	return r
}

// advance moves the clocks to a reading, and dates the messages before it.
func (a *Aligner) advance(stamp, received time.Duration) {
	first := !a.clock.started
	a.ager.drive(a.clock.advance(stamp, received))
	if first {
		a.first = a.ager.now.driven
	}
	for _, p := range a.ports {
		if p.heard && !p.placed {
			p.arrived.driven, p.placed = a.ager.place(p.arrived.received), true
		}
	}
}

// fillValues reports false while it is too early to call a topic silent.
func (a *Aligner) fillValues() bool {
	r := &a.reading
	r.Stale = ""
	for i, f := range a.features {
		switch {
		case f.port == nil:
			r.Values[i] = a.disagreement()
		case f.port.fresh(a.options.FeatureTimeout):
			r.Values[i] = f.port.message.Velocity[f.axis]
		case !f.port.heard && a.ager.now.driven-a.first <= a.options.FeatureTimeout:
			return false
		default:
			r.Values[i], r.Stale, r.staleCause = math.NaN(), f.port.Topic, f.staleCause
		}
	}
	return true
}

func (a *Aligner) fillCommand(dst []float64, from *Port) {
	if from == nil {
		return
	}
	command := from.command()
	for i, f := range a.features {
		if f.port != nil {
			dst[i] = command[f.axis]
		}
	}
}

// disagreement is the largest Euclidean distance between two policies' commands.
func (a *Aligner) disagreement() float64 {
	var widest float64
	for i, p := range a.policies {
		for _, q := range a.policies[:i] {
			u, v := p.command(), q.command()
			var squares float64
			for axis := range u {
				squares += (u[axis] - v[axis]) * (u[axis] - v[axis])
			}
			widest = max(widest, math.Sqrt(squares))
		}
	}
	return widest
}

// SameFrame reports whether two frames may be one: either is unknown, or they
// differ at most by the leading slash that ROS 1 allowed.
func SameFrame(a, b string) bool {
	return a == "" || b == "" || strings.TrimPrefix(a, "/") == strings.TrimPrefix(b, "/")
}
