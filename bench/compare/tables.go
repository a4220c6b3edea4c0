package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/desk/evaluate"
)

func printTable(out io.Writer, title string, rows [][]string) {
	fmt.Fprintf(out, "**%s**\n\n", title)
	for _, row := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, len(rows[0]))) {
		fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
	}
	fmt.Fprintln(out)
}

// headline returns the outcomes on the real robots, or all where there are none.
func headline(robots []robot, outcomes []outcome) []outcome {
	if n := slices.IndexFunc(robots, func(r robot) bool { return r.simulated }); n > 0 {
		return outcomes[:n]
	}
	return outcomes
}

func (s score) String() string {
	return fmt.Sprintf("%.0f%% (%.0f-%.0f), %d/%d", 100*s.caught, 100*s.interval.Low, 100*s.interval.High, s.falseAlarms.Count, s.falseAlarms.Of)
}

func (a alarms) String() string {
	text := fmt.Sprintf("%d/%d", len(a.delays), a.clips)
	if delay := evaluate.NewDelay(a.delays); delay != nil {
		text += fmt.Sprintf(" at %.1f s", delay.Median)
	}
	return text
}

func printTables(out io.Writer, robots []robot, detectors []detector) {
	ways := []struct {
		name     string
		outcomes func(detector) []outcome
	}{
		{"matched false alarms", func(d detector) []outcome { return d.matched }},
		{"set for 6 an hour", func(d detector) []outcome { return d.fitted }},
		{"default budget", func(d detector) []outcome { return d.cautious }},
	}
	summary := [][]string{{"detector"}}
	for _, d := range detectors {
		summary = append(summary, []string{d.name})
	}
	for _, way := range ways {
		summary[0] = append(summary[0], way.name)
		for i, d := range detectors {
			var cell string
			if outcomes := way.outcomes(d); outcomes != nil {
				cell = pool(headline(robots, outcomes)...).String()
			}
			summary[i+1] = append(summary[i+1], cell)
		}
	}
	printTable(out, "Changed clips caught (95% interval), and normal clips that alarm", summary)

	for _, way := range ways {
		having := slices.DeleteFunc(slices.Clone(detectors), func(d detector) bool { return way.outcomes(d) == nil })
		row := func(name string, cell func([]outcome) string) []string {
			cells := []string{name}
			for _, d := range having {
				cells = append(cells, cell(way.outcomes(d)))
			}
			return cells
		}
		rows := [][]string{{"robot and change"}}
		for _, d := range having {
			rows[0] = append(rows[0], d.name)
		}
		for i, r := range robots {
			rows = append(rows, row("**"+r.name+"**", func(o []outcome) string { return pool(o[i]).String() }))
			for k, shift := range r.shifts() {
				rows = append(rows, row(shift, func(o []outcome) string { return o[i][k+1].String() }))
			}
		}
		printTable(out, "Each change, with the median delay: "+way.name, rows)
	}
}
