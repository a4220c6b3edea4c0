package evidence

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// filterTilt is the fall of the logarithm of the highest band, against the lowest, that
	// the mildest filter brings. A floor changes both alike.
	filterTilt = 0.9
	// filterLag is the share of a transient by which a filtered reading may trail.
	filterLag = 0.5
	// A sensor's CUSUM switches on at sensorLimit and off at zero. It stops at sensorCap,
	// so that it recovers in seconds.
	sensorLimit, sensorCap = 5.0, 30.0
	// Any sensor may repeat itself in leastRepeats of its readings. One that did in
	// quantisedShare of training is not suspected until it takes a step that is
	// coarserFactor times its resolution.
	leastRepeats, quantisedShare, coarserFactor = 0.02, 0.2, 2.5
	// coarsestStep, as a share of the scale, is the most rounding that is allowed for.
	coarsestStep = 0.3
)

// latchingCUSUM is a test with hysteresis.
type latchingCUSUM struct {
	sum float64
	on  bool
}

func (c *latchingCUSUM) add(ratio float64) {
	c.sum = stats.Clamp(c.sum+ratio, 0, sensorCap)
	c.on = c.sum > sensorLimit || (c.on && c.sum > 0)
}

// sensor notices a new filter or new rounding in one signal. They change the shape of
// its noise, where a change of the robot changes the size, so they are told of and allowed for.
type sensor struct {
	tiltWeight         float64
	ifRepeat, ifChange float64 // log-likelihood ratios
	// Steps up to finest are the sensor's own, and those beyond coarsest no rounding.
	// Until it has taken one, the step is assumed.
	finest, coarsest, assumed float64

	filtered, repeating latchingCUSUM
	last                float64
	// step is the least change since the rounding began, and seen says that it has
	// repeated another value than zero, which any sensor may read at rest.
	step float64
	seen bool
}

func newSensor(scale, tilt, repeats, resolution float64) sensor {
	repeats = stats.Clamp(repeats, leastRepeats, 1-leastRepeats)
	more := (1 + repeats) / 2
	s := sensor{
		tiltWeight: filterTilt / (tilt * tilt), ifRepeat: math.Log(more / repeats), ifChange: math.Log((1 - more) / (1 - repeats)),
		finest: coarserFactor * resolution, coarsest: coarsestStep * scale, last: math.NaN(),
	}
	if resolution == 0 { // a constant has no steps to compare with
		s.finest = math.Inf(1)
	}
	if repeats < quantisedShare {
		s.assumed = s.coarsest
	}
	return s
}

func (s *sensor) observeTilt(tilt, weight float64) {
	s.filtered.add(weight * stats.Clamp(s.tiltWeight*(-tilt-filterTilt/2), -sensorLimit/2, sensorLimit/2))
}

// observe takes a reading of driving, and widens its expectation if need be.
func (s *sensor) observe(value float64, e *predict.Expectation) {
	if s.repeating.sum == 0 {
		s.step, s.seen = math.Inf(1), false
	}
	if change := math.Abs(value - s.last); change == 0 {
		s.repeating.add(s.ifRepeat)
		s.seen = s.seen || value != 0
	} else {
		s.repeating.add(s.ifChange)
		if change < s.step {
			s.step = change
		}
	}
	s.last = value
	e.Slack += s.rounding() / 2
	if s.filtered.on {
		e.Slack += filterLag * e.Transient
	}
}

// rounding is the step of a sensor that has become coarser, or else zero.
func (s *sensor) rounding() float64 {
	switch {
	case !s.repeating.on || s.step <= s.finest:
		return 0
	case math.IsInf(s.step, 1):
		return s.assumed
	}
	return min(s.step, s.coarsest)
}

// SensorChange is what has become of a sensor, once that is sure.
type SensorChange uint8

// The changes of a sensor.
const (
	Unchanged SensorChange = iota
	Filtered
	Rounded
)

func (s *sensor) change() SensorChange {
	const sure = (sensorLimit + sensorCap) / 2
	switch {
	case s.repeating.sum > sure && s.seen && s.rounding() > 0:
		return Rounded
	case s.filtered.sum > sure:
		return Filtered
	}
	return Unchanged
}
