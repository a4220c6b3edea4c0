// Package stats holds the numerical routines and the confidence intervals that all other packages share.
package stats

import (
	"fmt"
	"math"
	"slices"
	"sync"
)

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Positive reports whether x is finite and above zero.
func Positive(x float64) bool { return x > 0 && Finite(x) }

// AllFinite reports whether every value is finite.
func AllFinite(values []float64) bool {
	for _, x := range values {
		if !Finite(x) {
			return false
		}
	}
	return true
}

// CheckArray checks one of a model's flat arrays.
func CheckArray(name string, values []float64, want int) error {
	if len(values) != want {
		return fmt.Errorf("the model's %s has %d values, but needs %d", name, len(values), want)
	}
	if !AllFinite(values) {
		return fmt.Errorf("the model's %s holds a value that is not finite", name)
	}
	return nil
}

// Clamp limits x to [low, high]. The built-in min and max are several times
// slower, for the sake of NaN.
func Clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// Approach is the share of the way that a first-order lag covers in one reading.
func Approach(timeConstant, rate float64) float64 {
	return -math.Expm1(-1 / (timeConstant * rate))
}

// Quantile interpolates linearly between order statistics at p(n-1), as numpy
// does by default. Neither of gonum's two kinds places them that way. Of no
// values it is zero.
func Quantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	whole, fraction := math.Modf(p * float64(len(sorted)-1))
	k := int(whole)
	if fraction == 0 {
		return sorted[k]
	}
	return sorted[k] + fraction*(sorted[k+1]-sorted[k])
}

// Median is the middle value, or the mean of the middle two.
func Median(values []float64) float64 { return Quantile(values, 0.5) }

// Column returns one number of each row.
func Column[T any](rows []T, of func(*T) float64) []float64 {
	column := make([]float64, len(rows))
	for k := range rows {
		column[k] = of(&rows[k])
	}
	return column
}

// Parallel calls do for 0 to n-1, two at a time: each call may hold much memory,
// and a robot's computer has other work.
func Parallel(n int, do func(int)) {
	var group sync.WaitGroup
	for first := range 2 {
		group.Go(func() {
			for i := first; i < n; i += 2 {
				do(i)
			}
		})
	}
	group.Wait()
}
