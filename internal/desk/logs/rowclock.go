package logs

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// timingRows are the rows at the top of a file that show how it keeps time.
	timingRows = 1000
	// fewestTicks is the number of steps of the time below which nothing is concluded.
	fewestTicks = 4
	// slowestStep, in seconds, is slower than any robot's readings.
	slowestStep = 5
)

// timing is how the time moves from row to row.
type timing struct {
	tick        float64 // the median step, where it steps; or zero
	rowsPerTick float64 // the mean number of distinct rows with one time
}

func (p *plainLog) timing() (timing, error) {
	var ticks, rows []float64
	var last, distinct float64
	cells := make([]string, len(p.header.names))
	var count int
	err := unlessEnough(p.eachRow(func(r *row) error {
		count++
		if count > timingRows {
			return errEnough
		}
		seconds, first := r.seconds, r.first
		if !first && seconds > last {
			ticks, rows = append(ticks, seconds-last), append(rows, distinct)
		}
		if first || seconds != last {
			distinct = 0
		}
		var differs bool
		for i := range cells {
			differs = differs || cells[i] != r.Cell(i) && cells[i] != "" && r.Cell(i) != ""
			cells[i] = strings.Clone(r.Cell(i))
		}
		last = seconds
		if differs || distinct == 0 {
			distinct++
		}
		return nil
	}))
	if len(ticks) < fewestTicks {
		return timing{}, err
	}
	t := timing{tick: stats.Median(ticks)}
	for _, n := range rows[1:] { // the file may start within a tick
		t.rowsPerTick += n / float64(len(rows)-1)
	}
	return t, err
}

// checkTimeUnit refuses times that step a thousand times too fast or too slowly.
func (p *plainLog) checkTimeUnit(rate float64) error {
	t, err := p.timing()
	if err != nil || t.tick == 0 || p.options.TimeUnit != 0 {
		return err
	}
	step := t.tick / t.rowsPerTick
	expected, against := 0.05, "which is slower than any robot's readings"
	if rate > 0 {
		expected, against = 1/rate, fmt.Sprintf("and the model's readings are %.3g s apart", 1/rate)
	} else if step < slowestStep {
		return nil
	}
	unit := time.Duration(float64(cmp.Or(p.unit, time.Second)) / math.Pow(1000, math.Round(math.Log10(step/expected)/3)))
	name, known := map[time.Duration][2]string{
		time.Second: {"seconds", "s"}, time.Millisecond: {"milliseconds", "ms"}, time.Microsecond: {"microseconds", "us"}, time.Nanosecond: {"nanoseconds", "ns"},
	}[unit]
	if !known || unit == cmp.Or(p.unit, time.Second) {
		return nil
	}
	return fmt.Errorf("%s: its times step by %.3g s, %s: if they count %s, pass --time-unit %s", p.path, step, against, name[0], name[1])
}

// rowClock spreads out rows whose times are too coarse to tell them apart.
type rowClock struct {
	tick, period float64 // zero where the times will do
	now          float64
}

func (p *plainLog) newRowClock() (rowClock, error) {
	t, err := p.timing()
	if t.rowsPerTick < 1.5 {
		return rowClock{}, err
	}
	p.warn("its times are coarse, with %.3g rows to each step of %.3g s; spacing the rows evenly", t.rowsPerTick, t.tick)
	return rowClock{tick: t.tick, period: t.tick / t.rowsPerTick}, err
}

// advance keeps the usual period, steers gently into the row's tick, and follows a real jump.
func (c *rowClock) advance(seconds float64, first bool) float64 {
	next := c.now + c.period
	off := next - min(max(next, seconds), seconds+c.tick)
	if c.now = next - min(max(off, -c.period/10), c.period/10); c.period == 0 || first || math.Abs(off) > c.tick {
		c.now = seconds
	}
	return c.now
}
