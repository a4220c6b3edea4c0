package evaluate

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/chart"
)

// sweptLevels are the amounts of evidence at which a sweep lets the monitor
// alarm. The model's own is 1.
var sweptLevels = [...]float64{0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 3, 5}

// Sweep is the trade of detections against false alarms, as the evidence that
// alarms goes through Levels. Its lists have an entry for each level.
type Sweep struct {
	Levels []float64 `json:"levels"`
	// PerHour is the false alarms in an hour of all the nominal driving. It is nil
	// where there was none.
	PerHour []float64  `json:"false_alarms_per_hour"`
	Nominal []SweptLog `json:"nominal"`
	Shifted []SweptLog `json:"shifted"`
}

// SweptLog is one labelled log, or one simulated world.
type SweptLog struct {
	Name string `json:"name"`
	// Alarms is out of the runs with driving to judge. One that would alarm before
	// the onset counts as a miss, so that all levels are out of the same runs.
	Alarms []stats.Rate `json:"alarms"`
	Delays []*Delay     `json:"delays"`
}

// NewSweep sweeps the conditions. The nominal one may be nil.
func NewSweep(nominal *Condition, shifted ...*Condition) *Sweep {
	sweep := &Sweep{Levels: sweptLevels[:], Nominal: []SweptLog{}, Shifted: []SweptLog{}}
	for _, c := range shifted {
		sweep.Shifted = append(sweep.Shifted, c.sweep()...)
	}
	if nominal == nil {
		return sweep
	}
	sweep.Nominal = nominal.sweep()
	for level := range sweptLevels {
		var alarms, seconds float64
		for _, run := range nominal.runs {
			if run.swept[level].alarmed {
				alarms++
			}
			seconds += run.swept[level].driving
		}
		sweep.PerHour = append(sweep.PerHour, 3600*alarms/max(seconds, onsetSlack))
	}
	return sweep
}

// crossing is what a run would have come to, had it alarmed at another level.
type crossing struct {
	alarmed bool
	// time is the alarm's, and driving lasts from the onset until then.
	time, driving float64
}

func (r *Run) sweep(evidence float64, stop bool, elapsed, driving float64) {
	for i, level := range sweptLevels {
		if c := &r.swept[i]; !c.alarmed {
			c.alarmed, c.time, c.driving = stop || evidence > level, elapsed, c.driving+driving
		}
	}
}

func (c *Condition) sweep() []SweptLog {
	var names []string
	byLog := map[string][]Run{}
	for _, run := range c.runs {
		name := run.log
		if c.Outcomes != nil {
			name = c.name
		}
		if byLog[name] == nil {
			names = append(names, name)
		}
		byLog[name] = append(byLog[name], run)
	}
	var logs []SweptLog
	for _, name := range names {
		log, runs := SweptLog{Name: name}, slices.DeleteFunc(byLog[name], Run.idle)
		for level := range sweptLevels {
			var delays []float64
			for _, run := range runs {
				if at := run.swept[level]; at.alarmed && !before(at.time, c.onset) {
					delays = append(delays, max(at.time-c.onset, 0))
				}
			}
			log.Alarms, log.Delays = append(log.Alarms, stats.NewRate(len(delays), len(runs))),
				append(log.Delays, NewDelay(delays))
		}
		logs = append(logs, log)
	}
	return logs
}

// table has a row for each log. That of a nil sweep has none.
func (s *Sweep) table() display.Table {
	if s == nil {
		return display.Table{}
	}
	names := []string{"log", "label", "runs"}
	for _, level := range s.Levels {
		names = append(names, fmt.Sprint(level))
	}
	table := display.NewTable(2, names...)
	table.Note = "An alarm before the onset is a miss. The model alarms at 1; to move that, fit it with another false-alarm budget."
	add := func(label string, logs []SweptLog) {
		for _, log := range logs {
			row := []string{log.Name, label, display.Count(log.Alarms[0].Of)}
			for _, alarms := range log.Alarms {
				row = append(row, display.Count(alarms.Count))
			}
			table.Rows = append(table.Rows, row)
		}
	}
	add("shifted", s.Shifted)
	add("nominal", s.Nominal)
	if s.PerHour != nil {
		row := []string{"false alarms an hour", "", ""}
		for _, perHour := range s.PerHour {
			row = append(row, display.Quantity(perHour, ""))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// chart draws each shifted log's detections against the false alarms, with a dot
// at the model's own level. It needs nominal runs.
func (s *Sweep) chart() chart.Chart {
	// Levels at which every nominal run alarms would squeeze the others out of sight.
	own, from := slices.Index(s.Levels, 1), 0
	for from < own && !slices.ContainsFunc(s.Nominal, func(log SweptLog) bool { return log.Alarms[from].Count < log.Alarms[from].Of }) {
		from++
	}
	c := chart.Chart{
		Title: "Sweep", Note: "the dot is the model as fitted", Size: chart.Size{Width: 320, Height: 290},
		X: chart.Axis{Range: chart.Range{Max: max(1, 1.05*slices.Max(s.PerHour[from:]))}, Label: "false alarms an hour"},
		Y: chart.PercentAxis("shifted runs caught", 1),
	}
	for i, log := range s.Shifted {
		var line []chart.Point
		for level, alarms := range log.Alarms {
			line = append(line, chart.Point{X: s.PerHour[level], Y: alarms.Rate})
		}
		c.Layers = append(c.Layers,
			chart.Lines{Label: log.Name, Colour: chart.Series(i + 1), Pieces: [][]chart.Point{line[from:]}},
			chart.Dots{Colour: chart.Series(i + 1), Points: line[own : own+1]})
	}
	return c
}
