package fleet

import (
	_ "embed"
	"io"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/chart"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/page"
)

//go:embed fleet.html
var layout string

// A page draws the trend of every flagged robot, within these bounds.
const leastCharts, mostCharts = 6, 30

// WriteHTML writes the result as a page. modelName is the model's file.
func (r Result) WriteHTML(w io.Writer, modelName string) error {
	head := page.Head{Command: "oodctl fleet", Subtitle: modelName, Figures: r.figures()}
	head.Tone, head.Verdict, head.Details = r.verdict()
	var trends []chart.Chart
	for _, f := range r.Common {
		trends = append(trends, r.chart("The whole fleet", f))
	}
	drawn := r.where(func(s Standing) bool { return len(s.Trend) > 0 })
	for _, s := range drawn[:min(max(len(r.flagged()), leastCharts), mostCharts, len(drawn))] {
		trends = append(trends, r.chart(s.Name, s.Finding))
	}
	return page.Write(w, head, layout, struct {
		Trends []chart.Chart
		Robots display.Table
	}{trends, r.table(len(r.Robots))})
}

func (r Result) figures() []page.Figure {
	var logs, unreadable, alarms int
	var watched float64
	for _, s := range r.Robots {
		logs, unreadable, alarms, watched = logs+s.Logs, unreadable+len(s.Unreadable), alarms+s.Alarms, watched+s.Watched
	}
	figures := []page.Figure{
		{Label: "Stand out", Value: display.Count(len(r.flagged())), Detail: "of " + display.Counted(len(r.Robots), "robot")},
		{Label: "Alarms", Value: display.Count(alarms), Detail: "in " + display.Duration(watched) + " of watched driving"},
		{Label: "Logs", Value: display.Count(logs), Detail: display.Count(unreadable) + " unreadable"},
	}
	if r.Rollout != nil {
		figures = append(figures, page.Figure{
			Label: "Rollout", Value: string(r.Rollout.Decision), Detail: "the new policy is on " + display.Counted(r.Rollout.Canaries.Robots, "robot"),
		})
	}
	return figures
}

func (r Result) chart(title string, f Finding) chart.Chart {
	trend := points(f.Trend)
	var layers []chart.Layer
	var outline []chart.Point
	if f.spread != nil && len(f.spread.low) > 0 {
		outline = points(f.spread.low)
		slices.Reverse(outline)
		outline = append(outline, points(f.spread.high)...)
		layers = append(layers, chart.Ribbon{Label: "8 in 10 robots", Colour: chart.Pale, Outlines: [][]chart.Point{outline}})
	}
	if f.Fitted != nil {
		fitted := [][]chart.Point{points(f.Fitted)}
		layers = append(layers, chart.Lines{Label: "fitted change", Colour: chart.Red, Pieces: fitted, Capped: true})
	}
	x, y := chart.Range{Min: trend[0].X, Max: trend[0].X}, chart.Range{Min: -leastChange, Max: leastChange}
	for _, p := range slices.Concat(trend, outline) {
		x, y = x.With(p.X), y.With(p.Y)
	}
	return chart.Chart{
		Title: title, Note: f.Signal + " " + f.Measure + " " + f.change(), Size: chart.Size{Width: 490, Height: 200},
		X:      chart.Axis{Range: x.Padded(), Label: r.calendar.signalLabel()},
		Y:      chart.Axis{Range: y.Padded(), Label: f.Measure + " (%)", Unit: 0.01},
		Layers: append(layers, chart.Dots{Label: "measured", Colour: chart.Blue, Points: trend}),
	}
}

func points(values []Value) []chart.Point {
	all := make([]chart.Point, len(values))
	for i, v := range values {
		all[i] = chart.Point{X: float64(v.Period), Y: v.Value}
	}
	return all
}
