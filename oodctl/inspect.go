package main

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
)

type inspectCommand struct {
	Log    string `arg:"" help:"A bag (its folder or a file), a CSV file or a folder of them."`
	Fields bool   `help:"List every numeric field, as a source for --signal."`
	JSON   bool   `help:"Print the result as JSON."`
	CSVFlags
}

func (cmd *inspectCommand) Run(c *console) error {
	o := cmd.options(c)
	o.Fields = cmd.Fields
	topics, err := logs.Inspect(cmd.Log, o)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, struct {
			Topics []logs.TopicSummary `json:"topics"`
		}{topics})
	}
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "topic\ttype\tcount\trate (Hz)\tgaps > %g s\tlongest (s)\tmeans\n", signal.DefaultTimeout.Seconds())
	for _, t := range topics {
		timing := "-\t-\t-"
		if t.Rate > 0 {
			timing = fmt.Sprintf("%.1f\t%d\t%.3f", t.Rate, t.Gaps, t.LongestGap)
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", printable(t.Name), printable(t.Type), t.Count, timing, describeValues(t))
	}
	if cmd.Fields {
		fmt.Fprint(table, "\nsource\tmean\tunit\n")
	}
	for _, t := range topics {
		for _, f := range t.Fields {
			mean := "-"
			if f.Mean != nil {
				mean = fmt.Sprintf("%.6g", *f.Mean)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", printable(f.Source), mean, printable(f.Unit))
		}
	}
	return table.Flush()
}

// describeValues gives a topic's means that are not zero, and its bad messages.
func describeValues(t logs.TopicSummary) string {
	var parts []string
	for _, axis := range signal.Axes() {
		if mean := t.Mean[axis]; mean != 0 {
			parts = append(parts, fmt.Sprintf("%s %.4g", axis, mean))
		}
	}
	if len(parts) == 0 && len(t.Mean) > 0 {
		parts = append(parts, "all 0")
	}
	if t.NotFinite > 0 {
		parts = append(parts, fmt.Sprintf("%d not finite", t.NotFinite))
	}
	if t.Malformed > 0 {
		parts = append(parts, fmt.Sprintf("%d malformed", t.Malformed))
	}
	return strings.Join(parts, ", ")
}

// printable escapes what a damaged name could do to a table or a terminal.
func printable(name string) string { return strings.Trim(strconv.Quote(name), `"`) }
