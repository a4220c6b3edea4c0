package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/display"
	"github.com/ood-monitor/ood_monitor/internal/report/chart"
	"github.com/ood-monitor/ood_monitor/internal/report/digest"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// pageWidth is the width in pixels that the page's style leaves a chart.
	pageWidth = 1000
	// maxRunMarks is the most run boundaries worth drawing. More are a blur.
	maxRunMarks = 40
	// maxEvidence caps the chart of the evidence, which grows without bound
	// after an alarm and would hide how it got there.
	maxEvidence = 3
	// velocityMargin, in m/s or rad/s, keeps a brief drive on the scale of a
	// log that is mostly parked.
	velocityMargin = 1
)

// timeline is what the charts over time show.
type timeline struct {
	span                        chart.Range
	readings                    int
	runStarts                   []float64
	score, evidence             digest.Trace
	alarmed, faulty, unfamiliar digest.Trace
	values, commands            []digest.Trace
}

func newTimeline(features int) *timeline {
	return &timeline{values: make([]digest.Trace, features), commands: make([]digest.Trace, features)}
}

func (t *timeline) add(time float64, r *reading) {
	if t.readings == 0 {
		t.span.Min = time
	}
	t.span.Max = time
	t.readings++
	t.score.Add(time, r.score)
	t.evidence.Add(time, r.evidence)
	t.alarmed.Add(time, level(r.alarmed))
	t.faulty.Add(time, level(r.faulty))
	t.unfamiliar.Add(time, level(r.unfamiliar))
	for i, value := range r.values {
		t.values[i].Add(time, value)
	}
	for i, command := range r.commands {
		t.commands[i].Add(time, command)
	}
}

func level(raised bool) float64 {
	if raised {
		return 1
	}
	return 0
}

// charts returns the score, the evidence and each feature over one time axis.
// The typical readings tell a glitch from what should set the scale.
func (t *timeline) charts(info ood.Info, timeLabel string, typical []reading) []chart.Chart {
	charts := []chart.Chart{t.scoreChart(info.Threshold, typical), t.evidenceChart(info.Method)}
	for i, feature := range info.Features {
		charts = append(charts, t.featureChart(i, feature, typical))
	}
	for i := range charts {
		c := &charts[i]
		c.Size.Width = pageWidth
		c.X = chart.TimeAxis(timeLabel, t.span)
		c.Layers = append(t.backdrop(c.Y.Range, i == 0), c.Layers...)
		if i < len(charts)-1 {
			c.X.Label = ""
		} else {
			c.Size.Height += 16 // for the label
		}
	}
	return charts
}

// backdrop shades alarms, faults and unfamiliar commands, and marks where runs
// start. One chart names them for all.
func (t *timeline) backdrop(y chart.Range, named bool) []chart.Layer {
	alarms := chart.Bands{Colour: chart.Red, Spans: spans(&t.alarmed)}
	faults := chart.Bands{Colour: chart.Amber, Spans: spans(&t.faulty)}
	unfamiliar := chart.Bands{Colour: chart.Grey, Spans: spans(&t.unfamiliar)}
	starts := chart.Lines{Colour: chart.Pale}
	if len(t.runStarts) <= maxRunMarks {
		for _, time := range t.runStarts {
			starts.Pieces = append(starts.Pieces, []chart.Point{{X: time, Y: y.Min}, {X: time, Y: y.Max}})
		}
	}
	if named {
		starts.Label, unfamiliar.Label, alarms.Label, faults.Label = "next run", "unfamiliar", "alarm", "input fault"
	}
	return []chart.Layer{starts, unfamiliar, alarms, faults}
}

func (t *timeline) rule(label string, y float64) chart.Lines {
	return chart.Rule(label, chart.Red, chart.Point{X: t.span.Min, Y: y}, chart.Point{X: t.span.Max, Y: y})
}

func (t *timeline) scoreChart(threshold float64, typical []reading) chart.Chart {
	scores := pieces(&t.score)
	fence := chart.Fence(column(typical, func(r reading) float64 { return r.score }), 3*threshold)
	top := chart.Range{Max: 1.2 * threshold}.Reaching(heights(scores), fence).Padded().Max
	y := chart.Range{Max: top}
	return chart.Chart{
		Title: "Score",
		Note:  "how far each reading is from what the model expects" + offScale(y, scores),
		Size:  chart.Size{Height: 150},
		Y:     chart.Axis{Range: y},
		Layers: []chart.Layer{
			chart.Lines{Colour: chart.Blue, Pieces: scores},
			t.rule(fmt.Sprintf("threshold %.3g", threshold), threshold),
		},
	}
}

func (t *timeline) evidenceChart(method string) chart.Chart {
	evidence := pieces(&t.evidence)
	y := chart.Range{Max: min(chart.Range{Max: 1.15}.With(heights(evidence)...).Padded().Max, maxEvidence)}
	note := "a lasting change adds up, even under the threshold"
	if method == ood.MethodGaussian {
		note = "how near the recent scores come to the alarm rule"
	}
	if y.Max == maxEvidence {
		note += fmt.Sprintf("; cut off at %d", maxEvidence)
	}
	return chart.Chart{
		Title: "Evidence",
		Note:  note,
		Size:  chart.Size{Height: 110},
		Y:     chart.Axis{Range: y},
		Layers: []chart.Layer{
			chart.Lines{Colour: chart.Ink, Pieces: evidence, Capped: true},
			t.rule("alarms above 1", 1),
		},
	}
}

func (t *timeline) featureChart(i int, feature string, typical []reading) chart.Chart {
	values, commands := pieces(&t.values[i]), pieces(&t.commands[i])
	both := slices.Concat(values, commands)
	fence := chart.Fence(column(typical, func(r reading) float64 { return r.values[i] }), velocityMargin)
	commanded := chart.Range{}.Reaching(heights(commands), chart.Fence(heights(commands), velocityMargin))
	y := commanded.Reaching(heights(values), fence.With(commanded.Min, commanded.Max)).Padded()
	layers := []chart.Layer{chart.Lines{Label: "measured", Colour: chart.Blue, Pieces: values}}
	if commanded != (chart.Range{}) {
		// A noisy velocity would hide its command, and a blur of commands the velocity.
		command := chart.Lines{Label: "commanded", Colour: chart.Green, Pieces: commands}
		if layers = append(layers, command); command.Dense(y) {
			slices.Reverse(layers)
		}
	}
	return chart.Chart{
		Title:  feature,
		Note:   display.Unit(feature) + offScale(y, both),
		Size:   chart.Size{Height: 120},
		Y:      chart.Axis{Range: y},
		Layers: layers,
	}
}

func pieces(trace *digest.Trace) [][]chart.Point {
	var all [][]chart.Point
	for _, line := range trace.Lines() {
		all = append(all, column(line, func(p digest.Point) chart.Point { return chart.Point{X: p.Time, Y: p.Value} }))
	}
	return all
}

func spans(trace *digest.Trace) []chart.Range {
	return column(trace.Raised(), func(s digest.Span) chart.Range { return chart.Range{Min: s.From, Max: s.To} })
}

func heights(lines [][]chart.Point) []float64 {
	return column(slices.Concat(lines...), func(p chart.Point) float64 { return p.Y })
}

func column[Row, Cell any](rows []Row, cell func(Row) Cell) []Cell {
	cells := make([]Cell, len(rows))
	for i, row := range rows {
		cells[i] = cell(row)
	}
	return cells
}

// offScale says how far the crosses on the edge of a chart really lie.
func offScale(y chart.Range, lines [][]chart.Point) string {
	var farthest float64
	for _, height := range heights(lines) {
		if !y.Holds(height) && math.Abs(height) > math.Abs(farthest) {
			farthest = height
		}
	}
	if farthest == 0 {
		return ""
	}
	return fmt.Sprintf("; × is off the scale, as far as %.4g", farthest)
}
