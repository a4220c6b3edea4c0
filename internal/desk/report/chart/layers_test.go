package chart

import (
	"math"
	"strings"
	"testing"
)

func TestEllipseLiesAtItsMahalanobisDistance(t *testing.T) {
	const xx, xy, yy = 4.0, -1.5, 1.0
	for _, p := range Ellipse(Point{1, 2}, xx, xy, yy, 3) {
		x, y := p.X-1, p.Y-2
		if d := math.Sqrt((yy*x*x - 2*xy*x*y + xx*y*y) / (xx*yy - xy*xy)); math.Abs(d-3) > 1e-9 {
			t.Fatalf("%v is at distance %g", p, d)
		}
	}
}

func TestPointOffTheScaleIsMarkedOnTheEdge(t *testing.T) {
	paths := func(y float64) int {
		svg, err := Chart{
			Size: Size{300, 200}, X: Axis{Range: Range{0, 2}}, Y: Axis{Range: Range{0, 1}},
			Layers: []Layer{Lines{Pieces: [][]Point{{{0, 0}, {1, y}, {2, 0}}}}},
		}.SVG()
		if err != nil || !strings.HasPrefix(string(svg), "<svg") || strings.Contains(string(svg), "e+") {
			t.Fatalf("error %v, drawing %s", err, svg)
		}
		return strings.Count(string(svg), "<path")
	}
	if plain, glitch := paths(1), paths(1e300); glitch != plain+1 {
		t.Errorf("%d paths with a glitch, %d without", glitch, plain)
	}
}
