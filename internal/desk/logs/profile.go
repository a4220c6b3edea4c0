package logs

import (
	"math"
	"math/bits"
	"regexp"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// profile gathers what tells whether a series of numbers makes a signal.
type profile struct {
	count        int64 // of finite values
	mean         float64
	rises, falls int64
	low, high    float64
	// absent counts the messages that lacked the value, and blanks those in which it was NaN.
	// Of these, late ones came after a number.
	absent, blanks, late int64
	// present has a bit for each of the latest messages that held the value.
	present uint64
	// leaps counts the changes by nearly all of high, and strides sums the others.
	leaps, strides float64
	elapsed, steps float64 // between values, within runs

	// texture sums up how each value, and its size, go with the one before.
	texture [2]autocorrelation

	running    bool
	time, last float64

	// Of one value a second, counted from the first of its run:
	sampledAt, origin, sampled, change float64
	seconds, squares, sum              float64 // of this run
	spread                             float64 // the squares about the mean, of runs that have ended
	changes, persistence               float64 // the squares of the changes, and their products with the change before
}

// autocorrelation is that of a series with itself, one value later.
type autocorrelation struct{ last, count, sum, squares, products float64 }

func (a *autocorrelation) add(x float64) {
	a.count++
	a.sum += x
	a.squares += x * x
	a.products += x * a.last
	a.last = x
}

// isNil reports whether it is too small to matter, as that of white noise is.
func (a *autocorrelation) isNil() bool {
	const least = 0.1
	centre := a.sum * a.sum / a.count
	return math.Abs(a.products-centre) < least*(a.squares-centre)
}

// restart ends a run.
func (p *profile) restart() {
	if p.seconds > 0 {
		p.spread += p.squares - p.sum*p.sum/(p.seconds+1)
	}
	p.running, p.seconds, p.squares, p.sum, p.change = false, 0, 0, 0, 0
}

func (p *profile) copies(other *profile) bool {
	return p.count == other.count && p.mean == other.mean && p.rises == other.rises && p.falls == other.falls
}

// isApart reports whether two values mostly come in different messages, as from two publishers.
func (p *profile) isApart(other *profile) bool { return bits.OnesCount64(p.present^other.present) > 6 }

// isBlankable reports whether NaN is a usual way for a command to ask for nothing: it is
// never anything else, or it often is again once it has begun.
func (p *profile) isBlankable() bool { return p.count == 0 && p.blanks > 0 || p.late > p.count/50+1 }

// wraps reports whether a value that is never negative leaps between its two ends, and otherwise creeps.
func (p *profile) wraps() bool {
	const leastLeaps, creep = 4, 1e-3
	return p.low >= 0 && p.leaps >= leastLeaps && p.strides > 0 && p.strides < creep*p.high*float64(p.count)
}

// add takes a value of a message, which may lack it.
func (p *profile) add(e *event, value float64) {
	if e.first {
		p.restart()
	}
	p.present <<= 1
	if msgdef.IsAbsent(value) {
		p.absent++
		return
	}
	p.present |= 1
	if math.IsNaN(value) {
		p.blanks, p.late = p.blanks+1, p.late+min(p.count, 1)
	}
	if !stats.Finite(value) {
		return
	}
	if p.count == 0 {
		p.low, p.high = value, value
	} else if step := math.Abs(value - p.last); step > 0.95*max(p.high, value) && step > 100*p.strides/float64(p.count) {
		p.leaps++
	} else {
		p.strides += step
	}
	seconds := e.time.Seconds()
	p.low, p.high = min(p.low, value), max(p.high, value)
	p.count++
	p.mean += value/float64(p.count) - p.mean/float64(p.count) // in this form it cannot overflow
	if !p.running {
		p.running, p.sampledAt, p.origin, p.sampled = true, seconds, value, value
	} else {
		p.elapsed, p.steps = p.elapsed+max(seconds-p.time, 0), p.steps+1
	}
	if p.count > 1 && value > p.last {
		p.rises++
	} else if p.count > 1 && value < p.last {
		p.falls++
	}
	p.time, p.last = seconds, value
	p.texture[0].add(value - p.mean)
	p.texture[1].add(math.Abs(value - p.mean))
	if seconds-p.sampledAt >= 1 {
		change, offset := value-p.sampled, value-p.origin
		p.seconds, p.sum, p.squares = p.seconds+1, p.sum+offset, p.squares+offset*offset
		p.changes, p.persistence = p.changes+change*change, p.persistence+change*p.change
		p.sampledAt, p.sampled, p.change = seconds, value, change
	}
}

// slowPeriod is the time between values from which a signal needs a time-out of its own.
const slowPeriod = 0.1

// period is a Source's Period. A value that many messages lack is one of several publishers'.
func (p *profile) period() time.Duration {
	seconds := p.elapsed / p.steps
	if !(seconds > slowPeriod || seconds > 0 && p.absent > p.count/10) {
		return 0
	}
	return time.Duration(min(seconds, 3600) * float64(time.Second)).Round(time.Microsecond)
}

var (
	// These names say that a value accumulates or drifts,
	driftingName = regexp.MustCompile(`(?i)^_?q?[xyzw]$|(^|_)(pos|pose|position|orientation|quat|quaternion|yaw|heading|theta|lat|latitude|lon|longitude|` +
		`alt|altitude|odometer|distance|encoder|ticks?|count|counter|seq|sequence|index|id|frame|lap|run|label|stamp|timestamp|time|secs?|nsecs?|nanosec|` +
		`percent|percentage|soc|charge|voltage|temp|temperature)(_|$)`)
	// unless they also have one of these.
	steadyName = regexp.MustCompile(`(?i)(^|_)(rate|vel|velocity|speed|acc|accel|acceleration|gyro|effort|torque|current|err|error)(_|$)`)
)

// unsuitable says why a series cannot be stationary, or returns "".
func (p *profile) unsuitable(name string) string {
	p.restart()
	moves := float64(p.rises + p.falls)
	// The variance ratio is one less the autocorrelation at a second. It is also
	// small for a value that steps and then stays, but then changes do not persist.
	ratio := p.changes / (2 * p.spread)
	switch {
	case p.count == 0:
		return "no numbers"
	case moves == 0:
		return "constant"
	case supplyWords.MatchString(name) && p.low > p.high/2: // it drifts, but is only context
		return ""
	case driftingName.MatchString(name) && !steadyName.MatchString(name):
		return "accumulates or drifts"
	case math.Abs(float64(p.rises-p.falls)) > 0.9*moves:
		return "only rises or falls"
	case ratio < 0.05 && p.persistence > 0.5*p.changes:
		return "wanders like a position"
	case p.texture[0].isNil() && p.texture[1].isNil():
		return "only noise and bias"
	}
	return ""
}
