// Package blackbox saves what came before and after an alarm: the samples as a
// plain CSV log, and the messages as an MCAP file. oodctl reads either.
package blackbox

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// headroom sizes the ring for readings that come faster than in training.
	headroom       = 2
	fewestReadings = 16
	// mostNumbers bounds the ring to 80 MB, and mostBytes the messages of the monitor's own
	// topics. Each is enough for 40 s of 100 signals at 1 kHz.
	mostNumbers = 10_000_000
	mostBytes   = 160 << 20
	// beforeShare of that memory is for the time before an alarm.
	beforeShare = 0.75
	// patience is the wait for the last readings after an alarm, which may never come.
	patience = time.Second
	// backlog is the number of alarms that may wait for a slow disk.
	backlog = 4
	// closeTimeout bounds the wait for a hung disk at shutdown.
	closeTimeout = time.Second
)

// Options say what to save, and where.
type Options struct {
	Directory     string
	Before, After time.Duration
	// Quota is the bytes that the saved logs may fill together.
	Quota int64
	// SimTime says that messages are received on a simulator's clock, and not on
	// the steady one.
	SimTime bool
}

// Model describes the samples.
type Model struct {
	ood.Model
	// Facts go into the MCAP file's metadata.
	Facts map[string]string
}

// Recorder remembers the latest samples and messages. A goroutine of its own does
// all the writing, and no method but Close waits for it. Call them, and those of
// its topics, from one goroutine.
type Recorder struct {
	options Options
	model   Model
	info    ood.Info
	log     zerolog.Logger
	ring    ring
	topics  []*Topic
	alarm   *alarm // the one whose readings are still coming in

	checkpoints checkpoints
	// The monitor's own topics may fill memory. They brought so many bytes with the ring's samples.
	memory, brought int

	// The tapes' clock is the one on which messages are received, but rises with
	// every message, so that their order survives in the file.
	clock    time.Duration
	received time.Duration
	shift    time.Duration // what the receiving clock has jumped back by

	captures chan capture
	done     chan struct{}
	mutex    sync.Mutex
	err      error
}

type alarm struct {
	wall     time.Time
	cause    string
	model    Model
	elapsed  float64       // on the ring's clock
	deadline time.Duration // on the steady clock
	epoch    time.Duration // what turns the tapes' clock into the node's

	checkpoint checkpoint
}

// New returns a Recorder. The directory is made at the first alarm.
func New(options Options, model Model, log zerolog.Logger) *Recorder {
	r := &Recorder{options: options, log: log, captures: make(chan capture, backlog), done: make(chan struct{})}
	r.memory = mostBytes
	r.SetModel(model)
	go r.run()
	return r
}

// SetModel changes the model. The samples so far are kept if they fit it too.
func (r *Recorder) SetModel(model Model) {
	info := model.Info()
	if r.ring.entries == nil || !slices.Equal(info.Signals, r.info.Signals) ||
		!slices.Equal(info.Controls, r.info.Controls) {
		r.finish()
		size := fewestReadings + headroom*info.Rate*(r.options.Before+r.options.After).Seconds()
		r.ring = newRing(size, len(info.Signals), len(info.Controls))
		r.brought = 0
	}
	r.model, r.info = model, info
	r.Forget()
}

// Directory is where the logs go.
func (r *Recorder) Directory() string { return r.options.Directory }

// Add copies the sample that the latest message gave, at a system time, once a monitor has scored it.
func (r *Recorder) Add(s *ood.Sample, wall time.Time, monitor *ood.Monitor) {
	r.ring.add(s, r.clock, wall)
	if r.alarm == nil {
		r.ring.forget(r.ring.latest.elapsed-r.options.Before.Seconds(), int(beforeShare*r.room()))
		r.checkpoints.keep(&r.ring, monitor)
	}
}

// room is the number of samples that fit in memory, with their messages.
func (r *Recorder) room() float64 {
	return min(float64(len(r.ring.entries)), float64(r.memory)*float64(r.ring.count)/float64(max(1, r.brought)))
}

// Forget says that the evidence so far no longer counts, as after a reset.
func (r *Recorder) Forget() { r.checkpoints.count = 0 }

// Restart makes the next sample the first of a new run.
func (r *Recorder) Restart() { r.ring.broken = true }

// Trigger marks the latest sample as an alarm, given the steady and the system
// time. An alarm within the readings of another shares its files.
func (r *Recorder) Trigger(now time.Duration, wall time.Time, cause string) {
	if r.alarm != nil {
		return
	}
	r.alarm = &alarm{wall: wall, cause: cause, model: r.model, elapsed: r.ring.latest.elapsed, deadline: now + r.options.After + patience}
	r.alarm.checkpoint = r.checkpoints.take(&r.ring)
	if !r.options.SimTime {
		r.alarm.epoch = time.Duration(wall.UnixNano()) - now
	}
}

// Tick saves an alarm whose readings are complete, have stopped, or fill the memory. That copies
// the ring, so call it after a reading's flags are out, and from a timer.
func (r *Recorder) Tick(now time.Duration) {
	if r.alarm == nil {
		return
	}
	complete := r.ring.latest.elapsed-r.alarm.elapsed >= r.options.After.Seconds()
	if complete || now >= r.alarm.deadline || float64(r.ring.held()+1) > r.room() {
		r.finish()
	}
}

// Err returns why the latest alarm was not saved, or nil.
func (r *Recorder) Err() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.err
}

// Close saves what there is of an unfinished alarm, and waits for the writer.
func (r *Recorder) Close() {
	r.finish()
	close(r.captures)
	select {
	case <-r.done:
	case <-time.After(closeTimeout):
		r.report(errors.New("the disk is too slow to wait for"))
	}
}

// finish hands the alarm, if there is one, to the writer.
func (r *Recorder) finish() {
	if r.alarm == nil {
		return
	}
	c := capture{alarm: *r.alarm, ring: r.ring.clone()}
	for _, t := range r.topics {
		c.topics = append(c.topics, *t)
		c.topics[len(c.topics)-1].tape = t.tape.lend()
	}
	select {
	case r.captures <- c:
	default:
		r.report(errors.New("alarms come faster than the disk takes them"))
	}
	r.alarm = nil
}

func (r *Recorder) run() {
	defer close(r.done)
	for c := range r.captures {
		if c.checkpoint.words != nil {
			c.encoded = c.model.EncodeCheckpoint(c.checkpoint.words)
		}
		paths, err := store(r.options.Directory, r.options.Quota, c.wall, content{".csv", c.writeCSV}, content{".mcap", c.writeMCAP})
		for _, path := range paths {
			r.log.Info().Str("file", path).Msg("saved the readings around the alarm")
		}
		if names := c.incomplete(); len(names) > 0 {
			r.log.Warn().Strs("topics", names).Msg("the black box lacks messages: they never came, or it had no room")
		}
		r.report(err)
	}
}

func (r *Recorder) report(err error) {
	r.mutex.Lock()
	r.err = err
	r.mutex.Unlock()
	if err != nil {
		r.log.Warn().Err(err).Msg("the readings around an alarm were not saved")
	}
}
