package ood

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// From fastRate on, in Hz, readings are averaged in groups that come at about groupRate. A change shows
// no sooner in the single ones, and they would cost many times the work and the memory.
const fastRate, groupRate = 150, 50

// groupSize is the Group of a model whose log has this rate.
func groupSize(rate float64) int {
	if rate < fastRate {
		return 0
	}
	return int(math.Round(rate / groupRate))
}

// paced returns a copy of the model in which each group counts as one reading.
func (m *model) paced() *model {
	paced, size := *m, max(1, m.Group)
	paced.Rate, paced.Samples = m.Rate/float64(size), m.Samples/size
	return &paced
}

// unpaced is the inverse.
func (m *model) unpaced() *model {
	whole, size := *m, max(1, m.Group)
	whole.Rate, whole.Samples = m.Rate*float64(size), m.Samples*size
	return &whole
}

// group averages readings.
type group struct {
	size, count     int
	values, command []float64
	// A group has a mark if any of its readings has it, but it is stuck only if all are.
	inhibited, unaligned, unheard, stuck bool
	begun                                bool
}

func newGroup(size, signals, controls int) group {
	return group{size: size, values: make([]float64, signals), command: make([]float64, signals+controls)}
}

// restart lets the next reading pass by itself, so that a run has a verdict from its start.
func (g *group) restart() { g.count, g.begun = 0, false }

// add takes a well-formed sample. If that completes a group, it makes it the group's mean and reports true.
func (g *group) add(s *Sample) bool {
	if g.size <= 1 || !g.begun || !stats.AllFinite(s.Values) {
		g.count, g.begun = 0, true
		return true
	}
	if g.count == 0 {
		clear(g.values)
		clear(g.command)
		g.inhibited, g.unaligned, g.unheard, g.stuck = false, false, false, true
	}
	g.count++
	// A running mean of equal numbers is that very number, which keeps a held command from seeming to change.
	for _, pair := range [...][2][]float64{{g.values, s.Values}, {g.command, s.Command}} {
		for i, x := range pair[1] {
			pair[0][i] += (x - pair[0][i]) / float64(g.count)
		}
	}
	g.inhibited, g.unaligned = g.inhibited || s.Inhibited, g.unaligned || s.Unaligned
	g.unheard, g.stuck = g.unheard || s.Unheard, g.stuck && s.Stuck
	if g.count < g.size {
		return false
	}
	g.count, s.Values = 0, g.values
	if s.Command != nil {
		s.Command = g.command
	}
	s.Inhibited, s.Unaligned, s.Unheard, s.Stuck = g.inhibited, g.unaligned, g.unheard, g.stuck
	return true
}

// grouped returns the log as a model with that Group judges it.
func (l Log) grouped(size int) Log {
	if size <= 1 {
		return l
	}
	return l.through(func() func(*Sample, bool) bool {
		g := newGroup(size, len(l.Signals), len(l.Controls))
		return func(s *Sample, first bool) bool {
			if first {
				g.restart()
			}
			return l.check(s) != nil || g.add(s)
		}
	})
}
