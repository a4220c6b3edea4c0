// Package plaincsv names the columns of the plain CSV log, and writes it. It
// stands apart from the readers so that a node links no database or decompressor.
package plaincsv

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The columns beside the signals. A command's starts with signal.CommandPrefix.
const (
	Time    = "time"
	Episode = "episode"
	Inhibit = "inhibit"
	// Clock is the date and time of a reading, in RFC 3339.
	Clock = "clock"
	// These three hold ood.Sample's Unaligned, Mode and Checkpoint, in a black box.
	Unaligned  = "unaligned"
	Mode       = "told_mode"
	Checkpoint = "checkpoint"
	// These two hold the monitor's state unless it was normal, and its cause where that changed, in a journal.
	State = "monitor_state"
	Cause = "monitor_cause"
	// Simulated marks a simulator's log. Its cells are blank.
	Simulated = "simulated_by_oodctl"
)

// Others lists the columns beside Time, Episode and Inhibit that hold no signal.
func Others() []string { return []string{Clock, Unaligned, Mode, Checkpoint, State, Cause, Simulated} }

// Column is a further column, after the usual ones. Cell is given the number of a
// row, from 0.
type Column struct {
	Name string
	Cell func(row int) string
}

// DateLayout is that of the Clock column, in UTC.
const DateLayout = "2006-01-02T15:04:05.000Z"

// Dates returns the Clock column.
func Dates(clock []time.Time) Column {
	return Column{Clock, func(row int) string { return clock[row].UTC().Format(DateLayout) }}
}

// mark is a column that is written only where some sample has a use for it.
type mark struct {
	name string
	cell func(ood.Sample) string
}

func marks() []mark {
	return []mark{
		{Inhibit, func(s ood.Sample) string { return boolCell(s.Inhibited) }},
		{Unaligned, func(s ood.Sample) string { return boolCell(s.Unaligned) }},
		{Mode, func(s ood.Sample) string { return s.Mode }},
		{Checkpoint, func(s ood.Sample) string { return s.Checkpoint }},
	}
}

// Write writes a log in the plain CSV format, with floats that read back
// exactly. Runs become episodes, numbered from 0. A row holds the command issued
// after its reading, so a run's first Command is lost, and its last is repeated.
func Write(w io.Writer, log ood.Log, further ...Column) error {
	runs, err := log.Runs()
	if err != nil {
		return err
	}
	anySample := func(test func(ood.Sample) bool) bool {
		return slices.ContainsFunc(runs, func(run []ood.Sample) bool { return slices.ContainsFunc(run, test) })
	}
	used := slices.DeleteFunc(marks(), func(m mark) bool {
		return !anySample(func(s ood.Sample) bool { return m.cell(s) != m.cell(ood.Sample{}) })
	})
	var commanded []int
	row := append([]string{Time}, ood.Names(log.Signals)...)
	for i, of := range slices.Concat(log.Signals, log.Controls) {
		always := i >= len(log.Signals) || signal.IsStandard(of.Name)
		if anySample(func(s ood.Sample) bool { return s.Command != nil && (always || s.Command[i] != 0) }) {
			commanded, row = append(commanded, i), append(row, signal.CommandPrefix+signal.Commanded(of.Name))
		}
	}
	for _, m := range used {
		row = append(row, m.name)
	}
	row = append(row, Episode)
	for _, column := range further {
		row = append(row, column.Name)
	}
	out := csv.NewWriter(w)
	if err := out.Write(row); err != nil {
		return err
	}
	var rows int
	for episode, run := range runs {
		for k, s := range run {
			next := run[min(k+1, len(run)-1)]
			row = append(row[:0], strconv.FormatFloat(s.Time, 'f', -1, 64))
			for i := range s.Values {
				row = append(row, cell(s.Values, i))
			}
			for _, i := range commanded {
				row = append(row, cell(next.Command, i))
			}
			for _, m := range used {
				row = append(row, m.cell(s))
			}
			row = append(row, strconv.Itoa(episode))
			for _, column := range further {
				row = append(row, column.Cell(rows))
			}
			rows++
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
