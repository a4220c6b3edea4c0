package predict

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// zeroSeconds of rest make up a zero. In driftSeconds without one, it may go anywhere in its range.
	zeroSeconds, driftSeconds = 4, 120
	// A healthy zero lies within zeroSigmas deviations of the sensor's noise, or of the zeros in training.
	// Whatever those say, it may be off by zeroShare of the full scale.
	zeroSigmas, zeroShare = 5, 0.03
)

// Zero describes what a sensor reads on a resting robot. A gyro, for one, has a new bias at each boot.
type Zero struct {
	// Rest is the usual reading, and Range how far from it a healthy one may lie. A signal that
	// is not steady at rest, such as a current that friction holds, has no Range.
	Rest, Range float64
}

// zero is the running mean of a signal's rests, less the usual.
type zero struct {
	offset, readings float64
	// sure falls from 1 to 0 as the robot drives, since a zero also drifts.
	sure float64
}

// observe takes a reading of a resting robot. What lies beyond the range is left to the tests.
func (z *zero) observe(model Zero, value, rate float64) {
	z.readings = min(z.readings+1, zeroSeconds*rate)
	z.offset += (stats.Clamp(value-model.Rest, -model.Range, model.Range) - z.offset) / z.readings
	z.sure = 1 - 1/(zeroSigmas*math.Sqrt(z.readings))
}

// doubt returns how far the offset may be from the true zero, after dt more seconds.
func (z *zero) doubt(model Zero, dt float64) float64 {
	z.sure = stats.Clamp(z.sure-dt/driftSeconds, 0, 1)
	return (1 - z.sure) * model.Range
}

// fitZero takes one signal's readings in each rest of a log.
func fitZero(rests [][]float64, fullScale float64) Zero {
	var means, noises, changes []float64
	for _, rest := range rests {
		mean, noise := stat.MeanStdDev(rest, nil)
		if len(means) > 0 {
			changes = append(changes, math.Abs(mean-means[len(means)-1]))
		}
		means, noises = append(means, mean), append(noises, noise)
	}
	z, noise := Zero{Rest: stats.Median(means)}, stats.Median(noises)
	if len(rests) > 0 && stats.Median(changes) < noise {
		departures := stats.Column(means, func(mean *float64) float64 { return math.Abs(*mean - z.Rest) })
		z.Range = max(zeroSigmas*max(noise, stats.Median(departures)), zeroShare*fullScale)
	}
	return z
}

// widen makes the range hold the rests of a lesson.
func (z *Zero) widen(rests [][]float64) {
	for _, rest := range rests {
		if z.Range > 0 {
			z.Range = max(z.Range, math.Abs(stats.Median(rest)-z.Rest))
		}
	}
}
