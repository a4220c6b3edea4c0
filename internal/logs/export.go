package logs

import (
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/logs/table"
	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// exportBlockRows is the number of rows in a block of an export.
const exportBlockRows = 4096

// export is a CSV file that a ROS tool made from one or more topics.
type export struct {
	path            string
	topics          []*exportedTopic
	time            int // the column, or -1 where only the stamps tell
	unit, stampUnit time.Duration

	// starts holds, for each block, the earliest time from there to the end.
	starts []time.Duration
	end    time.Duration
}

// surveyExport reads a file once, to count its messages and to check them.
func surveyExport(path string, rows *table.Reader, h header, o *Options) (*export, error) {
	x := &export{path: path, topics: exportedTopics(h.names, path), stampUnit: time.Second, end: math.MinInt64}
	if x.time, x.unit = h.time(o); h.index(rostopicTime) >= 0 {
		x.stampUnit = time.Nanosecond
	}
	var events []event
	for n := 0; ; n++ {
		if n%exportBlockRows == 0 {
			o.progress(path, rows.Progress())
			x.starts = append(x.starts, math.MaxInt64)
		}
		err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			x.dropNonBools(rows)
			events, err = x.appendRow(events[:0], rows, 0)
		}
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			x.topics[e.topic].count++
			x.starts[len(x.starts)-1], x.end = min(x.starts[len(x.starts)-1], e.time), max(x.end, e.time)
		}
	}
	for i := len(x.starts) - 2; i >= 0; i-- {
		x.starts[i] = min(x.starts[i], x.starts[i+1])
	}
	o.progress(path, 1)
	x.topics = slices.DeleteFunc(x.topics, func(t *exportedTopic) bool { return t.Type == "" })
	return x, nil
}

// dropNonBools rules out a topic whose "data" turns out to be a number or text.
func (x *export) dropNonBools(rows *table.Reader) {
	for _, t := range x.topics {
		if _, err := rows.Bool(t.set); err != nil {
			t.Type, t.set = "", -1
		}
	}
}

// appendRow appends the messages of the current row, numbering the topics from first.
func (x *export) appendRow(events []event, rows *table.Reader, first int) ([]event, error) {
	for i, t := range x.topics {
		if !t.inRow(rows) {
			continue
		}
		message, err := t.message(rows, x.stampUnit)
		received := message.Stamp
		if err == nil && x.time >= 0 {
			received, err = rows.Time(x.time, x.unit)
		}
		if err != nil {
			return nil, err
		}
		events = append(events, event{time: received, topic: int32(first + i), message: message})
	}
	return events, nil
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
	return t.Type == signal.Imu || t.Type == signal.Bool || t.looksLikeCommand() || slices.ContainsFunc(o.namedTopics(), t.answersTo)
}

// simultaneous reports whether two files lie in one folder and overlap in time.
func (x *export) simultaneous(other *export) bool {
	return filepath.Dir(x.path) == filepath.Dir(other.path) && x.starts[0] <= other.end && other.starts[0] <= x.end
}

// exportSource reads several exports side by side.
type exportSource struct {
	options *Options
	files   []*export
	open    []*table.Reader
}

func openExports(path string, files []*export, o *Options) logFile {
	r := &recording{source: &exportSource{options: o, files: files}, path: path, options: o}
	var names []string
	for _, x := range files {
		names = append(names, filepath.Base(x.path))
		for _, t := range x.topics {
			r.topics = append(r.topics, t.topic)
		}
	}
	if len(files) > 1 {
		o.Log.Info().Msgf("%s: reading %s as one log", path, strings.Join(names, ", "))
	}
	return r
}

func (s *exportSource) blocks(wanted []bool) []block {
	var blocks []block
	first := 0
	for _, x := range s.files {
		if slices.Contains(wanted[first:first+len(x.topics)], true) {
			read := s.reader(x, first, wanted)
			for _, start := range x.starts {
				blocks = append(blocks, block{start, read})
			}
		}
		first += len(x.topics)
	}
	return blocks
}

// reader returns a function that reads a file's next block at each call.
func (s *exportSource) reader(x *export, first int, wanted []bool) func([]event) ([]event, error) {
	var rows *table.Reader
	return func(events []event) (_ []event, err error) {
		if rows == nil {
			if rows, _, err = openTable(x.path, s.options); err != nil {
				return nil, err
			}
			s.open = append(s.open, rows)
		}
		for n := 0; n < exportBlockRows && err == nil; n++ {
			if err = rows.Next(); err == nil {
				events, err = x.appendRow(events, rows, first)
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return slices.DeleteFunc(events, func(e event) bool { return !wanted[e.topic] }), nil
	}
}

// problem is nil, since a bad cell is an error and not a malformed message.
func (s *exportSource) problem(int) error { return nil }

func (s *exportSource) close() (err error) {
	for _, rows := range s.open {
		err = errors.Join(err, rows.Close())
	}
	return err
}
