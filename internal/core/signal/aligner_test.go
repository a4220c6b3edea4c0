package signal

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/ood"
)

const ms = time.Millisecond

var (
	odom    = Input{"/odom", Odometry}
	imu     = Input{"/imu", Imu}
	command = Input{"/cmd_vel", Twist}
)

// robot feeds an Aligner by topic name.
type robot struct {
	t *testing.T
	*Aligner
}

func newRobot(t *testing.T, layout Layout) robot {
	t.Helper()
	a, err := New(layout)
	if err != nil {
		t.Fatal(err)
	}
	return robot{t, a}
}

// parts returns some of the signals that a topic expands into.
func parts(in Input, names ...string) []Source {
	return slices.DeleteFunc(Expand(in), func(s Source) bool { return !slices.Contains(names, s.Name) })
}

func field(name string, from Input, path string) Source {
	return Source{Signal: Standard(name), From: from, Path: path}
}

func commanded() Layout {
	return Layout{Readings: odom, Command: command, Signals: parts(odom, "vx", "wz"), Commands: parts(command, "vx", "wz")}
}

func withGyro() Layout {
	return Layout{Readings: odom, Signals: append(parts(odom, "vx"), parts(imu, "wz")...)}
}

// sent is what a message holds, whatever its type.
type sent struct {
	Stamp  time.Duration
	Frame  string
	vx, wz float64
	Set    bool
	fields map[string]float64 // by path
}

func (r robot) put(topic string, received time.Duration, m sent) *Reading {
	r.t.Helper()
	i := slices.IndexFunc(r.Ports(), func(p *Port) bool { return p.Topic == topic })
	if i < 0 {
		r.t.Fatalf("no port for %s", topic)
	}
	port, message := r.Ports()[i], Message{Stamp: m.Stamp, Frame: m.Frame}
	values := map[string]float64{}
	for _, s := range parts(port.Input, "vx", "wz") {
		values[s.Path] = map[string]float64{"vx": m.vx, "wz": m.wz}[s.Name]
	}
	if maps.Copy(values, m.fields); m.Set {
		values["data"] = 1
	}
	for _, path := range port.Paths {
		message.Values = append(message.Values, values[path])
	}
	return port.Put(message, received)
}

// read sends a reading whose stamp is on another clock than its arrival.
func (r robot) read(at time.Duration) *Reading {
	r.t.Helper()
	return r.put("/odom", at, sent{Stamp: 1_700_000_000*time.Second + at})
}

func velocity(vx, wz float64) sent { return sent{vx: vx, wz: wz} }

func TestReadingCarriesTheCommandBeforeIt(t *testing.T) {
	r := newRobot(t, commanded())
	if got := r.put("/odom", 0, velocity(1, 2)); !slices.Equal(got.Values, []float64{1, 2}) || !slices.Equal(got.Command, []float64{0, 0}) {
		t.Errorf("before any command: %+v", got)
	}
	if got := r.put("/cmd_vel", 10*ms, velocity(3, 4)); got != nil {
		t.Errorf("a command made a reading: %+v", got)
	}
	r.put("/cmd_vel", 20*ms, velocity(5, 6))
	if got := r.read(50 * ms); !slices.Equal(got.Command, []float64{5, 6}) || got.Proposed != nil {
		t.Errorf("got %+v", got)
	}
}

func TestCommandIsNilWithoutItsTopic(t *testing.T) {
	r := newRobot(t, Layout{Readings: odom, Signals: parts(odom, "vx")})
	if got := r.read(0); got.Command != nil {
		t.Errorf("got %v", got.Command)
	}
}

func TestGyroOnAnotherClockAndRateLinesUp(t *testing.T) {
	r := newRobot(t, withGyro())
	for at := time.Duration(0); at < 2*time.Second; at += 5 * ms {
		m := velocity(0, at.Seconds())
		m.Stamp = at + 770*ms
		r.put("/imu", at, m)
		if at%(50*ms) == 0 {
			if got := r.read(at); got.Values[1] != at.Seconds() || got.Stale != "" {
				t.Fatalf("at %v: %+v", at, got)
			}
		}
	}
}

func TestSilentSignalIsANamedFaultAndNeverHeld(t *testing.T) {
	monitor := gaussianMonitor(t)
	r := newRobot(t, withGyro())
	r.put("/imu", 0, velocity(0, 0.1))
	for at := time.Duration(0); at <= time.Second; at += 100 * ms {
		got := r.read(at)
		var status ood.Status
		got.Step(monitor, &status)
		if stale := at > DefaultTimeout; stale != math.IsNaN(got.Values[1]) || stale != (got.Stale == "/imu") ||
			stale != (status.Fault == ood.FaultStale) || stale != strings.Contains(status.Cause.Text, "/imu") {
			t.Errorf("at %v: %+v gave %+v", at, got, status)
		}
	}
	r.put("/imu", 1050*ms, velocity(0, 0.2))
	if got := r.read(1100 * ms); got.Stale != "" || got.Values[1] != 0.2 {
		t.Errorf("after its return: %+v", got)
	}
}

func TestSignalGetsOneTimeoutToStart(t *testing.T) {
	r := newRobot(t, withGyro())
	for at := time.Hour; at <= time.Hour+DefaultTimeout; at += 100 * ms {
		if got := r.read(at); got != nil {
			t.Fatalf("at %v: %+v", at, got)
		}
	}
	if got := r.read(time.Hour + 600*ms); got == nil || got.Stale != "/imu" {
		t.Errorf("got %+v", got)
	}
}

func TestInhibitEndsOnFalseOrSilence(t *testing.T) {
	layout := commanded()
	layout.Inhibit = []string{"/estop", "/docked"}
	r := newRobot(t, layout)
	r.put("/estop", 0, sent{Set: true})
	r.put("/docked", 0, sent{})
	if !r.read(100*ms).Inhibited || !r.read(500*ms).Inhibited || r.read(600*ms).Inhibited {
		t.Error("an inhibit should hold for its time-out, and no longer")
	}
	r.put("/docked", 610*ms, sent{Set: true})
	held := r.read(700 * ms).Inhibited
	r.put("/docked", 710*ms, sent{})
	if !held || r.read(800*ms).Inhibited {
		t.Error("either topic should inhibit, until it says false")
	}
}

func TestDisagreementIsTheWidestDistanceBetweenPolicies(t *testing.T) {
	layout := commanded()
	layout.Signals = append(parts(odom, "vx"), field(Disagreement, Input{}, ""))
	layout.Policies = []Input{command, {"/b", TwistStamped}, {"/c", Twist}}
	r := newRobot(t, layout)
	r.put("/cmd_vel", 0, velocity(1, 0))
	r.put("/b", 0, velocity(4, 4))
	r.put("/c", 0, velocity(2, 1))
	if got := r.read(10 * ms); got.Values[1] != 5 || !slices.Equal(got.Command[:2], []float64{1, 0}) {
		t.Errorf("got %+v", got)
	}
	r.put("/c", 590*ms, velocity(2, 0))
	if got := r.read(600 * ms); got.Values[1] != 2 {
		t.Errorf("silent policies ask for zero, but got %+v", got)
	}
}

func TestProposedFollowsThePolicy(t *testing.T) {
	layout := commanded()
	layout.Proposed = Input{"/policy", Twist}
	r := newRobot(t, layout)
	r.put("/policy", 0, velocity(1, 2))
	r.put("/cmd_vel", 0, velocity(0.1, 0.2))
	if got := r.read(10 * ms); !slices.Equal(got.Proposed, []float64{1, 2}) || !slices.Equal(got.Command, []float64{0.1, 0.2}) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAKnownOtherFrameIsWrong(t *testing.T) {
	layout := commanded()
	layout.Frame = "base_link"
	for frame, wrong := range map[string]bool{"base_link": false, "/base_link": false, "": false, "odom": true} {
		got := newRobot(t, layout).put("/odom", 0, sent{Frame: frame})
		if status := statusOf(t, got); got.Frame != frame || got.WrongFrame != wrong ||
			wrong != (status.Fault == ood.FaultFrame) {
			t.Errorf("%q: %+v gave %+v", frame, got, status)
		}
	}
}

func TestRestartForgetsCommandsAndTime(t *testing.T) {
	r := newRobot(t, commanded())
	r.read(0)
	r.put("/cmd_vel", 10*ms, velocity(1, 1))
	r.Restart()
	if got := r.read(20 * ms); got.Time != 0 || got.Command[0] != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestImpossibleLayoutsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Layout){
		"no topic":          func(l *Layout) { l.Readings = Input{} },
		"vx has no topic":   func(l *Layout) { *l = l.Moved(imu, command) },
		"a command is a":    func(l *Layout) { l.Command = imu },
		"both the readings": func(l *Layout) { l.Readings = command },
		"cannot be both a":  func(l *Layout) { l.Inhibit = []string{"/odom"} },
		"two policies":      func(l *Layout) { l.Signals[0] = field(Disagreement, Input{}, "") },
		"above zero":        func(l *Layout) { l.Timeouts.Command = -1 },
	} {
		layout := commanded()
		change(&layout)
		if _, err := New(layout); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestMalformedPayloadNamesItsTopicAndChangesNothing(t *testing.T) {
	r := newRobot(t, commanded())
	r.put("/cmd_vel", 0, velocity(1, 0))
	if _, err := r.Ports()[1].Receive([]byte{0, 1, 0, 0, 9}, ms); !errors.Is(err, msgs.ErrMalformed) || !strings.Contains(err.Error(), "/cmd_vel") {
		t.Errorf("got %v", err)
	}
	if got := r.read(2 * ms); got.Command[0] != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestReceiveDoesNotAllocate(t *testing.T) {
	layout := withGyro()
	layout.Signals = append(layout.Signals, field(Disagreement, Input{}, ""))
	layout.Command, layout.Inhibit, layout.Policies = command, []string{"/estop"}, []Input{command, {"/b", Twist}}
	r := newRobot(t, layout)
	payloads := map[string][]byte{}
	for _, m := range []msgs.Message{&msgs.Odometry{ChildFrameID: "base_link"}, &msgs.Imu{}, &msgs.Twist{}, &msgs.Bool{}} {
		payloads[m.TypeName()] = bytes.Clone(new(msgs.Codec).Encode(m))
	}
	var now time.Duration
	if allocations := testing.AllocsPerRun(100, func() {
		for _, p := range r.Ports() {
			now += ms
			if _, err := p.Receive(payloads[p.Type], now); err != nil {
				t.Fatal(err)
			}
		}
	}); allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}

// gaussianMonitor expects vx and wz within about 1 of zero, at 10 Hz.
func gaussianMonitor(t *testing.T) *ood.Monitor {
	t.Helper()
	var run []ood.Sample
	for k := range 500 {
		run = append(run, ood.Sample{Time: float64(k) / 10,
			Values: []float64{math.Sin(float64(k)), math.Cos(float64(3 * k))}})
	}
	model, _, err := ood.FitGaussian(ood.NewLog(ood.Velocities("vx", "wz"), run), ood.DefaultGaussianOptions())
	if err != nil {
		t.Fatal(err)
	}
	monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	return monitor
}

func TestAStampThatStepsBackAfterStuckOnesGoesBackOnlyByItsOwnStep(t *testing.T) {
	var c clock
	for k := range 5 {
		c.advance(time.Hour, time.Duration(k)*100*ms)
	}
	if step := c.advance(time.Hour-50*ms, 500*ms); step != -50*ms {
		t.Errorf("the time went by %v", step)
	}
}

func statusOf(t *testing.T, r *Reading) (status ood.Status) {
	t.Helper()
	r.Step(gaussianMonitor(t), &status)
	return status
}
