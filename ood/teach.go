package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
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
func (d *Dynamics) Teach(log Log) (taught *Dynamics, notices []string, err error) {
	if err := d.Validate(); err != nil {
		return nil, nil, err
	}
	if log, err = log.Select(d.Features); err != nil {
		return nil, nil, err
	}
	log.Signals = d.Signals
	before, err := d.review(log)
	if err == nil && before.severalModes {
		log = log.inMode(before.mode)
		before, err = d.review(log)
	}
	if err != nil {
		return nil, nil, err
	}
	t, err := newTraining(log)
	if err != nil {
		return nil, nil, err
	}
	if max(t.rate/d.Rate, d.Rate/t.rate) > teachRateFactor {
		return nil, nil, fmt.Errorf("the log has %.3g readings a second, and the model %.3g", t.rate, d.Rate)
	}
	copied, mode := *d, t.excerpts[0].mode
	taught = &copied
	if taught.Stillness, err = d.stillnessWith(log); err != nil {
		return nil, nil, err
	}
	if named := mode == "" || slices.Contains(d.Info().Modes, mode); named && before.evidence <= 1 && before.unfamiliar <= knownShare*before.driving {
		if !slices.Equal(taught.Stillness, d.Stillness) {
			return taught, []string{"a signal stands still in the log, so it no longer counts as frozen when it does"}, nil
		}
		return taught, []string{"the model already finds the log normal and familiar, so nothing changed"}, nil
	}
	if d.Cadence != (Cadence{}) {
		taught.Cadence = Cadence{min(d.Cadence.Slowest, t.cadence.Slowest), max(d.Cadence.Fastest, t.cadence.Fastest), max(d.Cadence.Longest, t.cadence.Longest)}
	}
	normal, err := t.learn(taught, before.driving/d.Rate)
	if err != nil {
		return nil, nil, err
	}
	for range lessonRounds {
		taught.SetNormals(append(d.Normals(), normal))
		after, err := taught.review(log)
		if err != nil || after.evidence <= 1 {
			return taught, t.notices, err
		}
		normal.Slow.Limit *= lessonMargin * after.evidence
		for _, axis := range normal.Axes {
			for k := range axis.Limits {
				axis.Limits[k] *= lessonMargin * after.evidence
			}
		}
	}
	return nil, nil, errors.New("no normal explains the whole log: it may hold a real fault, or more than one mode")
}

// stillnessWith returns where the features stand still, in training or in a log.
func (d *Dynamics) stillnessWith(log Log) ([]Stillness, error) {
	if d.Stillness == nil {
		return nil, nil
	}
	stillness, err := log.stillness(d.Features)
	for i := range stillness {
		stillness[i] = min(stillness[i], d.Stillness[i])
	}
	return stillness, err
}

// learn returns the new normal, and adds it to the model's totals.
func (t *training) learn(model *Dynamics, seconds float64) (Normal, error) {
	e := t.excerpts[0]
	parent, least := Normal{}, math.Inf(1)
	for _, normal := range model.Normals() {
		alone := *model
		alone.SetNormals([]Normal{normal})
		r, err := alone.review(t.log)
		if err != nil {
			return Normal{}, err
		}
		if r.evidence < least || parent.Axes == nil {
			parent, least = normal, r.evidence
		}
	}
	from := parent.model(model.Rate)
	if seconds >= freshSeconds || !from.Corrected() {
		ignore := from.Corrected() && from.Slow.Quieter == 0
		normals, err := t.fit(model, DynamicsOptions{FalseAlarmsPerHour: model.Budget.PerHour, IgnoreVibration: ignore})
		if err != nil {
			return Normal{}, err
		}
		if seconds < freshSeconds {
			t.notices = append(t.notices, "a version-1 model cannot be adapted, so the short log was fitted alone, which gives a forgiving normal")
		}
		return normals[0], nil
	}
	d := newDrive(e, model.Rate, model.Cadence)
	if !slices.ContainsFunc(d.Rows, func(r predict.Row) bool { return from.Active(&r.Reading) }) {
		return Normal{}, errors.New("the robot is not driven anywhere in the log")
	}
	adapted, err := evidence.Adapt(&d.Drive, from, model.watch)
	if err != nil {
		return Normal{}, err
	}
	model.Samples, model.Budget.Extrapolated = model.Samples+int(seconds*model.Rate), true
	t.notices = append(t.notices, fmt.Sprintf("%.0f s of driving are too few to fit, so the nearest normal was copied and adapted to them", seconds))
	return newNormal(e.mode, adapted), nil
}

// review is what a monitor makes of a log: its greatest evidence, and counts of readings.
type review struct {
	evidence, driving, unfamiliar float64
	// mode is the sample's at the greatest evidence.
	mode         string
	severalModes bool
}

func (d *Dynamics) review(log Log) (r review, err error) {
	monitor, err := NewMonitor(d, DefaultOptions())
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

// Offsets returns, for each of a normal's features, the least lasting offset of that one
// alone which ends in an alarm, in typical driving with familiar commands. It follows from
// the model's numbers, and is +Inf for a feature that serves only to explain the others.
func (d *Dynamics) Offsets(normal Normal) ([]float64, error) {
	detector, err := d.watch(normal.model(d.Rate))
	if err != nil {
		return nil, err
	}
	return detector.Offsets(), nil
}
