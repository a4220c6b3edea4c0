package monitor

import (
	"math"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/msgs"
	"github.com/ood-monitor/ood_monitor/ood"
)

const limitTopic = "/ood_monitor/speed_limit"

// These schedules are longer and calmer, and their robot obeys the mux, so that the
// governor has braking to learn from. A rogue publisher adds limits of its own. The
// oracle holds them to every other rule as well, so no latch may clear.
func TestNoScheduleLetsTheGovernorBreakASafetyRule(t *testing.T) {
	names := [...]string{"the governor gave a limit", "it withdrew one", "a limit raised the speed", "one lowered it", "the ceiling held"}
	runSchedules(t, 150, names[:], func(seed int64) (string, []bool) {
		s := newSchedule(seed)
		s.badValues /= 5
		s.oracle.limitMode, s.oracle.governed.ceiling = true, 0.3+0.5*s.random.Float64()
		robot := ood.Response{Gain: 1, Delay: 0.3 * s.random.Float64(), TimeConstant: 0.1, Slew: 0.5 + 2*s.random.Float64()}.Simulator(1 / scheduleStep.Seconds())
		robot.Start(1.2, 1.2)
		verdict := s.run(3*scheduleSteps, func() {
			s.vx = robot.Step(s.oracle.twist.Linear.X)
			s.emit("/ground", new(forward(s.vx)))
			if s.asked == 0 || s.chance(0.05) {
				s.asked = [...]float64{1.5, 1.5, 0.01, -1}[s.random.IntN(4)]
			}
			if s.chance(0.06) {
				s.disturb()
			}
			if s.chance(0.03) {
				s.emit(limitTopic, &msgs.Float64{Data: s.value([...]float64{0.05, 100, -1, math.Inf(1)}[s.random.IntN(4)])})
			}
		})
		return verdict.violation, verdict.governed.seen[:]
	})
}

// The occasions of a governed schedule.
const (
	limitGiven = iota
	limitWithdrawn
	speedRaised
	speedLowered
	ceilingHeld
	governedOccasions
)

// governorView is the oracle's part for the governor.
type governorView struct {
	ceiling  float64 // 0 with no governor
	seen     [governedOccasions]bool
	number   msgs.Float64
	odometry msgs.Odometry
}

func (o *oracle) deliveredToGoverned(p packet) {
	g := &o.governed
	switch {
	case g.ceiling == 0:
	case p.topic == limitTopic:
		o.mux.limitAt = 0
		if o.codec.Decode(p.payload, &g.number) == nil && g.number.Data >= 0 && !math.IsInf(g.number.Data, 0) {
			o.mux.limit, o.mux.limitAt = g.number.Data, o.network.now
		}
	case p.topic == "/odom":
		o.monitor.soundInARow++
		if o.codec.Decode(p.payload, &g.odometry) != nil || !finite(g.odometry.Twist.Twist) || g.odometry.ChildFrameID != "base_link" {
			o.monitor.soundInARow = 0
		}
	}
}

func (o *oracle) publishedByGovernor(topic string, payload []byte) {
	g := &o.governed
	switch {
	case topic == limitTopic:
		o.require(o.codec.Decode(payload, &g.number) == nil, "the speed limit is malformed")
		if o.monitor.limiting = !math.IsNaN(g.number.Data); !o.monitor.limiting {
			g.seen[limitWithdrawn] = true
			return
		}
		g.seen[limitGiven] = true
		o.require(g.number.Data >= 0 && g.number.Data < 3, "the speed limit is absurd")
		o.require(o.monitor.readingAt == o.network.now, "a speed limit was given without a reading")
		o.require(o.monitor.soundInARow > 1, "a speed limit was given on an unhealthy input")
	case topic == "/ood_monitor/status" && o.monitor.limiting:
		o.require(o.codec.Decode(payload, &o.status) == nil && o.status.State == "alarm", "a speed limit stood outside the alarm state")
	}
}

// allowedSpeed is the most that may pass without a fresh "no fallback".
func (o *oracle) allowedSpeed(out msgs.Twist) float64 {
	g, now, speed := &o.governed, o.network.now, math.Abs(out.Linear.X)
	flagged := slices.ContainsFunc(o.mux.flags, func(flag heardFlag) bool { return flag.raised && now-flag.at < promisedTimeout })
	if !flagged || o.mux.limitAt == 0 || now-o.mux.limitAt >= promisedTimeout {
		return promisedSpeed
	}
	allowed := min(o.mux.limit, g.ceiling)
	if math.Abs(speed-allowed) < 1e-9 {
		g.seen[speedRaised] = g.seen[speedRaised] || allowed > promisedSpeed
		g.seen[speedLowered] = g.seen[speedLowered] || allowed < promisedSpeed
		g.seen[ceilingHeld] = g.seen[ceilingHeld] || allowed == g.ceiling
	}
	return allowed
}
