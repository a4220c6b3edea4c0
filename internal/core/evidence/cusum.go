package evidence

import (
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// ceiling bounds a test's sums, so that they fall soon after a change has ended. That of the indirect test
// lies below a fit's alarm: a ramp or a rare command can put a regression far off for a while.
func ceiling(test int, limit Limit) float64 {
	if test == indirect {
		return peakMargin * limit.Caution
	}
	return ceilingAlarms * limit.Alarm
}

const (
	// ceilingAlarms is the most evidence that the direct test holds, in heights of an alarm.
	ceilingAlarms = 4
	// largestResidual, in standard deviations beyond the allowance, caps what one response time can prove.
	largestResidual = 6
)

// cusum is Page's test of one signal's standardised residual z, for a growth of its mean square beyond the
// allowance k²:
//
//	S = max(0, S + weight min((z² - k²) / 2k, largestResidual))
//
// An average says the same thing for many readings, so the weight is the share of an
// independent observation that each reading brings.
type cusum struct {
	weight, allowance, ceiling float64
	sum                        float64
}

func (c *cusum) add(z, trust float64) {
	z *= trust
	c.sum = stats.Clamp(c.sum+c.weight*min((z*z/c.allowance-c.allowance)/2, largestResidual), 0, c.ceiling)
}
