package report

import "time"

// maxPeriods is how many of the model's periods one reading can stand for, or
// a second if that is longer. Beyond it there was a gap, with nothing known.
const maxPeriods = 3

// lateness is the longest step back, in seconds, that is a reading out of order
// and no jump of the clock.
const lateness = 0.5

// Clock follows the times of a run's readings, through gaps and jumps.
type Clock struct {
	period      float64
	first, last float64
	running     bool
}

// NewClock returns a clock for readings that should come at rate, in Hz.
func NewClock(rate float64) Clock { return Clock{period: 1 / rate} }

// Restart begins another run.
func (c *Clock) Restart() { *c = Clock{period: c.period} }

// Tick takes a reading's time, and returns the seconds that the reading stands
// for: those since the last, or one period where they are not plausible.
func (c *Clock) Tick(time float64) float64 {
	if !c.running && finite(time) {
		c.first, c.last, c.running = time, time, true
		return c.period
	}
	step := time - c.last
	if step < 0 && step >= -lateness {
		return 0
	}
	if finite(time - c.first) {
		c.last = time
	}
	if step >= 0 && step <= max(maxPeriods*c.period, 1) {
		return step
	}
	return c.period
}

// Elapsed returns the time of the latest reading less that of the run's first.
// It is always finite.
func (c *Clock) Elapsed() float64 { return c.last - c.first }

// after returns the wall-clock time some seconds into a run.
func after(start time.Time, seconds float64) time.Time {
	return start.Add(time.Duration(seconds * float64(time.Second)))
}
