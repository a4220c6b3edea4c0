// Package report tells what a monitor made of a log: as a summary for a
// terminal or for JSON, as a table of every reading, and as a page with charts.
// All of them take the readings one by one, in memory that does not grow with
// the length of a run.
package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Tally counts readings.
type Tally struct {
	Samples int `json:"samples"`
	// Scored samples have a score, and Exceeding ones one over the threshold.
	Scored     int `json:"scored"`
	Exceeding  int `json:"exceeding"`
	Unfamiliar int `json:"unfamiliar"`
	// Withheld samples were kept from the evidence by trouble with the input.
	Withheld int `json:"withheld"`
	// Fallback counts the samples at which the flag stood, for whatever reason.
	Fallback int `json:"fallback"`
	// Ahead counts those of them at which only the look-ahead raised it.
	Ahead int `json:"ahead"`
	// Caution counts those at which a caution did.
	Caution int `json:"caution"`
	// Faults counts the samples under each input fault, by its name.
	Faults map[string]int `json:"faults"`
	// Duration and Driving are in seconds, and leave out gaps.
	Duration float64 `json:"duration"`
	Driving  float64 `json:"driving_time"`
	// Blind is the seconds for which the flag stood because a robot that moved, or was
	// told to, could not be judged.
	Blind float64 `json:"blind_time"`
	// PeakEvidence is the highest. Above 1 it alarms.
	PeakEvidence float64 `json:"peak_evidence"`
}

func (t *Tally) count(status *ood.Status, seconds float64) {
	t.Samples++
	t.Duration += seconds
	if status.Driving {
		t.Driving += seconds
	}
	if status.FlaggedBlind() {
		t.Blind += seconds
	}
	if status.Scored {
		t.Scored++
		if status.Score > status.Threshold {
			t.Exceeding++
		}
	}
	if status.Evidence > t.PeakEvidence {
		t.PeakEvidence = min(status.Evidence, math.MaxFloat64)
	}
	if status.State == ood.StateAhead {
		t.Ahead++
	}
	if status.State == ood.StateCaution {
		t.Caution++
	}
	if status.Withheld {
		t.Withheld++
	}
	if status.Unfamiliar {
		t.Unfamiliar++
	}
	if status.Fallback {
		t.Fallback++
	}
	if status.Fault != ood.FaultNone {
		t.Faults[status.Fault.String()]++
	}
}

// Run is what happened in one run. Its times are in seconds from its first
// reading, and nil for what never happened.
type Run struct {
	Name string `json:"name"`
	// Start is the wall-clock time of the first reading, where the log has one.
	Start time.Time `json:"start,omitzero"`
	// Mode is the one that the robot drove in longest, or "" under a model with none.
	Mode string `json:"mode"`
	// AlarmTime and Cause are those of the statistical alarm, never of a fault.
	AlarmTime *float64 `json:"alarm_time"`
	Cause     string   `json:"cause"`
	// Events lists every caution and alarm, also those that came once the latch had tripped.
	Events []Event `json:"events"`
	// StopTime is when the severe score asked for a stop, and AheadTime when the
	// look-ahead first asked for the fallback.
	StopTime  *float64 `json:"stop_time"`
	AheadTime *float64 `json:"ahead_time"`
	Tally
	FaultTime *float64 `json:"fault_time"`
	// BlindCause says why the monitor was last blind, or is "".
	BlindCause string `json:"blind_cause"`
	// DriftTime is when drift was first warned of, and Drift each signal's
	// relative change of gain at the last warning.
	DriftTime *float64           `json:"drift_time"`
	Drift     map[string]float64 `json:"drift"`
	Notices   []Notice           `json:"notices"`

	// Estimates holds the last estimate of each of the model's parameters.
	Estimates map[string]ood.Estimate `json:"estimates,omitempty"`
	// Log is the path of the run's log.
	Log string `json:"log"`

	culprit string    // the signal that the alarm names
	open    ood.State // the kind of the event that is under way
}

// Event is a caution or an alarm. It ends when the robot has driven healthily for a while, or with its run.
// A caution also ends where it turns into an alarm.
type Event struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Kind  string  `json:"kind"`
	Cause string  `json:"cause"`
}

func (r *Run) follow(status *ood.Status) {
	if r.open != 0 {
		r.Events[len(r.Events)-1].End = status.Elapsed
	}
	if e := status.Event; e.Kind != 0 && e.Kind != r.open {
		r.Events = append(r.Events, Event{status.Elapsed, status.Elapsed, e.Kind.String(), e.Cause.Text})
	}
	if r.open = status.Event.Kind; r.open != 0 { // a parameter is named once it is known
		r.Events[len(r.Events)-1].Cause = status.Event.Cause.Text
	}
}

// maxNotices bounds a run's notices, whose figures may differ at each reading.
const maxNotices = 5

// Notice is a change that is no reason to fall back, and when it was first told.
type Notice struct {
	Time float64 `json:"time"`
	Text string  `json:"text"`
}

func (r *Run) notice(text string, elapsed float64) {
	if text != "" && len(r.Notices) < maxNotices && !slices.ContainsFunc(r.Notices, func(n Notice) bool { return n.Text == text }) {
		r.Notices = append(r.Notices, Notice{elapsed, text})
	}
}

// Summary is a replay.Sink that tallies each run, and all of them together.
type Summary struct {
	Method    string   `json:"method"`
	Signals   []string `json:"features"`
	Threshold float64  `json:"threshold"`
	// Alarms is the number of runs that alarmed.
	Alarms int   `json:"alarms"`
	Total  Tally `json:"total"`
	Runs   []Run `json:"runs"`

	rate       float64         // the model's
	parameters []ood.Parameter // likewise
	// inMode is the present run's driving time in each mode.
	inMode map[string]float64
}

// NewSummary returns the summary of no readings under a model.
func NewSummary(info ood.Info) *Summary {
	return &Summary{
		Method: info.Method, Signals: ood.Names(info.Signals), Threshold: info.Threshold,
		Total: Tally{Faults: map[string]int{}}, Runs: []Run{}, rate: info.Rate, inMode: map[string]float64{},
		parameters: info.Parameters,
	}
}

// StartRun implements replay.Sink.
func (s *Summary) StartRun(origin replay.Origin) {
	s.Runs = append(s.Runs, Run{
		Name: origin.Name, Start: origin.Start, Log: origin.Log,
		Tally: Tally{Faults: map[string]int{}}, Drift: map[string]float64{}, Notices: []Notice{},
		Events: []Event{}, Estimates: map[string]ood.Estimate{},
	})
	clear(s.inMode)
}

// Add implements replay.Sink.
func (s *Summary) Add(_ *ood.Sample, status *ood.Status) {
	run := &s.Runs[len(s.Runs)-1]
	seconds := status.Interval
	run.count(status, seconds)
	s.Total.count(status, seconds)
	if status.Alarm && run.AlarmTime == nil {
		run.AlarmTime, run.Cause = new(status.Elapsed), status.Cause.Text
		run.culprit = status.Cause.Signal
		s.Alarms++
	}
	if run.AlarmTime != nil && status.Cause.Parameter != "" {
		run.Cause = status.Cause.Text
	}
	for k, estimate := range status.Estimates {
		if stats.Finite(estimate.Value) {
			run.Estimates[s.parameters[k].Name] = estimate
		}
	}
	if status.FlaggedBlind() && run.AlarmTime == nil {
		run.BlindCause = status.Cause.Text
	}
	noteFirst(&run.StopTime, status, status.Stop)
	noteFirst(&run.AheadTime, status, status.State == ood.StateAhead)
	noteFirst(&run.FaultTime, status, status.Fault != ood.FaultNone)
	noteFirst(&run.DriftTime, status, status.Drifting)
	run.notice(status.Notice, status.Elapsed)
	run.follow(status)
	if status.Mode != "" && status.Driving {
		if s.inMode[status.Mode] += seconds; s.inMode[status.Mode] > s.inMode[run.Mode] {
			run.Mode = status.Mode
		}
	}
	if status.Drifting {
		for i, drift := range status.Drift {
			if stats.Finite(drift) {
				run.Drift[s.Signals[i]] = drift
			}
		}
	}
}

// noteFirst notes the time at which something first happens.
func noteFirst(when **float64, status *ood.Status, happens bool) {
	if happens && *when == nil {
		*when = new(status.Elapsed)
	}
}

// unjudged reports whether a fault stood at every reading without an alarm, so
// that the log shows neither normal driving nor a change.
func (s *Summary) unjudged() bool {
	return s.Alarms == 0 && (s.Total.Scored == 0 || s.Total.Fallback-s.Total.Ahead-s.Total.Caution == s.Total.Samples)
}

// remarkableSeconds is the longest that a run may be blind without remark, however long it is.
const remarkableSeconds = 60

// Blindness says in words why the lack of an alarm does not clear every run, or is "".
func (s *Summary) Blindness() string {
	runs := s.runsWhere(func(r *Run) bool {
		return r.AlarmTime == nil && r.Blind > min(remarkableShare*(r.Driving+r.Blind), remarkableSeconds)
	})
	switch {
	case len(runs) > 0:
		return fmt.Sprintf("the monitor was blind in %s, first for %s of %s: %s",
			display.Counted(len(runs), "run"), display.Duration(runs[0].Blind), runs[0].Name, runs[0].BlindCause)
	case s.unjudged():
		return "every reading had an input fault"
	}
	return ""
}
