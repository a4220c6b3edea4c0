// Package signal turns the messages of several topics into samples. The live
// node and the offline commands share it, so a log scores as the robot did.
//
// Topics line up by their order of arrival: a reading takes the latest message
// of every other topic. Stamps are never compared between topics, whose clocks
// may differ; they only space the readings.
package signal

import (
	"math"
	"path"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/ood"
)

// DefaultTimeout is that of diff_drive_controller and twist_mux.
const DefaultTimeout = 500 * time.Millisecond

// Reading is a sample, and what was wrong with the messages behind it.
type Reading struct {
	// Sample's Time counts from the first reading.
	ood.Sample
	// Frame is the frame that the message named, or "".
	Frame string
	// WrongFrame is set where Frame and Layout.Frame are both known, and differ.
	WrongFrame bool
	// Stale names a topic that has fallen silent or lacks a field, or is "". The
	// values that are missing are NaN.
	Stale string
	// Lacks is that field, or "" for silence.
	Lacks string
	// CommandAge is the driving time since the latest command, or since the first reading.
	CommandAge time.Duration
	// CandidateDistance is the Euclidean distance of Layout.Candidate's command
	// from the one in force. Parked says that both are zero.
	CandidateDistance float64
	Parked            bool

	staleCause string
	watch      *commandWatch // nil for a reading that no Aligner made
}

// Aligner makes one Reading for each reading on Layout.Readings. It does not
// allocate after New, and is not safe for concurrent use.
type Aligner struct {
	layout Layout

	ports, commandPorts []*Port
	readings            *Port
	arrivals            []*arrival
	motion              *motion // nil unless a velocity is derived

	signals, commands, proposed  []*value
	inhibits, candidate, driving []*value
	policies                     [][]*value

	clock   clock
	ager    ager
	first   time.Duration // ager's driving time at the first reading
	delay   delay
	watch   commandWatch
	reading Reading
}

// Ports lists the topics to feed, each once, with the readings first.
func (a *Aligner) Ports() []*Port { return a.ports }

// Readings is the port that sets the pace.
func (a *Aligner) Readings() *Port { return a.readings }

// Restart forgets every message, as at the start of an episode. The next
// reading's time is zero.
func (a *Aligner) Restart() {
	a.clock, a.ager, a.delay = clock{}, ager{}, delay{}
	a.watch.restart()
	if a.motion != nil {
		a.motion.started, a.motion.known = false, false
	}
	for _, arrival := range a.arrivals {
		arrival.heard = false
	}
}

// read makes the Reading for the message that the readings' port just took.
func (a *Aligner) read(received time.Duration, repeat bool) *Reading {
	message := &a.readings.message
	stamp := message.Stamp
	if a.layout.ByArrival {
		stamp = 0
	}
	if !a.clock.repeats(stamp, repeat) {
		a.advance(stamp, received)
	}
	r := &a.reading
	r.Time = float64(a.clock.now) / float64(time.Second)
	r.Frame = message.Frame
	r.WrongFrame = !SameFrame(r.Frame, a.layout.Frame)
	r.Stale, r.Lacks = "", ""
	r.Stuck = repeat && message.Stamp != 0
	if !a.motion.update(r.Time, message.Values) || !a.fillValues() {
		return nil
	}
	a.watch.now, a.watch.lapsed = a.ager.now.driven, false
	a.fillCommands(r.Command, a.commands, a.watch.assume)
	a.fillCommands(r.Proposed, a.proposed, (*value).command)
	a.mark(r)
	if a.candidate != nil {
		r.CandidateDistance = distance(a.driving, a.candidate)
		r.Parked = r.CandidateDistance == 0 && distance(a.driving, nil) == 0
	}
	return r
}

// mark says what keeps a reading from being judged, and names the topic that is most to blame.
func (a *Aligner) mark(r *Reading) {
	r.Unaligned, r.CommandAge = a.delay.misaligns(a.ager.now), a.elapsed()
	r.Unheard, r.Inhibited, r.Trouble = len(a.commandPorts) > 0, false, ""
	for _, p := range slices.Backward(a.commandPorts) {
		if p.heard {
			r.Unheard, r.CommandAge = false, min(r.CommandAge, a.ager.now.driven-p.at.driven)
		} else if p.timeout > DefaultTimeout && a.elapsed() <= p.timeout {
			r.Unaligned = true // the base may hold a command from before the start
		}
		if !p.heard || a.ager.older(p.at, p.timeout) {
			r.Trouble = p.words.silent
		}
	}
	if r.Stuck {
		r.Trouble = a.readings.words.stuck
	}
	for _, s := range a.inhibits {
		if s.command() == 1 {
			r.Inhibited, r.Trouble = true, s.port.words.raised
		}
	}
}

// NameTopics gives the topics other names in causes, such as those after a remap.
func (a *Aligner) NameTopics(name func(topic string) string) {
	for _, p := range a.ports {
		p.words = wordsFor(name(p.Topic))
	}
}

func (a *Aligner) elapsed() time.Duration { return a.ager.now.driven - a.first }

// advance moves the clocks to a reading, and dates the messages before it.
func (a *Aligner) advance(stamp, received time.Duration) {
	first := !a.clock.started
	step := a.clock.advance(stamp, received)
	var others, latest time.Duration
	for _, p := range a.ports[1:] {
		if p.heard && !p.placed && p.decides {
			others, latest = max(others, p.at.received-p.since), max(latest, p.at.received)
		}
	}
	a.delay.observe(&a.ager, step, others, latest)
	a.ager.drive(step)
	if first {
		a.first = a.ager.now.driven
	}
	for _, arrival := range a.arrivals {
		if arrival.heard && !arrival.placed {
			arrival.at.driven, arrival.placed = a.ager.place(arrival.at.received), true
		}
	}
}

// fillValues reports false while it is too early to call a topic silent.
func (a *Aligner) fillValues() bool {
	r := &a.reading
	for i, s := range a.signals {
		switch {
		case s == nil:
			r.Values[i] = a.disagreement()
		case s.fresh():
			r.Values[i] = a.present(s, s.get())
		case !s.arrival.heard && a.elapsed() <= s.timeout:
			return false
		case s.port.heard && !a.ager.older(s.port.at, s.timeout):
			r.Values[i] = a.present(s, msgdef.Absent())
		default:
			r.Values[i], r.Stale, r.Lacks, r.staleCause = math.NaN(), s.port.Topic, "", s.silent
		}
	}
	return true
}

// present passes a value on, and names the fault if its message lacked it.
func (a *Aligner) present(s *value, number float64) float64 {
	if !msgdef.IsAbsent(number) {
		return number
	}
	r := &a.reading
	r.Stale, r.Lacks, r.staleCause = s.port.Topic, s.Path, s.absent
	return math.NaN()
}

func (a *Aligner) fillCommands(dst []float64, from []*value, number func(*value) float64) {
	for i := range dst {
		dst[i] = a.present(from[i], number(from[i]))
	}
}

// disagreement is the largest distance between two policies' commands.
func (a *Aligner) disagreement() (widest float64) {
	for i, p := range a.policies {
		for _, q := range a.policies[:i] {
			widest = max(widest, distance(p, q))
		}
	}
	return widest
}

// distance is the Euclidean one between two whole commands. A nil q is zero.
func distance(p, q []*value) float64 {
	var squares float64
	for i := range p {
		difference := p[i].command()
		if q != nil {
			difference -= q[i].command()
		}
		squares += difference * difference
	}
	return math.Sqrt(squares)
}

// SameFrame reports whether two frames may be one: either is unknown, or they
// differ only by a prefix, such as a robot's name or the slash that ROS 1 allowed.
func SameFrame(a, b string) bool {
	return a == "" || b == "" || path.Base(a) == path.Base(b)
}
