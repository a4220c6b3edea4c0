package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// z95 is the 97.5% quantile of the standard normal distribution.
const z95 = 1.959963984540054

// Interval is a closed range that holds a true value with 95% confidence.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Wilson returns the score interval of a probability, from its successes in
// independent trials. Unlike the normal approximation it keeps a width at no
// successes and at no failures. With no trials it is [0, 1].
func Wilson(successes, trials int) Interval {
	if trials <= 0 {
		return Interval{0, 1}
	}
	n := float64(trials)
	lower := func(k float64) float64 {
		if k <= 0 {
			return 0
		}
		return (k + z95*z95/2 - z95*math.Sqrt(k*(n-k)/n+z95*z95/4)) / (n + z95*z95)
	}
	return Interval{lower(float64(successes)), 1 - lower(float64(trials-successes))}
}

// Rate is a count of trials, with its share of them and the share's interval.
type Rate struct {
	Count    int      `json:"count"`
	Of       int      `json:"of"`
	Rate     float64  `json:"rate"`
	Interval Interval `json:"interval"`
}

// NewRate gives the Wilson interval. With no trials the share is zero.
func NewRate(count, of int) Rate {
	return Rate{count, of, float64(count) / float64(max(of, 1)), Wilson(count, of)}
}

// Poisson returns Garwood's exact interval of a rate, from the events in a
// positive exposure.
func Poisson(events, exposure float64) Interval {
	i := Interval{High: distuv.Gamma{Alpha: events + 1, Beta: exposure}.Quantile(0.975)}
	if events > 0 {
		i.Low = distuv.Gamma{Alpha: events, Beta: exposure}.Quantile(0.025)
	}
	return i
}

// PoissonSequence returns a confidence sequence of a rate: intervals that all hold at
// once, however often one is taken as the exposure grows. It is Robbins's mixture, with
// an exponential prior that is worth so much exposure.
func PoissonSequence(events, exposure, prior float64) Interval {
	logGamma, _ := math.Lgamma(events + 1)
	least := math.Log(prior) + logGamma - (events+1)*math.Log(exposure+prior) + math.Log(0.025)
	// The log-likelihood is concave in the logarithm of the rate, so Newton's method
	// comes to each end from outside.
	end := func(x float64) float64 {
		for range 50 {
			expected := exposure * math.Exp(x)
			x -= (events*x - expected - least) / (events - expected)
		}
		return math.Exp(x)
	}
	i := Interval{High: -least / exposure}
	if events > 0 {
		likeliest := math.Log(events / exposure)
		i.Low, i.High = end(likeliest-1), end(likeliest+3)
	}
	return i
}

// Normal returns the interval of an estimate whose error is normal.
func Normal(estimate, standardError float64) Interval {
	return Interval{estimate - z95*standardError, estimate + z95*standardError}
}

// Student returns the interval of the mean of two or more values.
func Student(values []float64) Interval {
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	half := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n)
	return Interval{mean - half, mean + half}
}

// Contains reports whether x lies in the interval.
func (i Interval) Contains(x float64) bool {
	return i.Low <= x && x <= i.High
}

// Overlaps reports whether the intervals share a value, in which case the
// difference between their estimates may be noise.
func (i Interval) Overlaps(other Interval) bool {
	return i.Low <= other.High && other.Low <= i.High
}

// Hull returns the smallest interval that holds both.
func (i Interval) Hull(other Interval) Interval {
	return Interval{min(i.Low, other.Low), max(i.High, other.High)}
}
