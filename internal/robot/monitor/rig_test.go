package monitor

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const (
	period = 50 * time.Millisecond

	// Values of vx, for testModel, and their scores.
	usual   = 0.6 // 1
	strange = 0.1 // 4
	wild    = 5.5 // 50
)

// testModel alarms when 3 of 5 readings score above 3. It was fitted on topics
// that the node does not listen on.
func testModel() modelfile.File {
	readings := signal.Input{Topic: "/wheel/odometry", Type: signal.Odometry}
	command := signal.Input{Topic: "/base/cmd", Type: signal.Twist}
	model := modeltest.Unit(20, 5, 3, "vx", "wz")
	gaussian := fitted.Open(model).Gaussian
	gaussian.Mean[0], gaussian.Covariance = 0.5, []float64{0.01, 0, 0, 0.01}
	layout := signal.Layout{Frame: "base_link"}.For(model.Info()).Moved(readings, command)
	return modelfile.File{
		Model: model, Layout: layout,
		Fitted: time.Date(2029, time.December, 22, 0, 0, 0, 0, time.UTC), // ten days before a graph's epoch
	}
}

// rig is a monitor, a robot that feeds it, and all that it publishes.
type rig struct {
	*nodetest.Bench
	monitor         *nodetest.Process
	home, modelPath string

	fallback, stop *nodetest.Recording[msgs.Bool]
	score          *nodetest.Recording[msgs.Float64]
	status         *nodetest.Recording[msgs.Status]

	stamp time.Duration
	frame string
}

// newRig returns a rig whose monitor is not yet started.
func newRig(t *testing.T, model modelfile.File) *rig {
	b := nodetest.New(t)
	r := &rig{
		Bench: b, home: t.TempDir(), modelPath: filepath.Join(t.TempDir(), "model.yaml"), stamp: time.Hour, frame: "base_link",
		fallback: nodetest.Record[msgs.Bool](b, "/ood_monitor/fallback"),
		stop:     nodetest.Record[msgs.Bool](b, "/ood_monitor/stop"),
		score:    nodetest.Record[msgs.Float64](b, "/ood_monitor/score"),
		status:   nodetest.Record[msgs.Status](b, "/ood_monitor/status"),
	}
	t.Setenv("ROS_HOME", r.home)
	t.Setenv("ROS_DOMAIN_ID", "")
	must(t, modelfile.Write(r.modelPath, model))
	return r
}

// healthy returns a rig whose monitor has watched a second of usual driving.
func healthy(t *testing.T, parameters ...string) *rig {
	r := newRig(t, testModel())
	r.start(parameters...)
	r.drive(time.Second, usual)
	return r
}

func (r *rig) args(parameters ...string) []string {
	// No disk keeps up with the rig's clock, so only the journal's own tests have one.
	args := []string{"--params-file", r.modelPath, "-p", "journal.quota_mb:=0"}
	for _, p := range parameters {
		args = append(args, "-p", p)
	}
	return args
}

func (r *rig) start(parameters ...string) {
	r.T.Helper()
	r.monitor = r.Start(Program(), r.args(parameters...)...)
	r.Advance(0)
}

// restart kills the monitor, forgets what it said, and starts another.
func (r *rig) restart(parameters ...string) {
	r.T.Helper()
	r.monitor.Kill()
	r.fallback.Take()
	r.stop.Take()
	r.start(parameters...)
}

func (r *rig) odometry(twist msgs.Twist) *msgs.Odometry {
	return &msgs.Odometry{Header: msgs.Header{Stamp: msgs.TimeAt(r.stamp)}, ChildFrameID: r.frame, Twist: msgs.TwistWithCovariance{Twist: twist}}
}

func forward(vx float64) msgs.Twist { return msgs.Twist{Linear: msgs.Vector3{X: vx}} }

func (r *rig) wait(d time.Duration) {
	r.stamp += d
	r.Advance(d)
}

// drive sends a reading every period, each after a call of every extra.
func (r *rig) drive(d time.Duration, vx float64, extras ...func()) {
	for range d / period {
		r.wait(period)
		for _, extra := range extras {
			extra()
		}
		r.Send("/odom", r.odometry(forward(vx)))
	}
}

func (r *rig) reset() msgs.TriggerResponse {
	var reply msgs.TriggerResponse
	must(r.T, r.Call("/ood_monitor/reset", &msgs.TriggerRequest{}, &reply))
	r.Advance(0)
	return reply
}

// diagnosis drives on for a second, and returns the diagnostics sent meanwhile.
func (r *rig) diagnosis(extras ...func()) msgs.DiagnosticStatus {
	return r.Diagnosis("ood_monitor", func(d time.Duration) { r.drive(d, usual, extras...) })
}

// want checks the latest status, and that the flag agrees with it.
func (r *rig) want(state ood.State, cause string) {
	r.T.Helper()
	status, raised := r.status.Last(), state != ood.StateNormal && state != ood.StateInhibited
	if status.State != state.String() || !strings.Contains(status.Cause, cause) || r.fallback.Last().Data != raised {
		r.T.Fatalf("state %s (%s) with flag %v, want %s (%s)", status.State, status.Cause, r.fallback.Last().Data, state, cause)
	}
}

func wantDiagnosis(t *testing.T, got msgs.DiagnosticStatus, level msgs.Level, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if got.Level != level || !strings.Contains(got.Message, phrase) {
			t.Errorf("diagnostics say %q at level %d, want %q at level %d", got.Message, got.Level, phrase, level)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
