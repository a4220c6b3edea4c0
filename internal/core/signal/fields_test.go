package signal

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/ood"
)

var jointStates = Input{"/joints", "sensor_msgs/msg/JointState"}

func withJoint(period time.Duration) Layout {
	left := field("left", jointStates, "effort[left]")
	left.Period = period
	return Layout{Readings: odom, Signals: append(parts(odom, "vx"), left)}
}

func effort(value float64) sent { return sent{fields: map[string]float64{"effort[left]": value}} }

// A message without any of the joints may be another publisher's, so only the time-out tells.
func TestAJointThatVanishesIsANamedFaultWithinTheTimeOut(t *testing.T) {
	r := newRobot(t, withJoint(0))
	r.put("/joints", 0, effort(1))
	r.read(0)
	var got *Reading
	for at := 100 * ms; at <= DefaultTimeout+100*ms; at += 100 * ms {
		r.put("/joints", at, effort(msgdef.Absent()))
		got = r.read(at)
	}
	if status := statusOf(t, got); !math.IsNaN(got.Values[1]) || status.State != ood.StateFault ||
		!strings.Contains(status.Cause.Text, "/joints has no effort[left]") {
		t.Errorf("%+v gave %+v", got, status)
	}
}

func TestASlowOrOccasionalValueStandsForThreeOfItsPeriods(t *testing.T) {
	r := newRobot(t, withJoint(time.Second))
	r.put("/joints", 0, effort(1))
	for at := time.Duration(0); at < 4*time.Second; at += 100 * ms {
		r.put("/joints", at, effort(msgdef.Absent())) // from another publisher
		if got, stale := r.read(at), at > 3*time.Second; stale != (got.Lacks == "effort[left]") || stale == (got.Values[1] == 1) {
			t.Fatalf("at %v: %+v", at, got)
		}
	}
}

func TestAckermannSpeedCommandsVXAndSteeringIsAControl(t *testing.T) {
	layout := commanded()
	layout.Command.Type = AckermannDriveStamped
	layout.Commands = Expand(layout.Command)
	r := newRobot(t, layout)
	r.put("/cmd_vel", 0, sent{vx: 2, fields: map[string]float64{"drive.steering_angle": 0.3}})
	if got := r.read(ms); !slices.Equal(got.Command, []float64{2, 0, 0.3}) {
		t.Errorf("got %+v", got)
	}
}

func TestAHeldCommandIsUnknownUntilOneIsHeard(t *testing.T) {
	layout := commanded()
	layout.Timeouts.Command = Timeout(0)
	r := newRobot(t, layout)
	for at := time.Duration(0); at < 12*time.Second; at += time.Second {
		if got := r.read(at); !got.Unaligned || got.Inhibited || got.Trouble != "nothing on /cmd_vel" {
			t.Fatalf("at %v: %+v", at, got)
		}
	}
	r.put("/cmd_vel", 12*time.Second, velocity(1, 0))
	if got := r.read(time.Hour); got.Unaligned || got.Command[0] != 1 {
		t.Errorf("got %+v", got)
	}
}

// unaligned drives for 10 s at 50 Hz. It returns the stamps of the readings that did not line up.
func unaligned(t *testing.T, reading, command func(time.Duration) time.Duration) (stamps []time.Duration) {
	t.Helper()
	r := newRobot(t, commanded())
	var next time.Duration
	for at := time.Duration(0); at < 10*time.Second; at += 20 * ms {
		for ; command(next)+ms < reading(at); next += 20 * ms {
			r.put("/cmd_vel", command(next)+ms, velocity(1, 0))
		}
		if r.put("/odom", reading(at), sent{Stamp: time.Hour + at}).Unaligned {
			stamps = append(stamps, at)
		}
	}
	return stamps
}

func TestOnlyReadingsThatCommandsOvertookAreUnaligned(t *testing.T) {
	onTime := func(at time.Duration) time.Duration { return at }
	burst := func(at time.Duration) time.Duration {
		if at >= 3*time.Second {
			return max(at, 3300*ms)
		}
		return at
	}
	lasting := func(at time.Duration) time.Duration { return at + min(at/(3*time.Second), 1)*300*ms }
	slow := func(at time.Duration) time.Duration { return 20 * at }
	if got := unaligned(t, burst, onTime); len(got) != 14 || got[0] != 3*time.Second {
		t.Errorf("in a burst: %v", got)
	}
	if got := unaligned(t, lasting, onTime); len(got) == 0 || got[0] != 3*time.Second || got[len(got)-1] > 4500*ms {
		t.Errorf("a lasting delay must become the usual one: %v", got)
	}
	if got := slices.Concat(unaligned(t, lasting, lasting), unaligned(t, slow, slow)); len(got) > 0 {
		t.Errorf("in a stall of all topics, or a slow simulator: %v", got)
	}
}

func TestAMessageDeliveredTwiceKeepsItsTime(t *testing.T) {
	r := newRobot(t, commanded())
	var times []float64
	for k, stamp := range []time.Duration{1000, 1000, 1100, 1100, 1100, 1100, 1100} {
		times = append(times, r.put("/odom", time.Duration(k)*50*ms, sent{Stamp: stamp * ms}).Time)
	}
	if want := []float64{0, 0, 0.1, 0.1, 0.1, 0.25, 0.3}; !slices.Equal(times, want) {
		t.Errorf("got %v: stuck stamps must go on to the receive clock", times)
	}
}

func TestVelocitiesComeOutInTheBodysFrame(t *testing.T) {
	const speed, turn = 0.5, 2.0
	for _, kind := range []string{FromPose, IntoBody} {
		layout := commanded()
		layout.Signals = parts(odom, "vx", "vy", "wz")
		Derive(layout.Signals, odom, kind)
		r := newRobot(t, layout)
		for k := range 200 {
			at, heading := time.Duration(k)*50*ms, math.Remainder(turn*float64(k)/20, 2*math.Pi)
			m := msgs.Odometry{Header: msgs.Header{Stamp: msgs.TimeAt(time.Hour + at)}}
			sine, cosine := math.Sincos(heading)
			m.Pose.Pose.Position.X, m.Pose.Pose.Position.Y = speed/turn*sine, -speed/turn*cosine
			m.Pose.Pose.Orientation.Z, m.Pose.Pose.Orientation.W = math.Sincos(heading / 2)
			m.Twist.Twist = msgs.Twist{Linear: msgs.Vector3{X: speed * cosine, Y: speed * sine}, Angular: msgs.Vector3{Z: turn}}
			got, err := r.Readings().Receive(new(msgs.Codec).Encode(&m), at)
			if err != nil || (got == nil) != (k == 0 && kind == FromPose) {
				t.Fatalf("%s, reading %d: %+v, %v", kind, k, got, err)
			}
			if got != nil && (math.Abs(got.Values[0]-speed) > 1e-3 || got.Values[1] != 0 || math.Abs(got.Values[2]-turn) > 1e-9) {
				t.Fatalf("%s, reading %d: %v", kind, k, got.Values)
			}
		}
	}
}

func TestThirtySignalsAllocateNothing(t *testing.T) {
	layout, message := Layout{Readings: jointStates}, msgs.JointState{}
	for i := range 30 {
		name := fmt.Sprint("joint", i)
		layout.Signals = append(layout.Signals, field(name, jointStates, "effort["+name+"]"))
		message.Name, message.Effort = append(message.Name, name), append(message.Effort, float64(i))
	}
	r, payload := newRobot(t, layout), bytes.Clone(new(msgs.Codec).Encode(&message))
	var now time.Duration
	if n := testing.AllocsPerRun(100, func() {
		now += 20 * ms
		if got, err := r.Readings().Receive(payload, now); err != nil || got.Values[29] != 29 {
			t.Fatal(got, err)
		}
	}); n != 0 {
		t.Errorf("%g allocations", n)
	}
}
