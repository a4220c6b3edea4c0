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
	// mostNumbers bounds the ring to 16 MB, or 111,000 readings of six velocities.
	mostNumbers = 2_000_000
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
	ood.Info
	// Facts go into the MCAP file's metadata.
	Facts map[string]string
}

// Recorder remembers the latest samples and messages. A goroutine of its own does
// all the writing, and no method but Close waits for it. Call them, and those of
// its topics, from one goroutine.
type Recorder struct {
	options Options
	model   Model
	log     zerolog.Logger
	ring    ring
	topics  []*Topic
	alarm   *alarm // the one whose readings are still coming in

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
}

// New returns a Recorder. The directory is made at the first alarm.
func New(options Options, model Model, log zerolog.Logger) *Recorder {
	r := &Recorder{options: options, log: log, captures: make(chan capture, backlog), done: make(chan struct{})}
	r.SetModel(model)
	go r.run()
	return r
}

// SetModel changes the model. The samples so far are kept if they fit it too.
func (r *Recorder) SetModel(model Model) {
	controls := model.Signals.Controls()
	if r.ring.entries == nil || !slices.Equal(model.Features, r.model.Features) || !slices.Equal(controls, r.model.Signals.Controls()) {
		r.finish()
		size := fewestReadings + headroom*model.Rate*(r.options.Before+r.options.After).Seconds()
		r.ring = newRing(size, len(model.Features), len(controls))
	}
	r.model = model
}

// Directory is where the logs go.
func (r *Recorder) Directory() string { return r.options.Directory }

// Topic is one topic of the MCAP file.
type Topic struct {
	// Momentary says that no message stays in force, so the file needs none from
	// before its first reading.
	Momentary bool

	recorder       *Recorder
	name, typeName string
	define         func() string
	tape           tape
}

// Topic adds a topic, whose messages may fill so many bytes. define returns its
// type's definition. It is called once, by the writer, so it may read files.
func (r *Recorder) Topic(name, typeName string, budget int, define func() string) *Topic {
	r.topics = append(r.topics, &Topic{recorder: r, name: name, typeName: typeName, define: sync.OnceValue(define), tape: tape{budget: budget}})
	return r.topics[len(r.topics)-1]
}

// Add copies a message. On a nil Topic it does nothing.
func (t *Topic) Add(payload []byte, received time.Duration) {
	if t == nil {
		return
	}
	r := t.recorder
	r.shift += max(r.received-received, 0)
	r.received, r.clock = received, max(received+r.shift, r.clock+1)
	t.tape.add(payload, r.clock, r.ring.horizon())
}

// Add copies the sample that the latest message gave, at a system time.
func (r *Recorder) Add(s *ood.Sample, wall time.Time) {
	r.ring.add(s, r.clock, wall)
	if r.alarm == nil {
		r.ring.forget(r.ring.latest.elapsed - r.options.Before.Seconds())
	}
}

// Restart makes the next sample the first of a new run.
func (r *Recorder) Restart() { r.ring.broken = true }

// Trigger marks the latest sample as an alarm, given the steady and the system
// time. An alarm within the readings of another shares its files.
func (r *Recorder) Trigger(now time.Duration, wall time.Time, cause string) {
	if r.alarm != nil {
		return
	}
	r.alarm = &alarm{wall: wall, cause: cause, model: r.model, elapsed: r.ring.latest.elapsed, deadline: now + r.options.After + patience}
	if !r.options.SimTime {
		r.alarm.epoch = time.Duration(wall.UnixNano()) - now
	}
}

// Tick saves an alarm whose readings are complete, or have stopped. That copies
// the ring, so call it after a reading's flags are out, and from a timer.
func (r *Recorder) Tick(now time.Duration) {
	if r.alarm != nil && (r.ring.latest.elapsed-r.alarm.elapsed >= r.options.After.Seconds() || now >= r.alarm.deadline) {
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
		paths, err := store(r.options.Directory, r.options.Quota, c.wall, content{".csv", c.writeCSV}, content{".mcap", c.writeMCAP})
		for _, path := range paths {
			r.log.Info().Str("file", path).Msg("saved the readings around the alarm")
		}
		if names := c.incomplete(); len(names) > 0 {
			r.log.Warn().Strs("topics", names).Msg("the black box had no room for some messages")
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
