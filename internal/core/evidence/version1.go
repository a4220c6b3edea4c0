package evidence

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// A version-1 model has a fast test for lost vibration. A filter in the sensor trips
// it too, so later models leave vibration to the slow test, which tells the two apart.
const (
	// leastVibration, in m/s or rad/s, is the least that is watched.
	leastVibration = 0.003
	// Below vibrationKnee of the typical speed, vibration may fall in proportion to the speed.
	vibrationKnee = 0.5
	// smoothFactor is the fall that the test looks for. Evidence grows from a fall to
	// 0.6 of the usual. The sizes are taken as exponential.
	smoothFactor = 2.5
	// largestShake, as a multiple of the usual, is the most that one jolt disproves.
	largestShake = 2.5
	// Second differences overlap, and a floor changes no faster for a faster sensor:
	// each counts as this much of an observation, up to so many a second.
	shakeWeight     = 0.4
	shakesPerSecond = 8.0
)

var logSmoothFactor = math.Log(smoothFactor)

func (c *cusum) testVibration(r *Residual, e *predict.Expectation) {
	v := &c.model.Vibration
	if v.Level == 0 || !r.shakes {
		return
	}
	// A faster robot than usual is not expected to shake more: it may not.
	speed := math.Abs(e.Response) / v.Speed
	usual := v.Level * (1 - v.Slope*(1-stats.Clamp(speed, vibrationKnee, 1))) * stats.Clamp(speed/vibrationKnee, 0, 1)
	if usual >= leastVibration {
		c.add(Smoother, c.shakeWeight*(logSmoothFactor-(smoothFactor-1)*stats.Clamp(r.shake/usual, 0, largestShake)))
	}
}
