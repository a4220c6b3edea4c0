package mux

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

// Nav2 obeys the last limit that anyone sent, even a higher one, and a zone's is sent
// only once. So only a mux that sends none can neither raise a limit nor leave one behind.
func TestNav2sSpeedLimitIsLeftAlone(t *testing.T) {
	args := []string{"-p", "governor.max_speed:=1"}
	r := newRig(t, args...)
	told := nodetest.Record[msgs.SpeedLimit](r.Bench, "/speed_limit")
	zone := msgs.SpeedLimit{Percentage: true, SpeedLimit: 20}
	r.Send("/speed_limit", &zone)
	inZone := steadily(new(forward(0.0625)))
	for _, raised := range []bool{false, true, false, true} {
		for range 20 {
			r.govern(0.8)
			offer(r.Bench, step, raised, inZone)
		}
		r.wantNoFaster(0.0625)
		near(t, r.base.Last(), forward(0.0625))
		r.restart(args...)
	}
	if err := r.mux.Close(); err != nil {
		t.Fatal(err)
	}
	r.Advance(0)
	near(t, told.Messages, []msgs.SpeedLimit{zone})
}

const (
	smootherPeriod  = 50 * time.Millisecond
	smootherTimeout = time.Second
)

// smoother stands in for Nav2's velocity smoother. It ramps towards the controller's
// last command, and towards zero once that is a time-out old.
type smoother struct {
	// lyrical adds that command's age to its stamp, which Kilted repeats as it is.
	lyrical bool
	rate    float64 // m/s²

	target, speed  float64
	stamp, heardAt time.Duration
}

func (s *smoother) hear(now time.Duration, speed float64) {
	s.target = speed
	s.stamp, s.heardAt = now, now
}

// tick returns the next command, or nil once the smoother has come to rest.
func (s *smoother) tick(now time.Duration) *msgs.TwistStamped {
	stamp, age := s.stamp, now-s.heardAt
	if s.lyrical {
		stamp += age
	}
	if age > smootherTimeout {
		if s.speed == 0 {
			return nil
		}
		s.target, s.stamp = 0, now
	}
	most := s.rate * smootherPeriod.Seconds()
	s.speed = min(max(s.target, s.speed-most), s.speed+most)
	return &msgs.TwistStamped{Header: msgs.Header{Stamp: msgs.TimeAt(stamp)}, Twist: forward(s.speed)}
}

// smoothed is a smoother ahead of the mux, whose monitor is content.
type smoothed struct {
	*rig
	smoother
	out *nodetest.Recording[msgs.TwistStamped]
	// lead is how far Nav2's clock is ahead of the mux's.
	lead time.Duration
}

// run has the controller ask for a speed, or with NaN be silent. It returns how many of
// the smoother's commands the mux changed.
func (k *smoothed) run(d time.Duration, speed float64) (changed int) {
	for range d / smootherPeriod {
		k.Advance(smootherPeriod)
		k.flag(false)
		now := k.mux.Now() + k.lead
		if !math.IsNaN(speed) {
			k.hear(now, speed)
		}
		command := k.tick(now)
		if command == nil {
			continue
		}
		k.out.Take()
		k.Send("/cmd_vel_policy", command)
		if got := k.out.Take(); len(got) != 1 || got[0].Twist != command.Twist {
			changed++
		}
	}
	return changed
}

func newSmoothed(t *testing.T, s smoother, lead time.Duration) *smoothed {
	r := newRig(t, "-p", "stamped:=true", "-p", "ramp_time:=0", "--log-level", "error")
	k := &smoothed{r, s, nodetest.Record[msgs.TwistStamped](r.Bench, "/cmd_vel"), lead}
	k.run(time.Second, math.NaN())
	return k
}

func TestTheVelocitySmootherPassesUnchangedOnEveryStamping(t *testing.T) {
	for _, lyrical := range []bool{false, true} {
		for _, rate := range []float64{3, 0.8, 0.1} {
			for _, lead := range []time.Duration{0, 2 * time.Second, -24 * time.Hour} {
				t.Run(fmt.Sprintf("lyrical %v, %v m/s², lead %v", lyrical, rate, lead), func(t *testing.T) {
					k := newSmoothed(t, smoother{lyrical: lyrical, rate: rate}, lead)
					var changed int
					for _, pause := range []time.Duration{1500 * time.Millisecond, 30 * time.Second} {
						changed += k.run(15*time.Second, 1.5) + k.run(smootherPeriod, 0) + k.run(pause, math.NaN())
						changed += k.run(15*time.Second, 1.5) + k.run(pause, math.NaN()) // it ends with no zero
					}
					changed += k.run(time.Second, 1.5)
					if changed > 0 {
						t.Errorf("%d commands were changed", changed)
					}

					k.lead -= 5 * time.Second // they now come that late
					k.run(time.Second, 1.5)
					near(t, k.mode.Last().Data, "stop")
				})
			}
		}
	}
}

func TestOldCommandsStopTheRobot(t *testing.T) {
	for name, stamp := range map[string]func(start, now time.Duration) time.Duration{
		"one message, repeated":      func(start, _ time.Duration) time.Duration { return start },
		"late since the mux started": func(_, now time.Duration) time.Duration { return now - 5*time.Second },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "-p", "input_type:=twist_stamped")
			start := r.mux.Now()
			command := func() msgs.Message {
				return &msgs.TwistStamped{Header: msgs.Header{Stamp: msgs.TimeAt(stamp(start, r.mux.Now()))}, Twist: fast}
			}
			offer(r.Bench, 1700*time.Millisecond, false, command)
			r.base.Take()
			offer(r.Bench, 30*time.Second, false, command)
			r.wantNoFaster(0)
		})
	}
}
