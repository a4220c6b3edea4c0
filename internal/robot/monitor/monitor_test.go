package monitor

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestAnAlarmLatchesAtTheReadingThatRaisesIt(t *testing.T) {
	r := healthy(t)
	r.drive(2*period, strange)
	r.want(ood.StateNormal, "")
	r.drive(period, strange)
	r.want(ood.StateAlarm, "vx is lower")
	r.drive(time.Minute, usual)
	r.want(ood.StateAlarm, "vx is lower")
	if alarms := r.status.Last().Alarms; alarms != 1 {
		t.Errorf("%d alarms were counted", alarms)
	}
}

func TestAResetLowersTheFlagOnlyAfterAFreshWindow(t *testing.T) {
	r := healthy(t)
	r.drive(time.Second, strange)
	if reply := r.reset(); !reply.Success || !strings.Contains(reply.Message, "vx is lower") {
		t.Fatalf("the reply is %+v", reply)
	}
	r.drive(4*period, usual)
	r.want(ood.StateRecovering, "")
	r.drive(period, usual)
	r.want(ood.StateNormal, "")
}

func TestAResetOnTheSameFloorNeverLowersTheFlag(t *testing.T) {
	r := healthy(t)
	r.drive(time.Second, strange)
	r.fallback.Take()
	r.reset()
	r.drive(time.Second, strange)
	if slices.Contains(r.fallback.Messages, msgs.Bool{}) {
		t.Error("the flag dropped")
	}
}

func TestAResetIsRefusedDuringAFault(t *testing.T) {
	r := healthy(t)
	r.drive(time.Second, strange)
	r.wait(time.Second)
	if reply := r.reset(); reply.Success || !strings.Contains(reply.Message, "stale") {
		t.Errorf("the reply is %+v", reply)
	}
	r.drive(5*time.Second, usual)
	r.want(ood.StateAlarm, "")
}

func TestFaultsAreNamedAndClearAfterAHealthyWindow(t *testing.T) {
	for cause, provoke := range map[string]func(*rig){
		"stale input (nothing on /odom)": func(r *rig) { r.wait(600 * time.Millisecond) },
		"input not finite":               func(r *rig) { r.drive(period, math.NaN()) },
		"not finite":                     func(r *rig) { r.drive(period, 1e200) }, // the score overflows
		"wrong frame (the readings are in odom, the model in base_link)": func(r *rig) {
			r.frame = "odom"
			r.drive(time.Second, strange)
			r.frame = "base_link"
		},
		"wrong rate (the model was fitted at 20 Hz)": func(r *rig) {
			r.drive(2*time.Second, usual, func() { r.wait(2 * period) })
		},
		"repeated time jumps": func(r *rig) { r.drive(3*period, usual, func() { r.stamp -= time.Second }) },
		"malformed input (/odom": func(r *rig) {
			r.sendTruncated("/odom", r.odometry(forward(usual)))
		},
		"malformed input (/cmd_vel": func(r *rig) { r.sendTruncated("/cmd_vel", &msgs.Twist{}) },
	} {
		t.Run(cause, func(t *testing.T) {
			r := healthy(t)
			provoke(r)
			if !r.fallback.Last().Data {
				t.Fatal("the flag is not raised at once")
			}
			r.drive(500*time.Millisecond, usual)
			r.want(ood.StateFault, cause)
			r.drive(3*time.Second, usual)
			r.want(ood.StateNormal, "")
		})
	}
}

func TestAPausedClockHidesNoSilence(t *testing.T) {
	r := newRig(t, testModel())
	r.start("use_sim_time:=true")
	r.drive(time.Second, usual, func() { r.Send("/clock", &msgs.Clock{Clock: msgs.TimeAt(r.stamp)}) })
	r.want(ood.StateNormal, "")
	r.Advance(700 * time.Millisecond)
	r.want(ood.StateFault, "stale")
	if stamp := r.status.Last().Header.Stamp.Duration(); stamp != r.stamp {
		t.Errorf("the status is stamped %v, and /clock stands at %v", stamp, r.stamp)
	}
}

func TestABagLoopClearsTheWindowButNotTheLatch(t *testing.T) {
	r := healthy(t)
	r.drive(2*period, strange)
	r.stamp -= time.Minute
	r.drive(2*period, strange)
	r.want(ood.StateNormal, "")
	r.drive(period, strange)
	r.stamp -= time.Minute
	r.score.Take()
	r.drive(time.Second, usual)
	r.want(ood.StateAlarm, "")
	if scores := len(r.score.Messages); scores != 20 {
		t.Errorf("%d scores for 20 readings after the loop", scores)
	}
}

func TestShadowModeCountsAlarmsAndCannotInterfere(t *testing.T) {
	stateFile := filepath.Join(t.TempDir(), "robot.state")
	r := healthy(t, "shadow:=true", "severe_score:=10", "state_file:="+stateFile)
	for range 3 {
		r.drive(3*period, wild)
		r.drive(time.Second, usual)
	}
	if status := r.status.Last(); status.Alarms != 3 || !status.Shadow || status.State != "normal" {
		t.Errorf("the status is %+v", status)
	}
	wantDiagnosis(t, r.Diagnosis("ood_monitor", r.wait), msgs.LevelWarn, "(shadow) fault")
	r.drive(2*time.Second, usual)
	r.reset()
	must(t, r.monitor.Close())
	r.Advance(time.Second)
	if _, err := os.Stat(stateFile); err == nil || len(r.fallback.Messages)+len(r.stop.Messages) > 0 {
		t.Errorf("flags %v, stops %v, state file %v", r.fallback.Messages, r.stop.Messages, err)
	}
}

func TestTheMuxSwapsOnAnAlarmInEitherStartOrder(t *testing.T) {
	for _, muxFirst := range []bool{true, false} {
		r := newRig(t, testModel())
		base := nodetest.Record[msgs.Twist](r.Bench, "/cmd_vel")
		if muxFirst {
			r.Start(mux.Program())
		}
		r.start()
		r.drive(2*time.Second, usual, r.policies)
		if muxFirst && base.Last() != forward(1) {
			t.Errorf("before the alarm the base got %v", base.Last())
		}
		r.drive(time.Second, strange, r.policies)
		if !muxFirst {
			r.Start(mux.Program())
		}
		base.Take()
		r.drive(2*time.Second, usual, r.policies)
		if slices.Contains(base.Messages, forward(1)) || base.Last() != forward(0.1) {
			t.Errorf("mux first: %v. After the alarm the base got %v", muxFirst, slices.Compact(base.Messages))
		}
	}
}

func (r *rig) policies() {
	tight, cautious := forward(1), forward(0.2)
	r.Send("/cmd_vel_policy", &tight)
	r.Send("/cmd_vel_cautious", &cautious)
}

func TestRefusesToStartOnBadSettings(t *testing.T) {
	r := newRig(t, testModel())
	for want, args := range map[string][]string{
		"HOST:PORT":      r.args("metrics_address:=robot"),
		"no model":       nil,
		"severe score":   r.args("severe_score:=2"),
		"rate tolerance": r.args("rate_tolerance:=0.5"),
		"dynamics model": r.args("envelope.min:=[-1, -1]", "envelope.max:=[1, 1]"),
		"has no vx":      r.args("odom_type:=Imu"),
		"feature_topics": r.args("feature_topics:=[imu]"),
		"policy_topics":  r.args("policy_topics:=[a, b]"),
		"nested":         r.args("model.covariance:=[[1, 0], [0, 1]]"),
		"not a topic":    r.args("inhibit_topics:=[e-stop]"),
	} {
		if _, err := r.TryStart(Program(), args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestIntegersServeAsDoubles(t *testing.T) {
	r := healthy(t, "timeout:=1", "model.threshold:=5")
	r.drive(time.Second, strange)
	r.want(ood.StateNormal, "")
}

func TestSafetySettingsAndTheModelAreReadOnly(t *testing.T) {
	r := healthy(t)
	var names msgs.ListParametersResponse
	must(t, r.Call("/ood_monitor/list_parameters", &msgs.ListParametersRequest{}, &names))
	var described msgs.DescribeParametersResponse
	must(t, r.Call("/ood_monitor/describe_parameters", &msgs.DescribeParametersRequest{Names: names.Names}, &described))
	if !slices.Contains(names.Names, "model.threshold") || !slices.Contains(names.Names, "shadow") {
		t.Errorf("the parameters are %v", names.Names)
	}
	for _, d := range described.Descriptors {
		if !d.ReadOnly && d.Name != "model_file" {
			t.Errorf("%s can be set", d.Name)
		}
	}
}

func TestScoringAReadingDoesNotAllocate(t *testing.T) {
	r, tap := newRig(t, testModel()), nodetest.NewTap()
	node, err := Program().Start(r.args(), tap.Dial, io.Discard)
	must(t, err)
	defer node.Close()
	var codec msgs.Codec
	reading := r.odometry(forward(usual))
	allocations := testing.AllocsPerRun(100, func() {
		r.stamp += period
		reading.Header.Stamp = msgs.TimeAt(r.stamp)
		tap.Deliver("/odom", codec.Encode(reading))
	})
	if scores := tap.Sent("/ood_monitor/score"); allocations != 0 || scores != 101 {
		t.Errorf("%v allocations a reading, and %d scores for 101 readings", allocations, scores)
	}
}
