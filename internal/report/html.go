package report

import (
	_ "embed"
	"fmt"
	"io"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/display"
	"github.com/ood-monitor/ood_monitor/internal/report/chart"
	"github.com/ood-monitor/ood_monitor/internal/report/page"
	"github.com/ood-monitor/ood_monitor/ood"
)

//go:embed report.html
var body string

const (
	// pageRuns is the most runs that the page lists.
	pageRuns = 50
	// closeUpZoom is how much a close-up must enlarge to be worth its room.
	closeUpZoom = 3
)

// section is charts under a heading.
type section struct {
	Title, Note string
	Charts      []chart.Chart
}

// WriteHTML writes the page. The summary must be of the same readings, and
// modelName is the model's file.
func (r *Recorder) WriteHTML(w io.Writer, summary *Summary, modelName string) error {
	head := page.Head{
		Command: "oodctl score",
		Subtitle: fmt.Sprintf("%s: %s on %s, fitted to %s at %.3g Hz", modelName, r.info.Method,
			strings.Join(r.info.Features, ", "), display.Counted(r.info.Samples, "reading"), r.info.Rate),
		Figures: summary.figures(),
	}
	head.Tone, head.Verdict, head.Details = summary.verdict()
	return page.Write(w, head, body, struct {
		Timelines []section
		Spread    section
		Runs      []display.Table
	}{r.timelines(summary), r.spread(), summary.tables(pageRuns)})
}

func (r *Recorder) timelines(summary *Summary) []section {
	var sections []section
	if near := r.closeUp.timeline; near != nil && closeUpZoom*near.readings <= r.whole.readings {
		sections = append(sections, section{
			Title:  "The first alarm",
			Note:   fmt.Sprintf("%s, at %s.", r.closeUp.run, display.Seconds(r.closeUp.alarm)),
			Charts: near.charts(r.info, "time since the run's first reading", r.all.Items),
		})
	}
	whole := section{Title: "The whole log", Charts: r.whole.charts(r.info, "time", r.all.Items)}
	if len(summary.Runs) == 1 {
		whole.Note = "One run: " + summary.Runs[0].Name + "."
	} else {
		whole.Note = display.Counted(len(summary.Runs), "run") + ", end to end."
	}
	if r.whole.score.Condensed() {
		whole.Note += " The lines join the lowest and highest reading of each stretch, so no spike is lost."
	}
	return append(sections, whole)
}

func (r *Recorder) spread() section {
	bins := r.scores.Bins()
	histogram := chart.Histogram(r.info.Threshold, chart.Bars{Colour: chart.Blue, Width: bins.Width, Heights: bins.Shares()})
	histogram.Title = "Scores"
	spread := section{Title: "Against the training data", Charts: append(r.scatters(), histogram)}
	for i := range spread.Charts {
		spread.Charts[i].Size = chart.Size{Width: 490, Height: 320}
	}
	if r.info.Method != ood.MethodGaussian {
		spread.Note = "A residual is a reading less what the model predicted from the commands. " +
			"The ellipse is for typical driving, and the score allows for each reading's own uncertainty. "
	}
	if len(r.info.Features) > 2 {
		spread.Note += "A reading inside one ellipse can be over the threshold through its other features. "
	}
	spread.Note += fmt.Sprintf("Up to %s readings of each colour are drawn; × is off the scale.", display.Count(sampled))
	return spread
}
