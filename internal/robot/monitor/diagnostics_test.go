package monitor

import (
	"net"
	"slices"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

func TestDiagnosticsGiveTheModelsAgeAndHashOnceASecond(t *testing.T) {
	r := healthy(t)
	model, err := modelfile.FromParams(r.monitor.Overrides())
	must(t, err)
	heard := nodetest.Record[msgs.DiagnosticArray](r.Bench, "/diagnostics")
	if r.drive(5*time.Second, usual); len(heard.Messages) != 5 {
		t.Errorf("%d diagnostics in 5 s", len(heard.Messages))
	}
	for key, want := range map[string]string{"model_hash": model.Hash, "model_age_days": "10.0", "state": "normal", "score": "1"} {
		if got := nodetest.Value(heard.Last().Status[0], key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}

func TestDiagnosticsNameAFaultBehindAnAlarm(t *testing.T) {
	r := healthy(t)
	r.drive(time.Second, strange)
	r.wait(time.Second)
	wantDiagnosis(t, r.Diagnosis("ood_monitor", r.wait), msgs.LevelError, "alarm: vx is lower", "nothing on /odom", "/ood_monitor/reset")
}

func TestAnArmWithNoTwistGetsTheFlagAndItsSignalsByNameAndUnit(t *testing.T) {
	joints, model := signal.Input{Topic: "/joint_states", Type: new(msgs.JointState).TypeName()}, testModel()
	model.Layout = signal.Layout{
		Readings: joints,
		Signals: []signal.Source{
			{Signal: ood.Signal{Name: "elbow", Unit: "N m"}, From: joints, Path: "effort[elbow]"},
			{Signal: ood.Signal{Name: "wrist"}, From: joints, Path: "effort[wrist]"},
		},
		Definitions: map[string]string{joints.Type: "Header header\nstring[] name\nfloat64[] position\nfloat64[] velocity\nfloat64[] effort"},
	}
	fitted.Open(model.Model).Signals = signal.Describe(model.Layout.Signals)
	r := newRig(t, model)
	r.start()
	move := func(effort float64) func(time.Duration) {
		return func(d time.Duration) {
			for range d / period {
				r.wait(period)
				r.Send(joints.Topic, &msgs.JointState{Name: []string{"wrist", "elbow"}, Effort: []float64{0, effort}})
			}
		}
	}
	report := r.Diagnosis("ood_monitor", move(usual))
	r.want(ood.StateNormal, "")
	if got := nodetest.Value(report, "residual_elbow"); got != "0.1 N m" ||
		!slices.Equal(r.status.Last().Features, model.Layout.Names()) {
		t.Errorf("the residual is %q, and the features %q", got, r.status.Last().Features)
	}
	move(strange)(time.Second)
	r.want(ood.StateAlarm, "elbow is lower")
	r.reset()
	move(usual)(time.Second)
	r.want(ood.StateNormal, "")
	r.wait(time.Second)
	r.want(ood.StateFault, "nothing on /joint_states")
}

func TestMetricsThatCannotListenAreAWarningAndNoMore(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	r := healthy(t, "metrics_address:="+taken.Addr().String())
	wantDiagnosis(t, r.diagnosis(), msgs.LevelWarn, "normal; no metrics", "in use")
}
