package report

import (
	_ "embed"
	"fmt"
	"io"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/chart"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/page"
	"github.com/ood-monitor/ood_monitor/ood"
)

//go:embed report.html
var body string

const (
	// pageRuns is the most runs that the page lists.
	pageRuns = 50
	// closeUpZoom is how much a close-up must enlarge to be worth its room.
	closeUpZoom = 3
	// leadingSignals are drawn in full. The others are folded away, and smaller.
	leadingSignals = 4
	// scatteredSignals are shown against the training ellipse.
	scatteredSignals = 6
	// The widths, in pixels, that the page's style leaves a chart.
	fullWidth, halfWidth = 1000, 490
)

// section is charts under a heading.
type section struct {
	Title, Note string
	Charts      []chart.Chart
	Folded      []chart.Chart
}

// WriteHTML writes the page. The summary must be of the same readings, scored
// with these options, and modelName is the model's file.
func (r *Recorder) WriteHTML(w io.Writer, summary *Summary, options ood.Options, modelName string) error {
	head := page.Head{
		Command: "oodctl score",
		Subtitle: fmt.Sprintf("%s: %s on %s, fitted to %s at %.3g Hz", modelName, r.info.Method,
			display.Counted(len(r.info.Signals), "signal"), display.Counted(r.info.Samples, "reading"), r.info.Rate),
		Figures: summary.figures(),
	}
	head.Tone, head.Verdict, head.Details = summary.verdict()
	ranked := r.ranked(summary)
	return page.Write(w, head, body, struct {
		Timelines []section
		Signals   display.Table
		Runs      []display.Table
		Spread    section
	}{r.timelines(summary, ranked, options.SevereScore), r.fitTable(ranked), summary.tables(pageRuns), r.spread(ranked)})
}

func (r *Recorder) timelines(summary *Summary, ranked []int, severeScore float64) []section {
	leading, others := ranked[:min(leadingSignals, len(ranked))], ranked[min(leadingSignals, len(ranked)):]
	signals := func(t *timeline, l layout, names []int) []chart.Chart {
		return column(names, func(i int) chart.Chart { return t.signalChart(i, l, r.all.Items) })
	}
	stack := func(t *timeline, timeLabel string) []chart.Chart {
		l := layout{fullWidth, 1024, 512, timeLabel}
		return t.finish(l, append(t.deciding(severeScore), signals(t, l, leading)...)...)
	}

	var sections []section
	if near := r.closeUp.timeline; near != nil && closeUpZoom*near.readings <= r.whole.readings {
		run := Run{Name: r.closeUp.run, Start: r.closeUp.start}
		sections = append(sections, section{
			Title: "The first alarm", Note: run.place(r.closeUp.alarm) + ".", Charts: stack(near, "time since the run's first reading"),
		})
	}
	whole := section{Title: "The whole log", Charts: stack(r.whole, "time")}
	small := layout{halfWidth, 128, 128, "time"}
	whole.Folded = signals(r.whole, small, others)
	for i := range r.whole.controls {
		whole.Folded = append(whole.Folded, r.whole.controlChart(i, small))
	}
	whole.Folded = r.whole.finish(small, whole.Folded...)
	if len(summary.Runs) == 1 {
		whole.Note = "One run: " + summary.Runs[0].Name + "."
	} else {
		whole.Note = display.Counted(len(summary.Runs), "run") + ", end to end."
	}
	whole.Note += fmt.Sprintf(" A band reaches %d standard deviations from its prediction.", bandDeviations)
	if r.whole.score.Condensed() {
		whole.Note += " The lines join the lowest and highest reading of each stretch, so no spike is lost."
	}
	return append(sections, whole)
}

func (r *Recorder) spread(ranked []int) section {
	bins := r.scores.Bins()
	histogram := chart.Histogram(r.info.Threshold, chart.Bars{Colour: chart.Blue, Width: bins.Width, Heights: bins.Shares()})
	histogram.Title = "Scores"
	spread := section{
		Title: "Single readings against the training data",
		Note: "Some healthy readings lie outside the ellipse, at a score over the threshold: it is the evidence that alarms. " +
			"A residual is a reading less its prediction. The score also counts the other signals, and each reading's own uncertainty. " +
			fmt.Sprintf("Up to %s readings of each colour are drawn; × is off the scale.", display.Count(sampled)),
		Charts: append(r.scatters(ranked[:min(scatteredSignals, len(ranked))]), histogram),
	}
	for i := range spread.Charts {
		spread.Charts[i].Size = chart.Size{Width: halfWidth, Height: 320}
	}
	return spread
}
