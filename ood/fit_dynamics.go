package ood

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// minRate, in Hz, is below any odometry. Times in milliseconds, read as seconds, fall under it.
	minRate = 0.5
	// An uncommanded velocity below this share of the largest is a simulator's rounding.
	negligibleShare = 1e-3
	// constantSpread is the range within which a signal is constant. No sensor
	// resolves less in any usual unit; only rounding does.
	constantSpread = 1e-9
)

// ErrCommands is FitDynamics's error for a log without enough commands.
var ErrCommands = errors.New("the dynamics method needs commands")

var errEveryConstant = errors.New("the readings never move, since every signal is constant: " +
	"check that the sensor works, and record a log in which the robot moves")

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

// FitDynamics fits how every signal follows the commands, with one normal for each
// Sample.Mode, and calibrates the alarm on driving that the predictions being judged were
// not fitted to. Without commands the velocities explain the other signals. Parked and
// inhibited readings count for nothing. A constant signal is dropped with a notice, unless
// its Signal says to keep it. It fails on a log with too little driving, or whose readings
// only echo the commands. It reads the log four times, in bounded memory, and the same log
// always gives the same model.
func FitDynamics(log Log, options DynamicsOptions) (_ Model, notices []string, err error) {
	if rate := options.FalseAlarmsPerHour; !stats.Positive(rate) {
		return Model{}, nil, fmt.Errorf("false alarms per hour must be positive and finite, not %g", rate)
	}
	t, err := newTraining(log)
	if err != nil {
		return Model{}, nil, err
	}
	if err := t.chooseSignals(); err != nil {
		return Model{}, nil, err
	}
	m := newModel(t.log)
	m.Rate, m.Cadence = t.rate, t.cadence
	if m.Stillness, err = t.log.stillness(); err != nil {
		return Model{}, nil, err
	}
	if m.Normals, err = t.fit(m, options); err != nil {
		return Model{}, nil, err
	}
	sealed, err := m.seal()
	return sealed, t.notices, err
}

// training is a log that has been read once.
type training struct {
	log      Log
	excerpts []*excerpt
	rate     float64
	cadence  fitted.Cadence
	notices  []string
}

func newTraining(log Log) (t *training, err error) {
	t = &training{log: log}
	if t.excerpts, err = log.excerpts(); err != nil {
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

// isConstant reports whether a signal never varied.
func isConstant(samples []Sample, i int) bool {
	values := stats.Column(samples, func(s *Sample) float64 { return s.Values[i] })
	return slices.Max(values)-slices.Min(values) <= constantSpread
}

func droppedNotice(name string, value float64) string {
	return fmt.Sprintf("dropped %s: it is constant at %.3g", name, value)
}

// constants marks the signals that never varied, and those that were ever commanded.
func (l Log) constants(samples []Sample) (constant, commanded []bool) {
	sizes, fastest := make([]float64, len(l.Signals)), 0.0
	for i, signal := range l.Signals {
		commanded = append(commanded, slices.ContainsFunc(samples, func(s Sample) bool {
			return s.Command != nil && math.Abs(s.Command[i]) > constantSpread
		}))
		if signal.Motion {
			sizes[i] = scaleOf(stats.Column(samples, func(s *Sample) float64 { return s.Values[i] }))
			fastest = max(fastest, sizes[i])
		}
	}
	for i, signal := range l.Signals {
		negligible := signal.Motion && !commanded[i] && sizes[i] < negligibleShare*fastest
		constant = append(constant, negligible || isConstant(samples, i))
	}
	return constant, commanded
}

// isDead reports whether some signals were commanded, and all of those stayed at zero but for a glitch.
func isDead(samples []Sample, commanded []bool) bool {
	for i := range commanded {
		var readings []float64
		for _, s := range samples {
			if commanded[i] && s.Command[i] != 0 {
				readings = append(readings, s.Values[i])
			}
		}
		if low, high := stats.Quantile(readings, 1-largeShare), stats.Quantile(readings, largeShare); low != 0 || high != 0 {
			return false
		}
	}
	return slices.Contains(commanded, true)
}

// chooseSignals drops the constant signals that are not worth watching.
func (t *training) chooseSignals() (err error) {
	var samples []Sample
	for _, e := range t.excerpts {
		samples = append(samples, e.usable()...)
	}
	constant, commanded := t.log.constants(samples)
	if isDead(samples, commanded) {
		return errors.New("the readings never move, though the robot is told to: check that its sensor works")
	}
	var kept []string
	var indices []int
	for i, signal := range t.log.Signals {
		value := samples[0].Values[i]
		if constant[i] && (commanded[i] || !signal.KeepConstant) {
			t.notices = append(t.notices, droppedNotice(signal.Name, value))
			continue
		}
		if constant[i] {
			t.notices = append(t.notices,
				fmt.Sprintf("%s is constant at %.3g, so it is watched only for leaving that value", signal.Name, value))
		}
		kept, indices = append(kept, signal.Name), append(indices, i)
	}
	if !slices.Contains(constant, false) {
		return errEveryConstant
	}
	for _, e := range t.excerpts {
		e.each(func(s *Sample, _ place, _ bool) { *s = s.pick(indices, len(t.log.Signals), Sample{}) })
	}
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
func (t *training) fit(model *model, options DynamicsOptions) ([]fitted.Normal, error) {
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
	var normals []fitted.Normal
	for _, c := range candidates {
		if c.held.Readings == 0 || c.own.Readings == 0 {
			return nil, inMode(c.mode, errors.New("too few readings follow each other without a break"))
		}
		// Each hour is driven in one mode, so the worst mode's rate holds for all.
		budget, total := evidence.Calibrate(&c.Model, &c.held, &c.own, options.FalseAlarmsPerHour, c.WholeRuns), &model.Budget
		total.PerHour, total.Extrapolated = budget.PerHour, total.Extrapolated || budget.Extrapolated
		total.Low, total.High = max(total.Low, budget.Low), max(total.High, budget.High)
		model.Samples, model.Threshold = model.Samples+c.own.Readings, max(model.Threshold, c.Threshold)
		normals = append(normals, fitted.Normal{Mode: c.mode, Model: c.Model})
	}
	return normals, nil
}

func (t *training) fitExcerpt(e *excerpt, model *model, options DynamicsOptions) (*candidate, error) {
	constant, _ := t.log.constants(e.usable())
	d := newDrive(e, model.Rate, model.Cadence)
	outline := d.outline(model, constant)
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
	for i, signal := range whole.Signals {
		if signal.Response.Gain < 0 {
			t.notices = append(t.notices, model.Signals[i].Name+" moves against its command: check the sensor's mounting")
		}
	}
	spreads, err := evidence.Fit(&d.Drive, whole, folds, Names(model.Signals), options.IgnoreVibration)
	return &candidate{drive: d, Fitted: spreads}, err
}

// tally reads the whole log, and records how high each candidate's tests rise: as the
// models that never saw each fold judge it, or as the finished model does.
func (t *training) tally(model *model, candidates []*candidate, held bool) error {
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
