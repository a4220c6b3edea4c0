package ood

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Log is recorded driving.
type Log struct {
	// Signals are what the robot measures. Controls are the commands that belong to no one
	// of them, such as a throttle.
	Signals, Controls []Signal
	// Parameters names those that a simulator randomized, if the log comes from one.
	Parameters []string
	Streams    []Stream
}

// Stream is one recording, which a fit reads as often as it needs.
type Stream struct {
	Name string
	// Read passes each sample to visit, which keeps none of its slices. First marks the start
	// of a run: an unbroken series of samples. Streams may be read at the same time.
	Read func(visit func(s Sample, first bool)) error
}

// NewLog returns a log of runs that are in memory.
func NewLog(signals []Signal, runs ...[]Sample) Log {
	return Log{Signals: signals, Streams: []Stream{NewStream("the log", runs...)}}
}

// NewStream returns the stream of some runs that are held in memory.
func NewStream(name string, runs ...[]Sample) Stream {
	return Stream{Name: name, Read: func(visit func(Sample, bool)) error {
		for _, run := range runs {
			for k, s := range run {
				visit(s, k == 0)
			}
		}
		return nil
	}}
}

// Runs reads the whole log into memory.
func (l Log) Runs() (runs [][]Sample, err error) {
	for _, stream := range l.Streams {
		err := stream.Read(func(s Sample, first bool) {
			if first {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], s.Clone())
		})
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// Select returns the log with only the named signals, in that order, as a model that dropped some needs it.
func (l Log) Select(names []string) (Log, error) {
	all := Names(l.Signals)
	if slices.Equal(names, all) {
		return l, nil
	}
	selected, indices := l, make([]int, len(names))
	selected.Signals = nil
	for k, name := range names {
		indices[k] = slices.Index(all, name)
		if indices[k] < 0 {
			return Log{}, fmt.Errorf("the log has %v, and no %s", all, name)
		}
		selected.Signals = append(selected.Signals, l.Signals[indices[k]])
	}
	return selected.through(func() func(*Sample, bool) bool {
		var picked Sample
		return func(s *Sample, _ bool) bool {
			picked = s.pick(indices, len(all), picked)
			*s = picked
			return true
		}
	}), nil
}

// through returns the log as some filters change it. Each reading of a stream gets a new one, which
// reports whether to pass a sample on. It must pass the first of a run.
func (l Log) through(newFilter func() func(s *Sample, first bool) bool) Log {
	streams := l.Streams
	l.Streams = nil
	for _, stream := range streams {
		l.Streams = append(l.Streams, Stream{Name: stream.Name, Read: func(visit func(Sample, bool)) error {
			filter, sample := newFilter(), new(Sample)
			return stream.Read(func(s Sample, first bool) {
				if *sample = s; filter(sample, first) {
					visit(*sample, first)
				}
			})
		}})
	}
	return l
}

// pick returns some of a sample's n signals, and its controls. It uses the slices of spare where they have room.
func (s Sample) pick(indices []int, n int, spare Sample) Sample {
	pick := func(all, picked []float64) []float64 {
		if len(all) < n {
			return nil
		}
		picked = picked[:0]
		for _, i := range indices {
			picked = append(picked, all[i])
		}
		return append(picked, all[n:]...)
	}
	s.Values = pick(s.Values, spare.Values)
	s.Command, s.Proposed = pick(s.Command, spare.Command), pick(s.Proposed, spare.Proposed)
	return s
}

// keep returns some of the log's runs, as place numbers them, all in one mode.
func (l Log) keep(mode string, wanted func(run int) bool) Log {
	read := func(visit func(Sample, bool)) error {
		var kept bool
		return l.each(func(s Sample, at place) {
			if at.first {
				kept = wanted(at.run)
			}
			if s.Mode = mode; kept {
				visit(s, at.first)
			}
		})
	}
	return Log{Signals: l.Signals, Controls: l.Controls, Streams: []Stream{{Name: "the log", Read: read}}}
}

// place says where a sample stands in a log.
type place struct {
	// number counts the samples of the whole log, and run its runs.
	number, run int
	// first marks the start of a run, or of another mode.
	first  bool
	stream string
}

// each passes every sample of the log to visit, which keeps none of its slices. It
// fails on one that no method can fit, naming it.
func (l Log) each(visit func(Sample, place)) error {
	if len(l.Signals) == 0 {
		return errors.New("the log has no signals")
	}
	var at place
	var mode string
	for _, stream := range l.Streams {
		var bad error
		count, commands := 0, intent{positions: positions(l.Signals, l.Controls)}
		err := stream.Read(func(s Sample, first bool) {
			if bad != nil {
				return
			}
			count++
			if err := l.check(&s); err != nil {
				bad = fmt.Errorf("%s, reading %d: %w", stream.Name, count, err)
				return
			}
			at.first, at.stream = first || count == 1 || s.Mode != mode, stream.Name
			if at.first {
				at.run++
			}
			at.number, mode = at.number+1, s.Mode
			commands.observe(&s)
			visit(s, at)
		})
		if err := cmp.Or(err, bad); err != nil {
			return err
		}
	}
	return nil
}

func (l Log) check(s *Sample) error {
	n, controls := len(l.Signals), len(l.Controls)
	switch {
	case len(s.Values) != n || s.Command != nil && len(s.Command) != n+controls:
		return fmt.Errorf("%d values and %d commands for %d signals and %d controls",
			len(s.Values), len(s.Command), n, controls)
	case len(l.Parameters) > 0 && (len(s.Parameters) != len(l.Parameters) || !stats.AllFinite(s.Parameters)):
		return fmt.Errorf("the parameters are %v, and need a finite value for each of %v", s.Parameters, l.Parameters)
	case !stats.Finite(s.Time):
		return fmt.Errorf("the time is not finite (%g)", s.Time)
	case s.Inhibited || stats.AllFinite(s.Values) && stats.AllFinite(s.Command):
		return nil
	}
	return errors.New(l.NotFinite(s))
}

// NotFinite words the first number of a sample that is not finite, or returns "".
func (l Log) NotFinite(s *Sample) string {
	for i, value := range s.Values {
		if !stats.Finite(value) {
			return fmt.Sprintf("%s is not finite (%g)", l.Signals[i].Name, value)
		}
	}
	for i, u := range s.Command {
		if !stats.Finite(u) {
			return fmt.Sprintf("the command for %s is not finite (%g)", slices.Concat(l.Signals, l.Controls)[i].Name, u)
		}
	}
	return ""
}
