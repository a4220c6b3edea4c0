package monitor

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestWithoutAReadingTheFirstFlagFollowsTheGraceAndIsUp(t *testing.T) {
	r := newRig(t, testModel())
	r.start()
	wantDiagnosis(t, r.Diagnosis("ood_monitor", r.wait), msgs.LevelOK, "starting")
	if len(r.fallback.Messages) > 0 {
		t.Errorf("flags were sent: %v", r.fallback.Messages)
	}
	r.wait(5 * time.Second)
	wantDiagnosis(t, r.Diagnosis("ood_monitor", r.wait), msgs.LevelError, "nothing on /odom")
	if got := slices.Compact(r.fallback.Messages); !slices.Equal(got, []msgs.Bool{{Data: true}}) {
		t.Errorf("the flags were %v", got)
	}
}

func TestTheFlagIsLatchedAndRepeated(t *testing.T) {
	r := healthy(t)
	r.drive(time.Second, strange)
	late := nodetest.RecordWith[msgs.Bool](r.Bench, "/ood_monitor/fallback", ros.Latched())
	if got := late.Take(); !slices.Equal(got, []msgs.Bool{{Data: true}}) {
		t.Errorf("a late joiner got %v", got)
	}
	if r.drive(time.Second, usual); len(late.Messages) != 10 {
		t.Errorf("the flag was repeated %d times in a second", len(late.Messages))
	}
}

func TestAReliablePlotHearsOneScoreAReadingAndTheThreshold(t *testing.T) {
	r := healthy(t)
	threshold := nodetest.Record[msgs.Float64](r.Bench, "/ood_monitor/threshold")
	r.score.Take()
	for _, vx := range []float64{usual, math.NaN(), strange} {
		r.drive(period, vx)
	}
	want := []msgs.Float64{{Data: 1}, {Data: math.NaN()}, {Data: 4}}
	if diff := cmp.Diff(want, r.score.Messages, cmpopts.EquateApprox(0, 1e-9), cmpopts.EquateNaNs()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if got := threshold.Last().Data; got != 3 {
		t.Errorf("the threshold is %v", got)
	}
}

func TestStatusSplitsTheScoreAmongTheSignals(t *testing.T) {
	r := newRig(t, testModel())
	r.start()
	r.Send("/odom", r.odometry(msgs.Twist{Linear: msgs.Vector3{X: 0.2}, Angular: msgs.Vector3{Z: 0.4}}))
	want := msgs.Status{
		Header: msgs.Header{Stamp: msgs.TimeAt(r.monitor.Now()), FrameID: "base_link"},
		State:  "normal", Score: 5, Threshold: 3, Features: []string{"vx", "wz"},
		Shares: []float64{0.36, 0.64}, Residuals: []float64{-0.3, 0.4},
		Noise: []float64{0.1, 0.1}, Ignorance: []float64{0, 0}, Drift: []float64{0, 0},
	}
	if diff := cmp.Diff(want, r.status.Last(), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestShutdownRaisesTheFlagButLeavesNoLatch(t *testing.T) {
	r := healthy(t)
	must(t, r.monitor.Close())
	if r.Advance(0); !r.fallback.Last().Data {
		t.Error("the last flag is false")
	}
	r.start()
	r.drive(period, usual)
	r.want(ood.StateNormal, "")
}

func TestTheSevereLevelIsOptIn(t *testing.T) {
	r := healthy(t)
	r.drive(5*time.Second, wild)
	r.want(ood.StateAlarm, "")
	if len(r.stop.Messages) > 0 {
		t.Errorf("~/stop carried %v", r.stop.Messages)
	}
}

func TestASevereStopOutlivesAnyRestartAndEndsWithAReset(t *testing.T) {
	for name, parameters := range map[string][]string{
		"with its state file":      {"severe_score:=10"},
		"without its state file":   {"severe_score:=10", "state_file:="},
		"without the severe level": {"state_file:="},
	} {
		t.Run(name, func(t *testing.T) {
			r := healthy(t, "severe_score:=10")
			r.Start(mux.Program())
			base, mode := nodetest.Record[msgs.Twist](r.Bench, "/cmd_vel"), nodetest.Record[msgs.String](r.Bench, "/ood_mux/mode")
			r.drive(time.Second, wild, r.policies)
			r.want(ood.StateSevere, "vx is higher")
			wantDiagnosis(t, r.diagnosis(r.policies), msgs.LevelError, "needs a person", "/ood_monitor/reset")

			base.Take()
			r.restart(parameters...)
			r.drive(10*time.Second, usual, r.policies)
			if mode.Last().Data != "stop" || slices.ContainsFunc(base.Messages, func(c msgs.Twist) bool { return c != msgs.Twist{} }) {
				t.Fatalf("after the restart the mode is %s, and the base got %v", mode.Last().Data, base.Messages)
			}
			r.reset()
			if r.drive(3*time.Second, usual, r.policies); base.Last() != forward(1) {
				t.Errorf("after the reset the base got %v", base.Last())
			}
			r.stop.Take()
			if r.drive(time.Second, usual); len(r.stop.Messages) > 0 {
				t.Error("the monitor goes on withdrawing stops")
			}
		})
	}
}
