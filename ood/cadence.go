package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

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

// Cadence is how unevenly the readings came in training. What was usual there is
// no fault later. The zero Cadence is that of an even rate.
type Cadence struct {
	// Slowest and Fastest bound the rate over any second, in readings a second.
	Slowest, Fastest float64
	// Longest is the interval, in seconds, up to which readings were usually apart.
	Longest float64
}

func (c Cadence) validate() error {
	if !allFinite([]float64{c.Slowest, c.Fastest, c.Longest}) || min(c.Slowest, c.Longest) < 0 || c.Fastest < c.Slowest {
		return fmt.Errorf("the model's cadence must be finite, not negative, and no faster at its slowest than at its fastest, not %+v", c)
	}
	return nil
}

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
func (v *intervals) measure() (float64, Cadence, error) {
	var period float64
	if len(v.changing) > 0 {
		gap := longestInterval(DefaultOptions().Timeout, stats.Quantile(v.changing, 0.5))
		isGap := func(dt float64) bool { return dt > gap }
		v.all, v.changing = slices.DeleteFunc(v.all, isGap), slices.DeleteFunc(v.changing, isGap)
		period = stat.Mean(v.changing, nil)
	}
	if !positive(period) {
		return 0, Cadence{}, errors.New("time never advances within a run, so the log has no rate")
	}
	cadence := Cadence{Slowest: 1 / period, Fastest: 1 / period, Longest: usualMargin * stats.Quantile(v.all, max(0, 1-period/usualEvery))}
	meter := rateMeter{enough: rateIntervals(period)}
	for _, dt := range v.all {
		if rate := meter.add(dt); finite(rate) {
			cadence.Slowest, cadence.Fastest = min(cadence.Slowest, rate), max(cadence.Fastest, rate)
		}
	}
	return 1 / period, cadence, nil
}

// timing returns the log's readings a second, and its cadence.
func (l Log) timing() (float64, Cadence, error) {
	var v intervals
	for _, run := range l.Runs {
		for k, s := range run.Samples {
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
