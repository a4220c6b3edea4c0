// Package evaluate measures a model on runs whose truth is known: how often it
// alarms for nothing, how surely and how soon it finds a shift, and whether its
// stated uncertainty is honest.
package evaluate

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/digest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// onsetSlack, in seconds, lets the reading at the onset count as shifted though
// subtracting the run's first time has rounded it down.
const onsetSlack = 1e-6

// Run is what the monitor did in one run. Its times are in seconds, and
// AlarmTime counts from the run's first reading.
type Run struct {
	Name      string   `json:"name"`
	AlarmTime *float64 `json:"alarm_time"`
	Cause     string   `json:"cause"`
	// Flagged says that a caution or an alarm stood at some time from the onset on.
	Flagged bool `json:"flagged"`
	// PeakEvidence is the highest from the onset on.
	PeakEvidence float64 `json:"peak_evidence"`
	// Driving is the driving time from the onset to the alarm or the end.
	Driving float64 `json:"driving_time"`
	Faulty  bool    `json:"input_fault"`

	swept [len(sweptLevels)]crossing
	log   string
}

func (r Run) early(onset float64) bool { return r.AlarmTime != nil && before(*r.AlarmTime, onset) }

func (r Run) idle() bool { return r.AlarmTime == nil && r.Driving == 0 }

// before reports whether a time in a run precedes the onset. With none at all,
// even a time that has jumped back does not.
func before(elapsed, onset float64) bool { return onset > 0 && elapsed < onset-onsetSlack }

// Condition is a replay.Sink that gathers runs with one label. Readings count
// from the onset on, and only while the robot drives.
type Condition struct {
	// Outcomes is set by a simulation.
	Outcomes *Outcomes

	name  string
	onset float64

	runs        []Run
	scores      []float64
	histogram   *digest.Histogram
	calibration []calibrator
}

// NewCondition returns a condition that holds from onset seconds into each run.
func NewCondition(name string, onset float64, info ood.Info) *Condition {
	return &Condition{
		name: name, onset: onset,
		histogram:   digest.NewHistogram(info.Threshold),
		calibration: newCalibrators(info),
	}
}

// StartRun implements replay.Sink.
func (c *Condition) StartRun(origin replay.Origin) {
	c.runs = append(c.runs, Run{Name: origin.Name, log: origin.Log})
}

// Add implements replay.Sink.
func (c *Condition) Add(_ *ood.Sample, status *ood.Status) {
	run := &c.runs[len(c.runs)-1]
	seconds := status.Interval
	run.Faulty = run.Faulty || status.Fault != ood.FaultNone
	var driving float64
	if status.Scored && !before(status.Elapsed, c.onset) {
		run.PeakEvidence = max(run.PeakEvidence, min(status.Evidence, math.MaxFloat64))
		run.Flagged = run.Flagged || status.Event.Kind != 0
		if status.Driving {
			driving = seconds
			c.addDriving(run, status, seconds)
		}
	}
	run.sweep(status.Evidence, status.Stop, status.Elapsed, driving)
	if status.Alarm && run.AlarmTime == nil {
		run.AlarmTime, run.Cause = new(status.Elapsed), status.Cause.Text
	}
}

func (c *Condition) addDriving(run *Run, status *ood.Status, seconds float64) {
	if run.AlarmTime == nil {
		run.Driving += seconds
	}
	c.scores = append(c.scores, status.Score)
	c.histogram.Add(status.Score)
	for i := range c.calibration {
		c.calibration[i].add(status.Residuals[i], status.Noise[i], status.Ignorance[i])
	}
}

// split parts the runs that put the monitor to the test from those that alarmed
// before the onset and those with no driving to judge.
func (c *Condition) split() (tested []Run, early, idle int) {
	for _, run := range c.runs {
		switch {
		case run.early(c.onset):
			early++
		case run.idle():
			idle++
		default:
			tested = append(tested, run)
		}
	}
	return tested, early, idle
}
