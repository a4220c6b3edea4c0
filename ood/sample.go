package ood

import (
	"fmt"
	"math"
	"slices"
)

// Sample is one reading of the robot's features. Every slice but Controls holds
// one entry per feature, in the order of the features of the log or model.
type Sample struct {
	// Time is in seconds, on any clock that advances with the readings.
	Time   float64
	Values []float64
	// Command is what the base was being told to do up to this reading, so a
	// robot without lag already shows it in Values. It is nil where commands
	// were not recorded, and zero for a feature that nobody commands.
	Command []float64
	// Proposed is what the policy asks for now, whether or not it is driving.
	// Only the look-ahead reads it, and takes Command where it is nil.
	Proposed []float64
	// Inhibited marks an e-stop or a dock: the reading is no evidence.
	Inhibited bool
	// Controls are the commands that belong to no one feature, in the order of
	// Signals.Controls.
	Controls []float64
	// Unaligned marks a reading whose commands are not known: it came late, or the
	// base holds a command that nobody heard. It is no evidence.
	Unaligned bool
	// Unheard says that no command has come yet, so that they are zero only if the robot is at rest.
	Unheard bool
	// Stuck says that the reading's message is the one before, stamp and all.
	Stuck bool
	// Trouble names the topic behind any of these marks, or a silent one, in words for a cause.
	Trouble string
	// Mode names the normal that the robot is in, or is "" where that is not known.
	Mode string
	// Checkpoint, in a black box, is what the live monitor remembered after this reading, from
	// Checkpoint.Encode. A monitor with the same model goes on from there.
	Checkpoint string
}

// Run is an unbroken series of samples. No state crosses from run to run.
type Run struct {
	Name    string
	Samples []Sample
}

// Stream is a recording that is read as often as needed, in place of being held.
type Stream struct {
	Name string
	// Read passes each sample to visit, which keeps none of its slices. First
	// marks the start of a run. Streams may be read at the same time.
	Read func(visit func(s Sample, first bool)) error
}

// Stream returns the run as a stream.
func (r Run) Stream() Stream {
	return Stream{Name: r.Name, Read: func(visit func(Sample, bool)) error {
		for k, s := range r.Samples {
			visit(s, k == 0)
		}
		return nil
	}}
}

// Log is recorded driving: Runs that are held in memory, and Streams that are not.
type Log struct {
	Features []string
	Runs     []Run
	Signals  Signals
	Streams  []Stream
}

// Select returns the log with only the given features, in their order, as a
// model that dropped some needs it. It shares what it need not copy.
func (l Log) Select(features []string) (Log, error) {
	if slices.Equal(features, l.Features) {
		return l, nil
	}
	indices, err := l.indices(features)
	if err != nil {
		return Log{}, err
	}
	selected := Log{Features: features, Signals: l.Signals.of(features)}
	for _, run := range l.Runs {
		run.Samples = slices.Clone(run.Samples)
		for k, s := range run.Samples {
			run.Samples[k] = s.pick(indices, len(l.Features), Sample{})
		}
		selected.Runs = append(selected.Runs, run)
	}
	for _, stream := range l.Streams {
		selected.Streams = append(selected.Streams, Stream{Name: stream.Name, Read: func(visit func(Sample, bool)) error {
			var picked Sample
			return stream.Read(func(s Sample, first bool) {
				picked = s.pick(indices, len(l.Features), picked)
				visit(picked, first)
			})
		}})
	}
	return selected, nil
}

// inMode returns the log's samples of one mode. Each stretch of them is a run.
func (l Log) inMode(mode string) Log {
	read := func(visit func(Sample, bool)) error {
		var follows bool
		return l.each(func(s Sample, at place) {
			if s.Mode == mode {
				visit(s, at.first || !follows)
			}
			follows = s.Mode == mode
		})
	}
	return Log{Features: l.Features, Signals: l.Signals, Streams: []Stream{{Name: mode, Read: read}}}
}

func (l Log) indices(features []string) ([]int, error) {
	indices := make([]int, len(features))
	for k, name := range features {
		if indices[k] = slices.Index(l.Features, name); indices[k] < 0 {
			return nil, fmt.Errorf("the log has %v, and no %s", l.Features, name)
		}
	}
	return indices, nil
}

// pick returns some of a sample's n features, in the slices of spare where they have room.
func (s Sample) pick(indices []int, n int, spare Sample) Sample {
	pick := func(all, picked []float64) []float64 {
		if len(all) != n {
			return nil
		}
		picked = slices.Grow(picked[:0], len(indices))
		for _, i := range indices {
			picked = append(picked, all[i])
		}
		return picked
	}
	s.Values, s.Command, s.Proposed = pick(s.Values, spare.Values), pick(s.Command, spare.Command), pick(s.Proposed, spare.Proposed)
	return s
}

// clone copies what a fit needs of a sample.
func (s Sample) clone() Sample {
	s.Values, s.Command, s.Controls, s.Proposed = slices.Clone(s.Values), slices.Clone(s.Command), slices.Clone(s.Controls), nil
	return s
}

func (s Sample) hasCommands() bool { return s.Command != nil || len(s.Controls) > 0 }

// commanded reports whether anything at all is asked of the robot, in any unit.
func (s Sample) commanded() bool {
	asks := func(u float64) bool { return math.Abs(u) > constantSpread }
	return slices.ContainsFunc(s.Command, asks) || slices.ContainsFunc(s.Controls, asks)
}

// told reports whether the robot is told to move.
func (s *Sample) told() bool { return commanded(s.Command) || commanded(s.Controls) }

// restCommand is the command, in m/s or rad/s, below which a base stands still.
// Smoothers and joysticks leave about this much instead of a clean zero.
const restCommand = 1e-3

// commanded reports whether a twist asks for any motion.
func commanded(command []float64) bool {
	return slices.ContainsFunc(command, func(u float64) bool { return math.Abs(u) > restCommand })
}
