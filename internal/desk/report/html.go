package report

import (
	_ "embed"
	"fmt"
	"io"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/chart"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/page"
)

//go:embed report.html
var body string

//go:embed report.js
var script string

const (
	// pageRuns is the most runs that the page lists.
	pageRuns = 50
	// scatteredSignals are shown against the training ellipse.
	scatteredSignals = 6
	// halfWidth, in pixels, is what the page's style leaves each of two charts.
	halfWidth = 490
)

// section is charts under a heading.
type section struct {
	Title, Note string
	Charts      []chart.Chart
}

// WriteHTML ends the recording, and writes the page. The summary must be of the same readings, and
// modelName is the model's file.
func (r *Recorder) WriteHTML(w io.Writer, summary *Summary, modelName string) error {
	head := page.Head{
		Command: "oodctl score",
		Subtitle: fmt.Sprintf("%s: %s on %s, fitted to %s at %.3g Hz", modelName, r.info.Method,
			display.Counted(len(r.info.Signals), "signal"), display.Counted(r.info.Samples, "reading"), r.info.Rate),
		Figures: summary.figures(),
	}
	head.Tone, head.Verdict, head.Details = summary.verdict()
	ranked := r.ranked(summary)
	gallery, err := r.gallery(ranked)
	if err != nil {
		return err
	}
	head.Script = script
	return page.Write(w, head, body, map[string]any{
		"Gallery": gallery, "Signals": r.fitTable(ranked), "Runs": summary.tables(pageRuns), "Spread": r.spread(ranked),
	})
}

func (r *Recorder) spread(ranked []int) section {
	bins := r.scores.Bins()
	histogram := chart.Histogram(r.info.Threshold,
		chart.Bars{Colour: chart.Blue, Width: bins.Width, Heights: bins.Shares()})
	histogram.Title = "Scores"
	spread := section{
		Title: "Single readings against the training data",
		Note: "Some healthy readings lie outside the ellipse, at a score over the threshold: it is the evidence that " +
			"alarms. " +
			"A residual is a reading less its prediction. The score also counts the other signals, and each reading's " +
			"own uncertainty. " +
			fmt.Sprintf("Up to %s readings of each colour are drawn; × is off the scale.", display.Count(sampled)),
		Charts: append(r.scatters(ranked[:min(scatteredSignals, len(ranked))]), histogram),
	}
	for i := range spread.Charts {
		spread.Charts[i].Size = chart.Size{Width: halfWidth, Height: 320}
	}
	return spread
}
