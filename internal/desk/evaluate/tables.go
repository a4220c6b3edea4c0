package evaluate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// misjudgedRuns is the most wrongly judged runs that are listed for a person.
const misjudgedRuns = 8

// section is a table under a heading.
type section struct {
	Title string
	Table display.Table
}

// fraction writes a rate as "3/200 (0.5-4.3%)".
func fraction(r stats.Rate) string {
	if r.Of == 0 {
		return "0/0"
	}
	return fmt.Sprintf("%d/%d (%.1f-%.1f%%)", r.Count, r.Of, 100*r.Interval.Low, 100*r.Interval.High)
}

func (r Result) conditions() []Measures {
	var all []Measures
	if r.Nominal != nil {
		all = append(all, r.Nominal.Measures)
	}
	for _, s := range r.Shifted {
		all = append(all, s.Measures)
	}
	return all
}

// sections returns the tables that have something to say.
func (r Result) sections() []section {
	all := []section{
		{"False alarms", r.falseAlarmTable()},
		{"Detection", r.detectionTable()},
		{"Runs that alarm, by the evidence that it takes", r.Sweep.table()},
		{"Episodes without the monitor and with it, on the same noise", r.outcomeTable()},
		{"Misjudged runs", r.misjudgedTable()},
		{"Calibration of the predictions", r.calibrationTable()},
	}
	for i := range all {
		all[i].Table = all[i].Table.WithoutBlankColumns()
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.Table.Rows) == 0 })
}

func (r Result) falseAlarmTable() display.Table {
	table := display.NewTable(1, "condition", "runs flagged", "runs that alarm", "driving", "alarms an hour")
	if n := r.Nominal; n != nil {
		perHour := fmt.Sprintf("%s (%s-%s)", display.Quantity(n.PerHour, ""),
			display.Quantity(n.PerHourInterval.Low, ""), display.Quantity(n.PerHourInterval.High, ""))
		table.Add(n.Name, fraction(n.Flagged), fraction(n.FalseAlarms), display.Duration(n.DrivingTime), perHour)
	}
	return table
}

func (r Result) detectionTable() display.Table {
	table := display.NewTable(1, "condition", "flagged", "runs that alarm", "before onset", "median delay", "longest",
		"AUC of runs", "of readings")
	for _, s := range r.Shifted {
		var early, median, longest, runs, readings string
		if s.Onset > 0 {
			early = display.Count(s.EarlyAlarms)
		}
		if d := s.Delay; d != nil {
			median, longest = display.Seconds(d.Median), display.Seconds(d.Longest)
			if d.Interval != nil {
				median += fmt.Sprintf(" (%.2f-%.2f)", d.Interval.Low, d.Interval.High)
			}
		}
		if s.RunROC != nil {
			runs = fmt.Sprintf("%.3f", s.RunROC.AUC)
		}
		if s.ReadingROC != nil {
			readings = fmt.Sprintf("%.3f", s.ReadingROC.AUC)
		}
		table.Add(s.Name, fraction(s.Flagged), fraction(s.Detection), early, median, longest, runs, readings)
	}
	return table
}

func (r Result) outcomeTable() display.Table {
	table := display.NewTable(1, "world", "goals without", "goals with", "crashes avoided", "caused", "steps lost")
	for _, c := range r.conditions() {
		o := c.Outcomes
		if o == nil {
			continue
		}
		var lost string
		if o.StepsLost != nil {
			lost = strings.Replace(fmt.Sprintf("%.1f", *o.StepsLost), "-0.0", "0.0", 1)
		}
		if o.StepsLostInterval != nil {
			lost += fmt.Sprintf(" ± %.1f", o.StepsLostInterval.High-*o.StepsLost)
		}
		table.Rows = append(table.Rows, []string{
			c.Name, fraction(o.GoalsWithout), fraction(o.GoalsWith), fraction(o.CrashesAvoided), display.Count(o.CrashesCaused.Count), lost,
		})
	}
	return table
}

// misjudgedTable names the logs to look at. Simulated episodes are left out,
// since there is no file to open.
func (r Result) misjudgedTable() display.Table {
	table := display.NewTable(2, "run", "what happened", "peak evidence")
	add := func(m Measures, run Run, what string) {
		if m.Outcomes == nil {
			table.Rows = append(table.Rows, []string{run.Name, what, display.Evidence(run.PeakEvidence)})
		}
	}
	if n := r.Nominal; n != nil {
		for _, run := range n.Runs {
			if run.AlarmTime != nil {
				add(n.Measures, run, fmt.Sprintf("false alarm at %s: %s", display.Seconds(*run.AlarmTime), run.Cause))
			}
		}
	}
	for _, s := range r.Shifted {
		for _, run := range s.Runs {
			if run.early(s.Onset) {
				add(s.Measures, run, fmt.Sprintf("alarm before the onset, at %s: %s", display.Seconds(*run.AlarmTime), run.Cause))
			} else if !run.Flagged && !run.idle() {
				add(s.Measures, run, "missed")
			}
		}
	}
	if left := len(table.Rows) - misjudgedRuns; left > 0 {
		table.Rows, table.Note = table.Rows[:misjudgedRuns], fmt.Sprintf("and %s more; --json lists every run", display.Count(left))
	}
	return table
}

func (r Result) calibrationTable() display.Table {
	table := display.NewTable(2, "condition", "signal", "in 50%", "in 90%", "in 99%", "error", "sharpness",
		"log-likelihood")
	table.Note = "Only nominal runs should be well calibrated: a shift is what the model does not expect."
	for _, c := range r.conditions() {
		for _, signal := range c.Calibration {
			row := []string{c.Name, signal.Signal}
			for _, level := range []float64{0.5, 0.9, 0.99} {
				row = append(row, display.Percent(signal.Coverage[slices.Index(levels(), level)].Observed))
			}
			sharpness := display.Quantity(signal.Sharpness, signal.Unit)
			table.Rows = append(table.Rows,
				append(row, fmt.Sprintf("%.3f", signal.Error), sharpness, fmt.Sprintf("%.2f", signal.LogLikelihood)))
		}
	}
	return table
}
