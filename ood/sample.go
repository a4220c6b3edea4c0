package ood

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

// restCommand is the size below which a command asks for no motion. It is in the command's own
// unit. Smoothers and joysticks leave about this much instead of a clean zero.
const restCommand = 1e-3

// Sample is one reading of a robot.
type Sample struct {
	// Time is in seconds, on any clock that advances with the readings.
	Time float64
	// Values has an entry for each signal, in the order of the log or the model.
	Values []float64
	// Command is what the robot was being told up to this reading, so a robot without lag
	// already shows it in Values. It has an entry for each signal, which is zero if nobody
	// commands that one, and then one for each control. It is nil where commands were not recorded.
	Command []float64
	// Proposed is what the policy now asks of each signal, whether or not it is driving.
	// Only the look-ahead reads it, and takes Command where it is nil.
	Proposed []float64
	// Inhibited marks an e-stop or a dock: the reading is no evidence.
	Inhibited bool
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
	// Parameters holds the true value of each of Log.Parameters in this episode. Only a fit reads it.
	Parameters []float64
	// Checkpoint, in a black box, is what the live monitor remembered after this reading.
	// A monitor with the same model goes on from there.
	Checkpoint string

	// demand is the size of the largest command. A position counts as infinite when it changes,
	// and otherwise not at all.
	demand float64
}

// Clone returns a sample that shares no memory with s.
func (s Sample) Clone() Sample {
	s.Values = slices.Clone(s.Values)
	s.Command, s.Proposed = slices.Clone(s.Command), slices.Clone(s.Proposed)
	return s
}

// told reports whether the robot is told to move.
func (s *Sample) told() bool { return s.demand > restCommand }

// idle reports whether there are commands, and they ask for nothing at all.
func (s *Sample) idle() bool { return s.Command != nil && s.demand <= constantSpread }

func (s *Sample) reading() predict.Reading {
	return predict.Reading{Values: s.Values, Command: s.Command, Steered: math.IsInf(s.demand, 1)}
}

// intent finds each sample's demand.
type intent struct {
	positions []bool
	last      []float64
}

func (n *intent) observe(s *Sample) {
	s.demand = 0
	for i, u := range s.Command {
		if !n.positions[i] {
			s.demand = max(s.demand, math.Abs(u))
		} else if len(n.last) > 0 && u != n.last[i] {
			s.demand = math.Inf(1)
		}
	}
	n.last = append(n.last[:0], s.Command...)
}
