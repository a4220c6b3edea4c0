package bridge

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestDrivesTheSimulatorsEpisodesAtAnySpeed(t *testing.T) {
	f := fit(t, ood.MethodDynamics)
	want := run(t, toy.Nominal(), toy.Tight(), 7, ood.Model{}, 5)
	for _, speed := range []string{"1", "3", "1000"} {
		r := newRig(t)
		r.mux()
		r.monitor(f)
		r.bridge("seed:=7", "speed:="+speed)
		r.finish(len(want))
		r.drove(want)
		if r.raised() {
			t.Errorf("speed %s: the flag went up on the nominal world", speed)
		}
	}
}

func TestSwapsAtTheSimulatorsStep(t *testing.T) {
	f := fit(t, ood.MethodDynamics)
	for seed := range uint64(5) {
		r := newRig(t)
		r.mux()
		r.monitor(f, "episode_topic:=episode")
		r.bridge("world:=floor", "speed:=100", fmt.Sprint("seed:=", seed))
		r.finish(1)
		r.drove(run(t, toy.Floor(), toy.Tight(), seed, f.model, 1))
		if got := r.modes.Last().Data; got != "cautious" {
			t.Errorf("seed %d: the mode is %s", seed, got)
		}
	}
}

func TestAnyStartOrderIsQuietOnNominalAndSwapsOnTheFloor(t *testing.T) {
	for _, method := range []string{ood.MethodDynamics, ood.MethodGaussian} {
		f := fit(t, method)
		for _, order := range []string{"bmx", "bxm", "mbx", "mxb", "xbm", "xmb"} {
			for world, want := range map[string]string{"nominal": "policy", "floor": "cautious"} {
				if method == ood.MethodGaussian && world == "floor" {
					continue // it takes its time there
				}
				t.Run(method+"/"+order+"/"+world, func(t *testing.T) {
					r := newRig(t)
					start := map[rune]func(){'b': func() { r.bridge("world:=" + world) }, 'm': func() { r.monitor(f) }, 'x': func() { r.mux() }}
					for _, node := range order {
						r.Advance(3 * time.Second) // in all, longer than the monitor's grace
						start[node]()
					}
					r.until("the start", r.underWay)
					if got := r.modes.Last().Data; got != "policy" {
						t.Errorf("set off in mode %s", got)
					}
					r.finish(3)
					if got := r.modes.Last().Data; got != want {
						t.Errorf("ended in mode %s, want %s", got, want)
					}
				})
			}
		}
	}
}

func TestAReadingThatOvertakesACommandIsNoDelay(t *testing.T) {
	r := newRig(t)
	_, err := monitor.Program().Start(fit(t, ood.MethodDynamics).args(), func(id ros.Identity) (ros.Transport, error) {
		transport, err := r.Dial(id)
		return &overtaken{Transport: transport}, err
	}, io.Discard)
	must(t, err)
	r.mux()
	r.bridge("speed:=100")
	r.finish(20)
	if r.raised() {
		t.Error("the flag went up on the nominal world")
	}
}

func TestWaitsForANodeThatIsHeldUp(t *testing.T) {
	f := fit(t, ood.MethodDynamics)
	want := run(t, toy.Nominal(), toy.Tight(), 1, ood.Model{}, 2)
	for _, name := range []string{"monitor", "mux", "bridge"} {
		r := newRig(t)
		nodes := map[string]*nodetest.Process{"monitor": r.monitor(f), "mux": r.mux(), "bridge": r.bridge("speed:=100")}
		r.until("the start", r.underWay)
		for len(r.outcomes.Messages) < len(want) {
			resume := nodes[name].Suspend()
			r.Advance(300 * time.Millisecond)
			resume()
			r.Advance(120 * time.Millisecond)
		}
		r.drove(want)
		if r.raised() {
			t.Errorf("holding up the %s raised the flag", name)
		}
	}
}

func TestWithoutAMonitorIsToldNothingButZero(t *testing.T) {
	r := newRig(t)
	commands := nodetest.Record[msgs.Twist](r.Bench, "/cmd_vel")
	r.mux()
	r.bridge()
	r.Advance(time.Minute)
	if got := slices.Compact(commands.Messages); !slices.Equal(got, []msgs.Twist{{}}) {
		t.Errorf("the robot was told %v", got)
	}
}

func TestUnderAFlagSetsOffCautiouslyAfterTheTimeout(t *testing.T) {
	r := newRig(t)
	r.mux()
	r.flag()
	r.bridge("speed:=100", "start_timeout:=2")
	r.until("the start", r.underWay)
	if r.Now() < 2*time.Second || r.Now() > 3*time.Second {
		t.Errorf("set off after %v", r.Now())
	}
	r.finish(2)
	r.drove(run(t, toy.Nominal(), toy.Cautious(), 1, ood.Model{}, 2))
}

func TestWithoutAMuxStaysParkedAndKeepsReporting(t *testing.T) {
	r := newRig(t)
	r.monitor(fit(t, ood.MethodDynamics))
	r.bridge()
	r.Advance(time.Minute)
	if got := len(r.odom.Messages); got != 240 || slices.ContainsFunc(r.odom.Messages, moving) || r.raised() {
		t.Errorf("got %d readings, want 240 of a parked robot and no flag", got)
	}
	if got := r.Diagnosis("sim_bridge", r.Advance); got.Level != msgs.LevelWarn || !strings.Contains(got.Message, "cmd_vel") {
		t.Errorf("diagnosed %+v", got)
	}
}

func TestComesToRestWithoutAnAlarmWhenTheMuxStopsOrDies(t *testing.T) {
	f := fit(t, ood.MethodDynamics)
	for _, speed := range []string{"1", "100"} {
		for name, fault := range map[string]func(*rig, *nodetest.Process){
			"stop": func(r *rig, _ *nodetest.Process) { r.Send("/ood_monitor/stop", &msgs.Bool{Data: true}) },
			"kill": func(_ *rig, mux *nodetest.Process) { mux.Kill() },
		} {
			r := newRig(t)
			r.monitor(f)
			mux := r.mux()
			r.bridge("speed:=" + speed)
			r.until("a metre", func() bool { return r.underWay() && r.odom.Last().Pose.Pose.Position.X > 1 })
			fault(r, mux)
			r.finish(1)
			if x := r.odom.Last().Pose.Pose.Position.X; x > 1.5 || r.outcomes.Last().Data != "timeout" || r.raised() {
				t.Errorf("%s at speed %s: %s at x = %.2f, flag raised %v", name, speed, r.outcomes.Last().Data, x, r.raised())
			}
		}
	}
}

func TestDrivesOnCautiouslyWhenTheMonitorDies(t *testing.T) {
	r := newRig(t)
	monitor := r.monitor(fit(t, ood.MethodDynamics))
	r.mux()
	r.bridge("speed:=100")
	r.until("the start", r.underWay)
	monitor.Kill()
	r.Advance(2 * time.Second)
	if len(r.outcomes.Messages) < 10 || r.modes.Last().Data != "cautious" {
		t.Errorf("got %d episodes in 2 s, in mode %s", len(r.outcomes.Messages), r.modes.Last().Data)
	}
}

func TestObeysAJoystick(t *testing.T) {
	r := newRig(t)
	r.monitor(fit(t, ood.MethodDynamics))
	r.bridge("speed:=100")
	for range 20 {
		r.Send("/cmd_vel", &msgs.Twist{Linear: msgs.Vector3{X: 0.8}})
		r.Advance(100 * time.Millisecond)
	}
	if x := r.odom.Last().Pose.Pose.Position.X; x < 1 || x > 1.6 || r.raised() {
		t.Errorf("2 s at 0.57 m/s led to x = %.2f, flag raised %v", x, r.raised())
	}
}

func TestAnExternalDriverGetsThePoseOnTFAndNoRival(t *testing.T) {
	r := newRig(t)
	tf, offers := nodetest.Record[msgs.TFMessage](r.Bench, "/tf"), nodetest.Record[msgs.Twist](r.Bench, "/cmd_vel_policy")
	r.bridge("external_driver:=true", "start_timeout:=0")
	drive := func(speed float64) msgs.Odometry {
		for range 200 {
			r.Send("/cmd_vel", &msgs.Twist{Linear: msgs.Vector3{X: speed}})
			r.Advance(10 * time.Millisecond)
		}
		return r.odom.Last()
	}
	if parked := drive(0); moving(parked) {
		t.Errorf("the robot set off by itself: %+v", parked.Twist.Twist)
	}
	odom := drive(0.8)
	want := msgs.TransformStamped{
		Header: odom.Header, ChildFrameID: "base_link",
		Transform: msgs.Transform{Translation: odom.Pose.Pose.Position, Rotation: odom.Pose.Pose.Orientation},
	}
	if got := tf.Last().Transforms; !slices.Equal(got, []msgs.TransformStamped{want}) || odom.Pose.Pose.Position.X < 1 {
		t.Errorf("/tf has %+v, want %+v beyond x = 1", got, want)
	}
	if len(offers.Messages) > 0 {
		t.Errorf("the bridge offered %d commands", len(offers.Messages))
	}
}

func TestStampedCommandsAndSimulatedTime(t *testing.T) {
	r := newRig(t)
	clock := nodetest.Record[msgs.Clock](r.Bench, "/clock")
	r.monitor(fit(t, ood.MethodDynamics), "command_type:=TwistStamped", "use_sim_time:=true")
	r.mux("stamped:=true", "use_sim_time:=true")
	r.bridge("stamped:=true", "publish_clock:=true", "speed:=100")
	r.finish(3)
	r.drove(run(t, toy.Nominal(), toy.Tight(), 1, ood.Model{}, 3))
	for i, m := range r.odom.Messages {
		if want := clock.Messages[0].Clock.Duration() + time.Duration(i)*toyPeriod; m.Header.Stamp.Duration() != want ||
			clock.Messages[i].Clock != m.Header.Stamp {
			t.Fatalf("reading %d is stamped %v at clock %v", i, m.Header.Stamp, clock.Messages[i].Clock)
		}
	}
}

func TestAnnouncesEachEpisodeAStepEarly(t *testing.T) {
	r := newRig(t)
	episodes := nodetest.Record[msgs.Header](r.Bench, "/episode")
	r.alone("episodes:=3")
	r.finish(3)
	if len(episodes.Messages) != 3 {
		t.Fatalf("got %d announcements", len(episodes.Messages))
	}
	for number, episode := range run(t, toy.Nominal(), toy.Tight(), 1, ood.Model{}, 3) {
		i := slices.IndexFunc(r.odom.Messages, func(m msgs.Odometry) bool { return m.Header.Stamp == episodes.Messages[number].Stamp })
		if r.odom.Messages[i].Twist.Twist.Linear.X != episode.Samples[0].Values[0] ||
			r.odom.Times[i]-episodes.Times[number] != toyPeriod {
			t.Errorf("announcement %d does not come one step before the episode's first reading", number)
		}
	}
}

func TestQuitsAfterItsEpisodesWithPolicyFiles(t *testing.T) {
	policy, path := toy.Policy{Clearance: 0.2, Kp: 0.5, Speed: 0.9}, filepath.Join(t.TempDir(), "policy.yaml")
	save(t, path, policy.Encode)
	want := run(t, toy.Floor(), policy, 1, ood.Model{}, 6)
	for _, start := range []func(*rig) *nodetest.Process{
		func(r *rig) *nodetest.Process { return r.alone("world:=floor", "episodes:=6", "policy:="+path) },
		func(r *rig) *nodetest.Process {
			r.mux()
			r.flag()
			return r.bridge("world:=floor", "episodes:=6", "cautious_policy:="+path)
		},
	} {
		r := newRig(t)
		must(t, start(r).Spin(t.Context()))
		r.Advance(time.Minute)
		if got := len(r.outcomes.Messages); got != len(want) {
			t.Fatalf("got %d outcomes", got)
		}
		r.drove(want)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for setting, want := range map[string]string{
		"world:=moon":                    `world "moon" is neither a file nor one of nominal`,
		"policy:=bold":                   `policy "bold"`,
		"cautious_policy:=shy":           `policy "shy"`,
		"world_schedule:=[floor]":        "SECONDS:WORLD",
		`world_schedule:=["NaN:floor"]`:  "SECONDS:WORLD",
		`world_schedule:=["10:the_sea"]`: `world "the_sea"`,
		"speed:=0":                       "speed",
	} {
		if _, err := newRig(t).TryStart(Program(), parameters(setting)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}
