package main

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

// rule turns a run's scores into a statistic to alarm on. scikit-learn judges
// readings one by one, so its detectors need one. It only looks backwards.
type rule func(scores []float64) []float64

// rules returns the alarm rules for readings at rate, given a detector's scores
// of its training data.
func rules(rate float64, training []float64) map[string]rule {
	normal := normalizer(training)
	all := map[string]rule{
		"each reading":    slices.Clone[[]float64],
		"3 of 5 readings": func(scores []float64) []float64 { return kthOfLast(scores, 3, 5) },
	}
	for _, seconds := range []float64{1, 3, 10} {
		window := int(math.Round(seconds * rate))
		all[fmt.Sprintf("mean of %g s", seconds)] = func(scores []float64) []float64 { return movingMean(normal(scores), window) }
	}
	for _, allowance := range []float64{0.5, 1.5} {
		all[fmt.Sprintf("CUSUM less %g", allowance)] = func(scores []float64) []float64 { return cusum(normal(scores), allowance) }
	}
	return all
}

// normalizer maps scores to the normal quantile of their rank in training. That
// gives all detectors one scale, and bounds what a glitch can add to a sum.
func normalizer(training []float64) func(scores []float64) []float64 {
	sorted := slices.Sorted(slices.Values(training))
	return func(scores []float64) []float64 {
		normal := make([]float64, len(scores))
		for i, score := range scores {
			rank := float64(sort.SearchFloat64s(sorted, score))
			normal[i] = distuv.UnitNormal.Quantile((rank + 0.5) / float64(len(sorted)+1))
		}
		return normal
	}
}

// kthOfLast is over a threshold just when k of the last n scores are.
func kthOfLast(scores []float64, k, n int) []float64 {
	statistic := slices.Repeat([]float64{math.Inf(-1)}, len(scores))
	for i := k - 1; i < len(scores); i++ {
		window := slices.Sorted(slices.Values(scores[max(i+1-n, 0) : i+1]))
		statistic[i] = window[len(window)-k]
	}
	return statistic
}

// movingMean takes the scores before the first as zero, which is typical.
func movingMean(scores []float64, window int) []float64 {
	statistic := make([]float64, len(scores))
	var sum float64
	for i, score := range scores {
		sum += score
		if i >= window {
			sum -= scores[i-window]
		}
		statistic[i] = sum / float64(window)
	}
	return statistic
}

func cusum(scores []float64, allowance float64) []float64 {
	statistic := make([]float64, len(scores))
	var sum float64
	for i, score := range scores {
		sum = max(0, sum+score-allowance)
		statistic[i] = sum
	}
	return statistic
}
