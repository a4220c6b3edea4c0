package labels

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/events"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const (
	// A lesson takes aroundSeconds of driving on either side of a normal label, so that a bump is not taken to last.
	aroundSeconds = 60
	// It leaves out every other event, and clearSeconds on either side, since a change begins before it shows.
	clearSeconds = 15
	// A fault is still caught if an event comes within laterSeconds of its end.
	laterSeconds = 5
)

// ErrNothingToTeach is for a lesson with no driving.
var ErrNothingToTeach = errors.New("there is nothing to teach: label an event that the model flags as normal")

// Course is a file's labels, and the way to read their logs.
type Course struct {
	labels  []Label
	options logs.Options
}

// Course reads the labels for teaching.
func (f File) Course(o logs.Options) (*Course, error) {
	labels, err := f.Read()
	if err != nil {
		return nil, err
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("%s: %w", f, ErrNothingToTeach)
	}
	return &Course{labels, o}, f.locate(labels)
}

// Logs lists those that have a label with the verdict.
func (c *Course) Logs(verdict string) (paths []string) {
	for _, l := range c.labels {
		if l.Verdict == verdict && !slices.Contains(paths, l.Log) {
			paths = append(paths, l.Log)
		}
	}
	return paths
}

func (c *Course) replay(model modelfile.File, path string) ([]*events.Run, error) {
	finder := events.NewFinder()
	if err := replay.New(model.Model, ood.DefaultOptions(), finder).Logs([]string{path}, model.Layout,
		c.options); err != nil {
		return nil, err
	}
	return finder.Finish()
}

// Lesson returns the driving in and around the normal labels that the model still flags, as a stream for each log.
func (c *Course) Lesson(model modelfile.File) (streams []ood.Stream, err error) {
	for _, path := range c.Logs(Normal) {
		runs, err := c.replay(model, path)
		if err != nil {
			return nil, err
		}
		teaches := func(run *events.Run) bool {
			taught, _ := c.sort(run.Name, runs)
			return taught != nil
		}
		if slices.ContainsFunc(runs, teaches) {
			streams = append(streams, ood.Stream{Name: path, Read: func(visit func(ood.Sample, bool)) error {
				return c.readLesson(model, path, runs, visit)
			}})
		}
	}
	return streams, nil
}

func (c *Course) readLesson(model modelfile.File, path string, runs []*events.Run, visit func(ood.Sample, bool)) error {
	var clock events.Clock
	var taught, doubted []events.Event
	first := true
	return logs.Stream([]string{path}, model.Layout, c.options, func(r *logs.Reading) error {
		if r.First {
			clock, first = events.Clock{}, true
			taught, doubted = c.sort(r.Run, runs)
		}
		now := clock.Advance(r.Time)
		near := func(seconds float64) func(events.Event) bool {
			return func(e events.Event) bool { return e.Overlaps(now-seconds, now+seconds) }
		}
		clearance := float64(clearSeconds)
		if slices.ContainsFunc(taught, near(2)) { // a person has seen that for themselves
			clearance = 0
		}
		if !slices.ContainsFunc(taught, near(aroundSeconds)) || slices.ContainsFunc(doubted, near(clearance)) {
			first = true
		} else if model.Layout.Log().NotFinite(&r.Sample) == "" {
			visit(r.Sample, first)
			first = false
		}
		return nil
	})
}

// sort returns the stretches of a run that are labelled normal, and those that are faults or that nobody has labelled.
func (c *Course) sort(name string, runs []*events.Run) (taught, doubted []events.Event) {
	for _, l := range c.labels {
		during := func(e events.Event) bool { return e.Overlaps(l.Start, l.End) }
		switch stretch := (events.Event{Start: l.Start, End: l.End}); {
		case l.Run() != name:
		case l.Verdict == Fault:
			doubted = append(doubted, stretch)
		case slices.ContainsFunc(eventsOf(runs, name), during):
			taught = append(taught, stretch)
		}
	}
	for _, e := range eventsOf(runs, name) {
		if Find(c.labels, name, e.Start, e.End) < 0 {
			doubted = append(doubted, e)
		}
	}
	return taught, doubted
}

func eventsOf(runs []*events.Run, name string) []events.Event {
	if k := slices.IndexFunc(runs, func(run *events.Run) bool { return run.Name == name }); k >= 0 {
		return runs[k].Events
	}
	return nil
}

// Retest counts the faults that a taught model catches. It fails if that misses one which the old model catches.
func (c *Course) Retest(old, taught modelfile.File) (caught int, err error) {
	var missed []error
	for _, path := range c.Logs(Fault) {
		before, err := c.replay(old, path)
		if err != nil {
			return 0, err
		}
		after, err := c.replay(taught, path)
		if err != nil {
			return 0, err
		}
		for _, l := range c.labels {
			during := func(e events.Event) bool { return e.Overlaps(l.Start, l.End+laterSeconds) }
			switch {
			case l.Log != path || l.Verdict != Fault:
			case slices.ContainsFunc(eventsOf(after, l.Run()), during):
				caught++
			case slices.ContainsFunc(eventsOf(before, l.Run()), during):
				missed = append(missed, fmt.Errorf("%s at %s", l.Run(), display.Seconds(l.Start)))
			}
		}
	}
	if missed != nil {
		return caught, fmt.Errorf("nothing was written, since the taught model would miss a fault that the old one "+
			"catches: %w",
			errors.Join(missed...))
	}
	return caught, nil
}
