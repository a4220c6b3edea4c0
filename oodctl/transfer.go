package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/schollz/progressbar/v3"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/lab/study/transfer"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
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
	if c.onTerminal() {
		terminal = c.err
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
	names := []string{"strategy"}
	for _, cell := range r.Strategies[0].Cells {
		names = append(names, fmt.Sprint("delay ", cell.Delay))
	}
	table := display.NewTable(len(names)+1, append(names, "FixTheRobot course")...)
	for _, row := range r.Strategies {
		cells := []string{string(row.Strategy)}
		for _, cell := range row.Cells {
			low, high := math.Floor(cell.Interval.Low), math.Ceil(cell.Interval.High)
			cells = append(cells, fmt.Sprintf("%3.0f (%.0f-%.0f)", cell.Mean, low, high))
		}
		table.Add(append(cells, cmp.Or(joined(row.Course, "/"), "-"))...)
	}
	c.printf("%v", table)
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
