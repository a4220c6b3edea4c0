package evidence

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// A reading is a jolt, an outlier, or too far out for noise to explain, when it
	// jumps by so many standard deviations.
	joltJitter    = 3
	outlierJitter = 4
	glitchJitter  = 12
	// An outlier is passed over if none came in the last outlierSeconds, or
	// outlierReadings. Any more are a change, and count, winsorised.
	outlierSeconds  = 0.5
	outlierReadings = 4
)

// terms are the five sizes that a predict.Spread weighs.
func terms(e *predict.Expectation) [5]float64 {
	return [5]float64{1, e.Response, e.Transient, e.Motion, e.Manoeuvre}
}

// deviation is the standard deviation that a spread gives.
func deviation(s *predict.Spread, e *predict.Expectation) float64 {
	speed, transient, motion, manoeuvre := s.Speed*e.Response, s.Transient*e.Transient, s.Motion*e.Motion, s.Manoeuvre*e.Manoeuvre
	return math.Sqrt(s.Base*s.Base + speed*speed + transient*transient + motion*motion + manoeuvre*manoeuvre)
}

// Residual is one signal's departure from its expectation, at two horizons.
type Residual struct {
	// Average is over the response time, and has outliers taken out.
	Average float64
	// Raw is that average with the latest reading as it came.
	Raw float64
	// Clean is the latest reading's whole departure, less what makes it an outlier.
	Clean float64
	// Noise is the standard deviation of Average, and Sigma adds the model's doubt.
	Noise, Sigma float64
	// Counts is false for a reading that is no evidence.
	Counts bool

	// jump is the latest reading's departure from the average before it, and Jitter
	// its standard deviation.
	jump, Jitter float64
	// shake is the size of the second difference.
	shake   float64
	outlier bool
	weight  observations
}

// observations counts the readings that a residual speaks for: two, where it shows
// that the outlier which was passed over before it was no glitch.
type observations struct {
	jumps float64
	// late readings are outliers only because the prediction has moved on and the robot has not.
	late float64
}

// smoother keeps one signal's residual, by robust exponential smoothing.
type smoother struct {
	model     *predict.Signal `state:"-"`
	smoothing float64
	memory    int // readings for which an outlier is remembered
	history
}

// history is what a smoother forgets at a break.
type history struct {
	average   float64
	level     float64 // the last reading that was no outlier
	jolted    bool    // the last reading was one, or nearly
	remembers int     // readings until an outlier is passed over again
	deferred  observations

	before, last float64 // the two errors before this one
}

func newSmoother(signal *predict.Signal, rate float64) smoother {
	return smoother{model: signal, smoothing: stats.Approach(signal.Horizon, rate),
		memory: max(outlierReadings, int(outlierSeconds*rate))}
}

func (s *smoother) step(reading float64, e *predict.Expectation, r *Residual) {
	*r = Residual{}
	r.Clean, r.Noise, r.Jitter = reading-e.Value, deviation(&s.model.Noise, e), deviation(&s.model.Jitter, e)
	r.Sigma = math.Sqrt(r.Noise*r.Noise + e.Doubt*e.Doubt)
	if e.Fresh {
		s.history = history{level: reading}
		return
	}
	off := r.Clean
	r.shake = math.Abs(off - 2*s.last + s.before)
	s.before, s.last = s.last, off

	off = e.Unexplained(off)
	pull := off - s.average
	r.Raw, r.jump = s.average+s.smoothing*pull, pull
	if s.jolted && math.Abs(off) < math.Abs(pull) {
		r.jump = off // the way back from one jolt is not a second
	}
	r.outlier = math.Abs(r.jump) > outlierJitter*r.Jitter
	s.jolted = math.Abs(r.jump) > joltJitter*r.Jitter
	if r.outlier {
		s.winsorise(r, reading, e)
		if r.Clean -= pull; r.Counts {
			r.Clean += r.jump
		}
		pull = r.jump
	} else {
		s.level, s.remembers = reading, max(0, s.remembers-1)
		r.Counts, r.weight.jumps = true, 1
	}
	if r.Counts {
		s.average += s.smoothing * pull
	}
	r.Average = s.average
}

// winsorise clips an outlier, and passes it over unless another came lately.
func (s *smoother) winsorise(r *Residual, reading float64, e *predict.Expectation) {
	bound, w := outlierJitter*r.Jitter, &r.weight
	if math.Abs(r.jump) < glitchJitter*r.Jitter {
		w.jumps = 1
	}
	if r.jump*e.Slower > 0 && math.Abs(e.Slower) > bound && math.Abs(reading-s.level) < bound {
		w.late = 1
	}
	r.jump = stats.Clamp(r.jump, -bound, bound)
	if r.Counts = s.remembers > 0; r.Counts {
		*w, s.deferred = observations{1 + w.jumps*s.deferred.jumps, w.late * (1 + s.deferred.late)}, observations{}
	} else {
		s.deferred = *w
	}
	s.remembers = s.memory
}
