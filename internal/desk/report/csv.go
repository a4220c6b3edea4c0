package report

import (
	"bufio"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

// csvBuffer holds about a thousand rows, which makes the writes' cost small
// beside that of printing floats.
const csvBuffer = 1 << 16

// CSV is a replay.Sink that writes a row for each reading. Its floats parse back to
// the same bits, and what a reading lacks, such as a score, is NaN.
type CSV struct {
	out     *bufio.Writer
	signals int
	run     string
	row     []byte
}

// NewCSV writes the header to w. Flush reports any error.
func NewCSV(w io.Writer, info ood.Info) *CSV {
	header := []string{"run", "time", "score", "fallback", "evidence", "state", "fault", "mode"}
	add := func(names ...string) {
		for _, name := range names {
			for slices.Contains(header, name) {
				name += "_" // A signal may well be called "state".
			}
			header = append(header, name)
		}
	}
	for _, signal := range ood.Names(info.Signals) {
		add(signal, signal+"_predicted")
	}
	for _, p := range info.Parameters {
		add(p.Name, p.Name+"_low", p.Name+"_high")
	}
	c := &CSV{out: bufio.NewWriterSize(w, csvBuffer), signals: len(info.Signals)}
	_, _ = c.out.WriteString(strings.Join(column(header, textCell), ",") + "\n")
	return c
}

// StartRun implements replay.Sink.
func (c *CSV) StartRun(origin replay.Origin) { c.run = textCell(origin.Name) }

// Add implements replay.Sink.
func (c *CSV) Add(sample *ood.Sample, status *ood.Status) {
	fallback, fault := ",0,", ""
	if status.Fallback {
		fallback = ",1,"
	}
	if status.Fault != ood.FaultNone {
		fault = status.Fault.String()
	}
	row := append(append(c.row[:0], c.run...), ',')
	row = append(strconv.AppendFloat(row, sample.Time, 'f', -1, 64), ',')
	row = append(strconv.AppendFloat(row, status.Score, 'g', -1, 64), fallback...)
	row = append(strconv.AppendFloat(row, status.Evidence, 'g', -1, 64), ',')
	row = append(append(row, status.State.String()...), ',')
	row = append(append(append(row, fault...), ','), textCell(status.Mode)...)
	for i := range c.signals {
		value, prediction := math.NaN(), math.NaN()
		if len(sample.Values) == c.signals {
			value = sample.Values[i]
		}
		if status.Scored {
			prediction = status.Predictions[i]
		}
		row = strconv.AppendFloat(append(row, ','), value, 'g', -1, 64)
		row = strconv.AppendFloat(append(row, ','), prediction, 'g', -1, 64)
	}
	for _, e := range status.Estimates {
		for _, value := range [...]float64{e.Value, e.Low, e.High} {
			row = strconv.AppendFloat(append(row, ','), value, 'g', -1, 64)
		}
	}
	row = append(row, '\n')
	c.row = row
	_, _ = c.out.Write(c.row) // The writer keeps its first error for Flush.
}

// Flush writes what is buffered, and returns the first error of any write.
func (c *CSV) Flush() error { return c.out.Flush() }

// textCell returns text as a CSV field that no spreadsheet takes for a formula.
func textCell(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		text = "'" + text
	}
	// Semicolons and tabs separate fields in some locales.
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}
