// Package tape keeps rows of numbers in a file, so that any stretch of them can be drawn at once and in
// little memory, however many there are. Beside the rows it keeps a summary of each block of them.
package tape

import (
	"bufio"
	"cmp"
	"errors"
	"math"
	"os"
	"sort"
	"unsafe"
)

// blockRows make one summary.
const blockRows = 64

// A record on disk is a time, as the two halves of a float64, and then its numbers.
const timeSlots = 2

// sheet is a file of records of one width.
type sheet struct {
	path        string
	width, rows int
	file        *os.File // while it is written
	out         *bufio.Writer
}

func newSheet(folder string, numbers int) (*sheet, error) {
	file, err := os.CreateTemp(folder, "tape")
	if err != nil {
		return nil, err
	}
	return &sheet{path: file.Name(), width: timeSlots + numbers, file: file, out: bufio.NewWriterSize(file, 1<<16)}, nil
}

// bytesOf shares the numbers' memory. A tape never leaves the machine that wrote it.
func bytesOf[T float32 | float64](numbers []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(numbers[0])))
}

func (s *sheet) add(time float64, numbers []float32) {
	var at [1]float64
	at[0] = time
	_, _ = s.out.Write(append(s.out.AvailableBuffer(), bytesOf(at[:])...)) // Flush returns the first error
	_, _ = s.out.Write(bytesOf(numbers))
	s.rows++
}

func (s *sheet) finish() error {
	err := errors.Join(s.out.Flush(), s.file.Close())
	s.file, s.out = nil, nil
	return err
}

func timeOf(record []float32) float64 {
	var at [1]float64
	copy(bytesOf(at[:]), bytesOf(record))
	return at[0]
}

// find returns the first record at or after a time.
func (s *sheet) find(file *os.File, time float64) (row int, err error) {
	record := make([]float32, timeSlots)
	return sort.Search(s.rows, func(row int) bool {
		_, failure := file.ReadAt(bytesOf(record), int64(4*row*s.width))
		err = cmp.Or(err, failure)
		return timeOf(record) >= time
	}), err
}

// each visits the records between two times, and one more on either side. It tells how many there are in all.
func (s *sheet) each(from, to float64, visit func(count int, time float64, numbers []float32)) error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	first, err := s.find(file, from)
	if err != nil {
		return err
	}
	last, err := s.find(file, to)
	first, last = max(0, first-1), min(s.rows, last+1)
	buffer := make([]float32, s.width*min(last-first, 1024))
	for row := first; row < last && err == nil; row += len(buffer) / s.width {
		chunk := buffer[:min(len(buffer), (last-row)*s.width)]
		_, err = file.ReadAt(bytesOf(chunk), int64(4*row*s.width))
		for ; len(chunk) > 0 && err == nil; chunk = chunk[s.width:] {
			visit(last-first, timeOf(chunk), chunk[timeSlots:s.width])
		}
	}
	return err
}

// summary holds the least, the mean and the greatest of each column's numbers. NaN is left out.
type summary struct {
	time    float64
	rows    int
	numbers []float32
	counts  []float32
}

func newSummary(columns int) *summary {
	s := &summary{numbers: make([]float32, 3*columns), counts: make([]float32, columns)}
	s.clear()
	return s
}

func (s *summary) clear() {
	s.rows = 0
	clear(s.counts)
	for k := range s.numbers {
		s.numbers[k] = float32(math.NaN())
	}
}

// next begins a row.
func (s *summary) next(time float64) {
	if s.rows++; s.rows == 1 {
		s.time = time
	}
}

func (s *summary) add(column int, low, mean, high float32) {
	if math.IsNaN(float64(mean)) {
		return
	}
	own := s.numbers[3*column:][:3]
	if s.counts[column]++; s.counts[column] == 1 {
		own[0], own[1], own[2] = low, mean, high
		return
	}
	if own[1] += (mean - own[1]) / s.counts[column]; low < own[0] {
		own[0] = low
	}
	if high > own[2] {
		own[2] = high
	}
}

// Tape is written once, by Add and Finish. It may then be read from many goroutines.
type Tape struct {
	rows, blocks *sheet
	open         *summary
	first, last  float64
}

// New begins a tape in a folder.
func New(folder string, columns int) (*Tape, error) {
	rows, err := newSheet(folder, columns)
	if err != nil {
		return nil, err
	}
	blocks, err := newSheet(folder, 3*columns)
	return &Tape{rows: rows, blocks: blocks, open: newSummary(columns)}, err
}

// Add appends a row. Its time must not lie before the last.
func (t *Tape) Add(time float64, row []float32) {
	if t.last = time; t.rows.rows == 0 {
		t.first = time
	}
	t.rows.add(time, row)
	t.open.next(time)
	for column, x := range row {
		t.open.add(column, x, x, x)
	}
	if t.open.rows == blockRows {
		t.blocks.add(t.open.time, t.open.numbers)
		t.open.clear()
	}
}

// Finish ends the writing, and returns its first error.
func (t *Tape) Finish() error {
	if t.open.rows > 0 {
		t.blocks.add(t.open.time, t.open.numbers)
	}
	t.open = nil
	return errors.Join(t.rows.finish(), t.blocks.finish())
}

// Remove deletes a finished tape.
func (t *Tape) Remove() error { return errors.Join(os.Remove(t.rows.path), os.Remove(t.blocks.path)) }

// Each visits the rows between two times, and one more on either side. Visit must not keep a row.
func (t *Tape) Each(from, to float64, visit func(time float64, row []float32)) error {
	return t.rows.each(from, to, func(_ int, time float64, row []float32) { visit(time, row) })
}

// Bins is a stretch of some columns, in equal numbers of rows.
type Bins struct {
	// Time holds that of each bin's first row. Exact says that each has only that one.
	Time  []float64
	Exact bool
	// Low, Mean and High hold a list for each column.
	Low, Mean, High [][]float32
}

// Bins sums up the rows between two times in at most so many.
func (t *Tape) Bins(from, to float64, most int, columns []int) (Bins, error) {
	lists := func() [][]float32 { return make([][]float32, len(columns)) }
	b, open := Bins{Exact: true, Low: lists(), Mean: lists(), High: lists()}, newSummary(len(columns))
	flush := func() {
		b.Time, b.Exact = append(b.Time, open.time), b.Exact && open.rows == 1
		for k := range columns {
			own := open.numbers[3*k:]
			b.Low[k], b.Mean[k], b.High[k] = append(b.Low[k], own[0]), append(b.Mean[k], own[1]), append(b.High[k], own[2])
		}
		open.clear()
	}
	source, step := t.rows, 0
	if share := (min(to, t.last) - max(from, t.first)) / (t.last - t.first); share*float64(t.blocks.rows) > float64(most) {
		source, step, b.Exact = t.blocks, 1, false
	}
	err := source.each(from, to, func(count int, time float64, numbers []float32) {
		open.next(time)
		for k, column := range columns {
			at := column * (1 + 2*step)
			open.add(k, numbers[at], numbers[at+step], numbers[at+2*step])
		}
		if open.rows*most >= count {
			flush()
		}
	})
	if open.rows > 0 {
		flush()
	}
	return b, err
}
