package ood

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// constantSpread is the range, in m/s or rad/s, within which a feature is
// constant. No sensor resolves less; only rounding does.
const constantSpread = 1e-9

// check refuses a log that no method can fit, naming the reading.
func (l Log) check() error {
	if len(l.Features) == 0 {
		return errors.New("the log has no features")
	}
	for _, run := range l.Runs {
		for k, s := range run.Samples {
			if err := l.checkSample(s); err != nil {
				return fmt.Errorf("%s, reading %d: %w", run.Name, k+1, err)
			}
		}
	}
	return nil
}

func (l Log) checkSample(s Sample) error {
	n := len(l.Features)
	if len(s.Values) != n || (s.Command != nil && len(s.Command) != n) {
		return fmt.Errorf("%d values and %d commands for %d features", len(s.Values), len(s.Command), n)
	}
	if !finite(s.Time) {
		return fmt.Errorf("the time is not finite (%g)", s.Time)
	}
	for i, name := range l.Features {
		if !s.Inhibited && !finite(s.Values[i]) {
			return fmt.Errorf("%s is not finite (%g)", name, s.Values[i])
		}
	}
	return nil
}

// usable returns the readings that no inhibit masks.
func (l Log) usable() []Sample {
	var samples []Sample
	for _, run := range l.Runs {
		for _, s := range run.Samples {
			if !s.Inhibited {
				samples = append(samples, s)
			}
		}
	}
	return samples
}

// varying returns the features that change over samples, and a
// notice for each of the others.
func varying(features []string, samples []Sample) (kept []string, notices []string, err error) {
	for i, name := range features {
		low, high := math.Inf(1), math.Inf(-1)
		for _, s := range samples {
			low, high = min(low, s.Values[i]), max(high, s.Values[i])
		}
		if high-low > constantSpread {
			kept = append(kept, name)
		} else {
			notices = append(notices, fmt.Sprintf("dropped %s: it is constant at %g", name, low))
		}
	}
	if len(kept) == 0 {
		return nil, nil, errors.New("every feature is constant: record a log in which the robot moves")
	}
	return kept, notices, nil
}

// quantile interpolates linearly between order statistics at p(n-1), as numpy
// does by default. Neither of gonum's two kinds places them that way.
func quantile(values []float64, p float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	whole, fraction := math.Modf(p * float64(len(sorted)-1))
	k := int(whole)
	if fraction == 0 {
		return sorted[k]
	}
	return sorted[k] + fraction*(sorted[k+1]-sorted[k])
}
