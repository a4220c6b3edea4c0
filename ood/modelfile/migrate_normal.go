package modelfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// vibration is the usual size of a signal's second difference in a normal of format 1: level at
// speed and above, and less by slope times the share of speed that is missing. Zero is not watched.
// Limit is that of its test.
type vibration struct{ level, speed, slope, limit float64 }

const (
	// oldLimits is the number of a signal's limits. The last was that of a fast test for lost vibration.
	oldLimits = 7
	// sweepPoints across each command's range make all of it familiar, as it was.
	sweepPoints = 128
	// wide is beyond any regressor, distance or tilt that can occur.
	wide = 1e3
)

// upgradeNormal brings one normal up to date. A file of format 2 that was taught from one of format 1
// holds normals of both kinds. Those of format 1 have no scales, no correction and no slow test.
func (m *migration) upgradeNormal(normal *evidence.Model, vibrations []*vibration) error {
	first := len(normal.Correction.Scales) == 0
	for i := range normal.Signals {
		signal := &normal.Signals[i]
		if err := stats.CheckArray("list of limits", signal.Limits, oldLimits); err != nil {
			return fmt.Errorf("the model of %s: %w", m.signals[i].Name, err)
		}
		signal.Limits, vibrations[i].limit = signal.Limits[:oldLimits-1], signal.Limits[oldLimits-1]
		if first != (signal.Scale == 0) {
			return errors.New("the model has a signal's scale without its correction, or the reverse")
		}
	}
	normal.Slow.Bands = evidence.LowerBands()
	if first {
		m.addCorrection(normal)
		addSlowTest(normal, vibrations)
	}
	return nil
}

// addCorrection makes each command an input that corrects nothing.
func (m *migration) addCorrection(normal *evidence.Model) {
	c, n := &normal.Correction, len(normal.Signals)
	c.Scales = make([]float64, 2*n+len(m.controls))
	var commanded []*predict.Signal
	for i := range normal.Signals {
		signal := &normal.Signals[i]
		signal.Scale = math.Abs(signal.Offset) + signal.Jitter.Base
		if signal.Commanded() {
			c.Scales[i] = max(signal.MaxCommand, -signal.MinCommand)
			signal.Scale, commanded = cmp.Or(signal.TopSpeed(), 1), append(commanded, signal)
		}
	}
	inputs := len(commanded)
	c.Regression = flatRegression(predict.RegressorCount(inputs), n)
	c.Familiar.Spacing, c.Familiar.RatioSpacing = wide, wide
	for k, signal := range commanded {
		for _, u := range floats.Span(make([]float64, sweepPoints), signal.MinCommand, signal.MaxCommand) {
			point := make([]float64, 2*inputs)
			point[k] = u / max(signal.MaxCommand, -signal.MinCommand)
			point[inputs+k] = point[k]
			c.Familiar.Points = append(c.Familiar.Points, point...)
		}
	}
}

func flatRegression(regressors, outputs int) stats.Regression {
	return stats.Regression{
		Low: slices.Repeat([]float64{-wide}, regressors), High: slices.Repeat([]float64{wide}, regressors),
		Weights: make([]float64, outputs*(1+regressors)),
	}
}

// addSlowTest gives the normal a slow test that watches only what its fast test for lost vibration did.
func addSlowTest(normal *evidence.Model, vibrations []*vibration) {
	const (
		bands, scores = 3, 3
		// The highest band is about this many times the second difference: 1.55 for white noise, and 1 behind a filter.
		bandRatio = 1.25
		// The old test watched no vibration below least, and gathered evidence below this share of the usual.
		least, share = 0.003, 0.6
		// A signal whose vibration was unsteady in training got a limit above the usual.
		usualLimit = 10
		// A gain in vibration counts so much less than a loss that it can raise no alarm.
		quieter = 6
	)
	n, ones := len(normal.Signals), func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	slow := evidence.Slow{
		Usual: flatRegression(predict.ContextTerms*normal.Inputs(), bands*n), Floor: ones(bands * n),
		Sigma: make([]float64, scores*n), Covariance: stats.Flatten(mat.NewDiagDense(scores*n, ones(scores*n))),
		Bands: [bands]float64{1}, Limit: quieter, Quieter: quieter,
		Tilt: slices.Repeat([]float64{wide}, n), Repeats: ones(n), Resolution: make([]float64, n),
	}
	speedTerm := 1 - predict.ContextTerms
	for i, signal := range normal.Signals {
		if !signal.Commanded() {
			continue
		}
		speedTerm += predict.ContextTerms
		if v := vibrations[i]; v.level > 0 {
			usualSpeed := math.Sqrt(v.speed / signal.TopSpeed())
			// The context is the root of the speed. The logarithm is right at the usual speed, and at half of it.
			restFall := -math.Log(1-v.slope/2) / (1 - math.Sqrt(0.5))
			row := slow.Usual.Row(i)
			row[0], row[1+speedTerm] = math.Log(bandRatio*v.level)-restFall, restFall/usualSpeed
			slow.Usual.High[speedTerm], slow.Floor[i] = usualSpeed, least/3
			slow.Sigma[(scores-1)*n+i] = -math.Log(share) * v.limit / usualLimit
		}
	}
	normal.Slow = slow
}
