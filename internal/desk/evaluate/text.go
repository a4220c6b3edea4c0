package evaluate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// String returns the result for a terminal.
func (r Result) String() string {
	var text strings.Builder
	for _, s := range append(r.sections(), r.histogramSection()) {
		fmt.Fprintf(&text, "%s\n%s\n", s.Title, s.Table)
	}
	fmt.Fprintf(&text, "%s.\n", r.verdict())
	for _, remark := range r.remarks() {
		fmt.Fprintln(&text, display.Printable(remark))
	}
	return text.String()
}

func (r Result) verdict() string {
	var parts []string
	if len(r.Shifted) > 0 {
		detection := r.detection()
		parts = append(parts, fmt.Sprintf("%s of %s", display.Count(detection.Count), display.Counted(detection.Of, "shifted run")))
	}
	if r.Nominal != nil {
		alarms := r.Nominal.FalseAlarms
		parts = append(parts, fmt.Sprintf("%s of %s", display.Count(alarms.Count), display.Counted(alarms.Of, "nominal run")))
	}
	return "Alarms in " + strings.Join(parts, " and in ")
}

// detection pools the shifted conditions.
func (r Result) detection() stats.Rate {
	var count, of int
	for _, s := range r.Shifted {
		count, of = count+s.Detection.Count, of+s.Detection.Of
	}
	return stats.NewRate(count, of)
}

// remarks says what the rates leave out.
func (r Result) remarks() []string {
	var remarks []string
	for _, s := range r.Shifted {
		if s.EarlyAlarms > 0 {
			remarks = append(remarks, fmt.Sprintf("%s: left out %s with a false alarm before the onset.", s.Name, display.Counted(s.EarlyAlarms, "run")))
		}
	}
	for _, c := range r.conditions() {
		if c.Idle > 0 {
			remarks = append(remarks, fmt.Sprintf("%s: left out %s with no driving to judge.", c.Name, display.Counted(c.Idle, "run")))
		}
		faulty := slices.DeleteFunc(slices.Clone(c.Runs), func(run Run) bool { return !run.Faulty })
		if len(faulty) > 0 {
			remarks = append(remarks, fmt.Sprintf("%s: input faults, which are no alarms, in %s, first %s; oodctl score names them.",
				c.Name, display.Counted(len(faulty), "run"), faulty[0].Name))
		}
	}
	return append(remarks, "Ranges are 95% intervals. An alarm says that the robot behaves unusually, not that it is about to fail.")
}

// histogramSection draws each histogram as a line of blocks, with a bar at the
// threshold.
func (r Result) histogramSection() section {
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	conditions := r.conditions()
	bins := conditions[0].Histogram
	table := display.NewTable(2, "condition", fmt.Sprintf("0 to %.3g, with | at the threshold of %.3g", bins.Width*float64(len(bins.Counts)), r.Threshold))
	for _, c := range conditions {
		var line strings.Builder
		tallest := slices.Max(c.Histogram.Counts)
		for i, count := range c.Histogram.Counts {
			if i == int(r.Threshold/bins.Width+0.5) {
				line.WriteByte('|')
			}
			// Rounding up keeps a single reading in sight.
			line.WriteRune(blocks[(count*(len(blocks)-1)+tallest-1)/tallest])
		}
		table.Rows = append(table.Rows, []string{c.Name, line.String()})
	}
	return section{"Scores", table}
}
