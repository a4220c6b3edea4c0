package evidence

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// The slow test's limit starts from heldShare of how high its held-out peaks usually
	// reach, which a smaller fit overstates. It grows by slowGrowth of itself for each factor
	// of e by which alarms are to be rarer than windows.
	heldShare, slowGrowth = 0.44, 0.12
	// From longSeconds on, a fit without one fold is as good as the whole, and its peaks count in full.
	longSeconds = 1800
	// A log of one run has shown no other day, and gets oneRunMargin.
	oneRunMargin = 1.12
	// Whatever the log shows, the limit is at least leastSlow, and leastGrowth more for each
	// factor of e by which the log is too short to hold one false alarm, times the root of
	// the number of scores plus leastOffset.
	leastSlow, leastGrowth, leastOffset = 0.05, 0.057, 3
	// The averages of a robot that never changes are as good as new after lookSeconds.
	// steadyMargin is for the fit's own view of them, and leastChance the end of float64's.
	lookSeconds, steadyMargin, leastChance = 3, 1.1, 1e-14
	// regressedMargin is on the fast limits of a signal that only the regression predicts,
	// whose errors last longer and have heavier tails than any log shows.
	regressedMargin = 1.7
	// The regression may be grossly wrong for as long as one rare command is held, so a
	// change of such a signal's level must last lastingSeconds.
	lastingSeconds, grossEvidence = 10, largestShift * (largestResidual - largestShift/2)
	// peakMargin keeps a limit clear of the peak that sets it.
	peakMargin = 1.01
	// confidence is the chance, over training logs, that the budget holds where
	// the log is long enough to set the limits by counting.
	confidence = 0.9
	// slowShare is the slow test's part of the budget.
	slowShare = 0.15
	// On white Gaussian noise the fast tests, with their caps, pass S about
	// idealPeaks × exp(-S) times an observation. No log earns a lower limit.
	idealPeaks = 0.08
	// leastLimit is more than any one reading can add to a test.
	leastLimit = 7.5
	// rateResamples is the size of the block bootstrap behind the interval.
	rateResamples = 200
)

// Budget is a promise about false alarms, and the evidence behind it.
type Budget struct {
	// PerHour is the most false alarms to expect in an hour of driving.
	PerHour float64
	// Low and High are a 90% interval on the true rate, for driving like the log's.
	Low, High float64
	// Extrapolated says that the log was too short to show so rare an event, so
	// the limits come from a model of the tail.
	Extrapolated bool
}

// HoursToCount is the driving that a log needs for its limits to be set by
// counting: with less, no alarm in all of it would still prove too little.
func (b Budget) HoursToCount() float64 {
	return -math.Log(1-confidence) / b.PerHour
}

// Calibrate sets a model's limits from how its tests rose on driving that it had not
// seen, and on its own log. Each limit is the greatest of several, none of which falls
// as the budget gets stricter. WholeRuns says that the driving was held out run by run.
func Calibrate(m *Model, held, own *Tally, perHour float64, wholeRuns bool) Budget {
	held.finish()
	own.finish()
	hours := float64(held.Readings) / m.Rate / 3600
	allowed := perHour * hours
	limits := fastLimits(m, held, own, allowed)
	for i := range m.Signals {
		copy(m.Signals[i].Limits, limits[i])
	}
	m.Slow.Limit = slowLimit(m, held, own, allowed, wholeRuns)
	passed := above(held.slow, m.Slow.Limit)
	if conformalRank(allowed) == 0 {
		low, high := bootstrapRate(held, limits)
		return Budget{PerHour: perHour, Low: low / hours, High: (high + float64(passed)) / hours, Extrapolated: true}
	}
	// Peaks above a level come as a Poisson process, so the count that is to be
	// expected above the j-th highest has a Gamma(j) distribution.
	count := distuv.Gamma{Alpha: float64(1 + above(held.fastPeaks(limits), 1) + passed), Beta: hours}
	return Budget{PerHour: perHour, Low: count.Quantile(0.05), High: count.Quantile(0.95)}
}

// fastLimits come from a model of each test's tail. Where the log is long enough, they are
// scaled to an order statistic of the evidence instead, as in split conformal prediction.
func fastLimits(m *Model, held, own *Tally, allowed float64) [][]float64 {
	rank, limits := conformalRank((1-slowShare)*allowed), tailLimits(m, held, allowed)
	shape := tailLimits(m, held, 1)
	scale := peakMargin * max(nth(held.fastPeaks(shape), rank), nth(own.fastPeaks(shape), rank))
	for i := range limits {
		for k := range changes {
			highest := peakMargin * max(heightAt(held.fast[i][k].peaks, 1), heightAt(own.fast[i][k].peaks, 1))
			if k == Noisier && len(limits) > 1 {
				highest *= 1 + corroboration
			}
			if limits[i][k] = max(limits[i][k], highest); rank > 0 {
				limits[i][k] = max(idealLimit(m, held, i, k, allowed), min(highest, shape[i][k]*scale))
			}
			if regressed(&m.Signals[i]) {
				limits[i][k] *= regressedMargin
				if k < Noisier {
					limits[i][k] = max(limits[i][k], lastingSeconds*m.Rate*grossEvidence*newCUSUM(&m.Signals[i], m.Rate).averageWeight)
				}
			}
		}
	}
	return limits
}

// tailLimits share so many false alarms among the fast tests, by a model of each one's tail.
func tailLimits(m *Model, held *Tally, allowed float64) [][]float64 {
	limits := make([][]float64, len(m.Signals))
	for i := range limits {
		for k := range changes {
			share := k.share() / float64(len(m.Signals))
			limits[i] = append(limits[i], max(fitTail(&held.fast[i][k], nil).limit(allowed*share), idealLimit(m, held, i, k, allowed)))
		}
	}
	return limits
}

// idealLimit is what a fast test would need on white noise.
func idealLimit(m *Model, held *Tally, i int, k Change, allowed float64) float64 {
	observations := float64(held.Readings) * newCUSUM(&m.Signals[i], m.Rate).averageWeight
	return max(leastLimit, math.Log(idealPeaks*observations*float64(len(m.Signals))/(allowed*k.share())))
}

// slowLimit extrapolates from the body of the peaks. Their tail is a few events on any
// log of minutes, too few to fit.
func slowLimit(m *Model, held, own *Tally, allowed float64, wholeRuns bool) float64 {
	windows := float64(held.Readings) / float64(windowBlocks*blockReadings(m.Rate))
	seen := heldShare * upper(held.slow) * (1 + slowGrowth*max(0, math.Log(windows/allowed)))
	rank := conformalRank(slowShare * allowed)
	counted := nth(descending(own.slow), rank)
	if float64(held.Readings) >= longSeconds*m.Rate {
		counted = max(counted, nth(descending(held.slow), rank))
	}
	least := (math.Sqrt(float64(above(m.Slow.Sigma, 0))) + leastOffset) * (leastSlow + leastGrowth*max(0, -math.Log(allowed)))
	limit := max(seen, least, peakMargin*counted, steadyLimit(m, own, allowed))
	if !wholeRuns {
		limit *= oneRunMargin
	}
	return limit
}

// steadyLimit is what a robot that never changes needs. The squared distance is then
// chi-squared, with the degrees of freedom that Satterthwaite's rule gives.
func steadyLimit(m *Model, own *Tally, allowed float64) float64 {
	var sum, squares float64
	for j, power := range own.power {
		share := power / m.Slow.Covariance[j*len(own.power)+j]
		sum, squares = sum+share, squares+share*share
	}
	if squares == 0 || own.blocks == 0 {
		return 0
	}
	freedom, looks := sum*sum/squares, float64(own.Readings)/m.Rate/lookSeconds
	chance := stats.Clamp(allowed/looks, leastChance, 0.5)
	return steadyMargin * math.Sqrt(own.squared/own.blocks*distuv.ChiSquared{K: freedom}.Quantile(1-chance)/freedom)
}

// upper is the mean of some peaks, plus two standard deviations.
func upper(peaks []float64) float64 {
	mean, deviation := stat.PopMeanStdDev(peaks, nil)
	return mean + 2*deviation
}

// nth returns the rank-th of descending values, the first for a rank of zero, or else zero.
func nth(values []float64, rank int) float64 {
	if rank = max(1, rank); rank > len(values) {
		return 0
	}
	return values[rank-1]
}

func above(values []float64, limit float64) (count int) {
	for _, value := range values {
		if value > limit {
			count++
		}
	}
	return count
}

// conformalRank is the lowest peak, counted from the top, that keeps the budget
// with the stated confidence, where the budget allows so many alarms in a log of
// this length. It is zero where even the highest does not.
func conformalRank(allowed float64) int {
	return sort.Search(int(min(allowed, keptPeaks)), func(rank int) bool {
		return distuv.Gamma{Alpha: float64(rank + 1), Beta: 1}.CDF(allowed) < confidence
	})
}

// bootstrapRate resamples windows, refits every tail, and returns a 90% interval
// on the alarms to expect in a log of this length. Its high end also allows for
// a scale that the few peaks of a short log leave unknown.
func bootstrapRate(t *Tally, limits [][]float64) (low, high float64) {
	random := rand.New(rand.NewPCG(1, 1))
	lows, highs, draws := make([]float64, rateResamples), make([]float64, rateResamples), make([]int, len(t.slow))
	for n := range rateResamples {
		clear(draws)
		for range draws {
			draws[random.IntN(len(draws))]++
		}
		for i := range t.fast {
			for k := range changes {
				tail := fitTail(&t.fast[i][k], draws)
				lows[n] += tail.likelyAbove(limits[i][k])
				highs[n] += tail.above(limits[i][k])
			}
		}
	}
	return stats.Quantile(lows, 0.05), stats.Quantile(highs, 0.95)
}
