package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// longestLookahead, in seconds, bounds the work for one reading.
const longestLookahead = 10.0

// Envelope is a safe set of velocities. The monitor rolls its model forward
// under the policy's command, and asks for the fallback, without latching, from
// when the prediction leaves the set until it has stayed inside for a Horizon.
type Envelope struct {
	// Min and Max bound each feature. An infinite bound is no bound.
	Min, Max []float64
	// Horizon is how far to look, in seconds.
	Horizon float64
}

// lookahead watches an Envelope. A nil lookahead never warns.
type lookahead struct {
	detector *dynamicsDetector
	envelope Envelope
	steps    int
	causes   []string // by feature

	cause    string
	clearFor float64
}

func newLookahead(of detector, envelope *Envelope) (*lookahead, error) {
	if envelope == nil {
		return nil, nil
	}
	detector, ok := of.(*dynamicsDetector)
	if !ok {
		return nil, errors.New("the look-ahead needs a dynamics model")
	}
	features := detector.model.Features
	if len(envelope.Min) != len(features) || len(envelope.Max) != len(features) {
		return nil, fmt.Errorf("the envelope needs a min and a max for each of %v, and has %d and %d", features, len(envelope.Min), len(envelope.Max))
	}
	if !(envelope.Horizon > 0 && envelope.Horizon <= longestLookahead) {
		return nil, fmt.Errorf("the envelope's horizon must be above 0 and at most %g s, not %g", longestLookahead, envelope.Horizon)
	}
	l := &lookahead{
		detector: detector,
		envelope: Envelope{Min: slices.Clone(envelope.Min), Max: slices.Clone(envelope.Max), Horizon: envelope.Horizon},
		steps:    int(math.Ceil(envelope.Horizon * detector.model.Rate)),
	}
	for i, name := range features {
		if !(envelope.Min[i] < envelope.Max[i]) {
			return nil, fmt.Errorf("the envelope's min for %s must be below its max, not %g and %g", name, envelope.Min[i], envelope.Max[i])
		}
		l.causes = append(l.causes, name+" is predicted to leave the envelope")
	}
	return l, nil
}

func (l *lookahead) step(s *Sample, dt float64) {
	if l == nil {
		return
	}
	command := s.Proposed
	if command == nil {
		command = s.Command
	}
	normal := l.detector.current()
	for i := range l.causes {
		u := 0.0
		if command != nil {
			u = command[i]
		}
		if normal.Leaves(i, u, normal.Residuals[i].Average, l.steps, l.envelope.Min[i], l.envelope.Max[i]) {
			l.cause, l.clearFor = l.causes[i], 0
			return
		}
	}
	if l.clearFor += dt; l.clearFor >= l.envelope.Horizon {
		l.cause = ""
	}
}

// warning returns the cause of a hand-over, or "".
func (l *lookahead) warning() string {
	if l == nil {
		return ""
	}
	return l.cause
}
