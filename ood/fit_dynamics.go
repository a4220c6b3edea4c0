package ood

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	// The least driving that is fitted at all. The budget says how little it proves.
	minDrivingSeconds  = 5.0
	minDrivingReadings = 30
	// minRate, in Hz, is below any odometry. Times in milliseconds, read as seconds, fall under it.
	minRate = 0.5
	// folds is the size of the ensemble. Each member leaves one fold of blocks out.
	folds = 8
	// blockSeconds is the driving in one block: long beside any response time, so
	// that blocks are nearly independent though readings are not.
	blockSeconds = 20.0
)

// ErrCommands is FitDynamics's error for a log without enough commands.
var ErrCommands = errors.New("the dynamics method needs commands")

// DynamicsOptions are the settings of FitDynamics.
type DynamicsOptions struct {
	// FalseAlarmsPerHour is the budget, in hours of driving.
	FalseAlarmsPerHour float64
	// IgnoreVibration leaves out the test for a loss of vibration, for a robot
	// that will meet smoother floors than the log has.
	IgnoreVibration bool
}

// DefaultDynamicsOptions returns one false alarm in 40 driving hours, a working
// week: each alarm costs a person a reset.
func DefaultDynamicsOptions() DynamicsOptions {
	return DynamicsOptions{FalseAlarmsPerHour: 1.0 / 40}
}

// FitDynamics fits each feature's response to its command, and calibrates the
// alarm on blocks that the responses being judged were not fitted to. Parked
// and inhibited readings count for nothing. It drops a constant feature with a
// notice, and fails on a log without commands, with too little driving, or whose
// readings only echo the commands. The same log always gives the same model.
func FitDynamics(log Log, options DynamicsOptions) (model *Dynamics, notices []string, err error) {
	if !positive(options.FalseAlarmsPerHour) {
		return nil, nil, fmt.Errorf("false alarms per hour must be positive and finite, not %g", options.FalseAlarmsPerHour)
	}
	drive, notices, err := newDrive(log)
	if err != nil {
		return nil, nil, err
	}
	echoes, err := drive.checkEcho()
	if err != nil {
		return nil, nil, err
	}
	notices = append(notices, echoes...)

	model = &Dynamics{Features: drive.features, Rate: drive.rate, Cadence: drive.cadence, Signals: log.Signals.of(drive.features)}
	random := rand.New(rand.NewPCG(1, 1))
	resamples := drive.resample(random)
	for i, name := range drive.features {
		axis := fitAxis(drive, i, resamples)
		if axis.Response.Gain < 0 {
			notices = append(notices, name+" moves against its command: check the sensor's mounting")
		}
		model.Axes = append(model.Axes, axis)
	}
	held := holdOut(drive, model.Axes)
	if model.Samples = len(held.driving); model.Samples < minDrivingReadings/2 {
		return nil, nil, errors.New("too few readings follow each other without a break")
	}
	held.fitSpreads(model.Axes)
	for i := range model.Axes {
		if !options.IgnoreVibration {
			model.Axes[i].Vibration = held.fitVibration(i)
		}
	}
	if err := held.fitScore(model); err != nil {
		return nil, nil, err
	}
	model.Budget = calibrate(held, model.Axes, options.FalseAlarmsPerHour, random)
	if err := model.Validate(); err != nil {
		return nil, nil, err
	}
	return model, notices, nil
}

// drive is a training log, cut down to its varying features and into blocks.
type drive struct {
	features []string
	rate     float64
	cadence  Cadence
	readings []reading
	blocks   int
}

// reading is a sample that no inhibit masks.
type reading struct {
	Sample
	dt float64
	// broken marks the first reading after a gap, a jump or an inhibit, and
	// first the first of a run.
	broken, first bool
	block         int
}

func newDrive(log Log) (*drive, []string, error) {
	if err := log.check(); err != nil {
		return nil, nil, err
	}
	samples := log.usable()
	if len(samples) < minDrivingReadings {
		return nil, nil, fmt.Errorf("too few readings: the dynamics method needs at least %d, and the log has %d", minDrivingReadings, len(samples))
	}
	kept, notices, err := varying(log.Features, samples)
	if err != nil {
		return nil, nil, err
	}
	if log, err = log.Select(kept); err != nil {
		return nil, nil, err
	}
	d := &drive{features: kept, readings: make([]reading, 0, len(samples))}
	if d.rate, d.cadence, err = log.timing(); err != nil {
		return nil, nil, err
	}
	if d.rate < minRate || d.rate > maxRate {
		return nil, nil, fmt.Errorf("the log has %.3g readings a second: is its time in seconds?", d.rate)
	}
	inputs := newScreen(d.rate, d.cadence, roughSigmas(log.usable()), DefaultOptions().Timeout)
	for _, run := range log.Runs {
		if err := d.add(run, inputs); err != nil {
			return nil, nil, err
		}
	}
	return d, notices, d.cutBlocks()
}

// add leaves out of a run what a Monitor would, and breaks it where a Monitor would.
func (d *drive) add(run Run, inputs *screen) error {
	inputs.restart()
	broken, first, skipped := true, true, 0.0
	for k, s := range run.Samples {
		if s.Inhibited {
			broken = true
			continue
		}
		if s.Command == nil {
			return fmt.Errorf("%w: %s has none", ErrCommands, run.Name)
		}
		if i := slices.IndexFunc(s.Command, func(u float64) bool { return !finite(u) }); i >= 0 {
			return fmt.Errorf("%s, reading %d: the command for %s is not finite (%g)", run.Name, k+1, d.features[i], s.Command[i])
		}
		a := inputs.admit(s)
		if broken = broken || a.resync; a.suspend {
			skipped += a.dt
			continue
		}
		dt := a.dt + skipped
		skipped = 0
		d.readings = append(d.readings, reading{Sample: s, dt: dt, broken: broken, first: first})
		broken, first = false, false
	}
	return nil
}

// cutBlocks gives each block an equal share of the commanded readings.
func (d *drive) cutBlocks() error {
	total := 0
	for _, r := range d.readings {
		if commanded(r.Command) {
			total++
		}
	}
	seconds := float64(total) / d.rate
	if total < minDrivingReadings || seconds < minDrivingSeconds {
		return fmt.Errorf("%w: too few readings have one (%d in %.1f s, of the %d in %g s needed)",
			ErrCommands, total, seconds, minDrivingReadings, minDrivingSeconds)
	}
	d.blocks = max(2*folds, int(seconds/blockSeconds))
	seen := 0
	for k := range d.readings {
		d.readings[k].block = min(seen*d.blocks/total, d.blocks-1)
		if commanded(d.readings[k].Command) {
			seen++
		}
	}
	return nil
}

// resample returns, for each member of the ensemble, how often it draws each
// block: a bootstrap of the blocks outside its fold.
func (d *drive) resample(random *rand.Rand) [][]float64 {
	draws := make([][]float64, folds)
	for fold := range draws {
		draws[fold] = make([]float64, d.blocks)
		for drawn := 0; drawn < d.blocks; {
			if block := random.IntN(d.blocks); block%folds != fold {
				draws[fold][block]++
				drawn++
			}
		}
	}
	return draws
}
