package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

// A new mode is fitted afresh from freshSeconds of driving. From less it starts as a copy of the
// nearest normal, since a fit would be so forgiving as to hide faults in every mode.
const freshSeconds = 120

// Teach returns a copy of the model for which a log is normal too. It needs no earlier log, and
// what was normal stays so. Each run refits the normal of its Sample.Mode, or else the one that
// explains it best. Only a mode that the model lacks adds a normal. The result may miss a fault
// that looks like the log, so compare its Offsets.
func (m Model) Teach(log Log) (_ Model, notices []string, err error) {
	if err := m.Validate(); err != nil {
		return Model{}, nil, err
	}
	taught := m.open().paced()
	if taught.Gaussian != nil {
		return Model{}, nil, errors.New("only a dynamics model can be taught: fit a gaussian one again, on all the logs")
	}
	if notices, err = taught.teach(log); err != nil {
		return Model{}, nil, err
	}
	sealed, err := taught.unpaced().seal()
	return sealed, notices, err
}

// replay passes each run of a log through a fresh monitor. Both the model and the log are paced.
func (m *model) replay(log Log, visit func(*Monitor, *Status, *Sample, place)) error {
	single := *m
	single.Group = 0
	monitor, err := NewMonitor(Model(fitted.Seal(fitted.Model[Signal](single))), DefaultOptions())
	if err != nil {
		return err
	}
	return log.each(func(s Sample, at place) {
		if at.first {
			monitor = monitor.Fresh()
		}
		status := monitor.Step(s)
		visit(monitor, &status, &s, at)
	})
}

// lesson is the part of a log that one normal is to learn.
type lesson struct {
	runs []int
	// parent is the normal that explains it best, among those of its mode if there are any.
	parent int
	// mode is "" unless the model lacks it.
	mode string
}

// teach changes the model, but nothing in the slices that it shares with its parent.
func (m *model) teach(log Log) (notices []string, err error) {
	if log, err = log.Select(Names(m.Signals)); err != nil {
		return nil, err
	}
	log.Signals, log.Controls, log.Parameters = m.Signals, m.Controls, nil
	log = log.grouped(m.Group)
	lessons, err := m.lessons(log)
	if err != nil {
		return nil, err
	}
	m.Normals, m.Stillness = slices.Clone(m.Normals), slices.Clone(m.Stillness)
	for _, l := range lessons {
		t, err := newTraining(log.keep(l.mode, func(run int) bool { return slices.Contains(l.runs, run) }))
		if err != nil {
			return nil, err
		}
		if err := m.learn(t, l); err != nil {
			return nil, err
		}
		notices = append(notices, t.notices...)
		for i, known := range m.Stillness {
			m.Stillness[i] = min(known, t.stillness[i])
		}
	}
	accepted, err := m.accept(log)
	return append(notices, accepted...), err
}

// lessons shares a log's runs among the normals, by the one that a monitor chooses most in each.
func (m *model) lessons(log Log) (lessons []lesson, err error) {
	type tally struct {
		mode   string
		chosen []int // readings, by normal
	}
	var runs []tally
	err = m.replay(log, func(monitor *Monitor, status *Status, s *Sample, at place) {
		if at.first {
			runs = append(runs, tally{s.Mode, make([]int, len(m.Normals))})
		}
		if status.Driving {
			runs[len(runs)-1].chosen[monitor.detector.(*dynamicsDetector).chosen]++
		}
	})
	for k, run := range runs {
		most := slices.Max(run.chosen)
		own := lesson{parent: slices.Index(run.chosen, most)}
		if !slices.Contains(m.info().Modes, run.mode) {
			own.mode = run.mode
		}
		same := func(l lesson) bool { return l.mode == own.mode && (l.parent == own.parent || l.mode != "") }
		if most > 0 && !slices.ContainsFunc(lessons, same) {
			lessons = append(lessons, own)
		}
		if place := slices.IndexFunc(lessons, same); place >= 0 {
			lessons[place].runs = append(lessons[place].runs, k+1)
		}
	}
	if err == nil && len(lessons) == 0 {
		err = errors.New("the robot is not driven anywhere in the log, or not at a rate that the model can judge")
	}
	return lessons, err
}

// learn refits a normal, or adds one.
func (m *model) learn(t *training, l lesson) error {
	if max(t.rate/m.Rate, m.Rate/t.rate) > DefaultOptions().RateTolerance {
		return fmt.Errorf("the log has %.3g readings a second, and the model %.3g",
			t.rate*float64(max(1, m.Group)), m.unpaced().Rate)
	}
	if c := &m.Cadence; *c != (fitted.Cadence{}) {
		c.Slowest, c.Fastest = min(c.Slowest, t.cadence.Slowest), max(c.Fastest, t.cadence.Fastest)
		c.Longest = max(c.Longest, t.cadence.Longest)
	}
	parent, d := m.complete(m.Normals[l.parent].Model), newDrive(t.excerpts[0], m.Rate, m.Cadence)
	if err := d.cut(&parent.Model); err != nil {
		return err
	}
	driven := len(slices.DeleteFunc(slices.Clone(d.Rows), func(r predict.Row) bool { return !r.Active }))
	if l.mode != "" && float64(driven) >= freshSeconds*m.Rate {
		normals, err := t.fit(m, DynamicsOptions{m.Budget, parent.Slow.Quieter == 0})
		m.Normals = append(m.Normals, normals...)
		return err
	}
	weight := max(driven, int(parent.Record.Seconds*m.Rate))
	if m.Estimator != nil { // a robot's minutes count for as much as a simulator's hours
		weight = driven
	}
	if l.mode != "" { // the parent only fills in what the lesson leaves open
		weight = int(math.Ceil(minDrivingSeconds * m.Rate))
	}
	taught, err := evidence.Teach(&d.Drive, parent, weight, Names(m.Signals))
	if err != nil {
		return err
	}
	c := &candidate{drive: d, Fitted: &evidence.Fitted{Folds: []evidence.Model{*taught}}}
	if err := t.tally(m, []*candidate{c}); err != nil {
		return err
	}
	taught.Calibrate(parent.Record.Plus(c.held.Record(m.Budget)), m.Budget)
	m.Samples += int(math.Round(c.held.Seconds * m.Rate))
	if l.mode == "" {
		m.Normals[l.parent].Model = *taught
	} else {
		m.Normals = append(m.Normals, fitted.Normal{Mode: l.mode, Model: *taught})
	}
	return nil
}

// Offsets returns, for each normal and then each signal, the least lasting offset of that signal
// alone which raises the flag, in typical driving with familiar commands. It is +Inf for a
// signal that serves only to explain the others. A Gaussian model has no normals.
func (m Model) Offsets() (offsets [][]float64) {
	for _, normal := range m.open().Normals {
		detector, _ := m.open().paced().watch(&normal.Model) // the model is valid
		offsets = append(offsets, detector.Offsets())
	}
	return offsets
}
