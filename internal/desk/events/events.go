// Package events finds the cautions, alarms and input faults of a log, keeps the readings for their charts, and
// says what may have caused each.
package events

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/desk/tape"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The kinds of event, from the mildest.
const (
	Caution = "caution"
	Fault   = "fault"
	Alarm   = "alarm"
)

// One that returns within joinSeconds is the same event.
const joinSeconds = 3

// Every monitor has its flag up while it starts. That is an event only if it outlasts startSeconds.
const startSeconds = 3

// Event is a stretch of a run with the flag up. Its times count as Clock does.
type Event struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Kind  string  `json:"kind"`
	// Cause is the monitor's, and Signal the one that it names.
	Cause  string `json:"cause"`
	Signal string `json:"signal"`
	// Likely is the physical cause, or "" where the pattern does not tell one.
	Likely string `json:"likely"`
	// CloseUp is the stretch to show it in, from before the change.
	CloseUp [2]float64 `json:"closeUp"`
	// Place is where the robot was, if the log has a pose.
	Place *[2]float64 `json:"place,omitempty"`
}

// Clock counts the seconds of a run from its first reading. It stands still while the log's own goes back.
type Clock struct {
	Now, last float64
	begun     bool
}

// Advance takes the time of a reading.
func (c *Clock) Advance(time float64) float64 {
	if step := time - c.last; c.begun && step > 0 && !math.IsInf(step, 1) {
		c.Now += step
	}
	if !math.IsNaN(time) && !math.IsInf(time, 0) {
		c.last, c.begun = time, true
	}
	return c.Now
}

// Run is one of a log's.
type Run struct {
	// Name is LOG or LOG#EPISODE.
	Name  string    `json:"name"`
	Start time.Time `json:"start,omitzero"`
	// Seconds is its length, and Driving the part of that which was judged.
	Seconds float64 `json:"seconds"`
	Driving float64 `json:"driving"`
	Events  []Event `json:"events"`
	// Track holds some of the places that the robot was at.
	Track [][2]float64 `json:"track,omitempty"`

	// The run's readings lie on the tape from the origin on.
	tape   *tape.Tape
	origin float64
}

// Finder is a replay.Sink that lists the runs of some logs.
type Finder struct {
	runs  []*Run
	clock Clock
	// latest holds the places in the run's Events of its last input fault, and of its last other event, or -1.
	latest struct{ fault, change int }

	recorder *recorder // or nil
}

// NewFinder returns one that keeps no readings, and so gives no Likely cause.
func NewFinder() *Finder { return &Finder{} }

// NewRecorder returns a Finder that keeps the readings in a folder.
func NewRecorder(columns *Columns, folder string) (*Finder, error) {
	r, err := newRecorder(columns, folder)
	return &Finder{recorder: r}, err
}

// runGap, in seconds, lies between two runs on a tape.
const runGap = 1000

// StartRun implements replay.Sink.
func (f *Finder) StartRun(origin replay.Origin) {
	run := &Run{Name: origin.Name, Start: origin.Start, Events: []Event{}}
	if n := len(f.runs); n > 0 {
		run.origin = f.runs[n-1].origin + f.runs[n-1].Seconds + runGap
	}
	if f.recorder != nil {
		run.tape = f.recorder.startRun()
	}
	f.runs, f.clock = append(f.runs, run), Clock{}
	f.latest.fault, f.latest.change = -1, -1
}

// Add implements replay.Sink.
func (f *Finder) Add(sample *ood.Sample, status *ood.Status) {
	run := f.runs[len(f.runs)-1]
	if run.Seconds = f.clock.Advance(sample.Time); status.Driving {
		run.Driving += status.Interval
	}
	if status.Event.Kind != 0 {
		e := run.extend(&f.latest.change, Caution)
		// The first cause is the nearest to the change. An alarm's and a parameter's are surer.
		promoted := status.Event.Kind == ood.StateAlarm && e.Kind != Alarm
		if cause := status.Event.Cause; e.Cause == "" || promoted || cause.Parameter != "" {
			e.Cause, e.Signal = cause.Text, cause.Signal
		}
		if promoted {
			e.Kind = Alarm
		}
	}
	if status.Fault != ood.FaultNone || status.FlaggedBlind() && run.Seconds >= startSeconds {
		if e := run.extend(&f.latest.fault, Fault); e.Cause == "" {
			e.Cause = status.Fault.String()
			if status.State == ood.StateFault || status.State == ood.StateStarting { // an alarm would hide the details
				e.Cause, e.Signal = status.Cause.Text, status.Cause.Signal
			}
		}
	}
	if f.recorder != nil {
		f.recorder.add(run.origin+run.Seconds, sample, status)
	}
}

// extend makes the event at a place last until now, or begins another if that is over.
func (r *Run) extend(place *int, kind string) *Event {
	if *place < 0 || r.Seconds-r.Events[*place].End > joinSeconds {
		*place, r.Events = len(r.Events), append(r.Events, Event{Start: r.Seconds, Kind: kind})
	}
	r.Events[*place].End = r.Seconds
	return &r.Events[*place]
}

// Finish returns the runs.
func (f *Finder) Finish() ([]*Run, error) {
	if f.recorder == nil {
		return f.runs, nil
	}
	err := f.recorder.tape.Finish()
	for _, run := range f.runs {
		for k := 0; k < len(run.Events) && err == nil; k++ {
			e := &run.Events[k]
			if err = run.frame(e); err == nil && e.Kind != Fault {
				e.Likely, err = f.recorder.columns.diagnose(run, e)
			}
		}
	}
	if err != nil {
		return nil, errors.Join(err, f.Discard())
	}
	return f.runs, nil
}

// Discard deletes the readings that a finished recorder keeps.
func (f *Finder) Discard() error { return f.recorder.tape.Remove() }

// Heading is what like events are listed under: the likely cause, or else the monitor's without its numbers.
func (e *Event) Heading() string {
	heading := e.Cause
	for _, detail := range []string{": ", " (", ", and training had"} {
		heading, _, _ = strings.Cut(heading, detail)
	}
	if name, _, found := strings.Cut(heading, " is "); found && strings.Contains(e.Cause, ", and training had") {
		return name + " is outside its range in training"
	}
	return cmp.Or(e.Likely, heading)
}

// Overlaps reports whether the event has a moment in common with a stretch of its run.
func (e *Event) Overlaps(start, end float64) bool { return e.Start <= end && e.End >= start }

// WorstFirst orders events by their kind, and then by their length.
func WorstFirst(a, b *Event) int {
	kinds := []string{Alarm, Fault, Caution}
	return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), cmp.Compare(b.End-b.Start, a.End-a.Start))
}
