package logs

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/table"
)

// exportBlockRows is the number of rows in a block of an export.
const exportBlockRows = 4096

// export is a CSV file that a ROS tool made from one or more topics.
type export struct {
	path            string
	topics          []*exportedTopic
	time            int // the column, or -1 where only the stamps tell
	unit, stampUnit time.Duration
	long            longTable    // with no names for a file that has a column for each field
	text            map[int]bool // the columns that hold more than numbers

	// starts holds, for each block, the earliest time from there to the end.
	starts []time.Duration
	end    time.Duration
}

// surveyExport reads a file once, to count its messages and to check them.
func surveyExport(path string, rows *table.Reader, h header, o *Options) (x *export, err error) {
	x = &export{path: path, topics: exportedTopics(h.names, path), text: map[int]bool{}, end: math.MinInt64}
	if x.time, x.unit = h.time(o); h.index(rostopicTime) >= 0 {
		x.stampUnit = time.Nanosecond
	}
	if h.isFoxglove() {
		if x.long, x.topics, err = foxgloveTopics(path, o); err != nil {
			return nil, err
		}
	}
	for n := 0; ; n++ {
		if n%exportBlockRows == 0 {
			o.progress(path, rows.Progress())
			x.starts = append(x.starts, math.MaxInt64)
		}
		if err = rows.Next(); err == nil {
			err = x.countRow(rows)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	for i := len(x.starts) - 2; i >= 0; i-- {
		x.starts[i] = min(x.starts[i], x.starts[i+1])
	}
	o.progress(path, 1)
	return x, nil
}

func (x *export) countRow(rows *table.Reader) error {
	for _, t := range x.topics {
		if !x.filled(rows, t.columns) {
			continue
		}
		e, err := x.event(rows, t)
		if err != nil {
			return err
		}
		t.count++
		t.note(t.namesIn(func(column int) string { return rows.Cell(x.at(rows, column)) }))
		x.starts[len(x.starts)-1], x.end = min(x.starts[len(x.starts)-1], e.time), max(x.end, e.time)
		if t.count <= firstSampled {
			for _, column := range t.columns {
				cell := rows.Cell(x.at(rows, column))
				x.text[column] = x.text[column] || cell != "" && !numeric(cell) && !isWord(cell)
			}
		}
		if t.Type == signal.Bool { // unless its "data" turns out to be a number or text
			if _, err := rows.Bool(x.at(rows, t.column("data"))); err != nil {
				t.Type, t.recorded = "", "csv"
			}
		}
	}
	return nil
}

// isWord reports whether a cell spells a Bool out.
func isWord(cell string) bool {
	return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
}

// at returns the place of a column in the current row, or -1 where it has none.
func (x *export) at(rows *table.Reader, column int) int {
	switch long := &x.long; {
	case long.names == nil || column < long.width:
		return column
	case rows.Cell(long.series) == long.names[column-long.width]:
		return long.value
	}
	return -1
}

func (x *export) filled(rows *table.Reader, columns []int) bool {
	return slices.ContainsFunc(columns, func(column int) bool { return rows.Cell(x.at(rows, column)) != "" })
}

// event reads the times and the frame of a topic's message in the current row.
func (x *export) event(rows *table.Reader, t *exportedTopic) (e event, err error) {
	m := &e.message
	m.Frame = strings.Trim(rows.Cell(x.at(rows, t.frame)), `"'`)
	if seconds, nanoseconds := x.at(rows, t.seconds), x.at(rows, t.nanoseconds); rows.Cell(seconds) != "" && rows.Cell(nanoseconds) != "" {
		whole, wholeErr := rows.Time(seconds, time.Second)
		part, partErr := rows.Time(nanoseconds, time.Nanosecond)
		m.Stamp, err = whole+part, errors.Join(wholeErr, partErr)
	} else if stamp := x.at(rows, t.stamp); rows.Cell(stamp) != "" {
		m.Stamp, err = rows.Time(stamp, x.stampUnit)
	}
	if e.time = m.Stamp; err == nil && x.time >= 0 {
		e.time, err = rows.Time(x.time, x.unit)
	}
	return e, err
}

// notInRow stands for the column of a joint that the current row does not name.
const notInRow = -2

// values reads some columns. One that was not exported is zero, and a blank cell is absent.
func (x *export) values(rows *table.Reader, columns []int, values []float64) (err error) {
	for i, column := range columns {
		switch cell := rows.Cell(x.at(rows, column)); {
		case column == notInRow:
			values[i] = msgdef.Absent()
		case column < 0 || strings.EqualFold(cell, "false"):
			values[i] = 0
		case cell == "":
			values[i] = msgdef.Absent()
		case isWord(cell):
			values[i] = 1
		default:
			if values[i], err = rows.Number(x.at(rows, column)); err != nil {
				return err
			}
		}
	}
	return nil
}

// accompanies reports whether the file holds one topic that is not the readings.
func (x *export) accompanies(o *Options) bool {
	if len(x.topics) != 1 || x.topics[0].file == "" {
		return false
	}
	t := x.topics[0].topic
	if o.Readings != "" {
		return !t.answersTo(o.Readings)
	}
	return t.Type == signal.Imu || len(t.parts) == 0 || t.looksLikeCommand() ||
		slices.ContainsFunc(o.namedTopics(), t.answersTo)
}

// simultaneous reports whether two files lie in one folder and overlap in time.
func (x *export) simultaneous(other *export) bool {
	return filepath.Dir(x.path) == filepath.Dir(other.path) && x.starts[0] <= other.end && other.starts[0] <= x.end
}

// exportSource reads several exports side by side.
type exportSource struct {
	options *Options
	files   []*export
	// By the recording's index:
	topics []*exportedTopic
	fileOf []*export
	open   []*table.Reader
}

func openExports(path string, files []*export, o *Options) logFile {
	s := &exportSource{options: o, files: files}
	r := &recording{source: s, path: path, options: o, split: true}
	var names []string
	for _, x := range files {
		names = append(names, filepath.Base(x.path))
		for _, t := range x.topics {
			listed := t.topic
			listed.index = len(r.topics)
			r.topics, s.topics, s.fileOf = append(r.topics, listed), append(s.topics, t), append(s.fileOf, x)
		}
	}
	if len(files) > 1 {
		o.Log.Info().Msgf("%s: reading %s as one log", path, strings.Join(names, ", "))
	}
	return r
}

func (s *exportSource) numbers(topic int) (paths []string) {
	t := s.topics[topic]
	for i, path := range t.paths {
		if !s.fileOf[topic].text[t.columns[i]] && !t.isItem(t.columns[i]) {
			paths = append(paths, path)
		}
	}
	return append(paths, t.namedPaths()...)
}

func (s *exportSource) field(topic int, path string) (unit, definition string, err error) {
	t := s.topics[topic]
	items, _ := t.byName(path)
	column := t.column(path)
	// An index means nothing where each row has other joints.
	if items == nil && (column < 0 || s.fileOf[topic].text[column] || t.varies && t.isItem(column)) {
		return "", "", fmt.Errorf("%s has no number at %s; its numbers are: %.2000s",
			t.Topic, path, strings.Join(s.numbers(topic), ", "))
	}
	if known, err := (msgdef.Library{}).Parse(t.Type, "", false); err == nil {
		unit, _ = known.Unit(path)
	}
	return unit, "", nil
}

func (s *exportSource) fields(topics topicList, _ bool) ([][]string, error) {
	paths := make([][]string, len(s.topics))
	for _, t := range topics {
		paths[t.index] = s.numbers(t.index)
	}
	return paths, nil
}

// exportRead is what is wanted of one topic of a file.
type exportRead struct {
	index   int
	paths   []string
	columns []int
	values  []float64
}

func (s *exportSource) blocks(wanted selection) ([]block, error) {
	var blocks []block
	for _, x := range s.files {
		var reads []exportRead
		for i, t := range s.topics {
			if paths, ok := wanted[i]; ok && s.fileOf[i] == x {
				read := exportRead{index: i, paths: paths, values: make([]float64, len(paths))}
				for _, path := range paths {
					read.columns = append(read.columns, t.column(path))
				}
				reads = append(reads, read)
			}
		}
		if reads != nil {
			read := s.reader(x, reads)
			for _, start := range x.starts {
				blocks = append(blocks, block{start, read})
			}
		}
	}
	return blocks, nil
}

// reader returns a function that reads a file's next block at each call.
func (s *exportSource) reader(x *export, reads []exportRead) func(*batch) error {
	var rows *table.Reader
	return func(into *batch) (err error) {
		if rows == nil {
			if rows, _, err = openTable(x.path, s.options); err != nil {
				return err
			}
			s.open = append(s.open, rows)
		}
		for n := 0; n < exportBlockRows && err == nil; n++ {
			err = rows.Next()
			for i := 0; i < len(reads) && err == nil; i++ {
				err = s.readRow(rows, x, reads[i], into)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
}

func (s *exportSource) readRow(rows *table.Reader, x *export, read exportRead, into *batch) error {
	t, telling := s.topics[read.index], read.columns
	names := t.usual
	if t.varies {
		names = t.namesIn(func(column int) string { return rows.Cell(x.at(rows, column)) })
	}
	for k, path := range read.paths {
		if items, name := t.byName(path); items != nil {
			column, held := items[slices.Index(names, name)]
			if !held {
				column = notInRow
			}
			read.columns[k] = column
		}
	}
	if len(telling) == 0 {
		telling = t.columns
	}
	if !x.filled(rows, telling) {
		return nil
	}
	e, err := x.event(rows, t)
	if err == nil {
		err = x.values(rows, read.columns, read.values)
	}
	e.topic, e.message.Values = int32(read.index), read.values
	into.keep(&e.message)
	into.events = append(into.events, e)
	return err
}

// problem is nil, since a bad cell is an error and not a malformed message.
func (s *exportSource) problem(int) error { return nil }
func (s *exportSource) damage() []string  { return nil }

func (s *exportSource) close() (err error) {
	for _, rows := range s.open {
		err = errors.Join(err, rows.Close())
	}
	return err
}
