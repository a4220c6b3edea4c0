package ood

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// The least driving that is fitted at all. The budget says how little it proves.
	minDrivingSeconds  = 5.0
	minDrivingReadings = 30
	// rareCommands is the share of commands at each end that do not count as familiar.
	rareCommands = 0.002
	// largeShare of a signal's sizes lie within its scale.
	largeShare = 0.99
	// A command is wild beyond wildFactor times the size that usualShare of them keep
	// within, unless the readings went as far beyond theirs. A control has no reading to
	// show that, and gets controlFactor more.
	wildFactor, usualShare, controlFactor = 4, 0.9, 5
	// blockSeconds is the driving in one block of the bootstrap: long beside any
	// response time, so that blocks are nearly independent though readings are not.
	blockSeconds = 20.0
	// Runs are held out whole unless one is more than this share of the driving.
	dominantRun = 0.7
)

// drive is the excerpt of one mode, as a monitor would have let it through.
type drive struct {
	predict.Drive
	mode    string
	places  []place // by row
	sigmas  []float64
	cadence Cadence
	// wild bounds each command and then each control. Wilds counts the readings beyond.
	wild  []float64
	wilds int
}

func newDrive(e *excerpt, rate float64, cadence Cadence) *drive {
	usable := e.usable()
	d := &drive{Drive: predict.Drive{Rate: rate}, mode: e.mode, sigmas: roughSigmas(usable), cadence: cadence, wild: wildBounds(usable)}
	gate, skipped, broken, first := d.gate(), 0.0, true, true
	e.each(func(s *Sample, at place, follows bool) {
		if d.isWild(s) {
			d.wilds++
		}
		a := gate(*s, !follows)
		if broken, first = broken || a.resync, first || at.first; a.suspend {
			skipped += a.dt
			return
		}
		d.Rows = append(d.Rows, predict.Row{Reading: s.reading(), Interval: a.dt + skipped, Broken: broken, First: first})
		d.places = append(d.places, at)
		skipped, broken, first = 0, false, false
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
	beyond := func(commands, bounds []float64) bool {
		return !slices.EqualFunc(commands, bounds, func(u, bound float64) bool { return math.Abs(u) <= bound })
	}
	n := len(s.Values)
	return beyond(s.Command, d.wild[:len(s.Command)]) || beyond(s.Controls, d.wild[n:])
}

// wildBounds finds where a command is a glitch, such as a joystick's raw counts.
func wildBounds(samples []Sample) []float64 {
	n := len(samples[0].Values)
	bounds := make([]float64, n+len(samples[0].Controls))
	for j := range bounds {
		var commands, readings []float64
		for _, s := range samples {
			if j >= n && s.Controls[j-n] != 0 {
				commands = append(commands, math.Abs(s.Controls[j-n]))
			} else if j < len(s.Command) && s.Command[j] != 0 {
				commands, readings = append(commands, math.Abs(s.Command[j])), append(readings, math.Abs(s.Values[j]))
			}
		}
		reached := float64(controlFactor)
		if usual := stats.Quantile(readings, usualShare); usual > 0 {
			reached = stats.Quantile(readings, 1-rareCommands) / usual
		}
		bounds[j] = cmp.Or(wildFactor*reached*stats.Quantile(commands, usualShare), math.Inf(1))
	}
	return bounds
}

// outline gives a model the scales and ranges of the signals, and so chooses its inputs.
func (d *drive) outline(features []string, signals Signals, constant []bool) predict.Model {
	n, controls := len(features), len(signals.Controls())
	m := predict.Model{Rate: d.Rate, Axes: make([]Axis, n), Correction: Correction{Scales: make([]float64, 2*n+controls)}}
	rows := slices.DeleteFunc(slices.Clone(d.Rows), func(r predict.Row) bool {
		s := Sample{Command: r.Command, Controls: r.Controls}
		return s.hasCommands() && !s.commanded()
	})
	commands := len(d.Rows) > 0 && (d.Rows[0].Command != nil || controls > 0)
	scales, fastest := m.Correction.Scales, 0.0
	for i, name := range features {
		axis, values := &m.Axes[i], stats.Column(rows, func(r *predict.Row) float64 { return r.Values[i] })
		axis.Scale, axis.Constant = scaleOf(values), constant[i]
		if commands && d.Rows[0].Command != nil && !axis.Constant {
			own := stats.Column(rows, func(r *predict.Row) float64 { return r.Command[i] })
			axis.MinCommand, axis.MaxCommand = min(0, stats.Quantile(own, rareCommands)), max(0, stats.Quantile(own, 1-rareCommands))
		}
		if scales[i] = max(axis.MaxCommand, -axis.MinCommand); scales[i] <= constantSpread {
			axis.Offset, axis.MinCommand, axis.MaxCommand, scales[i] = stats.Quantile(values, 0.5), 0, 0, 0
		}
		if signals.Find(name).Role == RoleVelocity && !axis.Constant {
			if fastest = max(fastest, axis.Scale); !commands {
				scales[n+controls+i] = axis.Scale
			}
		}
	}
	for j := range controls {
		scales[n+j] = cmp.Or(scaleOf(stats.Column(rows, func(r *predict.Row) float64 { return r.Controls[j] })), 1)
	}
	for i, name := range features {
		// A feature that stayed at zero shows no scale, and borrows that of the robot's speed.
		if axis := &m.Axes[i]; axis.Constant && signals.Find(name).Role == RoleVelocity {
			axis.Scale = max(axis.Scale, fastest)
		}
		m.Axes[i].Scale = cmp.Or(m.Axes[i].Scale, 1)
	}
	return m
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
			runs[d.places[k].run]++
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
	d.WholeRuns = true
	for _, length := range runs {
		d.WholeRuns = d.WholeRuns && float64(length) <= dominantRun*float64(total)
	}
	blockLength := min(total/(3*predict.MaxFolds), int(blockSeconds*d.Rate)) + 1
	seen, inBlock, share := 0, 0, -1
	for k := range d.Rows {
		r, run := &d.Rows[k], d.places[k].run
		due := share
		if !d.WholeRuns {
			due = min(seen*predict.MaxFolds/total, predict.MaxFolds-1)
		} else if starts := k == 0 || run != d.places[k-1].run; starts && (k == 0 || runs[run] > 0) {
			due = (2*seen + runs[run]) * predict.MaxFolds / (2 * total)
		}
		if due != share {
			share, d.Folds, inBlock = due, d.Folds+1, blockLength
		}
		if inBlock == blockLength {
			d.Blocks, inBlock = d.Blocks+1, 0
		}
		if r.Fold, r.Block = d.Folds-1, d.Blocks-1; r.Active {
			seen, inBlock = seen+1, inBlock+1
		}
	}
	return nil
}

// foldAt returns the fold of any sample of the log, in the excerpt or not.
func (d *drive) foldAt(at place) int {
	k, _ := slices.BinarySearchFunc(d.places, at.number+1, func(p place, number int) int { return cmp.Compare(p.number, number) })
	return d.Rows[max(0, k-1)].Fold
}
