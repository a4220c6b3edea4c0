package logs

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/table"
)

// progressRows is the number of rows between reports of progress.
const progressRows = 4096

// plainLog is a CSV file with a reading in each row, followed by the command that was issued then.
// It shows as two topics with no name: the readings, and the commands.
type plainLog struct {
	path    string
	options *Options
	header  header
	time    int
	unit    time.Duration
	// titles lists the columns of each topic.
	titles [2][]string
}

func openPlain(path string, o *Options) (logFile, error) {
	rows, h, err := openTable(path, o)
	if err != nil {
		return nil, err
	}
	p := &plainLog{path: path, options: o, header: h}
	p.time, p.unit = h.time(o)
	own := []int{p.time}
	for _, name := range append(ownColumns(), plaincsv.Others()...) {
		own = append(own, h.index(name))
	}
	for i, title := range h.names {
		side := 0
		if strings.HasPrefix(h.signalOf(title, o).Name, signal.CommandPrefix) {
			side = 1
		}
		if title != "" && !slices.Contains(own, i) {
			p.titles[side] = append(p.titles[side], title)
		}
	}
	return p, rows.Close()
}

func (p *plainLog) name() string      { return p.path }
func (p *plainLog) close() error      { return nil }
func (p *plainLog) problem(int) error { return nil }

func (p *plainLog) quiet() logFile {
	copied := *p
	copied.options = p.options.quiet()
	return &copied
}

func (p *plainLog) warn(format string, args ...any) {
	p.options.Log.Warn().Msg(p.path + ": " + fmt.Sprintf(format, args...))
}

// list gives the readings the columns with standard names as their parts, and the commands all of theirs.
func (p *plainLog) list() topicList {
	topics := topicList{{label: "readings"}, {label: "commands", index: 1}}
	for i := range topics {
		t := &topics[i]
		t.recorded, t.count = "csv", int64(len(p.titles[i]))
		for _, title := range p.titles[i] {
			s := signal.Source{Signal: p.header.signalOf(title, p.options), Path: title}
			standard := isPlainColumn(s.Name) && (p.header.find(s.Name) >= 0 || s.Name != columnSignal(title).Name)
			if standard || i == 1 && !isPlainColumn(s.Name) && signal.CheckName(s.Name) == nil {
				t.parts = append(t.parts, s)
			}
		}
	}
	return topics
}

func (p *plainLog) field(_ int, title string) (unit, definition string, err error) {
	column := p.header.find(title)
	if column < 0 {
		return "", "", fmt.Errorf("there is no such column among %.400s", strings.Join(p.header.names, ", "))
	}
	return newSignal(p.header.names[column]).Unit, "", nil
}

func (p *plainLog) fields(topicList, bool) ([][]string, error) { return p.titles[:], nil }

func (p *plainLog) columns(titles []string) []int {
	columns := make([]int, len(titles))
	for i, title := range titles {
		columns[i] = p.header.find(title)
	}
	return columns
}

// each makes a message of each row in which a topic has a cell. Text counts as absent, and must not
// settle the file's decimal mark.
func (p *plainLog) each(wanted selection, visit func(*event) error) error {
	var columns, own [2][]int
	for i, titles := range wanted {
		columns[i], own[i] = p.columns(titles), p.columns(slices.Concat(titles, p.titles[i]))
	}
	var events [2]event
	return p.eachRow(func(r *row) error {
		for i := range events {
			e := &events[i]
			e.first = e.first || r.first
			if !r.filled(own[i]) {
				continue
			}
			e.time, e.topic = time.Duration(r.seconds*float64(time.Second)), int32(i)
			e.message.Values = e.message.Values[:0]
			for _, column := range columns[i] {
				e.message.Values = append(e.message.Values, r.numberOrAbsent(column))
			}
			if err := visit(e); err != nil {
				return err
			}
			e.first = false
		}
		return nil
	})
}

// checkFilled refuses a command's column if all of it is blank.
func (p *plainLog) checkFilled(title string) error {
	column := p.header.find(title)
	err := p.eachRow(func(r *row) error {
		if r.Cell(column) != "" {
			return errEnough
		}
		return nil
	})
	if err == nil {
		return fmt.Errorf("the column %s is empty, and the model needs that command: fill it, with 0 if it was never given",
			title)
	}
	return unlessEnough(err)
}

// row is the current one of a plain CSV file.
type row struct {
	*table.Reader
	seconds float64
	// run is the name of its run, and first marks the start of one.
	run   string
	first bool
}

func (r *row) filled(columns []int) bool {
	return slices.ContainsFunc(columns, func(column int) bool { return r.Cell(column) != "" })
}

func (r *row) numberOrAbsent(column int) float64 {
	if numeric(r.Cell(column)) {
		if value, err := r.Number(column); err == nil {
			return value
		}
	}
	return msgdef.Absent()
}

// eachRow reads the file from its start.
func (p *plainLog) eachRow(visit func(*row) error) error {
	rows, _, err := openTable(p.path, p.options)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer p.options.progress(p.path, 1)
	r, column := &row{Reader: rows, run: p.path}, p.header.index(plaincsv.Episode)
	var episode string
	ended := map[string]bool{}
	for n := 0; ; n++ {
		if n%progressRows == 0 {
			p.options.progress(p.path, rows.Progress())
		}
		if err := rows.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if r.seconds, err = rows.Seconds(p.time, p.unit); err != nil {
			return err
		}
		r.first = n == 0 || rows.Cell(column) != episode
		if r.first {
			episode = strings.Clone(rows.Cell(column))
			if ended[episode] || n > 0 && episode == "" {
				return rows.Errorf("episode %q is blank or resumes after another: each row needs one, "+
					"and an episode's rows must be together", episode)
			}
			ended[episode], r.run = true, strings.TrimSuffix(p.path+"#"+episode, "#")
		}
		if err := visit(r); err != nil {
			return err
		}
	}
}
