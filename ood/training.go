package ood

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// constantSpread is the range within which a feature is constant. No sensor
// resolves less in any usual unit; only rounding does.
const constantSpread = 1e-9

var errEveryConstant = errors.New("every feature is constant: record a log in which the robot moves")

func droppedNotice(name string, value float64) string {
	return fmt.Sprintf("dropped %s: it is constant at %.3g", name, value)
}

// checkSample refuses what no method can fit.
func (l Log) checkSample(s Sample) error {
	n := len(l.Features)
	if len(s.Values) != n || (s.Command != nil && len(s.Command) != n) {
		return fmt.Errorf("%d values and %d commands for %d features", len(s.Values), len(s.Command), n)
	}
	if !finite(s.Time) {
		return fmt.Errorf("the time is not finite (%g)", s.Time)
	}
	for i, name := range l.Features {
		if !s.Inhibited && !finite(s.Values[i]) {
			return fmt.Errorf("%s is not finite (%g)", name, s.Values[i])
		}
	}
	return nil
}

// withCommands returns the log with a check that every reading has the same finite
// commands to offer as the first.
func (l Log) withCommands() Log {
	streams, controls := l.streams(), l.Signals.Controls()
	var once sync.Once
	var firstName string
	var firstHas bool
	check := func(name string, count int, s Sample) error {
		once.Do(func() { firstName, firstHas = name, s.Command != nil })
		notFinite := func(u float64) bool { return !finite(u) }
		switch i, j := slices.IndexFunc(s.Command, notFinite), slices.IndexFunc(s.Controls, notFinite); {
		case firstHas && s.Command == nil, len(s.Controls) != len(controls):
			return fmt.Errorf("%w: %s has none", ErrCommands, name)
		case !firstHas && s.Command != nil:
			return fmt.Errorf("%w: %s has none", ErrCommands, firstName)
		case i >= 0 && i < len(l.Features):
			return fmt.Errorf("%s, reading %d: the command for %s is not finite (%g)", name, count, l.Features[i], s.Command[i])
		case j >= 0:
			return fmt.Errorf("%s, reading %d: the command %s is not finite (%g)", name, count, controls[j], s.Controls[j])
		}
		return nil
	}
	l.Runs, l.Streams = nil, nil
	for _, stream := range streams {
		l.Streams = append(l.Streams, Stream{Name: stream.Name, Read: func(visit func(Sample, bool)) error {
			var bad error
			count := 0
			err := stream.Read(func(s Sample, first bool) {
				if count++; bad == nil && !s.Inhibited {
					bad = check(stream.Name, count, s)
				}
				if bad == nil {
					visit(s, first)
				}
			})
			return cmp.Or(err, bad)
		}})
	}
	return l
}

// held returns the log with every sample in Runs, and those that no inhibit masks.
func (l Log) held() (held Log, usable []Sample, err error) {
	held = Log{Features: l.Features, Signals: l.Signals}
	err = l.each(func(s Sample, at place) {
		if at.first {
			held.Runs = append(held.Runs, Run{})
		}
		run := &held.Runs[len(held.Runs)-1]
		run.Samples = append(run.Samples, s.clone())
		if !s.Inhibited {
			usable = append(usable, run.Samples[len(run.Samples)-1])
		}
	})
	return held, usable, err
}

// varying returns the features that change over samples, and a
// notice for each of the others.
func varying(features []string, samples []Sample) (kept []string, notices []string, err error) {
	for i, name := range features {
		low, high := math.Inf(1), math.Inf(-1)
		for _, s := range samples {
			low, high = min(low, s.Values[i]), max(high, s.Values[i])
		}
		if high-low > constantSpread {
			kept = append(kept, name)
		} else {
			notices = append(notices, droppedNotice(name, low))
		}
	}
	if len(kept) == 0 {
		return nil, nil, errEveryConstant
	}
	return kept, notices, nil
}
