package fallbacks

import (
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

var armNames = [arms]string{"no monitor", "fixed 0.2 m/s", "governor"}

// String gives a table of crashes and one of times.
func (r Result) String() string {
	table := func(title, last string) display.Table {
		columns := []display.Column{{Name: title}}
		for _, name := range append(armNames[:], last) {
			columns = append(columns, display.Column{Name: name, Numeric: true})
		}
		return display.Table{Columns: columns}
	}
	crashes, times := table("crashes", "alarms"), table("seconds to goal", "governor saves, %")
	times.Note = "\nIn brackets are 95% intervals. Times are of the episodes that reached the goal."
	for _, row := range r.Rows {
		crashes.Rows = append(crashes.Rows, []string{
			row.World, count(row.Unwatched.Crashes), count(row.Fixed.Crashes), count(row.Governed.Crashes), count(row.Alarms),
		})
		times.Rows = append(times.Rows, []string{
			row.World, row.Unwatched.Seconds.text(1), row.Fixed.Seconds.text(1), row.Governed.Seconds.text(1), row.TimeSaved.text(100),
		})
		for arm, result := range [arms]Arm{row.Unwatched, row.Fixed, row.Governed} {
			if result.Timeouts > 0 {
				times.Note += fmt.Sprintf("\n%s, %s: %s ran out of time.", display.Printable(row.World), armNames[arm], display.Counted(result.Timeouts, "episode"))
			}
		}
	}
	return crashes.String() + "\n" + times.String()
}

func count(r stats.Rate) string {
	return fmt.Sprintf("%d/%d (%.0f-%.0f%%)", r.Count, r.Of, 100*r.Interval.Low, 100*r.Interval.High)
}

func (m *Mean) text(scale float64) string {
	if m == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f (±%.1f)", scale*m.Mean, scale*(m.Interval.High-m.Mean))
}
