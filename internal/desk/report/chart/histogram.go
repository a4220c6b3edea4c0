package chart

import (
	"fmt"
	"slices"
)

// Histogram returns a chart of the shares of scores in bins that start at zero
// and have one width, beside the threshold. The last bin holds all beyond it.
func Histogram(threshold float64, series ...Bars) Chart {
	var layers []Layer
	var tallest, reach float64
	for _, bars := range series {
		layers = append(layers, bars)
		tallest = max(tallest, slices.Max(bars.Heights))
		reach = max(reach, bars.From+bars.Width*float64(len(bars.Heights)))
	}
	top := max(1.08*tallest, 0.01)
	rule := Rule(fmt.Sprintf("threshold %.3g", threshold), Grey, Point{threshold, 0}, Point{threshold, top})
	return Chart{
		X:      Axis{Range: Range{0, reach}, Label: "score (the last bar holds all beyond it)"},
		Y:      PercentAxis("readings", top),
		Layers: append(layers, rule),
	}
}
