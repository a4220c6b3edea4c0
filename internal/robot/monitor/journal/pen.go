package journal

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// A file ends after fileSeconds of readings.
	fileSeconds = 600
	// Of a long standstill, only the first restSeconds are kept, and up to as many before the robot drives again.
	restSeconds = 60
	// mostHeld bounds the bytes of those last readings, which wait in memory.
	mostHeld = 256 << 10
	// retryDelay is the wait after the disk has refused a file.
	retryDelay = 5 * time.Second
)

// pen turns readings into rows. A row holds the command that followed its reading, so it
// is finished only by the next one.
type pen struct {
	folder *folder
	layout *Layout

	// text holds the rows that are not written yet, and unfinished the start of the next.
	text, unfinished []byte
	last             entry
	commands         []float64
	// These are the times of the file's first reading, and of the last at which something happened.
	start, stirred float64
	// named is the file's first reading by the clock. A file is begun only once something happens in it.
	named time.Time
	begun bool

	err     error
	retryAt time.Time
}

// write returns an error for as long as the disk refuses.
func (p *pen) write(b *batch) error {
	width, signals := b.layout.width(), len(b.layout.Signals)
	for k := range b.entries {
		e, numbers := &b.entries[k], b.numbers[k*width:][:width]
		ends := e.first || e.time < p.last.time || e.time-p.start > fileSeconds || e.time-p.stirred > restSeconds
		if ends || p.layout != b.layout || p.folder.isFull() || !p.begun && len(p.text) > mostHeld {
			p.endFile()
			p.layout, p.start, p.stirred, p.named, p.last.cause = b.layout, e.time, e.time, e.wall, ""
			p.header()
		}
		p.commands = append(p.commands[:0], numbers[signals:]...)
		p.finishRow()
		p.beginRow(e, numbers[:signals])
		if !e.resting || e.state != p.last.state && e.state > ood.StateAhead {
			p.stirred, p.begun = e.time, true
		}
		p.last = *e
	}
	p.flush()
	return p.err
}

func (p *pen) finish() error {
	p.endFile()
	return p.err
}

func (p *pen) endFile() {
	p.finishRow()
	p.flush()
	p.fail(p.folder.close())
	p.text, p.begun = p.text[:0], false
}

// flush writes the finished rows. After an error, the next reading begins a new file.
func (p *pen) flush() {
	if !p.begun || len(p.text) == 0 {
		return
	}
	if wait := p.retryAt.Sub(p.last.wall); p.err == nil || wait <= 0 || wait > retryDelay {
		p.err = nil
		p.fail(p.folder.append(p.named, p.text))
	}
	if p.text = p.text[:0]; p.err != nil {
		p.layout, p.unfinished, p.begun = nil, p.unfinished[:0], false
	}
}

func (p *pen) fail(err error) {
	if err != nil {
		p.err, p.retryAt = errors.Join(err, p.folder.close()), p.last.wall.Add(retryDelay)
	}
}

func (p *pen) header() {
	names := append([]string{plaincsv.Time}, p.layout.Signals...)
	names = append(names, plaincsv.Inhibit, plaincsv.Unaligned, plaincsv.Mode, plaincsv.Clock, plaincsv.State,
		plaincsv.Cause)
	for _, name := range p.layout.Commands {
		if name != "" {
			names = append(names, signal.CommandPrefix+name)
		}
	}
	p.text = append(p.text, strings.Join(names, ",")+"\n"...)
}

func (p *pen) beginRow(e *entry, values []float64) {
	row := strconv.AppendFloat(p.unfinished[:0], e.time, 'f', 6, 64)
	for _, value := range values {
		row = appendNumber(row, value)
	}
	row = appendText(appendBool(appendBool(row, e.inhibited), e.unaligned), e.mode)
	row = append(e.wall.UTC().AppendFormat(append(row, ','), plaincsv.DateLayout), ',')
	if e.state != ood.StateNormal {
		row = append(row, e.state.String()...)
	}
	if e.cause == p.last.cause {
		p.unfinished = appendText(row, "")
	} else {
		p.unfinished = appendText(row, e.cause)
	}
}

func (p *pen) finishRow() {
	if len(p.unfinished) == 0 {
		return
	}
	p.text, p.unfinished = append(p.text, p.unfinished...), p.unfinished[:0]
	for i, name := range p.layout.Commands {
		if name != "" {
			p.text = appendNumber(p.text, p.commands[i])
		}
	}
	p.text = append(p.text, '\n')
}

// appendNumber keeps seven digits, which is more than any sensor resolves, in half the room.
func appendNumber(row []byte, x float64) []byte {
	return strconv.AppendFloat(append(row, ','), x, 'g', 7, 64)
}

func appendBool(row []byte, set bool) []byte {
	if set {
		return append(row, ",1"...)
	}
	return append(row, ",0"...)
}

func appendText(row []byte, text string) []byte {
	if row = append(row, ','); text == "" {
		return row
	}
	return append(append(append(row, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
