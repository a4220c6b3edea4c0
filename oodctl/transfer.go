package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/ood-monitor/ood_monitor/internal/lab/train"
	"github.com/ood-monitor/ood_monitor/internal/lab/transfer"
)

type transferCommand struct {
	Strategy []train.Strategy `enum:"nominal,randomize,calibrate,both,cvar,adversarial,spota" help:"Strategies to compare (default: all)."`
	Seeds    int              `default:"5" help:"Number of trainings for each strategy."`
	JSON     bool             `help:"Print the result as JSON."`
}

// transferResult is the output of transfer.
type transferResult struct {
	Episodes   int            `json:"episodes"`
	Seeds      int            `json:"seeds"`
	Strategies []transfer.Row `json:"strategies"`
}

func (cmd *transferCommand) Run(c *console) error {
	strategies := cmd.Strategy
	if len(strategies) == 0 {
		strategies = train.Strategies()
	}
	terminal := io.Discard
	if file, ok := c.err.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		terminal = file
	}
	bar := progressbar.NewOptions(len(strategies)*cmd.Seeds, progressbar.OptionSetWriter(terminal), progressbar.OptionClearOnFinish())
	result := transferResult{Episodes: transfer.Episodes, Seeds: cmd.Seeds}
	for _, strategy := range strategies {
		row, err := transfer.Measure(strategy, cmd.Seeds, func() { _ = bar.Add(1) })
		if err != nil {
			return err
		}
		result.Strategies = append(result.Strategies, row)
	}
	if cmd.JSON {
		return printJSON(c, result)
	}
	return result.print(c)
}

func (r transferResult) print(c *console) error {
	c.printf("Goals out of %d on the floor: the mean of %d seeds, and its 95%% interval.\n\n", r.Episodes, r.Seeds)
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "strategy")
	for _, cell := range r.Strategies[0].Cells {
		fmt.Fprintf(table, "\tdelay %d", cell.Delay)
	}
	fmt.Fprintln(table, "\tFixTheRobot course")
	for _, row := range r.Strategies {
		fmt.Fprint(table, row.Strategy)
		for _, cell := range row.Cells {
			fmt.Fprintf(table, "\t%3.0f (%.0f-%.0f)", cell.Mean, math.Floor(cell.Interval.Low), math.Ceil(cell.Interval.High))
		}
		course := "-"
		if row.Course != nil {
			course = joined(row.Course, "/")
		}
		fmt.Fprintf(table, "\t%s\n", course)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	c.printf("\nDifferences inside the intervals are noise. Level with the best, but for noise:\n")
	for delay := 1; delay <= transfer.MaxDelay; delay++ {
		c.printf("  delay %d: %s\n", delay, joined(transfer.Leaders(r.Strategies, delay), ", "))
	}
	return nil
}

func joined[T int | train.Strategy](items []T, separator string) string {
	var words []string
	for _, item := range items {
		words = append(words, fmt.Sprint(item))
	}
	return strings.Join(words, separator)
}
