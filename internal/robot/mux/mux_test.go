package mux

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

const step = 100 * time.Millisecond

var (
	fast = msgs.Twist{Linear: msgs.Vector3{X: 1, Y: 0.1, Z: 0.2}, Angular: msgs.Vector3{X: 0.3, Y: 0.4, Z: 0.5}}
	slow = msgs.Twist{Linear: msgs.Vector3{X: 0.1}}
)

type rig struct {
	*nodetest.Bench
	mux  *nodetest.Process
	base *nodetest.Recording[msgs.Twist]
	mode *nodetest.Recording[msgs.String]
}

// fromTopic has the cautious source drive a fallback, and take over in one step.
func fromTopic(t *testing.T, args ...string) *rig {
	return newRig(t, append(args, "-p", "cautious_source:=topic", "-p", "limit.linear_acceleration:=100")...)
}

func newRig(t *testing.T, args ...string) *rig {
	t.Setenv("ROS_HOME", t.TempDir())
	b := nodetest.New(t)
	return &rig{b, b.Start(Program(), args...), nodetest.Record[msgs.Twist](b, "/cmd_vel"), nodetest.Record[msgs.String](b, "/ood_mux/mode")}
}

func (r *rig) flag(raised bool) { r.Send("/ood_monitor/fallback", &msgs.Bool{Data: raised}) }

func (r *rig) command() {
	r.Send("/cmd_vel_policy", &fast)
	r.Send("/cmd_vel_cautious", &slow)
}

// drive runs the monitor's heartbeat and both policies for a time.
func (r *rig) drive(d time.Duration, raised bool) {
	for range d / step {
		r.Advance(step)
		r.flag(raised)
		r.command()
	}
}

func (r *rig) want(mode string, command msgs.Twist) {
	r.T.Helper()
	if gotMode, got := r.mode.Last().Data, r.base.Last(); gotMode != mode || got != command {
		r.T.Fatalf("mode %s sent %v, want mode %s and %v", gotMode, got, mode, command)
	}
}

func TestEachCommandOfTheChosenSourceGoesOutOnce(t *testing.T) {
	r := fromTopic(t)
	r.drive(2*time.Second, false)
	r.base.Take()
	r.drive(3*step, false)
	r.drive(2*step, true)
	if got := r.base.Take(); !slices.Equal(got, []msgs.Twist{fast, fast, fast, slow, slow, slow}) { // one is at the flag
		t.Errorf("the base got %v", got)
	}
}

func TestNoHeartbeatMeansCautious(t *testing.T) {
	r := fromTopic(t)
	r.drive(2*time.Second, false)
	for range 4 {
		r.Advance(step)
		r.command()
	}
	r.want("policy", fast)
	r.Advance(step)
	r.command()
	r.want("cautious", slow)
}

func TestAFlagFromThePastIsIgnored(t *testing.T) {
	b := nodetest.New(t)
	latched := ros.Endpoint{Name: "/ood_monitor/fallback", Type: "std_msgs/msg/Bool", QoS: ros.Latched()}
	lowered := new(msgs.Codec).Encode(&msgs.Bool{})
	b.SendBytes(latched, lowered)
	r := &rig{b, b.Start(Program()), nodetest.Record[msgs.Twist](b, "/cmd_vel"), nodetest.Record[msgs.String](b, "/ood_mux/mode")}
	b.Advance(step)
	b.SendBytes(latched, lowered)
	r.command()
	r.want("stop", msgs.Twist{})
}

func TestASecondPublisherCannotLowerTheFlag(t *testing.T) {
	r := fromTopic(t)
	r.drive(time.Second, true)
	for range 5 {
		r.drive(step, true)
		r.drive(3*step, false)
		r.want("cautious", slow)
	}
}

func TestZeroGoesOutAtOnceAndThenTheTopicIsLeftFree(t *testing.T) {
	r := newRig(t)
	r.drive(time.Second, false)
	r.base.Take()
	silent := r.Now()
	r.Advance(time.Minute)
	r.want("stop", msgs.Twist{})
	first, last := r.base.Times[0]-silent, r.base.Times[len(r.base.Times)-1]-silent
	if first != 500*time.Millisecond || last != first+time.Second-tickPeriod {
		t.Errorf("zeros went out from %v to %v after the last command", first, last)
	}
}

func TestBadCommandsNeverPass(t *testing.T) {
	endpoint := ros.Endpoint{Name: "/cmd_vel_policy", Type: fast.TypeName(), QoS: ros.Reliable(1)}
	for name, payload := range map[string][]byte{
		"NaN":       new(msgs.Codec).Encode(&msgs.Twist{Angular: msgs.Vector3{Z: math.NaN()}}),
		"truncated": new(msgs.Codec).Encode(&fast)[:30],
		"empty":     {},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.drive(time.Second, false)
			r.SendBytes(endpoint, payload)
			r.want("stop", msgs.Twist{})
			if got := nodetest.Value(r.Diagnosis("ood_mux", r.Advance), "refused_commands"); got != "1" {
				t.Errorf("diagnostics count %q refused commands", got)
			}
		})
	}
}

func TestAMalformedFlagIsAFallback(t *testing.T) {
	for _, topic := range []string{"/ood_monitor/fallback", "/ood_monitor/stop"} {
		r := fromTopic(t)
		r.drive(time.Second, false)
		r.SendBytes(ros.Endpoint{Name: topic, Type: "std_msgs/msg/Bool", QoS: ros.Reliable(1)}, []byte{0, 1})
		r.command()
		r.want("cautious", slow)
	}
}

func TestStopHoldsUntilAnExplicitFalse(t *testing.T) {
	r := newRig(t, "-p", "ramp_time:=0")
	r.drive(time.Second, false)
	r.Send("/ood_monitor/stop", &msgs.Bool{Data: true})
	r.want("stop", msgs.Twist{})
	if report := r.Diagnosis("ood_mux", func(d time.Duration) { r.drive(10*d, false) }); report.Level != msgs.LevelError {
		t.Errorf("diagnostics say %+v", report)
	}
	r.want("stop", msgs.Twist{})
	r.Send("/ood_monitor/stop", &msgs.Bool{})
	r.command()
	r.want("policy", fast)
}

func TestLimitModeKeepsThePathAndNeedsNoCautiousPolicy(t *testing.T) {
	r := newRig(t, "-p", "limit.linear_speed:=0.25")
	for range 20 {
		r.Advance(step)
		r.flag(true)
		r.Send("/cmd_vel_policy", &msgs.Twist{Linear: msgs.Vector3{X: 1}, Angular: msgs.Vector3{Z: 1}})
	}
	r.want("cautious", msgs.Twist{Linear: msgs.Vector3{X: 0.25}, Angular: msgs.Vector3{Z: 0.25}})
}

func TestStampedOutputCarriesTheNodesClockAndTheSourcesFrame(t *testing.T) {
	b := nodetest.New(t)
	b.Start(Program(), "-p", "stamped:=true", "-p", "use_sim_time:=true")
	base := nodetest.Record[msgs.TwistStamped](b, "/cmd_vel")
	b.Send("/clock", &msgs.Clock{Clock: msgs.Time{Sec: 77}})
	old := msgs.TwistStamped{Header: msgs.Header{Stamp: msgs.Time{Sec: 1}, FrameID: "base_link"}, Twist: slow}
	offer(b, time.Second, true, steadily(&old))
	want := msgs.TwistStamped{Header: msgs.Header{Stamp: msgs.Time{Sec: 77}, FrameID: "base_link"}, Twist: slow}
	if got := base.Last(); got != want {
		t.Errorf("the base got %v, want %v", got, want)
	}

	b.Advance(time.Second) // while /clock stands still
	if want.Twist = (msgs.Twist{}); base.Last() != want {
		t.Errorf("after the time-out the base got %v, want %v", base.Last(), want)
	}
}

func TestATwistStampedMismatchIsNamedInDiagnostics(t *testing.T) {
	r := newRig(t)
	r.Send("/cmd_vel_policy", &msgs.TwistStamped{Twist: fast})
	report := r.Diagnosis("ood_mux", r.Advance)
	if report.Level == msgs.LevelOK || !strings.Contains(report.Message, "/cmd_vel_policy") || !strings.Contains(report.Message, "TwistStamped") {
		t.Errorf("diagnostics say %+v", report)
	}
}

func TestModeIsLatchedAndRepeated(t *testing.T) {
	r := newRig(t)
	r.drive(time.Second, true)
	late := nodetest.RecordWith[msgs.String](r.Bench, "/ood_mux/mode", ros.Latched())
	if got := late.Take(); len(got) != 1 || got[0].Data != "cautious" {
		t.Errorf("a late joiner got %v", got)
	}
	if r.drive(time.Second, true); len(late.Messages) != 5 {
		t.Errorf("the mode was repeated %d times in a second", len(late.Messages))
	}
}

func TestCommandsThatQueuedDuringASuspensionDoNotStartTheRobot(t *testing.T) {
	r := newRig(t)
	r.drive(time.Second, false)
	resume := r.mux.Suspend()
	r.drive(time.Second, false)
	r.Advance(time.Minute)
	r.base.Take()
	resume()
	for _, late := range []time.Duration{150 * time.Millisecond, 300 * time.Millisecond, 5 * time.Second} {
		for range late / tickPeriod { // the last of them are handed over late
			r.Advance(tickPeriod)
			r.flag(false)
		}
		r.command()
	}
	r.Advance(time.Second)
	if got := slices.Compact(r.base.Take()); !slices.Equal(got, []msgs.Twist{{}}) {
		t.Errorf("the base got %v, want zeros alone", got)
	}
	r.drive(2*time.Second, false)
	r.want("policy", fast)
}

func TestShutdownStopsAMovingRobotAndLeavesAParkedOneAlone(t *testing.T) {
	moving, parked := newRig(t), newRig(t)
	moving.drive(time.Second, false)
	for _, r := range []*rig{moving, parked} {
		if err := r.mux.Close(); err != nil {
			t.Fatal(err)
		}
		r.Advance(0)
	}
	moving.want("stop", msgs.Twist{})
	if len(parked.base.Messages) > 0 {
		t.Errorf("a parked robot got %v", parked.base.Messages)
	}
}

func TestRefusesSettingsThatCannotWork(t *testing.T) {
	for want, args := range map[string][]string{
		"its own output":     {"-r", "cmd_vel_policy:=cmd_vel"},
		"cautious_source":    {"-p", "cautious_source:=slow"},
		"limit.linear_speed": {"-p", "limit.linear_speed:=.inf"},
		"wheelbase":          {"-p", "output_type:=ackermann_stamped"},
		"input_type":         {"-p", "input_type:=Twist"},
		"governor.max_speed": {"-p", "governor.max_speed:=1", "-p", "cautious_source:=topic"},
		"max_steering_angle": {"-p", "max_steering_angle:=30"},
		"heartbeat_timeout":  {"-p", "heartbeat_timeout:=0"},
	} {
		if _, err := nodetest.New(t).TryStart(Program(), args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error with %q", args, err, want)
		}
	}
}

// steppedTap is a tap whose clock the test moves.
type steppedTap struct {
	*nodetest.Tap
	now time.Duration
}

func (s *steppedTap) Steady() time.Duration { return s.now }

func TestForwardingDoesNotAllocate(t *testing.T) {
	tap := &steppedTap{Tap: nodetest.NewTap()}
	dial := func(id ros.Identity) (ros.Transport, error) {
		_, err := tap.Dial(id)
		return tap, err
	}
	if _, err := Program().Start([]string{"-p", "stamped:=true"}, dial, io.Discard); err != nil {
		t.Fatal(err)
	}
	for ; tap.now < time.Second; tap.now += step {
		tap.Deliver("/ood_monitor/fallback", new(msgs.Codec).Encode(&msgs.Bool{Data: true}))
	}
	payload := new(msgs.Codec).Encode(&msgs.TwistStamped{Header: msgs.Header{FrameID: "base_link"}, Twist: fast})
	allocations := testing.AllocsPerRun(100, func() { tap.Deliver("/cmd_vel_policy", payload) })
	if sent := tap.Sent("/cmd_vel"); allocations != 0 || sent != 101 {
		t.Errorf("%v allocations a command, and %d of 101 forwarded", allocations, sent)
	}
}
