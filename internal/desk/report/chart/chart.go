// Package chart draws the reports' charts with gonum/plot, as SVG to be placed
// inside an HTML page.
package chart

import (
	"fmt"
	"html/template"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Colour is an opaque colour as 0xRRGGBB.
type Colour uint32

// The palette. Red and green never mark the same kind of shape, for the sake of
// colour-blind readers.
const (
	Blue     Colour = 0x2563a8
	Red      Colour = 0xd03b2f
	Amber    Colour = 0xe09f1f
	Green    Colour = 0x4fae5a
	Violet   Colour = 0x8e5bb5
	Ink      Colour = 0x26303d
	Grey     Colour = 0x8b95a3
	Pale     Colour = 0xb4bcc7
	gridLine Colour = 0xeef0f3
)

// Series returns the colour of the i-th of several like things, from Blue.
func Series(i int) Colour {
	colours := [...]Colour{Blue, Amber, Green, Violet, 0xd9569b, 0x7a5230, 0x56b4e9, Ink}
	return colours[i%len(colours)]
}

// String returns the colour as CSS writes it.
func (c Colour) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

func (c Colour) faded(opacity float64) color.Color {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: uint8(255 * opacity)}
}

// Size is the extent of a chart in CSS pixels. A page may scale it.
type Size struct{ Width, Height vg.Length }

// The margins are fixed, so that charts of one width line up on a page.
const (
	leftMargin  = 58
	rightMargin = 16
	topMargin   = 7
	fontSize    = 12
)

// Layer is one kind of mark on a chart.
type Layer interface {
	plot.Plotter
	key() Key
}

// Key is an entry of a legend.
type Key struct {
	Label  string
	Colour Colour
	// Shape is line, dashed, dot, bar, band or ribbon.
	Shape string
}

// Chart is layers of marks on two axes, with the words that go around it.
type Chart struct {
	Title, Note string
	Size        Size
	X, Y        Axis
	Layers      []Layer
}

// Legend returns the keys of the layers that have a label.
func (c Chart) Legend() []Key {
	var keys []Key
	for _, layer := range c.Layers {
		if key := layer.key(); key.Label != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// SVG draws the chart, without its title, note and legend.
func (c Chart) SVG() (template.HTML, error) {
	p := plot.New()
	p.BackgroundColor = nil
	grid := plotter.NewGrid()
	grid.Horizontal = draw.LineStyle{Color: gridLine.faded(1), Width: 1}
	grid.Vertical = grid.Horizontal
	p.Add(grid)
	for _, layer := range c.Layers {
		p.Add(layer)
	}
	c.X.apply(&p.X, c.Size.Width/90)
	c.Y.apply(&p.Y, c.Size.Height/45)
	p.Y.Width, p.Y.Tick.Length, p.Y.Padding = 0, 0, 3

	canvas := vgsvg.New(c.Size.Width, c.Size.Height)
	whole := draw.New(canvas)
	data := p.DataCanvas(whole)
	p.Draw(draw.Crop(whole, leftMargin-data.Min.X, whole.Max.X-data.Max.X-rightMargin, 2, -topMargin))

	var document strings.Builder
	if _, err := canvas.WriteTo(&document); err != nil {
		return "", fmt.Errorf("drawing %q: %w", c.Title, err)
	}
	// An XML prolog has no place inside HTML. vgsvg has escaped all text.
	_, element, _ := strings.Cut(document.String(), "<svg")
	return template.HTML("<svg" + element), nil
}

func sans() font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize}
}
