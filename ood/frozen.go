package ood

import (
	"math"
	"slices"
)

// Stillness says where a feature stood still in training. Wherever it never did, a
// reading that stays the same on a moving robot comes from a frozen sensor.
type Stillness uint8

// The kinds of stillness. The zero value also stands for a feature of which nothing is known.
const (
	StillAnywhere Stillness = iota
	StillAtZero
	StillNowhere
)

const (
	// A feature stood still in training if it kept a value for standSeconds, and over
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

// stand times how long one feature has kept its value.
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

// stillness is what this stand would show of a feature in training.
func (s *stand) stillness() Stillness {
	switch {
	case !s.outlasts(1):
		return StillNowhere
	case s.value == 0:
		return StillAtZero
	}
	return StillAnywhere
}

// stillness reads the log, and returns where each of the given features stood still.
func (l Log) stillness(features []string) ([]Stillness, error) {
	l, err := l.Select(features)
	if err != nil {
		return nil, err
	}
	found := slices.Repeat([]Stillness{StillNowhere}, len(l.Features))
	stands := make([]stand, len(l.Features))
	var last float64
	err = l.each(func(s Sample, at place) {
		dt := math.Abs(s.Time - last)
		last = s.Time
		if at.first || s.Inhibited {
			dt = 0
		}
		for i, value := range s.Values {
			stands[i].step(value, dt)
			found[i] = min(found[i], stands[i].stillness())
		}
	})
	return found, err
}

// frost finds the features that have stopped changing on a moving robot.
type frost struct {
	usual      []Stillness
	saturation []float64
	stands     []stand
}

func newFrost(info Info) frost {
	f := frost{stands: make([]stand, len(info.Features))}
	for i, name := range info.Features {
		usual := StillAnywhere
		// One joint may rest while the others move.
		if i < len(info.Stillness) && !info.Signals.Find(name).isPosition() {
			usual = info.Stillness[i]
		}
		saturation := math.Inf(1)
		if info.Scales != nil && info.Scales[i] > 0 {
			saturation = saturatedFactor * info.Scales[i]
		}
		f.usual, f.saturation = append(f.usual, usual), append(f.saturation, saturation)
	}
	return f
}

// step takes a sample, and the seconds that the robot has moved since the last. It
// returns the first feature that is frozen, or -1.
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

// saturated reports whether a feature that stands still does so far beyond its size in training.
func (f *frost) saturated(s *Sample, feature int) bool {
	return !s.Stuck && math.Abs(s.Values[feature]) > f.saturation[feature]
}
