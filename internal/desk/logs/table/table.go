// Package table reads CSV as programs, people and spreadsheets save it: with any
// usual separator, a byte-order mark, titles, blank rows and decimal commas.
// Every error names the file, and the line where there is one.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxRow bounds a row, and the header with the titles above it. PlotJuggler
	// writes a column for each field of each topic, which can take 100 kB.
	MaxRow = 4 << 20
	// maxTitles is the number of lines that may stand above the header.
	maxTitles  = 100
	separators = ",;\t|"
)

// ErrNoHeader means that no line near the top was accepted as the header.
var ErrNoHeader = errors.New("no header")

// Reader reads the rows of one file.
type Reader struct {
	// Header holds the names of the columns, trimmed.
	Header []string

	path  string
	file  *os.File
	size  int64
	input *limited
	csv   *csv.Reader
	above int // lines before those that csv reads
	row   []string
	line  int

	mark     byte // the file's decimal mark, once a number has shown it
	markLine int
}

// Recognise looks at a line near the top of a file. If the table starts there
// it returns the names of the columns, and whether the line is already data.
type Recognise func(cells []string) (header []string, isData bool)

// Open finds the table in a file. Without one, its error wraps ErrNoHeader.
func Open(path string, recognise Recognise) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path, file: file}
	if err := r.start(recognise); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

func (r *Reader) start(recognise Recognise) error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	r.size = info.Size()
	if name := packing(r.file); name != "" {
		return fmt.Errorf("%s is compressed with %s: unpack it, or save it as CSV, first", r.path, name)
	}
	r.input = &limited{r: transform.NewReader(r.file, unicode.BOMOverride(transform.Nop)), left: MaxRow}
	text := bufio.NewReaderSize(r.input, 64<<10)
	var first []byte
	for ; r.above <= maxTitles && err == nil; r.above++ {
		var line []byte
		if line, err = text.ReadBytes('\n'); len(first) == 0 {
			first = bytes.TrimSpace(line)
		}
		if bytes.ContainsRune(bytes.TrimSpace(line), '\r') && errors.Is(err, io.EOF) {
			return fmt.Errorf("%s: its lines end in a lone carriage return: save it with LF or CRLF", r.path)
		}
		if r.tryHeader(line, text, recognise) {
			return nil
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	if len(first) == 0 {
		return fmt.Errorf("%s has %w: it is empty", r.path, ErrNoHeader)
	}
	return fmt.Errorf("%s has %w that is known: it starts with %.200q", r.path, ErrNoHeader, first)
}

// packing names the compression that a file starts as, if any.
func packing(file io.ReaderAt) string {
	head := make([]byte, 4)
	_, _ = file.ReadAt(head, 0) // a short file matches none
	for name, magic := range map[string]string{"gzip": "\x1f\x8b", "bzip2": "BZh9", "xz": "\xfd7zX", "lz4": "\x04\x22\x4d\x18", "zip": "PK\x03\x04"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return name
		}
	}
	return ""
}

// tryHeader sets the reader up if the table starts at line, with any separator.
func (r *Reader) tryHeader(line []byte, rest io.Reader, recognise Recognise) bool {
	for _, separator := range separators {
		cells, err := newCSV(bytes.NewReader(line), separator).Read()
		if err != nil {
			continue
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		header, isData := recognise(cells)
		if header == nil {
			continue
		}
		if isData {
			rest = io.MultiReader(bytes.NewReader(line), rest)
		} else {
			r.above++
		}
		r.Header, r.csv = header, newCSV(rest, separator)
		return true
	}
	return false
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t' // which would merge empty cells
	return reader
}

// Next moves to the next row that is not blank, or returns io.EOF.
func (r *Reader) Next() error {
	filled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	for {
		r.input.left = MaxRow
		row, err := r.csv.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			r.line = r.above + syntax.StartLine
			return r.Errorf("%w", syntax.Err)
		} else if errors.Is(err, io.EOF) {
			return err
		} else if err != nil {
			return fmt.Errorf("%s, after line %d: %w", r.path, r.line, err)
		}
		if !slices.ContainsFunc(row, filled) {
			continue
		}
		line, _ := r.csv.FieldPos(0)
		r.row, r.line = row, r.above+line
		if width := len(r.Header); len(row) < width || slices.ContainsFunc(row[width:], filled) {
			return r.Errorf("the table is ragged: this row has %d fields, and there are %d columns", len(row), width)
		}
		return nil
	}
}

// Cell returns a cell of the current row, trimmed. It is "" for column -1.
func (r *Reader) Cell(column int) string {
	if column < 0 {
		return ""
	}
	return strings.TrimSpace(r.row[column])
}

// Line is the number of the current row's line, counted from 1.
func (r *Reader) Line() int { return r.line }

// Progress is the part of the file that has been read, from 0 to 1.
func (r *Reader) Progress() float64 {
	return min(float64(r.csv.InputOffset())/float64(r.size), 1)
}

// Errorf returns an error that names the file and the current line.
func (r *Reader) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", r.path, r.line, fmt.Errorf(format, args...))
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

// limited fails once it has read too much for one row, as behind an open quote.
type limited struct {
	r    io.Reader
	left int
}

func (l *limited) Read(p []byte) (int, error) {
	if l.left <= 0 {
		return 0, fmt.Errorf("a row is longer than the limit of %d bytes", MaxRow)
	}
	n, err := l.r.Read(p)
	l.left -= n
	return n, err
}
