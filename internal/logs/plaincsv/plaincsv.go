// Package plaincsv names the columns of the plain CSV log, and writes it. It
// stands apart from the readers so that a node links no database or decompressor.
package plaincsv

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The columns beside the features. A command's starts with signal.CommandPrefix.
const (
	Time    = "time"
	Episode = "episode"
	Inhibit = "inhibit"
	// Clock is the date and time of a reading, in RFC 3339.
	Clock = "clock"
)

// Write writes a log in the plain CSV format, with floats that read back
// exactly. Runs become episodes, numbered from 0. A row holds the command issued
// after its reading, so a run's first Command is lost, and its last is repeated.
func Write(w io.Writer, log ood.Log) error { return WriteWithClock(w, log, nil) }

// WriteWithClock is Write with a last column that dates each sample.
func WriteWithClock(w io.Writer, log ood.Log, clock []time.Time) error {
	inhibits := anySample(log, func(s ood.Sample) bool { return s.Inhibited })
	var commanded []int
	row := append([]string{Time}, log.Features...)
	for i, name := range log.Features {
		if anySample(log, func(s ood.Sample) bool { return s.Command != nil && (signal.Axis(name) >= 0 || s.Command[i] != 0) }) {
			commanded, row = append(commanded, i), append(row, signal.CommandPrefix+name)
		}
	}
	controls := log.Signals.Controls()
	for _, name := range controls {
		row = append(row, signal.CommandPrefix+signal.Commanded(name))
	}
	if inhibits {
		row = append(row, Inhibit)
	}
	if row = append(row, Episode); clock != nil {
		row = append(row, Clock)
	}
	out := csv.NewWriter(w)
	if err := out.Write(row); err != nil {
		return err
	}
	for episode, run := range log.Runs {
		for k, s := range run.Samples {
			next := run.Samples[min(k+1, len(run.Samples)-1)]
			row = append(row[:0], strconv.FormatFloat(s.Time, 'f', -1, 64))
			for i := range s.Values {
				row = append(row, cell(s.Values, i))
			}
			for _, i := range commanded {
				row = append(row, cell(next.Command, i))
			}
			for i := range controls {
				row = append(row, cell(next.Controls, i))
			}
			if inhibits {
				row = append(row, boolCell(s.Inhibited))
			}
			if row = append(row, strconv.Itoa(episode)); len(clock) > 0 {
				row, clock = append(row, clock[0].UTC().Format("2006-01-02T15:04:05.000Z")), clock[1:]
			}
			if err := out.Write(row); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

// cell is blank for a value that was not recorded.
func cell(values []float64, i int) string {
	if i >= len(values) {
		return ""
	}
	return strconv.FormatFloat(values[i], 'g', -1, 64)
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
