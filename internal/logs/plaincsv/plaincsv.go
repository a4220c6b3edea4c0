// Package plaincsv names the columns of the plain CSV log, and writes it. It
// stands apart from the readers so that a node links no database or decompressor.
package plaincsv

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/ood-monitor/ood_monitor/internal/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The columns beside the features. A command's is the prefix and the feature.
const (
	Time          = "time"
	Episode       = "episode"
	Inhibit       = "inhibit"
	CommandPrefix = "cmd_"
)

// Write writes a log in the plain CSV format, with floats that read back
// exactly. Runs become episodes, numbered from 0. A row holds the command issued
// after its reading, so a run's first Command is lost, and its last is repeated.
func Write(w io.Writer, log ood.Log) error {
	commands := anySample(log, func(s ood.Sample) bool { return s.Command != nil })
	inhibits := anySample(log, func(s ood.Sample) bool { return s.Inhibited })
	var commanded []int
	row := append([]string{Time}, log.Features...)
	for i, name := range log.Features {
		if commands && signal.Axis(name) >= 0 {
			commanded, row = append(commanded, i), append(row, CommandPrefix+name)
		}
	}
	if inhibits {
		row = append(row, Inhibit)
	}
	out := csv.NewWriter(w)
	if err := out.Write(append(row, Episode)); err != nil {
		return err
	}
	for episode, run := range log.Runs {
		for k, s := range run.Samples {
			row = appendCells(row[:0], s, run.Samples[min(k+1, len(run.Samples)-1)].Command, commanded)
			if inhibits {
				row = append(row, boolCell(s.Inhibited))
			}
			if err := out.Write(append(row, strconv.Itoa(episode))); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

func appendCells(row []string, s ood.Sample, issued []float64, commanded []int) []string {
	row = append(row, strconv.FormatFloat(s.Time, 'f', -1, 64))
	for _, value := range s.Values {
		row = append(row, strconv.FormatFloat(value, 'g', -1, 64))
	}
	for _, i := range commanded {
		cell := ""
		if issued != nil {
			cell = strconv.FormatFloat(issued[i], 'g', -1, 64)
		}
		row = append(row, cell)
	}
	return row
}

func boolCell(set bool) string {
	if set {
		return "1"
	}
	return "0"
}

func anySample(log ood.Log, test func(ood.Sample) bool) bool {
	return slices.ContainsFunc(log.Runs, func(run ood.Run) bool { return slices.ContainsFunc(run.Samples, test) })
}
