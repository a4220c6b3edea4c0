package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/ood-monitor/ood_monitor/internal/desk/report/chart"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/digest"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// maxRunMarks is the most run boundaries worth drawing. More are a blur.
	maxRunMarks = 40
	// maxLimits caps the chart of the evidence, which grows without bound
	// after an alarm and would hide how it got there.
	maxLimits = 3
	// usualReach, in typical deviations, keeps a brief drive on the scale of a log
	// that is mostly parked.
	usualReach = 100
)

// timeline is what the charts over time show.
type timeline struct {
	info      ood.Info
	span      chart.Range
	wall      chart.WallClock
	readings  int
	runStarts []float64

	evidence, score                                       digest.Trace
	alarmed, cautious, faulty, unfamiliar, ahead, noticed digest.Trace
	signals                                               []signalTraces
	controls, modes                                       []digest.Trace
}

type signalTraces struct{ measured, commanded, predicted, band digest.Trace }

func newTimeline(info ood.Info) *timeline {
	return &timeline{
		info: info, signals: make([]signalTraces, len(info.Signals)),
		controls: make([]digest.Trace, len(info.Controls)), modes: make([]digest.Trace, len(info.Modes)),
	}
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
	t.cautious.Add(time, level(r.cautious))
	t.ahead.Add(time, level(r.ahead))
	t.noticed.Add(time, level(r.noticed))
	for i := range t.signals {
		s, prediction, reach := &t.signals[i], entry(r.predictions, i), bandDeviations*entry(r.deviations, i)
		s.measured.Add(time, entry(r.values, i))
		s.commanded.Add(time, entry(r.commands, i))
		s.predicted.Add(time, prediction)
		s.band.AddRange(time, prediction-reach, prediction+reach)
	}
	for i := range t.controls {
		t.controls[i].Add(time, entry(r.commands, len(t.signals)+i))
	}
	for i, mode := range t.info.Modes {
		t.modes[i].Add(time, level(r.mode == mode))
	}
}

// entry returns a value, or a hole where there is none.
func entry(values []float64, i int) float64 {
	if i < len(values) {
		return values[i]
	}
	return math.NaN()
}

func level(raised bool) float64 {
	if raised {
		return 1
	}
	return 0
}

// layout is the room that charts have.
type layout struct {
	width vg.Length
	// stretches is how many a measured line is condensed to, and smooth one that
	// the model or the commands draw.
	stretches, smooth int
	timeLabel         string
}

// finish gives charts the time axis and the shading. The first names the
// shading for all, and the last the axis.
func (t *timeline) finish(l layout, charts ...chart.Chart) []chart.Chart {
	axis := t.wall.Axis(l.timeLabel, t.span, l.width)
	for i := range charts {
		c := &charts[i]
		c.Size.Width, c.X = l.width, axis
		c.Layers = append(t.backdrop(c.Y.Range, i == 0), c.Layers...)
		if i < len(charts)-1 {
			c.X.Label = ""
		} else {
			c.Size.Height += 16 // for the label
		}
	}
	return charts
}

// backdrop shades what the monitor said, and marks where runs start.
func (t *timeline) backdrop(y chart.Range, named bool) []chart.Layer {
	label := func(text string) string {
		if named {
			return text
		}
		return ""
	}
	starts := chart.Lines{Label: label("next run"), Colour: chart.Pale}
	if len(t.runStarts) <= maxRunMarks {
		for _, time := range t.runStarts {
			starts.Pieces = append(starts.Pieces, []chart.Point{{X: time, Y: y.Min}, {X: time, Y: y.Max}})
		}
	}
	return []chart.Layer{
		starts,
		chart.Bands{Label: label("unfamiliar"), Colour: chart.Grey, Spans: spans(&t.unfamiliar)},
		chart.Bands{Label: label("notice"), Colour: chart.Blue, Spans: spans(&t.noticed)},
		chart.Bands{Label: label("look-ahead"), Colour: chart.Violet, Spans: spans(&t.ahead)},
		chart.Bands{Label: label("caution"), Colour: chart.Brown, Spans: spans(&t.cautious)},
		chart.Bands{Label: label("alarm"), Colour: chart.Red, Spans: spans(&t.alarmed)},
		chart.Bands{Label: label("input fault"), Colour: chart.Amber, Spans: spans(&t.faulty)},
	}
}

func (t *timeline) rule(label string, y float64) chart.Lines {
	return chart.Rule(label, chart.Red, chart.Point{X: t.span.Min, Y: y}, chart.Point{X: t.span.Max, Y: y})
}

// deciding returns the charts of what can raise an alarm, and of the mode that
// it is judged by. The score is among them only with a severe score.
func (t *timeline) deciding(severeScore float64) []chart.Chart {
	charts := []chart.Chart{t.limitChart("Evidence", "what decides: a lasting change adds up", &t.evidence, "alarms above", 1)}
	if severeScore > 0 {
		charts = append(charts, t.limitChart("Score", "how far one reading is from its prediction", &t.score, "stops above", severeScore))
	}
	if len(t.modes) > 1 {
		charts = append(charts, t.modeChart())
	}
	return charts
}

func (t *timeline) limitChart(title, note string, trace *digest.Trace, effect string, limit float64) chart.Chart {
	lines := pieces(trace)
	y := chart.Range{Max: min(chart.Range{Max: 1.15 * limit}.With(heights(lines)...).Padded().Max, maxLimits*limit)}
	if y.Max == maxLimits*limit {
		note += fmt.Sprintf("; cut off at %g", y.Max)
	}
	return chart.Chart{
		Title: title, Note: note, Size: chart.Size{Height: 140}, Y: chart.Axis{Range: y},
		Layers: []chart.Layer{
			chart.Lines{Colour: chart.Ink, Pieces: lines, Capped: true},
			t.rule(fmt.Sprintf("%s %g", effect, limit), limit),
		},
	}
}

// modeChart gives each mode a lane, with a line while it is in force.
func (t *timeline) modeChart() chart.Chart {
	lanes := float64(len(t.modes))
	c := chart.Chart{
		Title: "Mode", Size: chart.Size{Height: vg.Length(36 + 10*lanes)},
		Y: chart.Axis{Range: chart.Range{Min: -lanes, Max: 1}, Ticks: []plot.Tick{}},
	}
	for i, mode := range t.info.Modes {
		c.Layers = append(c.Layers, chart.Lines{
			Label: mode, Colour: chart.Series(i),
			Pieces: column(spans(&t.modes[i]), func(s chart.Range) []chart.Point {
				return []chart.Point{{X: s.Min, Y: -float64(i)}, {X: s.Max, Y: -float64(i)}}
			}),
		})
	}
	return c
}

// signalChart draws a signal over its prediction and that one's band. The
// typical readings tell a glitch from what should set the scale.
func (t *timeline) signalChart(i int, l layout, typical []reading) chart.Chart {
	s, name := &t.signals[i], t.info.Signals[i].Name
	measured, commanded := pieces(s.measured.Within(l.stretches)), pieces(s.commanded.Within(l.smooth))
	predicted := pieces(s.predicted.Within(l.smooth))

	deviation := math.Sqrt(t.info.Covariance[i*len(t.signals)+i])
	fence := chart.Fence(column(typical, func(r reading) float64 { return entry(r.values, i) }), usualReach*deviation)
	expected := chart.Extent(heights(predicted), chart.Fence(heights(predicted), usualReach*deviation))
	if len(predicted) == 0 {
		expected = chart.Extent(heights(measured), fence)
	}
	expected = expected.With(expected.Min-bandDeviations*deviation, expected.Max+bandDeviations*deviation)
	y := expected.Reaching(heights(measured), fence.With(expected.Min, expected.Max))

	layers := []chart.Layer{chart.Ribbon{Label: "band", Colour: chart.Amber, Outlines: points(s.band.Within(l.smooth).Outlines())}}
	if slices.ContainsFunc(heights(commanded), func(u float64) bool { return u != 0 }) {
		y = y.Reaching(heights(commanded), fence)
		layers = append(layers, chart.Lines{Label: "commanded", Colour: chart.Green, Pieces: commanded, Capped: true})
	}
	y = y.Padded()
	prediction := chart.Lines{Label: "predicted", Colour: chart.Brown, Pieces: predicted, Capped: true}
	signal := chart.Lines{Label: "measured", Colour: chart.Blue, Pieces: measured}
	lines := []chart.Layer{prediction, signal}
	if signal.Dense(y) && !prediction.Dense(y) {
		slices.Reverse(lines) // Its noise would hide the prediction.
	}
	return chart.Chart{
		Title: name, Note: notes(t.info.Signals[i].Unit, offScale(y, measured)),
		Size: chart.Size{Height: 130}, Y: chart.Axis{Range: y}, Layers: append(layers, lines...),
	}
}

func (t *timeline) controlChart(i int, l layout) chart.Chart {
	name, commanded := ood.Names(t.info.Controls)[i], pieces(t.controls[i].Within(l.stretches))
	y := chart.Extent(heights(commanded), chart.Finite()).Padded()
	return chart.Chart{
		Title: name, Note: notes(t.info.Signals[i].Unit, offScale(y, commanded)),
		Size: chart.Size{Height: 130}, Y: chart.Axis{Range: y},
		Layers: []chart.Layer{chart.Lines{Label: "commanded", Colour: chart.Green, Pieces: commanded}},
	}
}

func notes(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

func pieces(trace *digest.Trace) [][]chart.Point { return points(trace.Lines()) }

func points(lines [][]digest.Point) [][]chart.Point {
	return column(lines, func(line []digest.Point) []chart.Point {
		return column(line, func(p digest.Point) chart.Point { return chart.Point{X: p.Time, Y: p.Value} })
	})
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
	return fmt.Sprintf("× is off the scale, as far as %.4g", farthest)
}
