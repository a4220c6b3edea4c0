package logs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/table"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The time columns of PlotJuggler (seconds) and of rostopic (nanoseconds).
const (
	plotJugglerTime = "__time"
	rostopicTime    = "%time"
)

// ownColumns lists the columns of a plain CSV file that hold no signal, and that --column can rename.
func ownColumns() []string { return []string{plaincsv.Time, plaincsv.Episode, plaincsv.Inhibit} }

// isPlainColumn reports whether a name has a fixed meaning, and unit, in a plain CSV file.
func isPlainColumn(name string) bool {
	return signal.Standard(name).Motion || name == signal.Disagreement || slices.Contains(ownColumns(), name)
}

// commandColumn is the plain format's name for a command.
func commandColumn(name string) string { return signal.CommandPrefix + signal.Commanded(name) }

// ownUnit matches, after a name, a unit that the column has anyway.
var ownUnit = regexp.MustCompile(`\s*[(\[](s|m/s|rad/s)[)\]]$`)

// plainName spells a column's name as a program would: "Cmd Vx (m/s)" is cmd_vx.
func plainName(name string) string {
	if name = strings.ToLower(name); strings.ContainsAny(name, "([") {
		name = ownUnit.ReplaceAllString(name, "")
	}
	return strings.ReplaceAll(name, " ", "_")
}

// columnSignal names a signal after its column. Only a programmer's capitals stay.
func columnSignal(title string) ood.Signal {
	s := newSignal(title)
	if first, _ := utf8.DecodeRuneInString(s.Name); !unicode.IsLower(first) {
		s.Name = strings.ToLower(s.Name)
	}
	return s
}

// header finds columns by their titles. It finds one of ownColumns through the flags' mapping, or else
// through the model's, or else under its name.
type header struct {
	names []string
	// plain and named hold the first column of each plainName, and of each signal's name in lower case.
	plain, named        map[string]int
	mapping, remembered map[string]string
	vague               bool // it names no velocity, and is no export
}

func newHeader(names []string, o *Options) header {
	h := header{names: names, plain: map[string]int{}, named: map[string]int{}, mapping: o.Columns,
		remembered: o.model.Columns}
	for column, title := range slices.Backward(names) {
		h.plain[plainName(title)], h.named[strings.ToLower(newSignal(title).Name)] = column, column
	}
	return h
}

// signalOf returns the signal that a column holds: the one that a flag or the model reads from it, or else its own.
func (h header) signalOf(title string, o *Options) ood.Signal {
	column := h.find(title)
	for _, r := range o.requests() {
		if s, source := r.split(); h.find(source) == column && r.command {
			return ood.Signal{Name: commandColumn(s.Name)}
		} else if h.find(source) == column {
			return s
		}
	}
	for _, s := range o.model.Signals {
		if s.From.Topic == "" && s.Path != "" && h.find(s.Path) == column {
			return s.Signal
		}
	}
	return columnSignal(title)
}

// find returns the column with a title, or -1. A unit may be left out, unless it
// would change the meaning of a standard column.
func (h header) find(title string) int {
	plain := plainName(title)
	if column, found := h.plain[plain]; found {
		return column
	}
	if column, found := h.named[plain]; found && !isPlainColumn(plain) {
		return column
	}
	return -1
}

func (h header) index(name string) int {
	if mapped, ok := h.mapping[name]; ok {
		return h.find(mapped)
	}
	if column, ok := h.remembered[name]; ok && h.find(column) >= 0 {
		return h.find(column)
	}
	return h.find(name)
}

// time returns the time column, or -1, and its unit. That is zero where nothing gives it.
func (h header) time(o *Options) (column int, unit time.Duration) {
	column = h.index(plaincsv.Time)
	if _, mapped := h.mapping[plaincsv.Time]; column < 0 && !mapped {
		column = max(h.index(plotJugglerTime), h.index(rostopicTime), h.foxgloveTime())
	}
	if column >= 0 && strings.EqualFold(h.names[column], rostopicTime) {
		unit = time.Nanosecond
	}
	if fitted := cmp.Or(h.remembered[plaincsv.Time], plaincsv.Time); column == h.find(fitted) {
		unit = cmp.Or(o.model.TimeUnit, unit)
	}
	return column, cmp.Or(o.TimeUnit, unit)
}

// isPlain reports whether some column holds a velocity or its command.
func (h header) isPlain(o *Options) bool {
	titles := []string{}
	for _, part := range signal.Expand(signal.Input{Type: signal.Twist}) {
		titles = append(titles, part.Name, commandColumn(part.Name))
	}
	for _, r := range o.requests() {
		if s, source := r.split(); signal.Standard(s.Name).Motion {
			titles = append(titles, source)
		}
	}
	for _, s := range o.model.Signals {
		if s.Motion && s.From.Topic == "" && s.Path != "" {
			titles = append(titles, s.Path)
		}
	}
	return slices.ContainsFunc(titles, func(title string) bool { return h.find(title) >= 0 })
}

// check refuses a table that cannot be timed, a mapping to a column that is not there, and a name used twice.
func (h header) check(o *Options) error {
	plain, among := h.vague || h.isPlain(o), strings.Join(h.names, ", ")
	for _, name := range ownColumns() {
		if column, mapped := h.mapping[name]; mapped && h.find(column) < 0 && (plain || name == plaincsv.Time) {
			return fmt.Errorf("--column %s=%s: there is no such column among %.400s", name, column, among)
		}
		if err := h.checkDistinct(cmp.Or(h.mapping[name], name)); err != nil {
			return err
		}
	}
	stamped := h.index(stampSeconds) >= 0 && h.index(stampNanoseconds) >= 0 && !plain
	if column, _ := h.time(o); column < 0 && !stamped {
		return fmt.Errorf("no column is named time: name one of %.400s with --column time=NAME", among)
	}
	return nil
}

func (h header) checkDistinct(title string) error {
	i := h.find(title)
	if i >= 0 && slices.ContainsFunc(h.names[i+1:], func(other string) bool {
		return plainName(other) == plainName(h.names[i])
	}) {
		return fmt.Errorf("two columns are named %s", h.names[i])
	}
	return nil
}

// headerSearch looks at the lines at the top of a file, one by one.
type headerSearch struct {
	path    string
	options *Options
	widths  []int // of the lines that were passed over
	bare    bool  // one of them was six numbers
	yaml    int   // how many of them, under each separator, were lines of YAML
	vague   bool  // any row that names the time will do
}

var yamlLine = regexp.MustCompile(`^([a-z_]+:( .*)?|---)$`)

// recognise takes a row that names a velocity for the header, so that a title
// which mentions the time is not mistaken for it.
func (s *headerSearch) recognise(cells []string) (names []string, isData bool) {
	if len(cells) == 1 && yamlLine.MatchString(cells[0]) {
		s.yaml++
	}
	if len(cells) < 2 {
		return nil, false
	}
	// Under a header of its own width, a row only looks like an echoed message.
	headed := slices.Contains(s.widths, len(cells))
	if names := echoHeader(cells); names != nil && !headed {
		return names, true
	}
	s.bare = s.bare || !headed && len(cells) == len(signal.Expand(signal.Input{Type: signal.Twist})) && allNumbers(cells)
	s.widths = append(s.widths, len(cells))

	cells[0] = strings.TrimLeft(cells[0], "# ") // numpy writes its header as a comment
	h := newHeader(cells, s.options)
	timeColumn, _ := h.time(s.options)
	if h.isPlain(s.options) || h.isFoxglove() || s.vague && timeColumn >= 0 ||
		slices.ContainsFunc(exportedTopics(cells, s.path), func(t *exportedTopic) bool {
			return len(t.parts) > 0 || timeColumn >= 0
		}) {
		return cells, false
	}
	return nil, false
}

// openTable opens a CSV file of any dialect.
func openTable(path string, o *Options) (*table.Reader, header, error) {
	search := headerSearch{path: path, options: o}
	rows, err := table.Open(path, search.recognise)
	if errors.Is(err, table.ErrNoHeader) {
		search = headerSearch{path: path, options: o, vague: true}
		rows, err = table.Open(path, search.recognise)
	}
	switch {
	case errors.Is(err, table.ErrNoHeader) && search.yaml > 10:
		return nil, header{}, fmt.Errorf("%s is YAML, as `ros2 topic echo` prints it, which has no receive times: "+
			"record a bag with `ros2 bag record`, or echo a stamped topic with --csv", path)
	case errors.Is(err, table.ErrNoHeader) && search.bare:
		return nil, header{}, fmt.Errorf("%w. A Twist from `ros2 topic echo --csv` has no time, so it cannot be used: record a bag", err)
	case errors.Is(err, table.ErrNoHeader):
		return nil, header{}, fmt.Errorf("%w. A log is a bag, or a CSV file with a column named time; "+
			"name other columns with --column time=NAME, and --column vx=NAME or --signal COLUMN", err)
	case err != nil:
		return nil, header{}, err
	}
	h := newHeader(rows.Header, o)
	h.vague = search.vague
	if err := h.check(o); err != nil {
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
	if h.vague || h.isPlain(o) {
		return entry{path: path, vague: h.vague}, nil
	}
	e, err := surveyExport(path, rows, h, o)
	return entry{path: path, exports: []*export{e}}, err
}

func allNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !numeric(cell) })
}

// numeric reports whether a cell is a number, with either decimal mark.
func numeric(cell string) bool {
	_, err := strconv.ParseFloat(strings.Replace(strings.TrimPrefix(cell, "\u2212"), ",", ".", 1), 64)
	return err == nil
}
