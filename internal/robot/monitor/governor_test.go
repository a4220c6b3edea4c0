package monitor

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// governedModel is testModel with a second forward speed, whose wide spread leaves the scores as they are.
func governedModel() modelfile.File {
	file := testModel()
	ground := signal.Source{
		Signal: ood.Signal{Name: "ground_vx", Unit: "m/s", Kind: ood.KindRate},
		From:   signal.Input{Topic: "/ground", Type: signal.Twist}, Path: "linear.x",
	}
	model := fitted.Open(file.Model)
	model.Signals, model.Gaussian.Mean = append(model.Signals, ground.Signal), append(model.Gaussian.Mean, 0)
	model.Gaussian.Covariance = []float64{0.01, 0, 0, 0, 0.01, 0, 0, 0, 1e6}
	file.Layout = file.Layout.Moved(signal.Input{Topic: "/odom", Type: signal.Odometry},
		signal.Input{Topic: "/cmd_vel", Type: signal.Twist})
	file.Layout.Signals = append(file.Layout.Signals, ground)
	return file
}

// governedRig closes the loop: a robot obeys the real mux, and the monitor reads it.
type governedRig struct {
	*rig
	robot    *response.Simulator
	commands *nodetest.Recording[msgs.Twist]
	limits   *nodetest.Recording[msgs.Float64]
}

// newGovernedRig returns a robot that has set off the alarm by driving at 1.5 m/s.
func newGovernedRig(t *testing.T, ceiling string, parameters ...string) *governedRig {
	r := &governedRig{rig: newRig(t, governedModel()),
		robot: response.Response{Gain: 1, Delay: 0.1, TimeConstant: 0.05, Slew: 1}.Simulator(1 / period.Seconds())}
	r.commands, r.limits = nodetest.Record[msgs.Twist](r.Bench, "/cmd_vel"), nodetest.Record[msgs.Float64](r.Bench, "/ood_monitor/speed_limit")
	r.start(parameters...)
	r.Start(mux.Program(), "-p", "limit.linear_speed:=0.2", "-p", "ramp_time:=0",
		"-p", "governor.max_speed:="+ceiling, "-p", "governor.state_file:=''")
	r.robot.Start(usual, usual)
	for range 60 {
		r.read(usual, func() { r.Send("/cmd_vel_policy", new(forward(usual))) })
	}
	r.ask(1.5, 4*time.Second)
	r.ask(0, 2*time.Second)
	return r
}

// read sends one speed from both sensors.
func (r *governedRig) read(vx float64, extras ...func()) {
	r.drive(period, vx, append(extras, func() { r.Send("/ground", new(forward(vx))) })...)
}

// ask has the policy ask for a speed, and returns what the mux passes in the end.
func (r *governedRig) ask(vx float64, d time.Duration) float64 {
	for range d / period {
		r.Send("/cmd_vel_policy", new(forward(vx)))
		r.Advance(0)
		r.read(r.robot.Step(r.commands.Last().Linear.X))
	}
	return r.commands.Last().Linear.X
}

func TestTheGovernorSetsTheSpeedOfAFallbackAndLeavesTheLatch(t *testing.T) {
	r := newGovernedRig(t, "2", "governor.velocity:=ground_vx")
	// This robot needs the whole half metre at 0.9 m/s.
	if speed := r.ask(1.5, 3*time.Second); speed < 0.6 || speed > 0.9 || speed != r.limits.Last().Data {
		t.Errorf("the mux passes %g m/s, for a limit of %g", speed, r.limits.Last().Data)
	}
	if speed := r.ask(0.3, time.Second); speed != 0.3 {
		t.Errorf("the mux passes %g m/s for 0.3", speed)
	}
	r.want(ood.StateAlarm, "vx")
	diagnosis := r.Diagnosis("ood_monitor", func(d time.Duration) { r.ask(0.3, d) })
	if nodetest.Value(diagnosis, "governor") != "governing" || !strings.HasPrefix(nodetest.Value(diagnosis, "governor_estimate"), "gain 1.0") {
		t.Errorf("diagnostics say %v", diagnosis.Values)
	}
}

func TestTheGovernorNeedsBothNodesToOptInAndKeepsToTheCeiling(t *testing.T) {
	for _, c := range []struct {
		ceiling, parameter string
		want               float64
	}{{"0.4", "governor.velocity:=ground_vx", 0.4}, {"0", "governor.velocity:=ground_vx", 0.2}, {"2",
		"governor.distance:=1", 0.2}} {
		if speed := newGovernedRig(t, c.ceiling, c.parameter).ask(1.5, 3*time.Second); math.Abs(speed-c.want) > 1e-9 {
			t.Errorf("%+v: the mux passes %g m/s", c, speed)
		}
	}
	if r := newGovernedRig(t, "2", "governor.velocity:=ground_vx", "shadow:=true"); len(r.limits.Messages) > 0 {
		t.Error("a shadow published a limit")
	}
}

func TestTheLimitIsWithdrawnAtOnce(t *testing.T) {
	for name, event := range map[string]func(*governedRig){
		"silence":     func(r *governedRig) { r.wait(700 * time.Millisecond) },
		"NaN":         func(r *governedRig) { r.read(math.NaN()) },
		"wrong frame": func(r *governedRig) { r.frame = "odom"; r.read(0) },
		"reset":       func(r *governedRig) { r.reset() },
	} {
		r := newGovernedRig(t, "2", "governor.velocity:=ground_vx")
		before := r.limits.Last().Data
		event(r)
		if r.Advance(0); math.IsNaN(before) || !math.IsNaN(r.limits.Last().Data) {
			t.Errorf("%s: the limit went from %g to %g", name, before, r.limits.Last().Data)
		}
	}
}

func TestAGovernorThatCannotWorkIsRefused(t *testing.T) {
	for parameter, want := range map[string]string{
		"governor.velocity:=vx": "a skid", "governor.velocity:=wz": "another topic",
		"governor.velocity:=ground": "signals are [vx wz ground_vx]", "governor.command:=throttle": "throttle",
		"governor.probability:=1": "below 1",
	} {
		r := newRig(t, governedModel())
		if _, err := r.TryStart(Program(), r.args("governor.velocity:=ground_vx", parameter)...); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", parameter, err)
		}
	}
}
