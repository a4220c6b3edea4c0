package logs

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/logs/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/logs/table"
	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// The time columns of PlotJuggler (seconds) and of rostopic (nanoseconds).
const (
	plotJugglerTime = "__time"
	rostopicTime    = "%time"
)

// plainFeatures lists the features that a plain CSV file can hold.
func plainFeatures() []string { return append(signal.Axes(), signal.Disagreement) }

func plainColumns() []string {
	names := append([]string{plaincsv.Time}, plainFeatures()...)
	for _, axis := range signal.Axes() {
		names = append(names, plaincsv.CommandPrefix+axis)
	}
	return append(names, plaincsv.Episode, plaincsv.Inhibit)
}

// ownUnit matches, after a name, a unit that the column has anyway.
var ownUnit = regexp.MustCompile(`\s*[(\[](s|m/s|rad/s)[)\]]$`)

// plainName spells a column's name as a program would: "Cmd Vx (m/s)" is cmd_vx.
func plainName(name string) string {
	if name = strings.ToLower(name); strings.ContainsAny(name, "([") {
		name = ownUnit.ReplaceAllString(name, "")
	}
	return strings.ReplaceAll(name, " ", "_")
}

// header finds columns by their plain names, through a user's mapping.
type header struct {
	names   []string
	mapping map[string]string
}

func (h header) index(name string) int {
	if mapped, ok := h.mapping[name]; ok {
		name = mapped
	}
	name = plainName(name)
	return slices.IndexFunc(h.names, func(column string) bool { return plainName(column) == name })
}

// time returns the time column, or -1, and its unit unless the user gave one.
func (h header) time(o *Options) (column int, unit time.Duration) {
	column, unit = h.index(plaincsv.Time), time.Second
	if _, mapped := h.mapping[plaincsv.Time]; column < 0 && !mapped {
		column = max(h.index(plotJugglerTime), h.index(rostopicTime))
	}
	if column >= 0 && strings.EqualFold(h.names[column], rostopicTime) {
		unit = time.Nanosecond
	}
	if o.TimeUnit != 0 {
		unit = o.TimeUnit
	}
	return column, unit
}

func (h header) isPlain() bool {
	return slices.ContainsFunc(plainColumns(), func(name string) bool {
		return signal.Axis(strings.TrimPrefix(name, plaincsv.CommandPrefix)) >= 0 && h.index(name) >= 0
	})
}

// timedByStamps reports whether an export can do without a time column.
func (h header) timedByStamps() bool {
	return h.index(stampSeconds) >= 0 && h.index(stampNanoseconds) >= 0 && !h.isPlain()
}

// check refuses a mapping to a column that is not there, and a name used twice.
func (h header) check() error {
	for _, name := range slices.Sorted(maps.Keys(h.mapping)) {
		if h.index(name) < 0 {
			return fmt.Errorf("--column %s=%s: there is no such column among %.400s", name, h.mapping[name], strings.Join(h.names, ", "))
		}
	}
	for _, name := range plainColumns() {
		if i := h.index(name); i >= 0 && (header{h.names[i+1:], h.mapping}).index(name) >= 0 {
			return fmt.Errorf("two columns are named %s", h.names[i])
		}
	}
	return nil
}

// headerSearch looks at the lines at the top of a file, one by one.
type headerSearch struct {
	path    string
	options *Options
	widths  []int // of the lines that were passed over
	bare    bool  // one of them was six numbers
}

// recognise takes a row that names a velocity for the header, so that a title
// which mentions the time is not mistaken for it.
func (s *headerSearch) recognise(cells []string) (names []string, isData bool) {
	if len(cells) < 2 {
		return nil, false
	}
	// Under a header of its own width, a row only looks like an echoed message.
	headed := slices.Contains(s.widths, len(cells))
	if names := echoHeader(cells); names != nil && !headed {
		return names, true
	}
	s.bare = s.bare || !headed && len(cells) == len(signal.Axes()) && allNumbers(cells)
	s.widths = append(s.widths, len(cells))

	cells[0] = strings.TrimLeft(cells[0], "# ") // numpy writes its header as a comment
	h := header{cells, s.options.Columns}
	timeColumn, _ := h.time(s.options)
	if h.isPlain() || slices.ContainsFunc(exportedTopics(cells, s.path), func(t *exportedTopic) bool {
		return t.Type != signal.Bool || timeColumn >= 0
	}) {
		return cells, false
	}
	return nil, false
}

// openTable opens a CSV file of any dialect.
func openTable(path string, o *Options) (*table.Reader, header, error) {
	search := headerSearch{path: path, options: o}
	rows, err := table.Open(path, search.recognise)
	switch {
	case errors.Is(err, table.ErrNoHeader) && search.bare:
		return nil, header{}, fmt.Errorf("%w. A Twist from `ros2 topic echo --csv` has no time, so it cannot be used: record a bag", err)
	case errors.Is(err, table.ErrNoHeader):
		return nil, header{}, fmt.Errorf("%w. A log is a bag, or a CSV file with velocities such as vx and wz; "+
			"name other columns with --column time=NAME --column vx=NAME", err)
	case err != nil:
		return nil, header{}, err
	}
	h := header{rows.Header, o.Columns}
	if err = h.check(); err == nil {
		if column, _ := h.time(o); column < 0 && !h.timedByStamps() {
			err = fmt.Errorf("no column is named time: name one of %.400s with --column time=NAME", strings.Join(h.names, ", "))
		}
	}
	if err != nil {
		return nil, header{}, errors.Join(fmt.Errorf("%s: %w", path, err), rows.Close())
	}
	return rows, h, nil
}

func recogniseCSV(path string, o *Options) (entry, error) {
	rows, h, err := openTable(path, o)
	if err != nil {
		return entry{}, err
	}
	defer rows.Close()
	if h.isPlain() {
		return entry{path: path}, nil
	}
	e, err := surveyExport(path, rows, h, o)
	return entry{path: path, exports: []*export{e}}, err
}

func allNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		_, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		return err != nil
	})
}
