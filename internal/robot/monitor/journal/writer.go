// Package journal keeps a monitor's readings and verdicts on disk, for `oodctl teach`. A journal is a
// folder of plain CSV logs. Each file is one run of a few minutes, and only ever grows by whole rows.
package journal

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// The writer may fall so many batches behind before readings are lost. The monitor
	// flushes one every heartbeat, and each holds up to batchSeconds of readings.
	batches, batchSeconds = 32, 0.25
	// closeTimeout bounds the wait for a hung disk at shutdown.
	closeTimeout = time.Second
)

var errBehind = errors.New("the disk is too slow, so readings are left out")

// Layout names the numbers of a sample.
type Layout struct {
	Signals []string
	// Commands has a name for each entry of a sample's Command, or "" for one that is never given.
	Commands []string
	// Rate is the usual readings a second.
	Rate float64
}

func (l *Layout) width() int { return len(l.Signals) + len(l.Commands) }

// entry is one reading, but for its numbers.
type entry struct {
	time        float64
	wall        time.Time
	state       ood.State
	mode, cause string
	// first marks the start of a run, and resting a reading at which nothing happens.
	first, resting       bool
	inhibited, unaligned bool
}

// batch is a series of readings on their way to the disk.
type batch struct {
	layout  *Layout
	entries []entry
	numbers []float64
}

// Writer takes readings. A goroutine of its own does all the writing, and no method but Close waits for
// it. Call them from one goroutine. A nil Writer does nothing.
type Writer struct {
	folder     folder
	layout     *Layout
	open       *batch
	broken     bool // the next reading begins a run
	free, full chan *batch
	done       chan struct{}
	behind     bool
	err        atomic.Pointer[error]
}

// New returns a writer whose files fill at most quota bytes. It makes the directory with the first of them.
func New(directory string, quota int64, layout *Layout, log zerolog.Logger) *Writer {
	return start(folder{directory: directory, quota: quota, create: create}, layout, log)
}

func start(f folder, layout *Layout, log zerolog.Logger) *Writer {
	w := &Writer{
		folder: f, layout: layout, broken: true,
		free: make(chan *batch, batches), full: make(chan *batch, batches), done: make(chan struct{}),
	}
	for range batches {
		size := batchSize(layout)
		w.free <- &batch{entries: make([]entry, 0, size), numbers: make([]float64, 0, size*layout.width())}
	}
	go w.run(log)
	return w
}

func batchSize(layout *Layout) int { return int(batchSeconds*layout.Rate) + batches }

// Directory is where the files go, or "".
func (w *Writer) Directory() string {
	if w == nil {
		return ""
	}
	return w.folder.directory
}

// SetLayout follows a new model.
func (w *Writer) SetLayout(layout *Layout) {
	if w != nil {
		w.Flush()
		w.layout, w.broken = layout, true
	}
}

// Restart makes the next reading the first of a new run.
func (w *Writer) Restart() {
	if w != nil {
		w.broken = true
	}
}

// Add copies a reading and the verdict on it, at a system time.
func (w *Writer) Add(s *ood.Sample, status *ood.Status, wall time.Time) {
	if w == nil || len(s.Values) != len(w.layout.Signals) {
		return
	}
	if w.open == nil {
		select {
		case w.open = <-w.free:
			*w.open, w.behind = batch{w.layout, w.open.entries[:0], w.open.numbers[:0]}, false
		default:
			w.broken, w.behind = true, true
			return
		}
	}
	b := w.open
	b.entries = append(b.entries, entry{
		time: s.Time, wall: wall, state: status.State, mode: s.Mode, cause: status.Cause.Text, first: w.broken,
		resting: !status.Driving && !status.Blind, inhibited: s.Inhibited, unaligned: s.Unaligned,
	})
	b.numbers, w.broken = append(b.numbers, s.Values...), false
	for i := range w.layout.Commands {
		if b.numbers = append(b.numbers, 0); i < len(s.Command) {
			b.numbers[len(b.numbers)-1] = s.Command[i]
		}
	}
	if len(b.entries) >= batchSize(w.layout) {
		w.Flush()
	}
}

// Flush hands the readings so far to the disk.
func (w *Writer) Flush() {
	if w != nil && w.open != nil {
		w.full <- w.open // there is room for every batch
		w.open = nil
	}
}

// Err returns why the latest readings were not written, or nil.
func (w *Writer) Err() error {
	switch {
	case w == nil:
		return nil
	case w.behind:
		return errBehind
	}
	if err := w.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Close writes what is left, and waits a little for that.
func (w *Writer) Close() {
	w.Flush()
	close(w.full)
	select {
	case <-w.done:
	case <-time.After(closeTimeout):
	}
}

func (w *Writer) run(log zerolog.Logger) {
	defer close(w.done)
	p := pen{folder: &w.folder}
	for b := range w.full {
		w.report(p.write(b), log)
		w.free <- b
	}
	w.report(p.finish(), log)
}

func (w *Writer) report(err error, log zerolog.Logger) {
	if err == nil {
		w.err.Store(nil)
	} else if w.err.Swap(new(err)) == nil {
		log.Warn().Err(err).Msg("the journal is not being written")
	}
}
