package fleet

import (
	"math"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/report"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Measure is a way in which a signal can depart from its prediction.
type Measure int

// The measures. The first two regress the residual on the prediction, with the
// weights that the model's variances give.
const (
	// Gain, the slope through zero, is a departure in proportion: a worn tyre.
	Gain Measure = iota
	// Offset, the intercept beside a slope, is a constant one: a sensor's bias.
	Offset
	// Vibration is the residual's mean step from one reading to the next.
	Vibration
	measures
)

func (m Measure) String() string { return [...]string{"gain", "offset", "vibration"}[m] }

// ratio is a weighted mean, as its two sums.
type ratio struct{ sum, weight float64 }

func (r *ratio) add(other ratio) { r.sum, r.weight = r.sum+other.sum, r.weight+other.weight }

// sums are one feature's: weighted sums of 1, the prediction p, the residual r and
// their products, and the residual's steps.
type sums struct {
	w, p, pp, r, rp float64
	steps           ratio
}

func (s sums) ratio(m Measure) ratio {
	switch m {
	case Gain:
		return ratio{s.rp, s.pp}
	case Offset:
		// The 1 is a prior on the slope, for a prediction that never moves.
		share := s.p / (s.pp + 1)
		return ratio{s.r - share*s.rp, s.w - share*s.p}
	}
	return s.steps
}

// totals is all that is kept of a log.
type totals struct {
	start time.Time
	// alarms counts the runs with one, and watched is the seconds of driving in
	// which there could have been one.
	alarms  int
	watched float64
	// sums holds, by mode, those of each feature.
	sums map[string][]sums
}

// glitch is the deviations, beyond the size of the prediction itself, at which a
// residual is cut off. One wild reading must not pass for a day's wear.
const glitch = 10

// modeDoubt is the seconds for which readings of an uncertain mode are left out.
// A robot that fits no mode stays uncertain, and must not drop out of sight.
const modeDoubt = 3

// meter is a report.Sink that adds up a log's totals.
type meter struct {
	totals
	clock   report.Clock
	alarmed bool
	// doubted is the seconds for which the mode has been uncertain.
	doubted float64
	// last holds the residuals of the reading before, if that one counted.
	last    []float64
	follows bool
}

func newMeter(info ood.Info) *meter {
	return &meter{
		totals: totals{sums: map[string][]sums{}},
		clock:  report.NewClock(info.Rate), last: make([]float64, len(info.Features)),
	}
}

// StartRun implements report.Sink.
func (m *meter) StartRun(_ string, start time.Time) {
	if m.start.IsZero() {
		m.start = start
	}
	m.clock.Restart()
	m.alarmed, m.follows, m.doubted = false, false, 0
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
	if !status.ModeUncertain {
		m.doubted = 0
	} else if counts {
		m.doubted += seconds
		counts = m.doubted > modeDoubt
	}
	if counts {
		m.measure(sample, status)
	}
	m.follows = counts
}

func (m *meter) measure(sample *ood.Sample, status *ood.Status) {
	features := m.sums[status.Mode]
	if features == nil {
		features = make([]sums, len(m.last))
		m.sums[status.Mode] = features
	}
	for i := range features {
		variance := status.Noise[i]*status.Noise[i] + status.Ignorance[i]*status.Ignorance[i]
		p, s := status.Predictions[i], math.Sqrt(variance)
		if !(p*p/variance < math.MaxFloat32) {
			continue // The model claims a certainty that would swamp every sum.
		}
		limit := math.Abs(p) + glitch*s
		r := min(max(sample.Values[i]-p, -limit), limit)
		f, w := &features[i], 1/variance
		f.w, f.p, f.pp, f.r, f.rp = f.w+w, f.p+w*p, f.pp+w*p*p, f.r+w*r, f.rp+w*r*p
		if m.follows {
			f.steps.add(ratio{min(math.Abs(r-m.last[i]), glitch*s), 1})
		}
		m.last[i] = r
	}
}
