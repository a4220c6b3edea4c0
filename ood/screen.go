package ood

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/response"
)

const (
	// gapPeriods lets a slow sensor miss two readings whatever the time-out.
	gapPeriods = 3
	// An interval is a hole beyond holePeriods, so that one lost reading is bridged,
	// and beyond holeSeconds, which a busy computer adds to any stamp.
	holePeriods = 2.5
	holeSeconds = 0.05
	// Beyond lostPeriods a reading is missing. It is not bridged if a command stepped
	// meanwhile, since nothing shows when that took effect.
	lostPeriods = 1.5
	// bridgeSeconds is the longest hole in which a command that is the same at both
	// ends is taken not to have changed.
	bridgeSeconds = 0.2
	// reorderSeconds is the furthest that a reading may have been overtaken. A longer
	// step back is a jump of the clock.
	reorderSeconds = 0.5
	// A reading is early when it follows the last within this share of a period.
	earlyShare = 0.25
	// After a break the prediction starts from the readings, and so agrees even with
	// a changed robot. The evidence waits settleFactor times the break's length, and
	// at most settleSeconds, so as not to be worn down by that.
	settleFactor  = 3
	settleSeconds = 0.5

	// A value is impossible beyond both impossiblePeaks times the largest that its
	// signal has read or been commanded, and impossibleSigmas standard deviations.
	impossiblePeaks  = 5
	impossibleSigmas = 60
	// It stays so down to this share of that bound, for a filter's tail.
	impossibleTail = 0.3
	// Impossible values that outlast both of these are a runaway. A driver's moving
	// average smears one glitch over ten readings.
	runawaySeconds  = 1.0
	runawayReadings = 12
)

// longestInterval is the time between readings beyond which there is a gap.
func longestInterval(timeout, period float64) float64 {
	return max(timeout, gapPeriods*period)
}

// order says how a reading follows those before it.
type order uint8

const (
	inOrder   order = iota
	opening         // the first of a run
	afterGap        // later than the time-out
	afterJump       // stamped long before the last
	overtaken       // stamped shortly before it
	repeated        // the one before, again
)

// admission is what a detector may make of one reading.
type admission struct {
	order order
	// dt is the seconds since the last reading that was not skipped, or the model's
	// period where the two do not follow each other.
	dt float64
	// skip keeps the reading from the detector, resync precedes it, and suspend
	// makes it no evidence.
	skip, resync, suspend bool
	// impossible counts the readings in a row that have held an impossible value, and
	// culprit is the last such signal.
	impossible, culprit int
}

// screen tells trouble with the input from a change of the robot. A monitor and a
// fit both pass every finite sample through one, so they leave out the same.
type screen struct {
	period, gap, longest float64
	// timeless is set for a model that judges each reading alone. Holes, bursts and
	// delays do not mislead it.
	timeless bool
	bounds   []bound

	started    bool
	latest     float64 // the time of the last reading that was not skipped
	previous   Sample  // the last that was not a repeat
	command    []float64
	usual      float64 // the recent mean interval
	doubtful   float64 // seconds of readings in a row that were out of step or impossible
	settling   float64 // seconds until the evidence resumes
	impossible int
}

// bound is the record of one signal's size.
type bound struct{ floor, peak float64 }

// newScreen takes the standard deviation of each signal's residual. It sets the
// scale only until the signal has moved, so a fit may give a rough one.
func newScreen(rate float64, cadence fitted.Cadence, sigmas []float64, timeout float64) *screen {
	c := &screen{period: 1 / rate, usual: 1 / rate, gap: longestInterval(timeout, 1/rate), longest: cadence.Longest}
	for _, sigma := range sigmas {
		c.bounds = append(c.bounds, bound{floor: impossibleSigmas * sigma})
	}
	return c
}

// restart makes the next reading the first of a run.
func (c *screen) restart() { c.started = false }

func (c *screen) admit(s *Sample) admission {
	a := admission{order: c.place(s), dt: s.Time - c.latest}
	if a.order == repeated {
		return admission{order: repeated, skip: true, suspend: true}
	}
	c.previous.Time, c.previous.Values = s.Time, append(c.previous.Values[:0], s.Values...)
	if a.order == overtaken {
		c.doubtful += c.period
		return admission{order: overtaken, skip: true, suspend: true}
	}
	if a.order != inOrder {
		a.dt, a.resync, c.doubtful, c.settling = c.period, true, 0, 0
	}
	a.impossible, a.culprit = c.checkValues(s)
	c.checkTiming(s, &a)
	c.started, c.latest = true, s.Time
	c.command = append(c.command[:0], s.Command...)
	if c.timeless {
		a.suspend = a.impossible > 0
	}
	return a
}

func (c *screen) place(s *Sample) order {
	dt := s.Time - c.latest
	if !c.started {
		return opening
	}
	if dt > c.gap {
		return afterGap
	}
	if dt < -longestInterval(reorderSeconds, c.period) {
		return afterJump
	}
	if c.early(math.Abs(s.Time-c.previous.Time)) && slices.Equal(s.Values, c.previous.Values) {
		return repeated
	}
	if dt < 0 {
		return overtaken
	}
	return inOrder
}

func (c *screen) early(dt float64) bool { return dt <= earlyShare*min(c.period, c.usual) }

// checkTiming finds the breaks: a hole, or the end of a longer series of doubtful
// readings than a hole would be.
func (c *screen) checkTiming(s *Sample, a *admission) {
	period := max(c.period, c.usual)
	hole := max(holePeriods*period, holeSeconds, c.longest)
	c.settling -= a.dt
	interrupt := func(seconds float64) {
		a.resync, c.settling = true, max(c.settling, min(settleFactor*seconds, settleSeconds))
	}
	if a.order == afterGap || a.order == afterJump {
		interrupt(c.gap)
	} else if a.dt > hole {
		c.settling = max(c.settling, period/2)
		if a.dt > bridgeSeconds || !slices.Equal(s.Command, c.command) {
			interrupt(a.dt)
		}
	}
	lost := a.dt > max(lostPeriods*c.period, holeSeconds, c.longest/usualMargin)
	if lost && response.Stepped(c.command, s.Command) {
		interrupt(a.dt)
	}
	spoiled := s.Unaligned || a.impossible > 0
	doubtful := spoiled || c.early(a.dt)
	if doubtful {
		c.doubtful += max(a.dt, c.period)
	}
	broken := c.doubtful > hole-period
	if !doubtful {
		if broken {
			interrupt(c.doubtful)
		}
		c.doubtful = 0
	}
	a.suspend = spoiled || broken || c.settling > 0
	c.usual += (a.dt - c.usual) / float64(rateIntervals(c.period))
}

// checkValues returns how many readings in a row have been impossible, up to this one, and a signal that is.
func (c *screen) checkValues(s *Sample) (count, culprit int) {
	share, found := 1.0, false
	if c.impossible > 0 {
		share = impossibleTail
	}
	for i := range c.bounds {
		b := &c.bounds[i]
		if s.Command != nil {
			b.peak = max(b.peak, math.Abs(s.Command[i]))
		}
		if c.started && math.Abs(s.Values[i]) > share*max(b.floor, impossiblePeaks*b.peak) {
			culprit, found = i, true
		}
	}
	if found {
		if c.impossible < max(runawayReadings, int(runawaySeconds/c.period)) {
			c.impossible++
			return c.impossible, culprit
		}
		c.doubtful = 0 // a runaway is no break: the prediction was right all along
	}
	c.impossible = 0
	for i := range c.bounds {
		c.bounds[i].peak = max(c.bounds[i].peak, math.Abs(s.Values[i]))
	}
	return 0, 0
}
