package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// fitSpreads sets a signal's Noise and Jitter, and returns its residuals while driving.
func (h *heldOut) fitSpreads(i int, signal *predict.Signal) []Residual {
	// A quantised sensor dithers by half a step at the edge of one, whether or not the log held such a speed.
	least := predict.Spread{Base: max(predict.LeastNoise*signal.Scale, h.resolution(i)/2), Transient: transientShare}
	errors := stats.Column(h.driving, func(k *int) float64 {
		return math.Abs(h.Rows[*k].Values[i] - h.expected[i][*k].Value)
	})
	// A generous start that glitches cannot inflate.
	base := max(least.Base, stats.Quantile(errors, 1-shrinkage))
	signal.Noise = predict.Spread{Base: base, Speed: transientShare, Transient: 2 * transientShare}
	signal.Noise.Motion, signal.Noise.Manoeuvre = base/signal.Scale/2, base/signal.Scale/2
	signal.Jitter = signal.Noise
	h.refitSpreads(i, signal, least, least)
	day := dayShare
	if !signal.Commanded() {
		day *= 3
	}
	signal.Noise.Base = math.Hypot(signal.Noise.Base, day*signal.FullScale)
	signal.Noise.Speed = math.Hypot(signal.Noise.Speed, day)
	return h.smooth(i, signal, nil)
}

// refitSpreads moves a signal's Noise and Jitter towards its residuals, but no term of them below the least.
// It returns the residuals while driving.
func (h *heldOut) refitSpreads(i int, signal *predict.Signal, leastNoise, leastJitter predict.Spread) []Residual {
	residuals := h.smooth(i, signal, nil)
	for range spreadRounds {
		h.refit(i, residuals, &signal.Noise, leastNoise, func(r *Residual) float64 { return r.Average })
		h.refit(i, residuals, &signal.Jitter, leastJitter, func(r *Residual) float64 { return r.jump })
		residuals = h.smooth(i, signal, residuals)
	}
	return residuals
}

// typical is the mean standard deviation of some residuals.
func typical(residuals []Residual) float64 {
	return stat.Mean(stats.Column(residuals, func(r *Residual) float64 { return r.Sigma }), nil)
}

// smooth returns one signal's residuals while driving, in spare if that has room.
func (h *heldOut) smooth(i int, signal *predict.Signal, spare []Residual) []Residual {
	var r Residual
	residuals, smoothing := slices.Grow(spare[:0], len(h.driving)), stats.Approach(signal.Horizon, h.Rate)
	for k := range h.Rows {
		r.step(h.Rows[k].Values[i], &h.expected[i][k], signal, smoothing)
		if len(residuals) < len(h.driving) && h.driving[len(residuals)] == k {
			residuals = append(residuals, r)
		}
	}
	return residuals
}

// allowance covers what the residuals reached for all but a moment, and more where the log is short.
func (h *heldOut) allowance(residuals []Residual) float64 {
	sizes := stats.Column(residuals, func(r *Residual) float64 { return math.Abs(r.Raw / r.Sigma) })
	allowance := max(leastAllowance,
		stats.Quantile(sizes, 1-2*exceedance)) * math.Sqrt(1+allowanceSeconds*h.Rate/float64(len(sizes)))
	if h.Simulated {
		return allowance + cornerSigmas
	}
	return allowance
}

// steps returns how far each of a signal's readings lies from the last, where they differ.
func (h *heldOut) steps(i int) (steps []float64) {
	for _, k := range h.driving {
		if step := math.Abs(h.Rows[k].Values[i] - h.Rows[k-1].Values[i]); step > 0 {
			steps = append(steps, step)
		}
	}
	return steps
}

// repeats is the share of a signal's readings that repeat the last.
func (h *heldOut) repeats(i int) float64 { return 1 - float64(len(h.steps(i)))/float64(len(h.driving)) }

// resolution is the step in which a signal is quantised, or zero if it seldom repeats itself.
func (h *heldOut) resolution(i int) float64 {
	if h.repeats(i) < shrinkage {
		return 0
	}
	return stats.Quantile(h.steps(i), exceedance)
}

// refit moves a spread towards the greatest Gaussian likelihood of the clipped residuals, by
// multiplicative updates, which keep every weight positive.
func (h *heldOut) refit(i int, residuals []Residual, s *predict.Spread, least predict.Spread,
	of func(*Residual) float64) {
	for range spreadRounds / 2 {
		var seen, due [spreadTerms]float64
		var variance float64
		for n, k := range h.driving {
			e := &h.expected[i][k]
			if e.Fresh {
				continue
			}
			sigma := deviation(s, e)
			z := stats.Clamp(of(&residuals[n])/sigma, -outlierJitter, outlierJitter)
			for term, x := range terms(e) {
				weight := x * x / (sigma * sigma)
				seen[term] += weight * z * z
				due[term] += weight
			}
			variance += z * z * sigma * sigma / float64(len(residuals))
		}
		// A log at one speed cannot tell the base from the other terms, and slower driving is healthy.
		least.Base = max(least.Base, math.Sqrt(variance)/2)
		for term, weight := range weights(s) {
			if due[term] > 0 {
				*weight *= math.Sqrt(max(seen[term]/due[term], exceedance))
			}
			*weight = max(*weight, *weights(&least)[term])
		}
	}
}
