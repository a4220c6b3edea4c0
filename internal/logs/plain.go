package logs

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/logs/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/logs/table"
	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// progressRows is the number of rows between reports of progress.
const progressRows = 4096

// plainLog is a CSV file with a reading in each row, followed by the command
// that was issued then. It can be read once.
type plainLog struct {
	path    string
	options *Options
	rows    *table.Reader
	header  header

	time, episode, inhibit int
	unit                   time.Duration
	readings               []int // the columns of every feature in the file
}

func openPlain(path string, o *Options) (logFile, error) {
	rows, h, err := openTable(path, o)
	if err != nil {
		return nil, err
	}
	p := &plainLog{path: path, options: o, rows: rows, header: h, episode: h.index(plaincsv.Episode), inhibit: h.index(plaincsv.Inhibit)}
	p.time, p.unit = h.time(o)
	p.readings = p.columns("", p.present("", plainFeatures()))

	used := append(p.columns("", plainColumns()), p.time)
	var unused []string
	for i, name := range h.names {
		if name != "" && !slices.Contains(used, i) {
			unused = append(unused, name)
		}
	}
	if len(unused) > 0 {
		o.Log.Info().Msgf("%s: not reading the columns %.200s (see --column)", path, strings.Join(unused, ", "))
	}
	return p, nil
}

func (p *plainLog) name() string { return p.path }
func (p *plainLog) close() error { return p.rows.Close() }

// present keeps the names that, behind a prefix, have a column.
func (p *plainLog) present(prefix string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.header.index(prefix+name) < 0 })
}

// columns finds each name behind a prefix, or gives -1 for it.
func (p *plainLog) columns(prefix string, names []string) []int {
	columns := make([]int, len(names))
	for i, name := range names {
		columns[i] = p.header.index(prefix + name)
	}
	return columns
}

func (p *plainLog) hasCommands() bool {
	return p.options.Command != NoCommands && len(p.present(plaincsv.CommandPrefix, signal.Axes())) > 0
}

func (p *plainLog) layout(model *signal.Layout) (signal.Layout, error) {
	o := p.options
	names := p.present("", plainFeatures())
	if model != nil {
		names = model.Names()
	} else if len(o.Axes) > 0 {
		names = slices.DeleteFunc(plainFeatures(), func(name string) bool { return !slices.Contains(o.Axes, name) })
	}
	if len(names) == 0 {
		return signal.Layout{}, fmt.Errorf("%s has commands, but no column of readings such as vx", p.path)
	}
	if o.NeedCommands && !p.hasCommands() {
		return signal.Layout{}, fmt.Errorf("%s has no commands, which are needed: add columns such as cmd_vx, or name them with --column", p.path)
	}
	if o.Readings != "" || len(o.namedTopics()) > 0 {
		o.Log.Warn().Msgf("%s has columns and no topics, so the flags that name topics do not apply to it", p.path)
	}
	var layout signal.Layout
	for _, name := range names {
		if p.header.index(name) < 0 {
			return signal.Layout{}, fmt.Errorf("%s has no column %s, and the features are %s: name it with --column %s=NAME",
				p.path, name, strings.Join(names, ", "), name)
		}
		if o.NeedCommands && name != signal.Disagreement && p.header.index(plaincsv.CommandPrefix+name) < 0 {
			o.Log.Warn().Msgf("%s has no column %s%s, so that command counts as zero", p.path, plaincsv.CommandPrefix, name)
		}
		layout.Features = append(layout.Features, signal.Feature{Name: name})
	}
	return layout, nil
}

// eachRow calls row at each row of the file, with its time in seconds and the
// name of its run.
func (p *plainLog) eachRow(row func(seconds float64, run string, first bool) error) error {
	var episode, run string
	ended := map[string]bool{}
	for n := 0; ; n++ {
		if n%progressRows == 0 {
			p.options.progress(p.path, p.rows.Progress())
		}
		if err := p.rows.Next(); errors.Is(err, io.EOF) {
			p.options.progress(p.path, 1)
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

func (p *plainLog) stream(layout signal.Layout, visit func(*Reading) error) error {
	names := layout.Names()
	values := p.columns("", names)
	r := Reading{path: p.path}
	r.Values = make([]float64, len(names))
	var commands []int
	if p.hasCommands() {
		commands, r.Command = p.columns(plaincsv.CommandPrefix, names), make([]float64, len(names))
	}
	var blank, firstBlank int
	err := p.eachRow(func(seconds float64, run string, first bool) error {
		if first {
			r.Run, r.First = run, true
			clear(r.Command)
		}
		r.Time, r.line = seconds, p.rows.Line()
		if !p.filled(p.readings) {
			if blank++; blank == 1 {
				firstBlank = r.line
			}
		} else if err := p.visitRow(&r, values, visit); err != nil {
			return err
		}
		return p.issue(r.Command, commands)
	})
	if err == nil && blank > 0 {
		p.options.Log.Warn().Msgf("%s: %d rows have a time but no reading, the first on line %d", p.path, blank, firstBlank)
	}
	return err
}

func (p *plainLog) visitRow(r *Reading, columns []int, visit func(*Reading) error) (err error) {
	if err := p.numbers(r.Values, columns); err != nil {
		return err
	}
	if r.Inhibited, err = p.rows.Bool(p.inhibit); err != nil {
		return err
	}
	err = visit(r)
	r.First = false
	return err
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
