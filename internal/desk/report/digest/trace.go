// Package digest condenses a stream of any length into something small enough
// to draw, in constant memory.
package digest

import (
	"math"
	"slices"
)

// maxBuckets gives a chart that is a thousand pixels wide one bucket for every
// pixel or two. It is even, so that buckets merge in pairs.
const maxBuckets = 1024

// Point is a value at a time.
type Point struct{ Time, Value float64 }

// Span is an interval of time.
type Span struct{ From, To float64 }

// bucket keeps the extremes of consecutive points. With no finite value in it,
// low stays above high.
type bucket struct {
	Span
	low, high Point
}

func (b *bucket) empty() bool { return b.low.Value > b.high.Value }

func (b *bucket) include(p Point) {
	if math.IsInf(p.Value, 0) {
		return
	}
	if p.Value < b.low.Value {
		b.low = p
	}
	if p.Value > b.high.Value {
		b.high = p
	}
}

// Trace is a time series that keeps the lowest and the highest point of each
// stretch, so that a single spike shows however long the series grows. The
// zero value is ready to use.
type Trace struct {
	buckets []bucket
	halved  uint // a full bucket holds 2^halved points
	room    int  // points that the last bucket can still take
}

// Add appends a point. Times must not decrease. A value that is not finite is
// a hole in the series.
func (t *Trace) Add(time, value float64) { t.AddRange(time, value, value) }

// AddRange appends the two edges of a band.
func (t *Trace) AddRange(time, low, high float64) {
	if t.room == 0 {
		t.open(time)
	}
	t.room--
	last := &t.buckets[len(t.buckets)-1]
	last.To = time
	last.include(Point{time, low})
	last.include(Point{time, high})
}

func (t *Trace) open(time float64) {
	if len(t.buckets) == maxBuckets {
		t.halve()
	}
	t.buckets = append(t.buckets, bucket{
		Span: Span{time, time},
		low:  Point{Value: math.Inf(1)},
		high: Point{Value: math.Inf(-1)},
	})
	t.room = 1 << t.halved
}

func (t *Trace) halve() {
	for i := range (len(t.buckets) + 1) / 2 {
		merged, next := t.buckets[2*i], t.buckets[min(2*i+1, len(t.buckets)-1)]
		merged.To = next.To
		merged.include(next.low)
		merged.include(next.high)
		t.buckets[i] = merged
	}
	t.buckets = t.buckets[:(len(t.buckets)+1)/2]
	t.halved++
}

// Within returns a copy to draw, of at most that many stretches.
func (t *Trace) Within(stretches int) *Trace {
	coarse := &Trace{buckets: slices.Clone(t.buckets), halved: t.halved}
	for len(coarse.buckets) > stretches {
		coarse.halve()
	}
	return coarse
}

// unbroken returns the buckets from hole to hole.
func (t *Trace) unbroken() [][]bucket {
	var pieces [][]bucket
	from := 0
	for i := 0; i <= len(t.buckets); i++ {
		if i == len(t.buckets) || t.buckets[i].empty() {
			if i > from {
				pieces = append(pieces, t.buckets[from:i])
			}
			from = i + 1
		}
	}
	return pieces
}

// Lines returns the kept points in order of time, as one line for each stretch
// between holes.
func (t *Trace) Lines() [][]Point {
	var lines [][]Point
	for _, piece := range t.unbroken() {
		var line []Point
		for _, b := range piece {
			if b.high.Time < b.low.Time {
				line = append(line, b.high, b.low)
			} else {
				line = append(line, b.low, b.high)
			}
		}
		lines = append(lines, slices.Compact(line))
	}
	return lines
}

// Outlines returns a polygon around the points of each stretch between holes:
// forward along the highest, and back along the lowest.
func (t *Trace) Outlines() [][]Point {
	var outlines [][]Point
	for _, piece := range t.unbroken() {
		outline := make([]Point, 2*len(piece))
		for i, b := range piece {
			middle := (b.From + b.To) / 2
			outline[i], outline[len(outline)-1-i] = Point{middle, b.high.Value}, Point{middle, b.low.Value}
		}
		outlines = append(outlines, outline)
	}
	return outlines
}

// Raised returns spans that cover every point above zero. Each lasts until the
// next point that is known not to be.
func (t *Trace) Raised() []Span {
	var spans []Span
	open := false
	for _, b := range t.buckets {
		raised := b.high.Value > 0
		switch {
		case raised && open:
			spans[len(spans)-1].To = b.To
		case raised:
			spans = append(spans, b.Span)
		case open:
			spans[len(spans)-1].To = b.From
		}
		open = raised
	}
	return spans
}

// Condensed reports whether points have been left out.
func (t *Trace) Condensed() bool { return t.halved > 0 }
