package chart

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

const (
	// maxAnchors bounds the memory of a WallClock. With more breaks than pixels,
	// times of day say nothing.
	maxAnchors = 1000
	// tickRoom is the least distance between two labels, in pixels.
	tickRoom = 80
)

// WallClock maps positions on an axis of seconds to times of day, through the
// breaks where a pause was cut out. The zero value knows no times.
type WallClock struct {
	anchors []anchor
	lost    bool
}

// anchor says that the clock runs on from a time at a position.
type anchor struct {
	position float64
	time     time.Time
}

func (a anchor) at(position float64) time.Time {
	return a.time.Add(time.Duration((position - a.position) * float64(time.Second)))
}

// Set gives the time at a position, which must not decrease. One zero time
// leaves the whole axis without a clock.
func (w *WallClock) Set(position float64, t time.Time) {
	n := len(w.anchors)
	w.lost = w.lost || t.IsZero() || n > maxAnchors
	if !w.lost && (n == 0 || t.Sub(w.anchors[n-1].at(position)).Abs() > 100*time.Millisecond) {
		w.anchors = append(w.anchors, anchor{position, t.Local()})
	}
}

// Axis labels round times of day in the local zone, and gives the date where it
// changes. Without a clock it is the TimeAxis with the label.
func (w *WallClock) Axis(label string, seconds Range, width vg.Length) Axis {
	room := (seconds.Max - seconds.Min) * tickRoom / float64(width)
	if w.lost || len(w.anchors) == 0 || room == 0 {
		return TimeAxis(label, seconds)
	}
	step, format := clockStep(room)
	first := w.anchors[0].at(seconds.Min)
	axis := Axis{Range: seconds, Label: first.Format("time of day (MST), from 2006-01-02")}
	day, free := first.Format(time.DateOnly), math.Inf(-1)
	for i, a := range w.anchors {
		end := seconds.Max
		if i+1 < len(w.anchors) {
			end = w.anchors[i+1].position
		}
		// Steps count from local midnight, which Truncate alone would miss.
		_, offset := a.time.Zone()
		zone := time.Duration(offset) * time.Second
		from := max(a.position, seconds.Min)
		t := a.at(from).Add(zone + step - 1).Truncate(step).Add(-zone)
		if a.at(end).Before(t) {
			t = a.at(from) // A stretch with no round time is labelled at its start.
		}
		for ; !a.at(end).Before(t); t = t.Add(step) {
			position := a.position + t.Sub(a.time).Seconds()
			if position < free {
				continue
			}
			tick := plot.Tick{Value: position, Label: t.Format(format)}
			if date := t.Format(time.DateOnly); date != day {
				tick.Label, day = t.Format("Jan 2 ")+tick.Label, date
			}
			axis.Ticks, free = append(axis.Ticks, tick), position+room*0.999
		}
	}
	return axis
}

// clockStep returns a round step of at least some seconds, and its format.
func clockStep(seconds float64) (time.Duration, string) {
	steps := []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600}
	i, _ := slices.BinarySearch(steps, seconds)
	step := time.Duration(steps[min(i, len(steps)-1)]) * time.Second
	if step < time.Minute {
		return step, time.TimeOnly
	}
	return step, "15:04"
}
