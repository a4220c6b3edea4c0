package ood

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// The least driving that is fitted at all. The budget says how little it proves.
	minDrivingSeconds  = 5.0
	minDrivingReadings = 30
	// largeShare of a signal's sizes lie within its scale.
	largeShare = 0.99
	// A command is wild beyond wildFactor times the size that usualShare of them keep
	// within, unless the readings went as far beyond theirs. A control has no reading to
	// show that, and gets controlFactor more.
	wildFactor, usualShare, controlFactor = 4, 0.9, 5
	mostFolds                             = 6
	// Runs are held out whole unless one is more than this share of the driving.
	dominantRun = 0.7
)

// drive is the excerpt of one mode, as a monitor would have let it through.
type drive struct {
	predict.Drive
	mode    string
	places  []place // by row
	idle    []bool  // likewise
	sigmas  []float64
	cadence fitted.Cadence
	// wild bounds each command. Wilds counts the readings beyond.
	wild  []float64
	wilds int
}

func newDrive(e *excerpt, rate float64, cadence fitted.Cadence) *drive {
	usable := e.usable()
	d := &drive{Drive: predict.Drive{Rate: rate}, mode: e.mode, sigmas: roughSigmas(usable), cadence: cadence, wild: wildBounds(usable)}
	gate, skipped, broken := d.gate(), 0.0, true
	e.each(func(s *Sample, at place, follows bool) {
		if d.isWild(s) {
			d.wilds++
		}
		a := gate(*s, !follows)
		broken = broken || a.resync
		if a.suspend {
			skipped += a.dt
			return
		}
		d.Rows = append(d.Rows, predict.Row{Reading: s.reading(), Interval: a.dt + skipped, Broken: broken, Run: at.run})
		d.places, d.idle = append(d.places, at), append(d.idle, s.idle())
		skipped, broken = 0, false
	})
	return d
}

// gate returns what a Monitor would make of each sample in turn, but that it also
// withholds those with a wild command.
func (d *drive) gate() func(s Sample, first bool) admission {
	inputs := newScreen(d.Rate, d.cadence, d.sigmas, DefaultOptions().Timeout)
	return func(s Sample, first bool) admission {
		if first || (s.Inhibited && !stats.AllFinite(s.Values)) {
			inputs.restart()
		}
		if !stats.AllFinite(s.Values) {
			return admission{skip: true, resync: true, suspend: true}
		}
		wild := d.isWild(&s)
		s.Unaligned = s.Unaligned || wild
		a := inputs.admit(&s)
		a.resync, a.suspend = a.resync || s.Inhibited || wild, a.suspend || s.Inhibited
		return a
	}
}

func (d *drive) isWild(s *Sample) bool {
	within := func(u, bound float64) bool { return math.Abs(u) <= bound }
	return !slices.EqualFunc(s.Command, d.wild[:min(len(s.Command), len(d.wild))], within)
}

// wildBounds finds where a command is a glitch, such as a joystick's raw counts.
func wildBounds(samples []Sample) []float64 {
	bounds := make([]float64, len(samples[0].Command))
	for j := range bounds {
		var commands, readings []float64
		for _, s := range samples {
			if s.Command[j] == 0 {
				continue
			}
			commands = append(commands, math.Abs(s.Command[j]))
			if j < len(s.Values) {
				readings = append(readings, math.Abs(s.Values[j]))
			}
		}
		reached := float64(controlFactor)
		if usual := stats.Quantile(readings, usualShare); usual > 0 {
			reached = stats.Quantile(readings, 1-predict.RareShare) / usual
		}
		bounds[j] = cmp.Or(wildFactor*reached*stats.Quantile(commands, usualShare), math.Inf(1))
	}
	return bounds
}

// outline gives a normal the scales and ranges of the signals, and so chooses its inputs.
func (d *drive) outline(of *model, constant []bool) predict.Model {
	n, commands := len(of.Signals), len(of.Signals)+len(of.Controls)
	m, scales := of.complete(evidence.Model{}).Model, make([]float64, commands+n)
	m.Signals, m.Correction.Scales = make([]predict.Signal, n), scales
	var rows []predict.Row
	for k, row := range d.Rows {
		if !d.idle[k] {
			rows = append(rows, row)
		}
	}
	commanded := len(d.Rows) > 0 && d.Rows[0].Command != nil
	command := func(i int) []float64 { return stats.Column(rows, func(r *predict.Row) float64 { return r.Command[i] }) }
	var fastest float64
	for i, signal := range of.Signals {
		modelled, values := &m.Signals[i], stats.Column(rows, func(r *predict.Row) float64 { return r.Values[i] })
		modelled.Scale, modelled.Constant = scaleOf(values), constant[i]
		if commanded && signal.Kind == KindPosition && !modelled.Constant {
			modelled.Offset, modelled.Scale = centreOf(values, command(i))
		}
		if commanded && !modelled.Constant {
			modelled.MinCommand, modelled.MaxCommand = d.CommandRange(i, modelled.Offset)
		}
		if reach := max(modelled.MaxCommand, -modelled.MinCommand); reach > constantSpread {
			scales[i] = reach
		} else {
			modelled.Offset = stats.Median(values)
			modelled.MinCommand, modelled.MaxCommand = 0, 0
		}
		modelled.Supply = signal.Kind == KindSupply && !modelled.Commanded() &&
			stats.Quantile(values, 1-largeShare) > (1-2*predict.LargestSag)*modelled.Scale
		if signal.Motion && !modelled.Constant {
			fastest = max(fastest, modelled.Scale)
			if !commanded {
				scales[commands+i] = modelled.Scale
			}
		}
	}
	for j := n; j < commands; j++ {
		scales[j] = cmp.Or(scaleOf(command(j)), 1)
	}
	for i, signal := range of.Signals {
		// A signal that stayed at zero shows no scale, and borrows that of the robot's speed.
		if modelled := &m.Signals[i]; modelled.Constant && signal.Motion {
			modelled.Scale = max(modelled.Scale, fastest)
		}
		m.Signals[i].Scale = cmp.Or(m.Signals[i].Scale, 1)
	}
	for i, full := range sharedScales(of.Signals,
		stats.Column(m.Signals, func(s *predict.Signal) float64 { return s.Scale })) {
		m.Signals[i].FullScale = full
		if of.Signals[i].Kind == KindPosition && scales[i] > 0 { // or the tremor of a joint that is held would count in full
			scales[i] = max(scales[i], full)
		}
	}
	return m
}

// centreOf returns the middle of a position's commands, and how far the position goes from there. Where a joint's
// zero lies says nothing of it. The middle is zero if the two are in different units, or there is no command.
func centreOf(values, commands []float64) (centre, scale float64) {
	centre = stats.Median(commands)
	moved := scaleOf(stats.Column(values, func(x *float64) float64 { return *x - centre }))
	if moved < scaleOf(values) {
		return centre, moved
	}
	return 0, scaleOf(values)
}

// sharedScales gives each signal the greatest scale among those whose sensor is of one make, and so errs by as much.
// Those are the axes in names such as gyro_x, and the positions that have one unit.
func sharedScales(signals []Signal, scales []float64) []float64 {
	shared := slices.Clone(scales)
	for i, signal := range signals {
		for j, other := range signals {
			joints := signal.Kind == KindPosition && other.Kind == KindPosition && signal.Unit == other.Unit
			if joints || strings.TrimRight(signal.Name, "xyz") == strings.TrimRight(other.Name, "xyz") {
				shared[i] = max(shared[i], scales[j])
			}
		}
	}
	return shared
}

// scaleOf is a large size among the values, which a few glitches do not set.
func scaleOf(values []float64) float64 {
	sizes := stats.Column(values, func(x *float64) float64 { return math.Abs(*x) })
	return cmp.Or(stats.Quantile(sizes, largeShare), stats.Quantile(sizes, 1))
}

// cut marks the rows in which a model's robot is driven, and shares them among folds
// and blocks. A fold holds whole runs where it can, since a run may be another day.
func (d *drive) cut(m *predict.Model) error {
	total, runs := 0, map[int]int{}
	for k := range d.Rows {
		r := &d.Rows[k]
		if r.Active = m.Active(&r.Reading); r.Active {
			total++
			runs[d.Rows[k].Run]++
		}
	}
	seconds := float64(total) / d.Rate
	if total < minDrivingReadings || seconds < minDrivingSeconds {
		amount := fmt.Sprintf("%d in %.1f s, of the %d in %g s needed", total, seconds, minDrivingReadings, minDrivingSeconds)
		if m.Inputs() > 0 && !m.NeedsCommands() {
			return fmt.Errorf("too few readings show motion (%s)", amount)
		}
		return fmt.Errorf("%w: too few readings have one (%s)", ErrCommands, amount)
	}
	wholeRuns := true
	for _, length := range runs {
		wholeRuns = wholeRuns && float64(length) <= dominantRun*float64(total)
	}
	seen, share := 0, -1
	for k := range d.Rows {
		r, run := &d.Rows[k], d.Rows[k].Run
		due := share
		if !wholeRuns {
			due = min(seen*mostFolds/total, mostFolds-1)
		} else if starts := k == 0 || run != d.Rows[k-1].Run; starts && (k == 0 || runs[run] > 0) {
			due = (2*seen + runs[run]) * mostFolds / (2 * total)
		}
		if due != share {
			share, d.Folds = due, d.Folds+1
		}
		r.Fold = d.Folds - 1
		if r.Active {
			seen++
		}
	}
	return nil
}

// foldAt returns the fold of any sample of the log, in the excerpt or not.
func (d *drive) foldAt(at place) int {
	k, _ := slices.BinarySearchFunc(d.places, at.number+1, func(p place, number int) int { return cmp.Compare(p.number, number) })
	return d.Rows[max(0, k-1)].Fold
}
