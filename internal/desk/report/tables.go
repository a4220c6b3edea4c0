package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
)

// tables lists at most limit runs. Several logs of episodes are also listed log
// by log, so that none drops out of sight behind another's runs.
func (s *Summary) tables(limit int) []display.Table {
	logs := s.byLog()
	tables := []display.Table{s.runTable(limit)}
	if len(logs) > 1 && len(logs) < len(s.Runs) && len(logs) <= limit {
		tables = append(tables, s.logTable(logs))
	}
	// The table of runs already shows one alarm in each.
	untold := func(r *Run) bool { return len(r.Events) > 1 || len(r.Events) == 1 && r.AlarmTime == nil }
	if len(s.runsWhere(untold)) > 0 {
		tables = append(tables, s.eventTable(limit))
	}
	return tables
}

// eventTable lists the first events, and counts the others.
func (s *Summary) eventTable(limit int) display.Table {
	table, more := display.NewTable(5, "run", "event", "start", "end", "cause"), 0
	for _, run := range s.Runs {
		for _, e := range run.Events {
			if len(table.Rows) >= limit {
				more++
				continue
			}
			table.Add(run.Name, e.Kind, display.Seconds(e.Start), display.Seconds(e.End), e.Cause)
		}
	}
	if more > 0 {
		table.Add("and "+display.Count(more)+" more", "", "", "", "--json lists them all")
	}
	return table
}

// episodes are the consecutive runs of one log.
type episodes struct {
	log     string
	runs    int
	alarmed []*Run
	Tally
}

// byLog groups the runs.
func (s *Summary) byLog() []episodes {
	var logs []episodes
	for i := range s.Runs {
		run := &s.Runs[i]
		if len(logs) == 0 || logs[len(logs)-1].log != run.Log {
			logs = append(logs, episodes{log: run.Log})
		}
		logs[len(logs)-1].add(run)
	}
	return logs
}

func (e *episodes) add(run *Run) {
	e.runs++
	if run.AlarmTime != nil {
		e.alarmed = append(e.alarmed, run)
	}
	e.Samples += run.Samples
	e.Scored += run.Scored
	e.PeakEvidence = max(e.PeakEvidence, run.PeakEvidence)
	e.Unfamiliar += run.Unfamiliar
	e.Driving += run.Driving
}

func (s *Summary) logTable(logs []episodes) display.Table {
	table := display.Table{Columns: append(tallyColumns("log"),
		display.Column{Name: "runs that alarm", Numeric: true}, display.Column{Name: "median alarm", Numeric: true})}
	for _, e := range logs {
		var median string
		if len(e.alarmed) > 0 {
			median = display.Seconds(medianAlarm(e.alarmed))
		}
		alarms := display.Count(len(e.alarmed)) + " of " + display.Count(e.runs)
		table.Rows = append(table.Rows, append(s.tallyCells(e.log, &e.Tally), alarms, median))
	}
	return table.WithoutBlankColumns()
}

func tallyColumns(name string) []display.Column {
	return []display.Column{
		{Name: name}, {Name: "readings", Numeric: true}, {Name: "driving", Numeric: true},
		{Name: "peak evidence", Numeric: true}, {Name: "unfamiliar", Numeric: true},
	}
}

func (s *Summary) tallyCells(name string, t *Tally) []string {
	var unfamiliar string
	if s.Total.Unfamiliar > 0 {
		unfamiliar = display.Percent(ratio(t.Unfamiliar, t.Samples))
	}
	return []string{name, display.Count(t.Samples), display.Duration(t.Driving), t.peak(), unfamiliar}
}

// runTable lists at most limit runs in their order, the eventful ones by
// preference.
func (s *Summary) runTable(limit int) display.Table {
	table := display.Table{Columns: append(tallyColumns("run"), []display.Column{
		{Name: "mode"}, {Name: "drift"}, {Name: "input faults"}, {Name: "alarm", Numeric: true}, {Name: "cause"},
	}...)}
	order := make([]int, len(s.Runs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.Runs[b].gravity(), s.Runs[a].gravity()) })
	shown := order[:min(limit, len(order))]
	slices.Sort(shown)
	for _, i := range shown {
		table.Rows = append(table.Rows, s.runRow(&s.Runs[i]))
	}
	if left := len(order) - len(shown); left > 0 {
		table.Note = fmt.Sprintf("and %s more, %s of them with an alarm; --json lists all",
			display.Count(left), display.Count(max(s.Alarms-limit, 0)))
	}
	return table.WithoutBlankColumns()
}

func (r *Run) gravity() int {
	switch {
	case r.AlarmTime != nil:
		return 2
	case r.FaultTime != nil || r.DriftTime != nil || r.AheadTime != nil || len(r.Notices) > 0 || r.Scored == 0:
		return 1
	}
	return 0
}

func (s *Summary) runRow(run *Run) []string {
	alarm := "none"
	if run.AlarmTime != nil {
		alarm = display.Seconds(*run.AlarmTime)
	}
	return append(s.tallyCells(run.Name, &run.Tally), run.Mode, s.largestDrift(run), listFaults(run.Faults), alarm, run.Cause)
}

func (s *Summary) largestDrift(run *Run) string {
	if len(run.Drift) == 0 {
		return ""
	}
	signal := slices.MaxFunc(s.Signals, func(a, b string) int {
		return cmp.Compare(math.Abs(run.Drift[a]), math.Abs(run.Drift[b]))
	})
	return fmt.Sprintf("%s %+.1f%%", signal, 100*run.Drift[signal])
}

func listFaults(faults map[string]int) string {
	return strings.Join(column(slices.Sorted(maps.Keys(faults)), func(name string) string {
		return fmt.Sprintf("%s (%s)", name, display.Counted(faults[name], "reading"))
	}), ", ")
}

func column[Row, Cell any](rows []Row, cell func(Row) Cell) []Cell {
	cells := make([]Cell, len(rows))
	for i, row := range rows {
		cells[i] = cell(row)
	}
	return cells
}
