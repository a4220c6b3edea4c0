package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// longestLookahead, in seconds, bounds the work for one reading.
const longestLookahead = 10.0

// lookahead rolls the model forward under the policy's command. It warns from when the prediction
// leaves the envelope until it has stayed inside for a horizon. A nil lookahead never warns.
type lookahead struct {
	detector  *dynamicsDetector
	low, high []float64
	horizon   float64
	steps     int
	causes    []Cause // by signal

	cause    Cause
	clearFor float64
}

func newLookahead(of detector, o Options) (*lookahead, error) {
	if !o.LooksAhead() {
		return nil, nil
	}
	detector, ok := of.(*dynamicsDetector)
	if !ok {
		return nil, errors.New("the look-ahead needs a dynamics model")
	}
	names, low, high := Names(detector.model.Signals), slices.Clone(o.EnvelopeMin), slices.Clone(o.EnvelopeMax)
	if len(low) != len(names) || len(high) != len(names) {
		return nil, fmt.Errorf("the envelope needs a min and a max for each of %v, and has %d and %d",
			names, len(low), len(high))
	}
	if !(o.EnvelopeHorizon > 0 && o.EnvelopeHorizon <= longestLookahead) {
		return nil, fmt.Errorf("the envelope's horizon must be above 0 and at most %g s, not %g",
			longestLookahead, o.EnvelopeHorizon)
	}
	l := &lookahead{detector: detector, low: low, high: high, horizon: o.EnvelopeHorizon}
	l.steps = int(math.Ceil(l.horizon * detector.model.Rate))
	for i, name := range names {
		if !(low[i] < high[i]) {
			return nil, fmt.Errorf("the envelope's min for %s must be below its max, not %g and %g", name, low[i], high[i])
		}
		l.causes = append(l.causes, Cause{Signal: name, Text: name + " is predicted to leave the envelope"})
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
		if normal.Leaves(i, u, normal.Residuals[i].Average, l.steps, l.low[i], l.high[i]) {
			l.cause, l.clearFor = l.causes[i], 0
			return
		}
	}
	l.clearFor += dt
	if l.clearFor >= l.horizon {
		l.cause = Cause{}
	}
}

// warning returns the cause of a hand-over, if there is one.
func (l *lookahead) warning() Cause {
	if l == nil {
		return Cause{}
	}
	return l.cause
}
