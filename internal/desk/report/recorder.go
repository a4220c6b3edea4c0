package report

import (
	"math"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/digest"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// The close-up of the first alarm shows these seconds around it, enough to
	// see the evidence build, in at most maxCloseUp readings.
	closeUpBefore, closeUpAfter = 20, 10
	maxCloseUp                  = 30_000
	// longestGap, in seconds, is the longest silence drawn to scale. A longer
	// one, or a jump of the clock, would squeeze the driving out of sight.
	longestGap = 60
	// sampled readings of a kind show the shape of a cloud, in 15 kB.
	sampled = 1200
)

// reading is what the charts need of a sample and its status.
type reading struct {
	point
	// The signals' slices are empty for a sample that does not fit the model, and
	// the model's also for one that was not scored.
	values, commands, predictions, residuals, deviations []float64
}

// point is the part of a reading that is copied by assignment.
type point struct {
	// elapsed is the time since the run's first reading.
	elapsed float64
	// score is NaN for a reading that was not scored.
	score, evidence                                       float64
	mode                                                  string
	alarmed, cautious, faulty, unfamiliar, ahead, noticed bool
}

// copyTo copies r to a slot, reusing its buffers. A nil slot takes nothing.
func (r *reading) copyTo(slot *reading) {
	if slot == nil {
		return
	}
	slot.point = r.point
	slot.values = append(slot.values[:0], r.values...)
	slot.commands = append(slot.commands[:0], r.commands...)
	slot.predictions = append(slot.predictions[:0], r.predictions...)
	slot.residuals = append(slot.residuals[:0], r.residuals...)
	slot.deviations = append(slot.deviations[:0], r.deviations...)
}

// Recorder is a replay.Sink that keeps what the page draws.
type Recorder struct {
	info  ood.Info
	start time.Time // the run's
	// position is the latest reading's place on the runs laid end to end.
	position   float64
	elapsed    float64 // at the reading before
	newRun     bool
	alarmed    bool
	deviations []float64

	whole   *timeline
	closeUp closeUp
	fits    []fit
	scores  *digest.Histogram
	// all samples every reading, and under and over those on each side of the
	// threshold, so that a few outliers are not lost among millions.
	all, under, over *digest.Reservoir[reading]
	worst            reading
}

// NewRecorder returns a recorder of readings that were scored under a model.
func NewRecorder(info ood.Info) *Recorder {
	return &Recorder{
		info:       info,
		deviations: make([]float64, len(info.Signals)), fits: make([]fit, len(info.Signals)),
		whole:   newTimeline(info),
		closeUp: closeUp{info: info, recent: make([]reading, int(min(closeUpBefore*info.Rate, maxCloseUp))+1)},
		scores:  digest.NewHistogram(info.Threshold),
		all:     digest.NewReservoir[reading](sampled),
		under:   digest.NewReservoir[reading](sampled),
		over:    digest.NewReservoir[reading](sampled),
	}
}

// StartRun implements replay.Sink.
func (r *Recorder) StartRun(origin replay.Origin) {
	r.start, r.newRun, r.alarmed = origin.Start, true, false
	r.closeUp.startRun(origin.Name, origin.Start)
}

// Add implements replay.Sink.
func (r *Recorder) Add(sample *ood.Sample, status *ood.Status) {
	r.advance(status)
	r.alarmed = r.alarmed || status.Alarm
	now := reading{point: point{
		elapsed: status.Elapsed, score: status.Score, evidence: status.Evidence, mode: status.Mode,
		alarmed: r.alarmed, faulty: status.Fault != ood.FaultNone, unfamiliar: status.Unfamiliar,
		cautious: status.Event.Kind == ood.StateCaution, ahead: status.State == ood.StateAhead, noticed: status.Notice != "",
	}}
	if len(sample.Values) == len(r.fits) {
		now.values, now.commands = sample.Values, sample.Command
	}
	if status.Scored {
		now.predictions, now.residuals, now.deviations = status.Predictions, status.Residuals, r.deviations
		for i := range r.fits {
			r.deviations[i] = math.Hypot(status.Noise[i], status.Ignorance[i])
			if status.Driving {
				r.fits[i].add(status.Residuals[i], r.deviations[i])
			}
		}
		r.addScored(&now)
	}
	now.copyTo(r.all.Next())
	r.whole.add(r.position, &now)
	r.closeUp.add(&now)
}

func (r *Recorder) advance(status *ood.Status) {
	step := status.Interval
	if gap := status.Elapsed - r.elapsed; gap > step && gap <= longestGap {
		step = gap
	}
	if r.whole.readings > 0 {
		r.position += step
		if r.newRun && len(r.whole.runStarts) <= maxRunMarks {
			r.whole.runStarts = append(r.whole.runStarts, r.position)
		}
	}
	r.newRun, r.elapsed = false, status.Elapsed
	if r.start.IsZero() {
		r.whole.wall.Set(r.position, r.start)
	} else {
		r.whole.wall.Set(r.position, after(r.start, status.Elapsed))
	}
}

func (r *Recorder) addScored(now *reading) {
	r.scores.Add(now.score)
	if now.score <= r.info.Threshold {
		now.copyTo(r.under.Next())
		return
	}
	now.copyTo(r.over.Next())
	if now.score > r.worst.score {
		now.copyTo(&r.worst)
	}
}

// closeUp keeps the readings around the first alarm of a log.
type closeUp struct {
	info  ood.Info
	run   string
	start time.Time
	// recent is a ring of the latest of the run's count readings.
	recent []reading
	count  int

	// timeline is nil until the alarm, and complete once done.
	timeline *timeline
	alarm    float64
	done     bool
}

func (c *closeUp) startRun(name string, start time.Time) {
	if c.timeline != nil {
		c.done = true
		return
	}
	c.run, c.start, c.count = name, start, 0
}

func (c *closeUp) add(now *reading) {
	if c.timeline != nil {
		c.done = c.done || now.elapsed < c.timeline.span.Max || now.elapsed > c.alarm+closeUpAfter
		if !c.done {
			c.timeline.add(now.elapsed, now)
		}
		return
	}
	now.copyTo(c.at(c.count))
	c.count++
	if now.alarmed {
		c.open(now)
	}
}

// open starts the timeline with the readings that lead up to the alarm, as far
// back as their times are in order.
func (c *closeUp) open(alarm *reading) {
	c.timeline, c.alarm = newTimeline(c.info), alarm.elapsed
	first := c.count - 1
	for oldest := max(c.count-len(c.recent), 0); first > oldest; first-- {
		if earlier := c.at(first - 1).elapsed; earlier > c.at(first).elapsed || earlier < c.alarm-closeUpBefore {
			break
		}
	}
	c.timeline.wall.Set(0, c.start)
	for i := first; i < c.count; i++ {
		c.timeline.add(c.at(i).elapsed, c.at(i))
	}
}

func (c *closeUp) at(i int) *reading { return &c.recent[i%len(c.recent)] }

// after returns the wall-clock time some seconds into a run.
func after(start time.Time, seconds float64) time.Time {
	return start.Add(time.Duration(seconds * float64(time.Second)))
}
