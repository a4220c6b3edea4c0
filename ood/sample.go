package ood

import (
	"fmt"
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
	// Mode names the normal that the robot is in, or is "" where that is not known.
	Mode string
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
	indices := make([]int, len(features))
	for k, name := range features {
		if indices[k] = slices.Index(l.Features, name); indices[k] < 0 {
			return Log{}, fmt.Errorf("the log has %v, and no %s", l.Features, name)
		}
	}
	pick := func(all []float64) []float64 {
		if len(all) != len(l.Features) {
			return nil
		}
		picked := make([]float64, len(indices))
		for k, i := range indices {
			picked[k] = all[i]
		}
		return picked
	}
	selected := Log{Features: features, Signals: l.Signals.of(features)}
	for _, run := range l.Runs {
		run.Samples = slices.Clone(run.Samples)
		for k := range run.Samples {
			s := &run.Samples[k]
			s.Values, s.Command, s.Proposed = pick(s.Values), pick(s.Command), pick(s.Proposed)
		}
		selected.Runs = append(selected.Runs, run)
	}
	return selected, nil
}

// restCommand is the command, in m/s or rad/s, below which a base stands still.
// Smoothers and joysticks leave about this much instead of a clean zero.
const restCommand = 1e-3

// commanded reports whether a command asks for any motion.
func commanded(command []float64) bool {
	for _, u := range command {
		if u > restCommand || u < -restCommand {
			return true
		}
	}
	return false
}
