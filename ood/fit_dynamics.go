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

// A dynamics fit takes at most so many signals, controls and readings a second.
const (
	MaxSignals  = 200
	MaxControls = 100
	MaxRate     = 5000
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

// DefaultDynamicsOptions returns a budget of one false alarm in 40 hours of driving.
func DefaultDynamicsOptions() DynamicsOptions {
	return DynamicsOptions{FalseAlarmsPerHour: evidence.DefaultBudget}
}

// FitDynamics fits how every signal follows the commands, with one normal for each
// Sample.Mode, and calibrates the alarm on driving that the predictions being judged were
// not fitted to. Without commands the velocities explain the other signals. Parked and
// inhibited readings count for nothing. A constant signal is dropped with a notice, unless
// its Signal says to keep it. It fails on a log with too little driving, or whose readings
// only echo the commands. It reads the log several times, in bounded memory, and the same log
// always gives the same model.
//
// A log with Parameters is taken for a simulator's. The fit gives it the noise, bias, steps and filters
// of real sensors, and the model also estimates those parameters.
func FitDynamics(log Log, options DynamicsOptions) (_ Model, notices []string, err error) {
	if rate := options.FalseAlarmsPerHour; !stats.Positive(rate) {
		return Model{}, nil, fmt.Errorf("false alarms per hour must be positive and finite, not %g", rate)
	}
	if err := checkSize(log); err != nil {
		return Model{}, nil, err
	}
	t, group, err := prepareTraining(log)
	if err != nil {
		return Model{}, nil, err
	}
	m, simulated := newModel(t.log), len(log.Parameters) > 0
	m.Rate, m.Cadence, m.Stillness, m.Group = t.rate, t.cadence, t.stillness, group
	if m.Normals, err = t.fit(m, options); err == nil && simulated {
		m.Estimator, err = t.fitEstimator(m)
	}
	if err != nil {
		return Model{}, nil, err
	}
	sealed, err := m.unpaced().seal()
	return sealed, t.notices, err
}

func checkSize(log Log) error {
	if signals, controls := len(log.Signals), len(log.Controls); signals > MaxSignals || controls > MaxControls {
		return fmt.Errorf("the log has %d signals and %d commands that belong to none of them, and a fit takes at most "+
			"%d and %d: name the ones that matter", signals, controls, MaxSignals, MaxControls)
	}
	return nil
}

// prepareTraining reads a log as its model is to see it, and returns that model's Group.
func prepareTraining(log Log) (t *training, group int, err error) {
	if t, err = newTraining(log); err != nil {
		return nil, 0, err
	}
	if group = groupSize(t.rate); group > 0 {
		t, err = newTraining(log.grouped(group))
	}
	if err == nil {
		err = t.chooseSignals()
	}
	if err == nil && len(log.Parameters) > 0 {
		t, err = t.withSensors()
	}
	return t, group, err
}

// training is a log that has been read once.
type training struct {
	log       Log
	excerpts  []*excerpt
	rate      float64
	cadence   fitted.Cadence
	stillness []fitted.Stillness
	notices   []string
}

func newTraining(log Log) (t *training, err error) {
	standstills := newStandstills(len(log.Signals))
	t = &training{log: log, stillness: standstills.found}
	if t.excerpts, err = log.excerpts(standstills.add); err != nil {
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
	return t, CheckRate(t.rate)
}

// CheckRate refuses the readings a second of a log that a dynamics fit does not take.
func CheckRate(rate float64) error {
	if rate < minRate || math.Round(rate) > MaxRate {
		return fmt.Errorf("the log has %.3g readings a second, and a fit takes from %g to %d: is its time in seconds?",
			rate, minRate, MaxRate)
	}
	return nil
}

// usable returns the readings of all excerpts that no inhibit masks.
func (t *training) usable() (samples []Sample) {
	for _, e := range t.excerpts {
		samples = append(samples, e.usable()...)
	}
	return samples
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
	samples := t.usable()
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
	for k, i := range indices {
		t.stillness[k] = t.stillness[i]
	}
	t.stillness = t.stillness[:len(indices)]
	t.log, err = t.log.Select(kept)
	return err
}

// candidate is a normal on its way to being calibrated.
type candidate struct {
	*drive
	*evidence.Fitted
	held evidence.Tally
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
	if err := t.tally(model, candidates); err != nil {
		return nil, err
	}
	var normals []fitted.Normal
	for _, c := range candidates {
		if c.held.Seconds == 0 {
			return nil, inMode(c.mode, errors.New("too few readings follow each other without a break"))
		}
		record := c.held.Record(options.FalseAlarmsPerHour)
		if err := c.Calibrate(record, options.FalseAlarmsPerHour, Names(model.Signals)); err != nil {
			return nil, err
		}
		model.Budget = options.FalseAlarmsPerHour
		model.Samples += int(math.Round(c.held.Seconds * t.rate))
		model.Threshold = max(model.Threshold, c.Threshold)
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
	spreads, err := evidence.Fit(&d.Drive, whole, folds, Names(model.Signals),
		evidence.Options{Quieter: !options.IgnoreVibration, Simulated: len(t.log.Parameters) > 0})
	return &candidate{drive: d, Fitted: spreads}, err
}

// tally reads the whole log, and records how high each candidate's tests rise under the models that never
// saw each fold.
func (t *training) tally(model *model, candidates []*candidate) (invalid error) {
	var c *candidate
	var gate func(Sample, bool) admission
	var detector *evidence.Detector
	fold := 0
	err := t.log.each(func(s Sample, at place) {
		if c == nil || c.mode != s.Mode {
			c = candidates[max(0, slices.IndexFunc(candidates, func(c *candidate) bool { return c.mode == s.Mode }))]
			gate, detector = c.gate(), nil
		}
		if due := c.foldAt(at); invalid == nil && (detector == nil || due != fold) {
			fold = due
			detector, invalid = model.watch(&c.Folds[fold])
		}
		if invalid != nil {
			return
		}
		if at.first {
			c.held.EndRun()
			detector.Restart()
		}
		a, reading := gate(s, at.first), s.reading()
		if a.resync {
			detector.Resync()
		}
		if !a.skip {
			detector.Step(&reading, a.dt, a.suspend)
			c.held.Observe(detector)
		}
	})
	return cmp.Or(err, invalid)
}
