package ood

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// minRate, in Hz, is below any odometry. Times in milliseconds, read as seconds, fall under it.
	minRate = 0.5
	// An uncommanded velocity below this share of the largest is a simulator's rounding.
	negligibleShare = 1e-3
)

// ErrCommands is FitDynamics's error for a log without enough commands.
var ErrCommands = errors.New("the dynamics method needs commands")

// DynamicsOptions are the settings of FitDynamics.
type DynamicsOptions struct {
	// FalseAlarmsPerHour is the budget, in hours of driving.
	FalseAlarmsPerHour float64
	// IgnoreVibration makes a loss of vibration no evidence, for a robot
	// that will meet smoother floors than the log has.
	IgnoreVibration bool
}

// DefaultDynamicsOptions returns one false alarm in 40 driving hours, a working
// week: each alarm costs a person a reset.
func DefaultDynamicsOptions() DynamicsOptions {
	return DynamicsOptions{FalseAlarmsPerHour: 1.0 / 40}
}

// FitDynamics fits how every feature follows the commands, with one normal for each
// Sample.Mode, and calibrates the alarm on driving that the predictions being judged were
// not fitted to. Without commands the velocities explain the other features. Parked and
// inhibited readings count for nothing. A constant feature is dropped with a notice, unless
// its Signal says to keep it. It fails on a log with too little driving, or whose readings
// only echo the commands. It reads the log four times, in bounded memory, and the same log
// always gives the same model.
func FitDynamics(log Log, options DynamicsOptions) (model *Dynamics, notices []string, err error) {
	if !positive(options.FalseAlarmsPerHour) {
		return nil, nil, fmt.Errorf("false alarms per hour must be positive and finite, not %g", options.FalseAlarmsPerHour)
	}
	t, err := newTraining(log)
	if err != nil {
		return nil, nil, err
	}
	if err := t.chooseFeatures(); err != nil {
		return nil, nil, err
	}
	model = &Dynamics{Features: t.log.Features, Rate: t.rate, Cadence: t.cadence, Signals: t.log.Signals.fitted(t.log.Features)}
	if model.Stillness, err = t.log.stillness(model.Features); err != nil {
		return nil, nil, err
	}
	normals, err := t.fit(model, options)
	if err != nil {
		return nil, nil, err
	}
	model.SetNormals(normals)
	if err := model.Validate(); err != nil {
		return nil, nil, err
	}
	return model, t.notices, nil
}

// training is a log that has been read once.
type training struct {
	log      Log
	excerpts []*excerpt
	rate     float64
	cadence  Cadence
	notices  []string
}

func newTraining(log Log) (t *training, err error) {
	t = &training{log: log}
	if t.excerpts, err = log.withCommands().excerpts(); err != nil {
		return nil, err
	}
	if len(t.excerpts) == 0 {
		t.excerpts = []*excerpt{{}}
	}
	var timing intervals
	for _, e := range t.excerpts {
		if count := len(e.usable()); count < minDrivingReadings {
			return nil, inMode(e.mode, fmt.Errorf("too few readings: the dynamics method needs at least %d, and the log has %d", minDrivingReadings, count))
		}
		e.each(func(s *Sample, _ place, follows bool) { timing.add(*s, !follows) })
	}
	if t.rate, t.cadence, err = timing.measure(); err != nil {
		return nil, err
	}
	if t.rate < minRate || t.rate > maxRate {
		return nil, fmt.Errorf("the log has %.3g readings a second: is its time in seconds?", t.rate)
	}
	return t, nil
}

func inMode(mode string, err error) error {
	if mode == "" {
		return err
	}
	return fmt.Errorf("mode %s: %w", mode, err)
}

// constants marks the features that never varied, and those of them that were commanded to.
func (l Log) constants(samples []Sample) (constant, disobedient []bool) {
	sizes, fastest := make([]float64, len(l.Features)), 0.0
	for i, name := range l.Features {
		values := stats.Column(samples, func(s *Sample) float64 { return s.Values[i] })
		constant = append(constant, slices.Max(values)-slices.Min(values) <= constantSpread)
		disobedient = append(disobedient, slices.ContainsFunc(samples, func(s Sample) bool { return s.Command != nil && math.Abs(s.Command[i]) > constantSpread }))
		if sizes[i] = math.Inf(1); l.Signals.Find(name).Role == RoleVelocity {
			sizes[i] = scaleOf(values)
			fastest = max(fastest, sizes[i])
		}
	}
	for i := range constant {
		constant[i] = constant[i] || (!disobedient[i] && sizes[i] < negligibleShare*fastest)
		disobedient[i] = disobedient[i] && constant[i]
	}
	return constant, disobedient
}

// chooseFeatures drops the constant features that are not worth watching.
func (t *training) chooseFeatures() error {
	var samples []Sample
	for _, e := range t.excerpts {
		samples = append(samples, e.usable()...)
	}
	constant, disobedient := t.log.constants(samples)
	if !slices.Contains(constant, false) {
		return errEveryConstant
	}
	var kept []string
	for i, name := range t.log.Features {
		value := samples[0].Values[i]
		switch {
		case !constant[i]:
			kept = append(kept, name)
		case disobedient[i] || !t.log.Signals.Find(name).KeepConstant:
			t.notices = append(t.notices, droppedNotice(name, value))
		default:
			kept = append(kept, name)
			t.notices = append(t.notices, fmt.Sprintf("%s is constant at %.3g, so it is watched only for leaving that value", name, value))
		}
	}
	indices, _ := t.log.indices(kept)
	for _, e := range t.excerpts {
		e.each(func(s *Sample, _ place, _ bool) { *s = s.pick(indices, len(t.log.Features), Sample{}) })
	}
	var err error
	t.log, err = t.log.Select(kept)
	return err
}

// candidate is a normal on its way to being calibrated.
type candidate struct {
	*drive
	*evidence.Fitted
	held, own evidence.Tally
}

// fit returns a normal for each mode, and adds them to the model's totals.
func (t *training) fit(model *Dynamics, options DynamicsOptions) ([]Normal, error) {
	var candidates []*candidate
	for _, e := range t.excerpts {
		c, err := t.fitExcerpt(e, model, options)
		if err != nil {
			return nil, inMode(e.mode, err)
		}
		candidates = append(candidates, c)
	}
	var errs [2]error
	stats.Parallel(2, func(pass int) { errs[pass] = t.tally(model, candidates, pass == 0) })
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	var normals []Normal
	for _, c := range candidates {
		if c.held.Readings == 0 || c.own.Readings == 0 {
			return nil, inMode(c.mode, errors.New("too few readings follow each other without a break"))
		}
		// Each hour is driven in one mode, so the worst mode's rate holds for all.
		budget, total := evidence.Calibrate(&c.Model, &c.held, &c.own, options.FalseAlarmsPerHour, c.WholeRuns), &model.Budget
		*total = Budget{PerHour: budget.PerHour, Low: max(total.Low, budget.Low), High: max(total.High, budget.High), Extrapolated: total.Extrapolated || budget.Extrapolated}
		model.Samples, model.Threshold = model.Samples+c.own.Readings, max(model.Threshold, c.Threshold)
		normals = append(normals, newNormal(c.mode, &c.Model))
	}
	return normals, nil
}

func (t *training) fitExcerpt(e *excerpt, model *Dynamics, options DynamicsOptions) (*candidate, error) {
	constant, _ := t.log.constants(e.usable())
	d := newDrive(e, model.Rate, model.Cadence)
	outline := d.outline(model.Features, model.Signals, constant)
	if err := d.cut(&outline); err != nil {
		return nil, err
	}
	if d.wilds > 0 {
		t.notices = append(t.notices, fmt.Sprintf("left out %d readings with a wild command, far beyond what the robot followed", d.wilds))
	}
	echoes, err := d.checkEcho(&outline, model)
	if err != nil {
		return nil, err
	}
	t.notices = append(t.notices, echoes...)
	whole, folds := predict.Fit(&d.Drive, outline)
	for i, axis := range whole.Axes {
		if axis.Response.Gain < 0 {
			t.notices = append(t.notices, model.Features[i]+" moves against its command: check the sensor's mounting")
		}
	}
	fitted, err := evidence.Fit(&d.Drive, whole, folds, model.Features, options.IgnoreVibration)
	return &candidate{drive: d, Fitted: fitted}, err
}

// tally reads the whole log, and records how high each candidate's tests rise: as the
// models that never saw each fold judge it, or as the finished model does.
func (t *training) tally(model *Dynamics, candidates []*candidate, held bool) error {
	var c *candidate
	var gate func(Sample, bool) admission
	var record *evidence.Tally
	var detectors []*evidence.Detector
	var current *evidence.Detector
	var invalid error
	err := t.log.each(func(s Sample, at place) {
		if c == nil || c.mode != s.Mode {
			k := slices.IndexFunc(candidates, func(c *candidate) bool { return c.mode == s.Mode })
			c, detectors, current = candidates[max(0, k)], nil, nil
			models := []evidence.Model{c.Model}
			if gate, record = c.gate(), &c.own; held {
				models, record = c.Folds, &c.held
			}
			for k := range models {
				detector, err := model.watch(&models[k])
				detectors, invalid = append(detectors, detector), cmp.Or(invalid, err)
			}
		}
		if invalid != nil {
			return
		}
		next := detectors[0]
		if held {
			next = detectors[c.foldAt(at)]
		}
		if current != nil && next != current {
			next.Continue(current)
		}
		if at.first {
			record.EndRun()
			next.Restart()
		}
		current = next
		a, reading := gate(s, at.first), s.reading()
		if a.resync {
			current.Resync()
		}
		if !a.skip {
			current.Step(&reading, a.dt, a.suspend)
			record.Observe(current)
		}
	})
	return cmp.Or(err, invalid)
}
