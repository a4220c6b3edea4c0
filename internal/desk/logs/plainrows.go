package logs

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/ood"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// rowReader turns rows into readings.
type rowReader struct {
	reading         Reading
	values, command []cell
	// pace lists the columns of which a reading fills at least one.
	pace                                             []int
	inhibit, unaligned, mode, checkpoint, state, day int
	// unheard is set until a row of the run holds a command.
	unheard bool
}

// cell is where one number of a sample stands in each row. A column of -1 is always blank.
type cell struct {
	signal.Source
	column int
	// A slow signal keeps its value through blank cells, for a time-out. Any other is then NaN.
	slow              bool
	timeout, filledAt float64
}

func (p *plainLog) newRowReader(layout signal.Layout) *rowReader {
	h := p.header
	r := &rowReader{
		reading: Reading{Path: p.path}, inhibit: h.index(plaincsv.Inhibit), unaligned: h.index(plaincsv.Unaligned),
		mode: h.index(plaincsv.Mode), checkpoint: h.index(plaincsv.Checkpoint), day: h.index(plaincsv.Clock),
		state: h.index(plaincsv.State),
	}
	var all []int
	for _, s := range layout.Signals {
		c := cell{Source: s, column: h.find(cmp.Or(s.Path, s.Name)), timeout: layout.StaleAfter(s).Seconds()}
		c.slow = !s.Motion || s.Period > 0
		r.values, all = append(r.values, c), append(all, c.column)
		if !c.slow {
			r.pace = append(r.pace, c.column)
		}
	}
	if r.pace == nil {
		r.pace = all
	}
	for _, s := range layout.CommandEntries() {
		c := cell{Source: s, column: -1}
		if s.Name != "" {
			c.column = h.find(cmp.Or(s.Path, commandColumn(s.Name)))
		}
		r.command = append(r.command, c)
		r.reading.Command = append(r.reading.Command, 0)
	}
	r.reading.Values = make([]float64, len(r.values))
	return r
}

func (p *plainLog) stream(layout signal.Layout, visit func(*Reading) error) error {
	clock, err := p.newRowClock()
	if err != nil {
		return err
	}
	rows := p.newRowReader(layout)
	r := &rows.reading
	var blank, firstBlank int
	err = p.eachRow(func(row *row) error {
		r.Time = clock.advance(row.seconds, row.first)
		if err := rows.read(row); err != nil {
			return err
		}
		if !row.filled(rows.pace) {
			blank, firstBlank = blank+1, cmp.Or(firstBlank, r.line)
		} else if rows.complete(row) {
			r.Unaligned = r.Unaligned || rows.unheard && !row.first
			if err := visit(r); err != nil {
				return err
			}
			r.First = false
		}
		return rows.issue(row)
	})
	if err == nil && blank > 0 {
		p.warn("%d rows have a time but no reading, the first on line %d", blank, firstBlank)
	}
	return err
}

func (r *rowReader) startRun(name string) {
	r.reading.Run, r.reading.First = name, true
	r.unheard = r.command != nil
	clear(r.reading.Command)
	for i := range r.values {
		r.values[i].filledAt, r.reading.Values[i] = r.reading.Time, math.NaN()
	}
}

// read takes all of a row but its commands.
func (r *rowReader) read(row *row) (err error) {
	reading := &r.reading
	if row.first {
		r.startRun(row.run)
		// No position was asked for before, and zero would be a leap.
		for i, c := range r.command {
			if target := row.numberOrAbsent(c.column); c.Kind == ood.KindPosition && stats.Finite(target) {
				reading.Command[i] = target
			}
		}
	}
	reading.line, reading.logged = row.Line(), time.Duration(row.seconds*float64(time.Second))
	if date := row.Cell(r.day); date != "" && reading.Wall().IsZero() {
		reading.logged, _ = row.Time(r.day, 0) // what is no date stays zero
	}
	for i := range r.values {
		c := &r.values[i]
		if c.slow && row.Cell(c.column) == "" {
			continue
		}
		c.filledAt = reading.Time
		if reading.Values[i], err = row.Number(c.column); err != nil {
			return err
		}
	}
	if mode := row.Cell(r.mode); mode != reading.Mode {
		reading.Mode = strings.Clone(mode)
	}
	if state := row.Cell(r.state); state != reading.State {
		reading.State = strings.Clone(state)
	}
	reading.Checkpoint = strings.Clone(row.Cell(r.checkpoint))
	if reading.Unaligned, err = row.Bool(r.unaligned); err != nil {
		return err
	}
	reading.Inhibited, err = row.Bool(r.inhibit)
	return err
}

// complete marks the values that have stood too long. It reports false while a
// run waits for the first of one.
func (r *rowReader) complete(row *row) bool {
	reading := &r.reading
	reading.Stale = ""
	for i := range r.values {
		switch c := &r.values[i]; {
		case reading.Time-c.filledAt > c.timeout:
			reading.Values[i], reading.Stale = math.NaN(), c.Name
		case c.slow && reading.First && row.Cell(c.column) == "" && math.IsNaN(reading.Values[i]):
			return false
		}
	}
	return true
}

// issue puts the row's command in force. A blank cell leaves the last standing.
func (r *rowReader) issue(row *row) error {
	for i := range r.command {
		if c := &r.command[i]; row.Cell(c.column) != "" {
			value, err := row.Number(c.column)
			if err != nil {
				return err
			}
			r.reading.Command[i], r.unheard = c.Issue(value, r.reading.Command[i]), false
		}
	}
	return nil
}
