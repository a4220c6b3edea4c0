package evaluate

import (
	_ "embed"
	"fmt"
	"io"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/chart"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/page"
)

//go:embed evaluation.html
var body string

// WriteHTML writes the result as a page. modelName is the model's file.
func (r Result) WriteHTML(w io.Writer, modelName string) error {
	head := page.Head{
		Command:  "oodctl evaluate",
		Subtitle: fmt.Sprintf("%s: %s on %s", modelName, r.Method, strings.Join(r.Signals, ", ")),
		Tone:     page.Neutral, Verdict: r.verdict(), Details: r.remarks(), Figures: r.figures(),
	}
	sections := r.sections()
	last := len(sections) - 1 // calibration, the detail that follows the charts
	return page.Write(w, head, body, struct {
		Before, After      []section
		Curves, Histograms []chart.Chart
	}{sections[:last], sections[last:], r.curves(), r.histograms()})
}

func (r Result) figures() []page.Figure {
	figure := func(label string, rate stats.Rate) page.Figure {
		if rate.Of == 0 {
			return page.Figure{Label: label, Value: "unknown", Detail: "no runs"}
		}
		return page.Figure{Label: label, Value: display.Percent(rate.Rate), Detail: fraction(rate)}
	}
	var figures []page.Figure
	if r.Nominal != nil {
		figures = append(figures, figure("False alarms", r.Nominal.FalseAlarms))
	}
	for _, s := range r.Shifted {
		figures = append(figures, figure("Detected: "+s.Name, s.Detection))
	}
	return figures
}

func (r Result) curves() []chart.Chart {
	if r.Nominal == nil {
		return nil
	}
	var charts []chart.Chart
	if len(r.Shifted) > 0 {
		if r.Sweep != nil {
			charts = append(charts, r.Sweep.chart())
		}
		charts = append(charts,
			r.rocChart("runs", "by peak evidence", func(s Shifted) *ROC { return s.RunROC }),
			r.rocChart("readings", "by score", func(s Shifted) *ROC { return s.ReadingROC }))
	}
	return append(charts, r.coverageChart())
}

// square returns a chart of one share against another, with its diagonal.
func square(title, note, x, y string) chart.Chart {
	return chart.Chart{
		Title: title, Note: note, Size: chart.Size{Width: 320, Height: 290},
		X: chart.PercentAxis(x, 1), Y: chart.PercentAxis(y, 1),
		Layers: []chart.Layer{chart.Rule("", chart.Grey, chart.Point{}, chart.Point{X: 1, Y: 1})},
	}
}

func (r Result) rocChart(of, by string, curve func(Shifted) *ROC) chart.Chart {
	c := square("ROC of "+of, by, "nominal "+of+" flagged", "shifted "+of+" flagged")
	for i, s := range r.Shifted {
		if roc := curve(s); roc != nil {
			c.Layers = append(c.Layers, chart.Lines{
				Label: fmt.Sprintf("%s %.3f", s.Name, roc.AUC), Colour: chart.Series(i + 1),
				Pieces: [][]chart.Point{chart.Points(roc.FPR, roc.TPR)}, Capped: true,
			})
		}
	}
	return c
}

func (r Result) coverageChart() chart.Chart {
	c := square("Coverage", "of nominal readings", "predicted interval", "readings inside")
	for i, signal := range r.Nominal.Calibration {
		line := []chart.Point{{}}
		for _, coverage := range signal.Coverage {
			line = append(line, chart.Point{X: coverage.Level, Y: coverage.Observed})
		}
		c.Layers = append(c.Layers, chart.Lines{Label: signal.Signal, Colour: chart.Series(i), Pieces: [][]chart.Point{line}})
	}
	return c
}

// histograms sets each shifted condition's scores beside the nominal ones.
func (r Result) histograms() []chart.Chart {
	bars := func(m Measures, colour chart.Colour) chart.Bars {
		return chart.Bars{Label: m.Name, Colour: colour, Width: m.Histogram.Width, Heights: m.Histogram.Shares()}
	}
	histogram := func(title string, series ...chart.Bars) chart.Chart {
		c := chart.Histogram(r.Threshold, series...)
		c.Title, c.Size = title, chart.Size{Width: 490, Height: 220}
		return c
	}
	var nominal []chart.Bars
	if r.Nominal != nil {
		nominal = []chart.Bars{bars(r.Nominal.Measures, chart.Series(0))}
	}
	if len(r.Shifted) == 0 {
		return []chart.Chart{histogram(r.Nominal.Name, nominal...)}
	}
	var charts []chart.Chart
	for i, s := range r.Shifted {
		charts = append(charts, histogram(s.Name, append(nominal, bars(s.Measures, chart.Series(i+1)))...))
	}
	return charts
}
