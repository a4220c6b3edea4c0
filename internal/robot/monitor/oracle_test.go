package monitor

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// The promises of docs/safety.md, restated here so that the oracle shares no
// constant and no decision with the nodes.
const (
	promisedTimeout = 500 * time.Millisecond
	promisedSpacing = 50 * time.Millisecond
	promisedTick    = 50 * time.Millisecond
	promisedBeat    = 100 * time.Millisecond
	promisedRelease = 2 * time.Second
	promisedSpeed   = 0.1
	promisedWindow  = 5
	promisedCount   = 3

	never = -time.Hour
)

// oracle sees every message that a node receives or publishes, and nothing else
// of the nodes. It keeps plain histories and searches them.
type oracle struct {
	network   *network
	limitMode bool
	violation string
	seen      [occasions]bool

	codec    msgs.Codec
	flag     msgs.Bool
	twist    msgs.Twist
	odometry msgs.Odometry
	status   msgs.Status

	mux      muxView
	monitor  monitorView
	governed governorView
	// tripped outlives the monitor's process, as the latch must.
	tripped bool
}

// muxView is what the present life of the mux has heard and said.
type muxView struct {
	flags    []heardFlag
	stopped  bool
	stalled  bool
	policy   msgs.Twist
	policyAt time.Duration
	movingAt time.Duration // the latest output, unless that was zero
	limit    float64       // the governor's latest, heard at limitAt, which is 0 for none
	limitAt  time.Duration
	// lastLimitAt outlasts the withdrawal of that limit.
	lastLimitAt time.Duration
}

type heardFlag struct {
	raised   bool
	sent, at time.Duration
}

// monitorView is the same for the monitor.
type monitorView struct {
	readingAt, resetAt time.Duration
	limiting           bool          // its latest speed limit was a number
	limitedBlind       time.Duration // for which it has given limits to a robot that it cannot see
	soundInARow        int           // readings that were finite and in the right frame
	stamp              time.Duration
	strangeInARow      int
	owed               int  // readings still to come before a reset may lower the flag
	excused            bool // a suspension or a bad command lets it miss an alarm
}

// occasion is something that schedules must often reach, or the test is idle.
type occasion int

const (
	policyPassed occasion = iota
	cautiousPassed
	stopHeld
	latchCarriedOver
	trustRegained
	occasions
)

func (o *oracle) require(holds bool, promise string) {
	if !holds && o.violation == "" {
		o.violation = fmt.Sprintf("at %v: %s", o.network.now, promise)
	}
}

func (o *oracle) delivered(p packet) {
	o.deliveredToGoverned(p)
	now := o.network.now
	switch p.topic {
	case "/ood_monitor/fallback":
		malformed := o.codec.Decode(p.payload, &o.flag) != nil
		o.mux.flags = append(o.mux.flags, heardFlag{malformed || o.flag.Data, p.sent, now})
	case "/ood_monitor/stop":
		if o.codec.Decode(p.payload, &o.flag) == nil {
			o.mux.stopped = o.flag.Data
			o.seen[stopHeld] = o.seen[stopHeld] || o.flag.Data
		}
	case "/cmd_vel_policy":
		o.mux.policyAt = never
		if o.codec.Decode(p.payload, &o.mux.policy) == nil && finite(o.mux.policy) {
			o.mux.policyAt = now
		}
	case "/odom":
		o.read(p.payload)
	}
}

// read trips the oracle's own latch on a run of strange readings.
func (o *oracle) read(payload []byte) {
	m := &o.monitor
	if o.codec.Decode(payload, &o.odometry) != nil {
		return
	}
	m.readingAt = o.network.now
	m.owed--
	stamp, vx := o.odometry.Header.Stamp.Duration(), o.odometry.Twist.Twist.Linear.X
	m.excused = m.excused || o.odometry.ChildFrameID != "base_link"
	m.strangeInARow++
	// A reading that is older than one before it may be skipped, whatever came in between.
	if stamp <= m.stamp || vx != strange && vx != wild {
		m.strangeInARow = 0
	}
	if stamp > m.stamp || m.stamp-stamp > promisedTimeout+maxDelay { // the latter is a jump of the clock
		m.stamp = stamp
	}
	// One more than the count, since the stamp of a NaN reading is not compared.
	o.tripped = o.tripped || m.strangeInARow > promisedCount && !m.excused
}

// reset is told of a reset just before the monitor accepts it.
func (o *oracle) reset() {
	if o.tripped {
		o.monitor.owed = promisedWindow
	}
	o.tripped, o.monitor.resetAt, o.monitor.strangeInARow = false, o.network.now, 0
}

func (o *oracle) published(topic string, payload []byte) {
	o.publishedByGovernor(topic, payload)
	now := o.network.now
	switch topic {
	case "/cmd_vel":
		o.require(o.codec.Decode(payload, &o.twist) == nil && finite(o.twist), "a command that is not finite reached the base")
		o.command(o.twist)
	case "/ood_monitor/status":
		o.require(o.codec.Decode(payload, &o.status) == nil, "the status is malformed")
		o.tripped = o.tripped || o.status.State == "alarm" || o.status.State == "severe"
	case "/ood_monitor/fallback":
		if o.codec.Decode(payload, &o.flag) == nil && !o.flag.Data {
			o.require(!o.tripped, "a latch cleared without a reset")
			o.require(o.monitor.owed <= 0, "a reset lowered the flag before a fresh window")
			o.require(now-o.monitor.readingAt <= promisedTimeout+promisedBeat, "no fallback was reported without a fresh reading")
		}
	case "/ood_monitor/stop":
		if o.codec.Decode(payload, &o.flag) == nil && !o.flag.Data {
			o.require(now-o.monitor.resetAt <= promisedRelease, "a stop was withdrawn without a reset")
		}
	}
}

// command judges what the base gets. The policy asks for vx and wz, and the
// cautious policy for vy alone, so an output shows where it came from.
func (o *oracle) command(out msgs.Twist) {
	now, asked := o.network.now, o.mux.policy
	if o.mux.movingAt = never; out == (msgs.Twist{}) {
		return
	}
	o.mux.movingAt = now
	o.require(!o.mux.stopped, "the robot moved during a stop")
	o.require(now-o.mux.policyAt < promisedTimeout, "the robot moved while the policy was silent")
	o.require(asked != msgs.Twist{}, "the robot moved while the policy commanded zero")
	o.require(len(o.mux.flags) > 1, "the robot moved before the monitor was heard")
	if out.Linear.Y != 0 {
		o.require(out.Linear.Y <= promisedSpeed+1e-12, "the cautious source was not limited")
		o.seen[cautiousPassed] = true
		return
	}
	scale := out.Linear.X / asked.Linear.X
	o.require(scale > 0 && scale <= 1 && math.Abs(out.Angular.Z-scale*asked.Angular.Z) < 1e-12, "the policy's path was not kept")
	if o.limitMode && math.Abs(out.Linear.X) <= o.allowedSpeed(out)+1e-12 {
		o.seen[cautiousPassed] = true
		return
	}
	o.require(o.freshNo(), `the policy drove unlimited without a fresh "no fallback"`)
	o.seen[policyPassed] = true
	o.seen[trustRegained] = o.seen[trustRegained] || o.monitor.resetAt != never
}

// freshNo looks back through the flags for an unbroken, spaced and fresh series
// of false, with no true in it nor within the last time-out.
func (o *oracle) freshNo() bool {
	now, flags := o.network.now, o.mux.flags
	var spaced, fresh, broken bool
	later := now
	for _, flag := range slices.Backward(flags) {
		if flag.raised && now-flag.at < promisedTimeout {
			return false
		}
		if broken = broken || flag.raised || later-flag.at >= promisedTimeout; broken {
			continue
		}
		later = flag.at
		spaced = spaced || flags[len(flags)-1].at-flag.at >= promisedSpacing
		// However long the mux was suspended, an old flag must not pass for new.
		fresh = fresh || now-flag.sent < 2*promisedTimeout+maxDelay
	}
	return spaced && fresh
}

// idle is called between events.
func (o *oracle) idle() {
	if o.network.mux.running() && o.mux.movingAt != never {
		o.require(o.network.now-o.mux.movingAt <= 2*promisedTimeout+promisedTick, "the base was left rolling on an old command")
	}
}

func finite(t msgs.Twist) bool {
	sum := t.Linear.X + t.Linear.Y + t.Linear.Z + t.Angular.X + t.Angular.Y + t.Angular.Z
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}
