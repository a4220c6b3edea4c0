package logs

import (
	"math"
	"regexp"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
)

// profile gathers what tells whether a series of numbers makes a signal.
type profile struct {
	count          int64 // of finite values
	mean           float64
	rises, falls   int64
	absent         int64   // the messages that lacked the value
	elapsed, steps float64 // between values, within runs

	running    bool
	time, last float64

	// Of one value a second, counted from the first of its run:
	sampledAt, origin, sampled, change float64
	seconds, squares, sum              float64 // of this run
	spread                             float64 // the squares about the mean, of runs that have ended
	changes, persistence               float64 // the squares of the changes, and their products with the change before
}

// restart ends a run.
func (p *profile) restart() {
	if p.seconds > 0 {
		p.spread += p.squares - p.sum*p.sum/(p.seconds+1)
	}
	p.running, p.seconds, p.squares, p.sum, p.change = false, 0, 0, 0, 0
}

// addField takes a value of a message, which may lack it.
func (p *profile) addField(seconds, value float64) {
	if msgdef.IsAbsent(value) {
		p.absent++
	}
	p.add(seconds, value)
}

func (p *profile) copies(other *profile) bool {
	return p.count == other.count && p.mean == other.mean && p.rises == other.rises && p.falls == other.falls
}

func (p *profile) add(seconds, value float64) {
	if notFinite(value) {
		return
	}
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
	if seconds-p.sampledAt >= 1 {
		change, offset := value-p.sampled, value-p.origin
		p.seconds, p.sum, p.squares = p.seconds+1, p.sum+offset, p.squares+offset*offset
		p.changes, p.persistence = p.changes+change*change, p.persistence+change*p.change
		p.sampledAt, p.sampled, p.change = seconds, value, change
	}
}

// slowPeriod is the time between values from which a signal needs a time-out of its own.
const slowPeriod = 0.1

// period is a Feature's Period. A value that many messages lack is one of several publishers'.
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
	case driftingName.MatchString(name) && !steadyName.MatchString(name):
		return "accumulates or drifts"
	case math.Abs(float64(p.rises-p.falls)) > 0.9*moves:
		return "only rises or falls"
	case ratio < 0.05 && p.persistence > 0.5*p.changes:
		return "wanders like a position"
	}
	return ""
}
