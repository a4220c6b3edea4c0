package fleet

import (
	"math"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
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

// sums are one signal's: weighted sums of 1, the prediction p, the residual r and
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
	// moving is the seconds in which the robot drove or may have, and blind those of
	// them in which it could not be judged.
	moving, blind float64
	sums          byMode
}

// blindShare is how much of a robot's motion may go unjudged without remark.
const blindShare = 0.05

// isBlind reports whether too much of a robot's motion could not be judged, in all its
// logs or in the latest in which it moved.
func isBlind(logs []Log) bool {
	var all, latest totals
	for _, log := range logs {
		all.moving, all.blind = all.moving+log.moving, all.blind+log.blind
		if log.moving > 0 {
			latest = log.totals
		}
	}
	return all.blind > blindShare*all.moving || latest.blind > blindShare*latest.moving
}

// glitch is the deviations, beyond the size of the prediction itself, at which a
// residual is cut off. One wild reading must not pass for a day's wear.
const glitch = 10

// modeLag is the seconds by which a change of mode may precede the monitor's doubt.
const modeLag = 4

// byMode holds, for each mode, the sums of each signal.
type byMode map[string][]sums

func (b byMode) of(mode string, signals int) []sums {
	if b[mode] == nil {
		b[mode] = make([]sums, signals)
	}
	return b[mode]
}

// take moves another's sums into b.
func (b byMode) take(other byMode) {
	for mode, signals := range other {
		for i, f := range signals {
			s := &b.of(mode, len(signals))[i]
			s.w, s.p, s.pp, s.r, s.rp = s.w+f.w, s.p+f.p, s.pp+f.pp, s.r+f.r, s.rp+f.rp
			s.steps.add(f.steps)
		}
	}
	clear(other)
}

// readings counts those behind the sums, but for the first of each stretch.
func (b byMode) readings() (count float64) {
	for _, signals := range b {
		count += signals[0].steps.weight
	}
	return count
}

// meter is a replay.Sink that adds up a log's totals.
type meter struct {
	totals
	alarmed bool
	// Readings wait in recent and then in earlier, for modeLag each. If the mode
	// comes into doubt meanwhile, they go to doubted and not to the totals.
	recent, earlier, doubted byMode
	waited                   float64
	// last holds the residuals of the reading before, if that one counted.
	last    []float64
	follows bool
}

func newMeter(info ood.Info) *meter {
	return &meter{
		totals: totals{sums: byMode{}}, recent: byMode{}, earlier: byMode{}, doubted: byMode{},
		last: make([]float64, len(info.Signals)),
	}
}

// StartRun implements replay.Sink.
func (m *meter) StartRun(origin replay.Origin) {
	if m.start.IsZero() {
		m.start = origin.Start
	}
	m.settle()
	m.alarmed, m.follows = false, false
}

// Add implements replay.Sink.
func (m *meter) Add(sample *ood.Sample, status *ood.Status) {
	seconds := status.Interval
	counts := status.Scored && status.Driving && !status.Unfamiliar && status.Fault == ood.FaultNone
	if counts && !m.alarmed {
		m.watched += seconds
	}
	if status.FlaggedBlind() {
		m.blind += seconds
	}
	if status.FlaggedBlind() || status.Driving {
		m.moving += seconds
	}
	if status.Alarm && !m.alarmed {
		m.alarms, m.alarmed = m.alarms+1, true
	}
	if counts {
		m.waited += seconds
		m.measure(sample, status)
	}
	m.follows = counts
}

// settle adds the readings that wait to the totals.
func (m *meter) settle() {
	m.sums.take(m.earlier)
	m.sums.take(m.recent)
}

// result leaves out the readings around a change of mode, unless they are nearly
// all of the log: a robot that fits no mode must stay in sight.
func (m *meter) result() totals {
	m.settle()
	if m.doubted.readings() > 4*m.sums.readings() {
		m.sums.take(m.doubted)
	}
	return m.totals
}

func (m *meter) measure(sample *ood.Sample, status *ood.Status) {
	into := m.recent
	if status.ModeUncertain {
		into = m.doubted
		into.take(m.earlier)
		into.take(m.recent)
	} else if m.waited > modeLag {
		m.sums.take(m.earlier)
		m.earlier.take(m.recent)
		m.waited = 0
	}
	signals := into.of(status.Mode, len(m.last))
	for i := range signals {
		variance := status.Noise[i]*status.Noise[i] + status.Ignorance[i]*status.Ignorance[i]
		p, s := status.Predictions[i], math.Sqrt(variance)
		if !(p*p/variance < math.MaxFloat32) {
			continue // The model claims a certainty that would swamp every sum.
		}
		limit := math.Abs(p) + glitch*s
		r := min(max(sample.Values[i]-p, -limit), limit)
		f, w := &signals[i], 1/variance
		f.w, f.p, f.pp, f.r, f.rp = f.w+w, f.p+w*p, f.pp+w*p*p, f.r+w*r, f.rp+w*r*p
		if m.follows {
			f.steps.add(ratio{min(math.Abs(r-m.last[i]), glitch*s), 1})
		}
		m.last[i] = r
	}
}
