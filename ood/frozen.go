package ood

import (
	"cmp"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
)

const (
	// A signal stood still in training if it kept a value for standSeconds, and over
	// standReadings, which is more than a duplicate or a rounded value does by chance.
	standSeconds  = 0.5
	standReadings = 3
	// It is frozen when it keeps one this many times as long. One that a monitor has never seen
	// change gets no such margin, or each restart would grant a frozen sensor its time anew.
	frozenFactor = 4
	// One that stands at this many times its size in training has saturated, which is a
	// true reading of a robot that has changed.
	saturatedFactor = 1.25
)

// stand times how long one signal has kept its value.
type stand struct {
	value    float64
	seconds  float64
	readings int
	// begun is set by the first reading, and lively by the first change.
	begun, lively bool
}

// step takes a reading, of which only so many seconds count.
func (s *stand) step(value, seconds float64) {
	if value != s.value || !s.begun {
		*s = stand{value: value, begun: true, lively: s.begun}
	} else if seconds > 0 {
		s.seconds += seconds
		s.readings++
	}
}

func (s *stand) outlasts(factor int) bool {
	return s.seconds >= float64(factor)*standSeconds && s.readings >= factor*standReadings
}

// stillness is what this stand would show of a signal in training.
func (s *stand) stillness() fitted.Stillness {
	switch {
	case !s.outlasts(1):
		return fitted.StillNowhere
	case s.value == 0:
		return fitted.StillAtZero
	}
	return fitted.StillAnywhere
}

// standstills finds where each signal of a log stood still.
type standstills struct {
	found  []fitted.Stillness
	stands []stand
	last   float64
}

func newStandstills(signals int) *standstills {
	nowhere := slices.Repeat([]fitted.Stillness{fitted.StillNowhere}, signals)
	return &standstills{found: nowhere, stands: make([]stand, signals)}
}

func (w *standstills) add(s Sample, at place) {
	dt := math.Abs(s.Time - w.last)
	w.last = s.Time
	if at.first || s.Inhibited {
		dt = 0
	}
	for i, value := range s.Values {
		w.stands[i].step(value, dt)
		w.found[i] = min(w.found[i], w.stands[i].stillness())
	}
}

// stillness reads the log, and returns where each signal stood still.
func (l Log) stillness() ([]fitted.Stillness, error) {
	w := newStandstills(len(l.Signals))
	return w.found, l.each(w.add)
}

// frost finds the signals that have stopped changing on a moving robot.
type frost struct {
	usual      []fitted.Stillness
	saturation []float64
	stands     []stand
}

func newFrost(m *model) frost {
	f := frost{stands: make([]stand, len(m.Signals))}
	for i, signal := range m.Signals {
		usual := fitted.StillAnywhere
		// One joint may rest while the others move.
		if i < len(m.Stillness) && signal.Kind != KindPosition {
			usual = m.Stillness[i]
		}
		saturation := cmp.Or(saturatedFactor*m.Scale(i), math.Inf(1))
		f.usual, f.saturation = append(f.usual, usual), append(f.saturation, saturation)
	}
	return f
}

// step takes a sample, and the seconds that the robot has moved since the last. It
// returns the first signal that is frozen, or -1.
func (f *frost) step(s *Sample, moved float64) (frozen int) {
	frozen = -1
	for i, value := range slices.Backward(s.Values) {
		stand := &f.stands[i]
		stand.step(value, moved)
		tooLong := stand.outlasts(frozenFactor) || !stand.lively && stand.outlasts(1)
		if tooLong && (s.Stuck || stand.stillness() < f.usual[i]) {
			frozen = i
		}
	}
	return frozen
}

// saturated reports whether a signal that stands still does so far beyond its size in training.
func (f *frost) saturated(s *Sample, signal int) bool {
	return !s.Stuck && math.Abs(s.Values[signal]) > f.saturation[signal]
}
