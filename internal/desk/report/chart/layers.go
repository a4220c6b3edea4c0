package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Point is a position in the units of a chart's axes.
type Point struct{ X, Y float64 }

// Points pairs xs with ys, of the same length.
func Points(xs, ys []float64) []Point {
	points := make([]Point, len(xs))
	for i := range points {
		points[i] = Point{xs[i], ys[i]}
	}
	return points
}

// area maps data to a canvas.
type area struct {
	draw.Canvas
	x, y Range
}

func areaOf(c draw.Canvas, p *plot.Plot) area {
	return area{c, Range{p.X.Min, p.X.Max}, Range{p.Y.Min, p.Y.Max}}
}

func (a area) holds(p Point) bool { return a.x.Holds(p.X) && a.y.Holds(p.Y) }

// at returns where p is drawn: on the edge, if it lies beyond. A tenth of a
// pixel is finer than a screen shows, and keeps the file short.
func (a area) at(p Point) vg.Point {
	round := func(l vg.Length) vg.Length { return vg.Length(math.Round(float64(l)*10) / 10) }
	return vg.Point{
		X: round(a.X((a.x.clamp(p.X) - a.x.Min) / (a.x.Max - a.x.Min))),
		Y: round(a.Y((a.y.clamp(p.Y) - a.y.Min) / (a.y.Max - a.y.Min))),
	}
}

func (a area) stroke(path vg.Path, style draw.LineStyle) {
	if len(path) > 0 {
		a.SetLineStyle(style)
		a.Stroke(path)
	}
}

func (a area) fill(path vg.Path, colour Colour, opacity float64) {
	if len(path) > 0 {
		a.SetColor(colour.faded(opacity))
		a.Fill(path)
	}
}

// markOffScale draws a cross on the edge for each point that lies beyond it.
func (a area) markOffScale(points []Point, colour Colour) {
	const arm = 3
	var path vg.Path
	marked := map[[2]int]bool{}
	for _, p := range points {
		at := a.at(p)
		cell := [2]int{int(at.X / (3 * arm)), int(at.Y / (3 * arm))}
		if a.holds(p) || marked[cell] {
			continue
		}
		marked[cell] = true
		for _, dy := range []vg.Length{arm, -arm} {
			path.Move(at.Add(vg.Point{X: -arm, Y: -dy}))
			path.Line(at.Add(vg.Point{X: arm, Y: dy}))
		}
	}
	a.stroke(path, draw.LineStyle{Color: colour.faded(1), Width: 1.5})
}

// Lines joins the points of each piece. A point off the scale is drawn on the
// edge, with a cross unless the lines are Capped.
type Lines struct {
	Label          string
	Colour         Colour
	Pieces         [][]Point
	Dashed, Capped bool
}

// Rule returns a dashed line between two points, to read values against.
func Rule(label string, colour Colour, from, to Point) Lines {
	return Lines{Label: label, Colour: colour, Pieces: [][]Point{{from, to}}, Dashed: true}
}

func (l Lines) key() Key {
	if len(l.Pieces) == 0 {
		return Key{}
	}
	if l.Dashed {
		return Key{l.Label, l.Colour, "dashed"}
	}
	return Key{l.Label, l.Colour, "line"}
}

// Plot implements plot.Plotter.
func (l Lines) Plot(c draw.Canvas, p *plot.Plot) {
	a := areaOf(c, p)
	var path vg.Path
	var all []Point
	for _, piece := range l.Pieces {
		path.Move(a.at(piece[0]))
		// The first point is repeated, so that a piece of one point is a dot.
		for _, point := range piece {
			path.Line(a.at(point))
		}
		all = append(all, piece...)
	}
	style := draw.LineStyle{Color: l.Colour.faded(1), Width: 1.5}
	if l.Dense(a.y) {
		// A dense line fills an area, through which what lies below must show.
		style.Color, style.Width = l.Colour.faded(0.75), 0.9
	}
	if l.Dashed {
		style.Dashes = []vg.Length{5, 4}
	}
	a.stroke(path, style)
	if !l.Capped {
		a.markOffScale(all, l.Colour)
	}
}

// denseTravel is the travel, in heights of its chart, from which a line is a blur.
const denseTravel = 40

// Dense reports whether the lines go up and down y so often that they fill it.
func (l Lines) Dense(y Range) bool {
	var travel float64
	for _, piece := range l.Pieces {
		for i := 1; i < len(piece); i++ {
			travel += math.Abs(y.clamp(piece[i].Y) - y.clamp(piece[i-1].Y))
		}
	}
	return travel > denseTravel*(y.Max-y.Min)
}

// Ribbon fills outlines, such as those of the band around a prediction.
type Ribbon struct {
	Label    string
	Colour   Colour
	Outlines [][]Point
}

func (r Ribbon) key() Key { return Key{r.Label, r.Colour, "ribbon"} }

// Plot implements plot.Plotter.
func (r Ribbon) Plot(c draw.Canvas, p *plot.Plot) {
	a := areaOf(c, p)
	var path vg.Path
	for _, outline := range r.Outlines {
		path.Move(a.at(outline[0]))
		for _, point := range outline[1:] {
			path.Line(a.at(point))
		}
		path.Close()
	}
	a.fill(path, r.Colour, 0.3)
}

// Dots marks points. One that is off the scale is a cross on the edge.
type Dots struct {
	Label  string
	Colour Colour
	Points []Point
}

func (d Dots) key() Key { return Key{d.Label, d.Colour, "dot"} }

// Plot implements plot.Plotter. The page's round line caps turn strokes of no
// length into dots, at a fifth of the bytes of circles.
func (d Dots) Plot(c draw.Canvas, p *plot.Plot) {
	a := areaOf(c, p)
	var path vg.Path
	for _, point := range d.Points {
		if a.holds(point) {
			path.Move(a.at(point))
			path.Close()
		}
	}
	style := draw.LineStyle{Color: d.Colour.faded(0.6), Width: 3}
	if len(d.Points) < 200 {
		style.Color, style.Width = d.Colour.faded(0.8), 4.5
	}
	a.stroke(path, style)
	a.markOffScale(d.Points, d.Colour)
}

// Bars are the bins of a histogram. Any bin above zero is high enough to see.
type Bars struct {
	Label       string
	Colour      Colour
	From, Width float64
	Heights     []float64
}

func (b Bars) key() Key { return Key{b.Label, b.Colour, "bar"} }

// Plot implements plot.Plotter.
func (b Bars) Plot(c draw.Canvas, p *plot.Plot) {
	const leastHeight, gap = 2, 0.8
	a := areaOf(c, p)
	var path vg.Path
	for i, height := range b.Heights {
		if height == 0 {
			continue
		}
		left := b.From + float64(i)*b.Width
		box := vg.Rectangle{Min: a.at(Point{left, 0}), Max: a.at(Point{left + b.Width, height})}
		box.Max.X -= gap
		box.Max.Y = max(box.Max.Y, box.Min.Y+leastHeight)
		path = append(path, box.Path()...)
	}
	a.fill(path, b.Colour, 0.7)
}

// Ellipse returns the outline of the points at a Mahalanobis distance from a
// centre, for variances xx and yy and a covariance xy.
func Ellipse(centre Point, xx, xy, yy, distance float64) []Point {
	const segments = 96
	// The Cholesky factor maps the unit circle to the ellipse at distance 1.
	l11 := math.Sqrt(xx)
	l21 := xy / l11
	l22 := math.Sqrt(max(yy-l21*l21, 0))
	outline := make([]Point, segments+1)
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / segments)
		outline[i] = Point{centre.X + distance*l11*cos, centre.Y + distance*(l21*cos+l22*sin)}
	}
	return outline
}
