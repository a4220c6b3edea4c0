package ladder

import (
	"math"
	"time"
)

// Twist is a velocity command: vx, vy, vz in m/s, then wx, wy, wz in rad/s.
type Twist [6]float64

// angular is the index of a Twist's first angular axis.
const angular = 3

// Finite reports whether the twist can be computed with: it holds no NaN, no
// infinity, and nothing whose square overflows.
func (t Twist) Finite() bool {
	return dot(t[:], t[:]) < math.Inf(1)
}

// scaled multiplies every axis alike, which keeps the path and changes the pace.
func (t Twist) scaled(factor float64) Twist {
	for i := range t {
		t[i] *= factor
	}
	return t
}

// dot is gonum's floats.Dot, whose assembly would move every twist to the heap.
func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// speed is the length of the twist's linear half.
func (t Twist) speed() float64 { return math.Sqrt(dot(t[:angular], t[:angular])) }

// scaleNearest returns the factor in [0, 1] that brings t closest to target.
func (t Twist) scaleNearest(target Twist) float64 {
	return fraction(max(0, dot(t[:], target[:])), dot(t[:], t[:]))
}

// fraction is allowed/wanted, and 1 where that would be more or undefined.
func fraction(allowed, wanted float64) float64 {
	if allowed >= wanted {
		return 1
	}
	return allowed / wanted
}

// Limits turn a command into a cautious one.
type Limits struct {
	// LinearSpeed and AngularSpeed bound the length of each half of the twist.
	LinearSpeed, AngularSpeed float64
	// LinearAcceleration and AngularAcceleration bound how fast each axis gains
	// speed. Losing speed is not bounded.
	LinearAcceleration, AngularAcceleration float64
	// SlowDownTime spreads the drop to these speeds at the start of a fallback.
	SlowDownTime time.Duration
	// Ceiling is the most that a governor may put in place of LinearSpeed. At 0 no
	// governor is heeded.
	Ceiling float64
}

// lower takes each of other's limits that is the stricter.
func (l *Limits) lower(other *Limits) {
	*l = Limits{
		min(l.LinearSpeed, other.LinearSpeed), min(l.AngularSpeed, other.AngularSpeed),
		min(l.LinearAcceleration, other.LinearAcceleration), min(l.AngularAcceleration, other.AngularAcceleration),
		min(l.SlowDownTime, other.SlowDownTime), min(l.Ceiling, other.Ceiling),
	}
}

// scale returns the largest factor in [0, 1] that keeps command within the
// limits, when the base was given last the time elapsed ago.
func (l *Limits) scale(command, last Twist, elapsed time.Duration) float64 {
	seconds := max(elapsed, time.Nanosecond).Seconds() // a clock may give two commands one time
	return min(
		limit(command[:angular], last[:angular], l.LinearSpeed, l.LinearAcceleration*seconds),
		limit(command[angular:], last[angular:], l.AngularSpeed, l.AngularAcceleration*seconds),
	)
}

func limit(command, last []float64, speed, gain float64) float64 {
	factor := fraction(speed, math.Sqrt(dot(command, command)))
	for i, wanted := range command {
		// An axis that reverses starts again from rest.
		reached := last[i]
		if math.Signbit(wanted) {
			reached = -reached
		}
		factor = min(factor, fraction(max(0, reached)+gain, math.Abs(wanted)))
	}
	return factor
}

// fade is a handover that lets go of the twist from over a span of time.
type fade struct {
	from        Twist
	start, span time.Duration
}

// left falls from 1 at the start to 0 at the end of the span.
func (f fade) left(now time.Duration) float64 {
	return 1 - fraction(float64(now-f.start), float64(f.span))
}
