package ood

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// The rate is judged over a second of readings, and no fewer than this many,
	// so that one burst or one lost reading does not count.
	minRateIntervals = 10
	// An interval is usual if one as long comes this often, in seconds. The margin
	// takes in the rest of its kind.
	usualEvery  = 2.0
	usualMargin = 1.5
)

// rateIntervals is the number of intervals over which a rate is judged.
func rateIntervals(period float64) int { return max(minRateIntervals, int(1/period)) }

// rateMeter is a running mean of intervals that turns exponential once it has seen enough.
type rateMeter struct {
	enough, seen int
	interval     float64
}

// add returns the rate, or NaN while it is too early to say.
func (m *rateMeter) add(dt float64) float64 {
	m.seen = min(m.seen+1, m.enough)
	m.interval += (dt - m.interval) / float64(m.seen)
	if m.seen < m.enough {
		return math.NaN()
	}
	return 1 / m.interval
}

// intervals measures a log's rate and cadence, for a fit.
type intervals struct {
	last Sample
	// all leaves out repeats. changing also leaves out a standstill, in which a
	// repeat cannot be told from a reading.
	all, changing []float64
}

// add takes each sample in turn. First marks the start of a run.
func (v *intervals) add(s Sample, first bool) {
	dt, same := s.Time-v.last.Time, slices.Equal(s.Values, v.last.Values)
	if !first && dt >= -reorderSeconds {
		dt, s.Time = max(dt, 0), max(s.Time, v.last.Time) // a swap costs no time
		if !same {
			v.changing = append(v.changing, dt)
		}
		if !same || dt > 0 {
			v.all = append(v.all, dt)
		}
	}
	v.last.Time, v.last.Values = s.Time, append(v.last.Values[:0], s.Values...)
}

// measure returns the readings a second. That is the mean over all intervals but
// the gaps, since readings that arrive in bursts have a useless median.
func (v *intervals) measure() (float64, fitted.Cadence, error) {
	if len(v.changing) == 0 {
		return 0, fitted.Cadence{}, errEveryConstant
	}
	gap := longestInterval(DefaultOptions().Timeout, stats.Median(v.changing))
	isGap := func(dt float64) bool { return dt > gap }
	v.all, v.changing = slices.DeleteFunc(v.all, isGap), slices.DeleteFunc(v.changing, isGap)
	period := stat.Mean(v.changing, nil)
	if !stats.Positive(period) {
		return 0, fitted.Cadence{}, errors.New("time never advances within a run, so the log has no rate")
	}
	cadence := fitted.Cadence{Slowest: 1 / period, Fastest: 1 / period}
	cadence.Longest = usualMargin * stats.Quantile(v.all, max(0, 1-period/usualEvery))
	meter := rateMeter{enough: rateIntervals(period)}
	for _, dt := range v.all {
		if rate := meter.add(dt); stats.Finite(rate) {
			cadence.Slowest, cadence.Fastest = min(cadence.Slowest, rate), max(cadence.Fastest, rate)
		}
	}
	return 1 / period, cadence, nil
}

// timing returns the readings a second of some runs, and their cadence.
func timing(runs [][]Sample) (float64, fitted.Cadence, error) {
	var v intervals
	for _, run := range runs {
		for k, s := range run {
			v.add(s, k == 0)
		}
	}
	return v.measure()
}

// roughSigmas stands in for the residuals' standard deviations, to screen a log
// before it is fitted. It puts the bound where the usual peaks will.
func roughSigmas(samples []Sample) []float64 {
	const usualPeak = 0.9 // the quantile, which leaves room for glitches
	sigmas, sizes := make([]float64, len(samples[0].Values)), make([]float64, len(samples))
	for i := range sigmas {
		for k, s := range samples {
			sizes[k] = math.Abs(s.Values[i])
		}
		sigmas[i] = stats.Quantile(sizes, usualPeak) * impossiblePeaks / impossibleSigmas
	}
	return sigmas
}

// clock times every reading of a run.
type clock struct {
	period, gap float64
	timed       bool
	first, last float64
}

func newClock(rate, timeout float64) clock {
	return clock{period: 1 / rate, gap: longestInterval(timeout, 1/rate)}
}

// elapse takes the time of any reading, even one that is not finite. It returns the seconds
// that the reading stands for, and those since the first of its run.
func (c *clock) elapse(time float64) (interval, elapsed float64) {
	step := time - c.last
	switch {
	case !stats.Finite(step):
		step = c.period
	case !c.timed:
		c.timed, step = true, c.period
		c.first, c.last = time, time
	case step < 0 && step >= -reorderSeconds:
		step = 0
	case step < 0 || step > c.gap:
		c.last, step = time, c.period
	default:
		c.last = time
	}
	return step, c.last - c.first
}
