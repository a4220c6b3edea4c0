package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

const (
	// freshSeconds of driving are fitted afresh. From less, the nearest normal is adapted,
	// since a fit would be so forgiving as to hide faults in every mode.
	freshSeconds = 120
	// A log that is quiet, and unfamiliar for at most this share of its driving, teaches nothing.
	knownShare = 0.1
	// A log's rate may differ from the model's by this factor.
	teachRateFactor = 1.5
	// While a taught model alarms on its lesson, the new limits rise by this much
	// over the evidence, at most so many times.
	lessonMargin, lessonRounds = 1.3, 4
)

// Teach returns a copy of the model for which a log is normal too. It adds a normal and
// changes none, so it needs no earlier log. The result is quiet on this one, and may miss a
// fault that looks like it. The log's Sample.Mode may be a new name. Of a log with several
// modes, it teaches the one in which the evidence is greatest.
func (m Model) Teach(log Log) (_ Model, notices []string, err error) {
	if err := m.Validate(); err != nil {
		return Model{}, nil, err
	}
	taught := *m.open()
	if taught.Gaussian != nil {
		return Model{}, nil, errors.New("only a dynamics model can be taught: fit a gaussian one again, on all the logs")
	}
	if notices, err = taught.teach(log); err != nil {
		return Model{}, nil, err
	}
	sealed, err := taught.seal()
	return sealed, notices, err
}

// teach changes the model, but nothing in the slices that it shares with its parent.
func (m *model) teach(log Log) (notices []string, err error) {
	if log, err = log.Select(Names(m.Signals)); err != nil {
		return nil, err
	}
	log.Signals, log.Controls = m.Signals, m.Controls
	before, err := m.review(log)
	if err == nil && before.severalModes {
		log = log.inMode(before.mode)
		before, err = m.review(log)
	}
	if err != nil {
		return nil, err
	}
	t, err := newTraining(log)
	if err != nil {
		return nil, err
	}
	if max(t.rate/m.Rate, m.Rate/t.rate) > teachRateFactor {
		return nil, fmt.Errorf("the log has %.3g readings a second, and the model %.3g", t.rate, m.Rate)
	}
	stiller, err := m.learnStillness(log)
	if err != nil {
		return nil, err
	}
	mode := t.excerpts[0].mode
	named := mode == "" || slices.Contains(m.info().Modes, mode)
	switch known := named && before.evidence <= 1 && before.unfamiliar <= knownShare*before.driving; {
	case known && stiller:
		return []string{"a signal stands still in the log, so it no longer counts as frozen when it does"}, nil
	case known:
		return []string{"the model already finds the log normal and familiar, so nothing changed"}, nil
	}
	if c := &m.Cadence; *c != (fitted.Cadence{}) {
		c.Slowest, c.Fastest = min(c.Slowest, t.cadence.Slowest), max(c.Fastest, t.cadence.Fastest)
		c.Longest = max(c.Longest, t.cadence.Longest)
	}
	normal, err := t.learn(m, before.driving/m.Rate)
	if err != nil {
		return nil, err
	}
	m.Normals = append(slices.Clip(m.Normals), normal)
	return t.notices, m.quieten(log)
}

// quieten raises the last normal's limits until the model does not alarm on a log.
func (m *model) quieten(log Log) error {
	normal := &m.Normals[len(m.Normals)-1]
	for range lessonRounds {
		after, err := m.review(log)
		if err != nil || after.evidence <= 1 {
			return err
		}
		normal.Slow.Limit *= lessonMargin * after.evidence
		for _, signal := range normal.Signals {
			floats.Scale(lessonMargin*after.evidence, signal.Limits)
		}
	}
	return errors.New("no normal explains the whole log: it may hold a real fault, or more than one mode")
}

// learnStillness adds where the signals stand still in a log, and reports whether that was news.
func (m *model) learnStillness(log Log) (bool, error) {
	known := m.Stillness
	if known == nil {
		return false, nil
	}
	stillness, err := log.stillness()
	for i := range stillness {
		stillness[i] = min(stillness[i], known[i])
	}
	m.Stillness = stillness
	return !slices.Equal(known, stillness), err
}

// learn returns the new normal, and adds it to the model's totals.
func (t *training) learn(m *model, seconds float64) (fitted.Normal, error) {
	var parent *evidence.Model
	least := math.Inf(1)
	for k, normal := range m.Normals {
		alone := *m
		alone.Normals = m.Normals[k : k+1]
		r, err := alone.review(t.log)
		if err != nil {
			return fitted.Normal{}, err
		}
		if r.evidence < least || parent == nil {
			parent, least = m.complete(normal.Model), r.evidence
		}
	}
	if seconds >= freshSeconds {
		normals, err := t.fit(m, DynamicsOptions{m.Budget.PerHour, parent.Slow.Quieter == 0})
		if err != nil {
			return fitted.Normal{}, err
		}
		return normals[0], nil
	}
	d := newDrive(t.excerpts[0], m.Rate, m.Cadence)
	if !slices.ContainsFunc(d.Rows, func(r predict.Row) bool { return parent.Active(&r.Reading) }) {
		return fitted.Normal{}, errors.New("the robot is not driven anywhere in the log")
	}
	adapted, err := evidence.Adapt(&d.Drive, parent, m.watch)
	if err != nil {
		return fitted.Normal{}, err
	}
	m.Samples, m.Budget.Extrapolated = m.Samples+int(seconds*m.Rate), true
	t.notices = append(t.notices,
		fmt.Sprintf("%.0f s of driving are too few to fit, so the nearest normal was copied and adapted to them", seconds))
	return fitted.Normal{Mode: d.mode, Model: *adapted}, nil
}

// review is what a monitor makes of a log: its greatest evidence, and counts of readings.
type review struct {
	evidence, driving, unfamiliar float64
	// mode is the sample's at the greatest evidence.
	mode         string
	severalModes bool
}

func (m *model) review(log Log) (r review, err error) {
	monitor, err := NewMonitor(Model(fitted.Seal(fitted.Model[Signal](*m))), DefaultOptions())
	if err != nil {
		return r, err
	}
	modes := map[string]bool{}
	err = log.each(func(s Sample, at place) {
		if at.first {
			monitor.Restart()
		}
		status := monitor.Step(s)
		modes[s.Mode] = true
		if status.Evidence >= r.evidence {
			r.evidence, r.mode = status.Evidence, s.Mode
		}
		if status.Driving {
			r.driving++
			if status.Unfamiliar {
				r.unfamiliar++
			}
		}
	})
	r.severalModes = len(modes) > 1
	return r, err
}

// Offsets returns, for each normal and then each signal, the least lasting offset of that signal
// alone which ends in an alarm, in typical driving with familiar commands. It is +Inf for a
// signal that serves only to explain the others. A Gaussian model has no normals.
func (m Model) Offsets() (offsets [][]float64) {
	for _, normal := range m.open().Normals {
		detector, _ := m.open().watch(&normal.Model) // the model is valid
		offsets = append(offsets, detector.Offsets())
	}
	return offsets
}
