package chart

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// Range is a closed interval.
type Range struct{ Min, Max float64 }

// With returns the smallest range that holds r and the values.
func (r Range) With(values ...float64) Range {
	for _, value := range values {
		r = Range{min(r.Min, value), max(r.Max, value)}
	}
	return r
}

// Reaching returns r stretched to those of the values that fence holds.
func (r Range) Reaching(values []float64, fence Range) Range {
	for _, value := range values {
		if fence.Holds(value) {
			r = r.With(value)
		}
	}
	return r
}

// Holds reports whether value lies in r.
func (r Range) Holds(value float64) bool { return r.Min <= value && value <= r.Max }

// Padded returns r with a little room at each end, to keep marks off the edge.
func (r Range) Padded() Range {
	room := (r.Max - r.Min) * 0.06
	return Range{r.Min - room, r.Max + room}
}

func (r Range) clamp(value float64) float64 { return min(max(value, r.Min), r.Max) }

// Finite is the widest fence. Within it, the width of an axis cannot overflow.
func Finite() Range { return Range{-1e12, 1e12} }

// Fence returns the range beyond which a value is a glitch that would flatten
// the rest of a chart. It holds all but the outer 2% of the typical values, and
// as much again on each side, or margin if that is more. NaNs are ignored.
func Fence(typical []float64, margin float64) Range {
	sorted := slices.DeleteFunc(slices.Clone(typical), func(v float64) bool { return !Finite().Holds(v) })
	if len(sorted) == 0 {
		return Range{-margin, margin}
	}
	slices.Sort(sorted)
	trim := min(len(sorted)/50+1, (len(sorted)-1)/2)
	low, high := sorted[trim], sorted[len(sorted)-1-trim]
	margin = max(margin, high-low)
	return Range{low - margin, high + margin}
}

// Axis is a linear axis.
type Axis struct {
	Range
	Label string
	// Unit is the value that a tick labels as 1. Zero means 1.
	Unit float64
}

// PercentAxis returns an axis over shares from 0 to most, labelled in percent.
func PercentAxis(label string, most float64) Axis {
	return Axis{Range: Range{0, most}, Label: label + " (%)", Unit: 0.01}
}

func (a Axis) apply(to *plot.Axis, ticks vg.Length) {
	to.Min, to.Max = a.Min, a.Max
	// A range that is lost in rounding would have no ticks to count up to.
	if least := 1e-9 * max(1, math.Abs(a.Min)); a.Max-a.Min < least {
		to.Min, to.Max = a.Min-max(1, least), a.Max+max(1, least)
	}
	to.Padding = 0
	to.Color, to.Width = Grey.faded(1), 1
	to.Label.Text, to.Label.Padding = a.Label, 3
	to.Label.TextStyle.Font, to.Label.TextStyle.Color = sans(), Ink.faded(0.75)
	to.Tick.Label.Font, to.Tick.Label.Color = sans(), Ink.faded(0.75)
	to.Tick.Color, to.Tick.Width, to.Tick.Length = color.Transparent, 1, 5 // room, and no mark
	to.Tick.Marker = plot.ConstantTicks(a.ticks(Range{to.Min, to.Max}, max(float64(ticks), 3)))
}

// ticks returns about count ticks at multiples of 1, 2 or 5 times a power of
// ten. gonum's own give a wide chart three labels.
func (a Axis) ticks(over Range, count float64) []plot.Tick {
	unit := a.Unit
	if unit == 0 {
		unit = 1
	}
	rough := (over.Max - over.Min) / unit / count
	exponent := math.Floor(math.Log10(rough / 0.7))
	step := math.Pow(10, exponent)
	switch {
	case rough > 3.2*step:
		step *= 5
	case rough > 1.5*step:
		step *= 2
	}
	var ticks []plot.Tick
	for i := int64(math.Ceil(over.Min / unit / step)); float64(i)*step*unit <= over.Max+1e-9*step*unit; i++ {
		value := float64(i) * step
		ticks = append(ticks, plot.Tick{Value: value * unit, Label: strconv.FormatFloat(value, 'f', int(max(-exponent, 0)), 64)})
	}
	return ticks
}
