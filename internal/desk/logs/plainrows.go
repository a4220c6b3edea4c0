package logs

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// progressRows is the number of rows between reports of progress.
const progressRows = 4096

// errEnough ends a pass over a log that needed only its start.
var errEnough = errors.New("enough was read")

func unlessEnough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// rowVisitor is called at a row of a file, with its time in seconds and the name of its run.
type rowVisitor func(seconds float64, run string, first bool) error

// eachRow reads the file from its start.
func (p *plainLog) eachRow(row rowVisitor) (err error) {
	if p.rows, _, err = openTable(p.path, p.options); err != nil {
		return err
	}
	defer p.rows.Close()
	defer p.options.progress(p.path, 1)
	var episode, run string
	ended := map[string]bool{}
	for n := 0; ; n++ {
		if n%progressRows == 0 {
			p.options.progress(p.path, p.rows.Progress())
		}
		if err := p.rows.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		seconds, err := p.seconds()
		if err != nil {
			return err
		}
		first := n == 0 || p.rows.Cell(p.episode) != episode
		if first {
			if episode, run = strings.Clone(p.rows.Cell(p.episode)), p.path; episode != "" {
				run += "#" + episode
			}
			if ended[episode] || n > 0 && episode == "" {
				return p.rows.Errorf("episode %q is blank or resumes after another: each row needs one, and an episode's rows must be together", episode)
			}
			ended[episode] = true
		}
		if err := row(seconds, run, first); err != nil {
			return err
		}
	}
}

// head visits the file's first rows.
func (p *plainLog) head(rows int, row rowVisitor) error {
	return unlessEnough(p.eachRow(func(seconds float64, run string, first bool) error {
		if rows--; rows < 0 {
			return errEnough
		}
		return row(seconds, run, first)
	}))
}

// seconds reads the time. One in seconds keeps its exact float64.
func (p *plainLog) seconds() (float64, error) {
	if p.unit == time.Second {
		return p.rows.Count(p.time, p.unit)
	}
	exact, err := p.rows.Time(p.time, p.unit)
	return exact.Seconds(), err
}

// filled reports whether the current row has a cell in any of the columns.
func (p *plainLog) filled(columns []int) bool {
	return slices.ContainsFunc(columns, func(column int) bool { return p.rows.Cell(column) != "" })
}

// firstCell returns the first cell of a column that is not blank, if any.
func (p *plainLog) firstCell(column int) (cell string, err error) {
	if column < 0 {
		return "", nil
	}
	err = p.eachRow(func(float64, string, bool) error {
		if cell = p.rows.Cell(column); cell != "" {
			return errEnough
		}
		return nil
	})
	return cell, unlessEnough(err)
}

// profile describes each column, from the rows that a survey reads.
func (p *plainLog) profile() ([]profile, error) {
	profiles := make([]profile, len(p.header.names))
	err := p.head(surveyReadings, func(seconds float64, _ string, first bool) error {
		p.addRow(profiles, seconds, first)
		return nil
	})
	return profiles, err
}

// addRow passes over text, which must not settle the file's decimal mark.
func (p *plainLog) addRow(profiles []profile, seconds float64, first bool) {
	for column := range profiles {
		if first {
			profiles[column].restart()
		}
		if numeric(p.rows.Cell(column)) {
			if value, err := p.rows.Number(column); err == nil {
				profiles[column].add(seconds, value)
			}
		}
	}
}

// rowReader turns rows into readings.
type rowReader struct {
	*plainLog
	reading Reading
	// pace lists the columns of which a reading fills at least one.
	pace, values, commands, controls []int
	slow                             []slowColumn
	// unheard is set until a row of the run holds a command.
	unheard bool
}

// slowColumn is a named signal, whose value stands through blank cells.
type slowColumn struct {
	feature           int
	name              string
	timeout, filledAt float64
}

func (p *plainLog) newRowReader(layout signal.Layout) *rowReader {
	r := &rowReader{plainLog: p, reading: Reading{Path: p.path}, values: p.columns("", layout.Names())}
	r.reading.Values = make([]float64, len(r.values))
	if r.pace = p.columns("", p.present("", plainFeatures())); len(r.pace) == 0 {
		r.pace = r.values
	}
	for i, f := range layout.Features {
		if !slices.Contains(plainFeatures(), f.Name) {
			r.slow = append(r.slow, slowColumn{feature: i, name: f.Name, timeout: layout.StaleAfter(f).Seconds()})
		}
	}
	for _, c := range layout.Commands {
		column := p.header.index(commandColumn(c.Name))
		i := signal.Find(layout.Features, c.Name)
		if i < 0 {
			r.controls, r.reading.Controls = append(r.controls, column), append(r.reading.Controls, 0)
			continue
		}
		if r.commands == nil {
			r.commands, r.reading.Command = slices.Repeat([]int{-1}, len(r.values)), make([]float64, len(r.values))
		}
		r.commands[i] = column
	}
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
	err = p.eachRow(func(seconds float64, run string, first bool) error {
		r.Time, r.line, r.Wall = clock.advance(seconds, first), p.rows.Line(), wallTime(time.Duration(seconds*float64(time.Second)))
		if p.clock >= 0 && r.Wall.IsZero() {
			r.Wall, _ = time.Parse(time.RFC3339, p.rows.Cell(p.clock)) // what is no date stays zero
		}
		if first {
			rows.startRun(run)
		}
		if err := rows.read(); err != nil {
			return err
		}
		if !p.filled(rows.pace) {
			blank, firstBlank = blank+1, cmp.Or(firstBlank, r.line)
		} else if rows.complete() {
			r.Unaligned = r.Unaligned || rows.unheard && !first
			if err := visit(r); err != nil {
				return err
			}
			r.First = false
		}
		rows.unheard = rows.unheard && !p.filled(rows.commands) && !p.filled(rows.controls)
		return cmp.Or(p.issue(r.Command, rows.commands), p.issue(r.Controls, rows.controls))
	})
	if err == nil && blank > 0 {
		p.warn("%d rows have a time but no reading, the first on line %d", blank, firstBlank)
	}
	return err
}

func (r *rowReader) startRun(name string) {
	r.reading.Run, r.reading.First, r.unheard = name, true, r.commands != nil || r.controls != nil
	clear(r.reading.Command)
	clear(r.reading.Controls)
	for i := range r.slow {
		r.slow[i].filledAt, r.reading.Values[r.slow[i].feature] = r.reading.Time, math.NaN()
	}
}

// read takes the row's values. A blank velocity is NaN.
func (r *rowReader) read() (err error) {
	slow := r.slow
	for i, column := range r.values {
		if len(slow) > 0 && slow[0].feature == i {
			held := &slow[0]
			if slow = slow[1:]; r.rows.Cell(column) == "" {
				continue
			}
			held.filledAt = r.reading.Time
		}
		if r.reading.Values[i], err = r.rows.Number(column); err != nil {
			return err
		}
	}
	if mode := r.rows.Cell(r.mode); mode != r.reading.Mode {
		r.reading.Mode = strings.Clone(mode)
	}
	r.reading.Checkpoint = strings.Clone(r.rows.Cell(r.checkpoint))
	if r.reading.Unaligned, err = r.rows.Bool(r.unaligned); err != nil {
		return err
	}
	r.reading.Inhibited, err = r.rows.Bool(r.inhibit)
	return err
}

// complete marks the values that have stood too long. It reports false while a
// run waits for the first of one.
func (r *rowReader) complete() bool {
	reading := &r.reading
	reading.Stale = ""
	for _, s := range r.slow {
		if reading.Time-s.filledAt > s.timeout {
			reading.Values[s.feature], reading.Stale = math.NaN(), s.name
		} else if reading.First && r.rows.Cell(r.values[s.feature]) == "" && math.IsNaN(reading.Values[s.feature]) {
			return false
		}
	}
	return true
}

// numbers reads the current row's cells in those of the columns that exist.
func (p *plainLog) numbers(values []float64, columns []int) (err error) {
	for i, column := range columns {
		if column < 0 {
			continue
		}
		if values[i], err = p.rows.Number(column); err != nil {
			return err
		}
	}
	return nil
}

// issue puts the row's command in force. A blank cell leaves the last standing.
func (p *plainLog) issue(command []float64, columns []int) (err error) {
	for i, column := range columns {
		if p.rows.Cell(column) == "" {
			continue
		}
		if command[i], err = p.rows.Number(column); err != nil {
			return err
		}
	}
	return nil
}
