// Package fleet compares robots that share a model, each with its own past and
// with its peers, and judges a policy that only some of them run. It keeps a few
// sums for each log, and none of its readings.
package fleet

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Robot is one robot's logs, oldest first.
type Robot struct {
	Name string
	Logs []Log
}

// Log is one log, and what Read found in it.
type Log struct {
	Path string
	// err says why it could not be read.
	err error
	totals
}

// Find lists the robots of a folder that is laid out as ROBOT/LOG, by name.
func Find(folder string) ([]Robot, error) {
	paths, err := list(folder)
	if err != nil {
		return nil, err
	}
	var robots []Robot
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			continue
		}
		robot := Robot{Name: filepath.Base(path)}
		logs, err := list(path)
		if err != nil {
			robot.Logs = []Log{{Path: path, err: err}}
		}
		for _, log := range logs {
			robot.Logs = append(robot.Logs, Log{Path: log})
		}
		robots = append(robots, robot)
	}
	if len(robots) == 0 {
		return nil, fmt.Errorf("%s holds no folder: each robot needs one, with its logs inside", folder)
	}
	return robots, nil
}

// list returns the paths in a folder, but for hidden ones, in order of name.
func list(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	slices.SortStableFunc(paths, compareNames)
	return paths, err
}

var number = regexp.MustCompile(`\d+`)

// compareNames puts day9 before day10. x/text's numeric collation would put day0
// after both.
func compareNames(a, b string) int {
	pad := func(digits string) string { return fmt.Sprintf("%020s", digits) }
	return strings.Compare(number.ReplaceAllStringFunc(a, pad), number.ReplaceAllStringFunc(b, pad))
}

// Read has play score each of the robot's logs into a sink, and then puts them
// in order of time, if all have one. A log that fails counts for nothing.
func (r *Robot) Read(info ood.Info, play func(path string, sink replay.Sink) error) {
	for i := range r.Logs {
		if log := &r.Logs[i]; log.err == nil {
			meter := newMeter(info)
			if log.err = play(log.Path, meter); log.err == nil {
				log.totals = meter.result()
			}
		}
	}
	r.Sort()
}

// Sort puts logs that have been read in order of time if all have one, and else of name.
func (r *Robot) Sort() {
	slices.SortStableFunc(r.Logs, func(a, b Log) int { return compareNames(a.Path, b.Path) })
	if r.dated() {
		slices.SortStableFunc(r.Logs, func(a, b Log) int { return a.start.Compare(b.start) })
	}
}

// dated reports whether every log that could be read has a wall-clock time.
func (r *Robot) dated() bool {
	return !slices.ContainsFunc(r.Logs, func(log Log) bool { return log.err == nil && log.start.IsZero() })
}

// leastDays is how many days a fleet's logs must cover to be compared by the day.
const leastDays = 4

// calendar numbers the periods that are compared. They are days where the logs
// have dates, since the logs of one day share its floor, load and weather.
// Otherwise each log is one, and all robots' n-th logs go together.
type calendar struct {
	// first is the midnight of day 0, or zero where the periods are logs.
	first time.Time
}

func newCalendar(robots []Robot) calendar {
	var days []time.Time
	for _, robot := range robots {
		if !robot.dated() {
			return calendar{}
		}
		for _, log := range robot.Logs {
			if log.err == nil {
				days = append(days, date(log.start))
			}
		}
	}
	slices.SortFunc(days, time.Time.Compare)
	if days = slices.Compact(days); len(days) < leastDays {
		return calendar{}
	}
	return calendar{days[0]}
}

// date returns the local date as a midnight in UTC, where all days are as long.
func date(t time.Time) time.Time {
	year, month, day := t.Local().Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// period returns that of a robot's i-th log.
func (c calendar) period(i int, log Log) int {
	if c.first.IsZero() {
		return i
	}
	return int(date(log.start).Sub(c.first).Hours() / 24)
}

// name says which period of a robot's is meant: a date, or the name of its log.
func (c calendar) name(period int, logs []Log) string {
	switch {
	case !c.first.IsZero():
		return c.first.AddDate(0, 0, period).Format(time.DateOnly)
	case logs == nil:
		return fmt.Sprint("log ", period+1)
	}
	return filepath.Base(logs[period].Path)
}

func (c calendar) signalLabel() string {
	if c.first.IsZero() {
		return "logs since the first"
	}
	return "days since " + c.name(0, nil)
}
