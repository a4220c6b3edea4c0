package fleet

import (
	"math"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/report"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Measure is a way in which a signal can depart from its prediction.
type Measure int

// The measures. With r the residual, p the prediction and s the deviation that
// the model expects, each is a ratio of sums over the readings.
const (
	// Gain, Σ(rp/s²) / Σ(p²/s²), is a departure in proportion: a worn tyre.
	Gain Measure = iota
	// Offset, Σ(r/s²) / Σ(1/s²), is a constant one: a sensor's bias.
	Offset
	// Vibration, the mean of |Δr|, is the scatter from one reading to the next.
	Vibration
	measures
)

func (m Measure) String() string { return [...]string{"gain", "offset", "vibration"}[m] }

// ratio is a weighted mean, as its two sums.
type ratio struct{ sum, weight float64 }

func (r *ratio) add(other ratio) { r.sum, r.weight = r.sum+other.sum, r.weight+other.weight }

// totals is all that is kept of a log.
type totals struct {
	start time.Time
	// alarms counts the runs with one, and watched is the seconds of driving in
	// which there could have been one.
	alarms  int
	watched float64
	// sums holds, by mode, the measures of each feature.
	sums map[string][][measures]ratio
}

// glitch is the deviations, beyond the size of the prediction itself, at which a
// residual is cut off. One wild reading must not pass for a day's wear.
const glitch = 10

// meter is a report.Sink that adds up a log's totals.
type meter struct {
	totals
	clock   report.Clock
	alarmed bool
	// last holds the residuals of the reading before, if that one counted.
	last    []float64
	follows bool
}

func newMeter(info ood.Info) *meter {
	return &meter{
		totals: totals{sums: map[string][][measures]ratio{}},
		clock:  report.NewClock(info.Rate), last: make([]float64, len(info.Features)),
	}
}

// StartRun implements report.Sink.
func (m *meter) StartRun(_ string, start time.Time) {
	if m.start.IsZero() {
		m.start = start
	}
	m.clock.Restart()
	m.alarmed, m.follows = false, false
}

// Add implements report.Sink.
func (m *meter) Add(sample *ood.Sample, status *ood.Status) {
	seconds := m.clock.Tick(sample.Time)
	counts := status.Scored && status.Driving && !status.Unfamiliar && status.Fault == ood.FaultNone
	if counts && !m.alarmed {
		m.watched += seconds
	}
	if status.Alarm && !m.alarmed {
		m.alarms, m.alarmed = m.alarms+1, true
	}
	if counts = counts && !status.ModeUncertain; counts {
		m.measure(sample, status)
	}
	m.follows = counts
}

func (m *meter) measure(sample *ood.Sample, status *ood.Status) {
	sums := m.sums[status.Mode]
	if sums == nil {
		sums = make([][measures]ratio, len(m.last))
		m.sums[status.Mode] = sums
	}
	for i := range sums {
		variance := status.Noise[i]*status.Noise[i] + status.Ignorance[i]*status.Ignorance[i]
		p, s := status.Predictions[i], math.Sqrt(variance)
		if !(p*p/variance < math.MaxFloat32) {
			continue // The model claims a certainty that would swamp every sum.
		}
		limit := math.Abs(p) + glitch*s
		r := min(max(sample.Values[i]-p, -limit), limit)
		sums[i][Gain].add(ratio{r * p / variance, p * p / variance})
		sums[i][Offset].add(ratio{r / variance, 1 / variance})
		if m.follows {
			sums[i][Vibration].add(ratio{min(math.Abs(r-m.last[i]), glitch*s), 1})
		}
		m.last[i] = r
	}
}
