package main

import (
	"fmt"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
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
	gaps := fmt.Sprintf("gaps > %g s", signal.DefaultTimeout.Seconds())
	table := display.NewTable(7, "topic", "type", "count", "rate (Hz)", gaps, "longest (s)", "means")
	fields := display.NewTable(3, "source", "mean", "unit")
	for _, t := range topics {
		rate, gaps, longest := "-", "-", "-"
		if t.Rate > 0 {
			rate, gaps, longest = fmt.Sprintf("%.1f", t.Rate), fmt.Sprint(t.Gaps), fmt.Sprintf("%.3f", t.LongestGap)
		}
		table.Add(t.Name, t.Type, fmt.Sprint(t.Count), rate, gaps, longest, describeValues(t))
		for _, f := range t.Fields {
			mean := "-"
			if f.Mean != nil {
				mean = fmt.Sprintf("%.6g", *f.Mean)
			}
			fields.Add(f.Source, mean, f.Unit)
		}
	}
	c.printf("%v", table)
	if cmd.Fields {
		c.printf("\n%v", fields)
	}
	return nil
}

// describeValues gives a topic's means that are not zero, and its bad messages.
func describeValues(t logs.TopicSummary) string {
	var parts []string
	for _, modelled := range signal.StandardNames() {
		if mean := t.Mean[modelled]; mean != 0 {
			parts = append(parts, fmt.Sprintf("%s %.4g", modelled, mean))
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
