package monitor

import (
	"math"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func (r *rig) sendTruncated(topic string, m msgs.Message) {
	payload := new(msgs.Codec).Encode(m)
	r.SendBytes(ros.Endpoint{Name: topic, Type: m.TypeName(), QoS: ros.Reliable(1)}, payload[:len(payload)/2])
}

func (r *rig) wantScore(want float64) {
	r.T.Helper()
	if got := r.score.Last().Data; !(math.Abs(got-want) < 1e-9) {
		r.T.Fatalf("the score is %v, want %v", got, want)
	}
}

func TestReadsEveryTypeOfVelocity(t *testing.T) {
	turning := msgs.Twist{Angular: msgs.Vector3{Z: 0.2}}
	for name, reading := range map[string]msgs.Message{
		"Odometry":                   &msgs.Odometry{Twist: msgs.TwistWithCovariance{Twist: turning}},
		"Twist":                      &turning,
		"TwistStamped":               &msgs.TwistStamped{Twist: turning},
		"TwistWithCovarianceStamped": &msgs.TwistWithCovarianceStamped{Twist: msgs.TwistWithCovariance{Twist: turning}},
		"Imu":                        &msgs.Imu{AngularVelocity: turning.Angular},
	} {
		for _, fromModel := range []bool{true, false} {
			model, parameter := testModel(), "odom_type:="+name
			fitted.Open(model.Model).Signals[0], fitted.Open(model.Model).Gaussian.Mean[0] = signal.Standard("wx"), 0
			model.Layout = signal.Layout{}
			if fromModel {
				velocity := signal.Input{Topic: "/velocity", Type: reading.TypeName()}
				model.Layout, parameter = signal.Layout{Readings: velocity, Signals: signal.Expand(velocity)}, "odom_type:=auto"
			}
			r := newRig(t, model)
			r.start(parameter)
			r.Send("/odom", reading)
			r.wantScore(2)
		}
	}
}

func TestStreamsAreReadBestEffortUnlessAskedOtherwise(t *testing.T) {
	for parameter, want := range map[string]int{"reliable:=false": 1, "reliable:=true": 0} {
		r := newRig(t, testModel())
		r.start(parameter)
		r.SendBytes(ros.Endpoint{Name: "/odom", Type: signal.Odometry, QoS: ros.BestEffort(5)}, new(msgs.Codec).Encode(r.odometry(forward(usual))))
		if got := len(r.score.Messages); got != want {
			t.Errorf("%s: %d scores from a best-effort publisher", parameter, got)
		}
	}
}

func TestABurstIsScoredInFull(t *testing.T) {
	r := healthy(t)
	r.score.Take()
	resume := r.monitor.Suspend()
	for range 900 {
		r.stamp += period
		r.Send("/odom", r.odometry(forward(usual)))
	}
	resume()
	r.Advance(0)
	r.want(ood.StateNormal, "")
	if got := len(r.score.Messages); got != 900 {
		t.Errorf("%d scores for 900 readings", got)
	}
}

func TestATypeMismatchIsNamedInDiagnostics(t *testing.T) {
	r := healthy(t)
	r.Send("/cmd_vel", &msgs.TwistStamped{})
	wantDiagnosis(t, r.diagnosis(), msgs.LevelWarn, "type mismatch on /cmd_vel", "TwistStamped")
	r.restart("command_type:=TwistStamped")
	wantDiagnosis(t, r.diagnosis(), msgs.LevelOK, "normal")
}

func TestASignalFromASecondTopicIsScoredAndItsSilenceNamed(t *testing.T) {
	model := testModel()
	model.Layout.Signals[1], _ = model.Layout.Signals[1].MovedTo(signal.Input{Topic: "/imu/data", Type: signal.Imu})
	for parameter, topic := range map[string]string{"feature_topics:=[]": "/imu/data", "feature_topics:=[gyro]": "/gyro"} {
		r := newRig(t, model)
		r.start(parameter)
		r.drive(time.Second, 0.5, func() { r.Send(topic, &msgs.Imu{AngularVelocity: msgs.Vector3{Z: 0.2}}) })
		r.wantScore(2)
		r.drive(time.Second, 0.5)
		r.want(ood.StateFault, "stale input (nothing on "+topic+")")
	}
}

func TestAMessageThatOutrunsTheFirstClockIsFresh(t *testing.T) {
	model := testModel()
	model.Layout.Signals[1], _ = model.Layout.Signals[1].MovedTo(signal.Input{Topic: "/imu/data", Type: signal.Imu})
	r := newRig(t, model)
	r.start("use_sim_time:=true")
	r.Send("/imu/data", &msgs.Imu{AngularVelocity: msgs.Vector3{Z: 0.2}})
	r.Send("/clock", &msgs.Clock{Clock: msgs.TimeAt(time.Hour)})
	r.Send("/odom", r.odometry(forward(0.5)))
	r.wantScore(2)
}

func TestDisagreementAmongPoliciesRaisesAnAlarm(t *testing.T) {
	model := testModel()
	fitted.Open(model.Model).Signals[1] = signal.Standard(signal.Disagreement)
	model.Layout.Signals[1] = signal.Source{Signal: signal.Standard(signal.Disagreement)}
	model.Layout.Policies = []signal.Input{{Topic: "/a", Type: signal.Twist}, {Topic: "/b", Type: signal.Twist}}
	r := newRig(t, model)
	r.start()
	a, b := forward(0.5), forward(0.6)
	policies := func() { r.Send("/a", &a); r.Send("/b", &b) }
	r.drive(time.Second, 0.5, policies)
	r.wantScore(1)
	b = forward(-0.5)
	r.drive(time.Second, 0.5, policies)
	r.want(ood.StateAlarm, "disagreement is higher")
}

func TestAnInhibitSuspendsEvidenceLapsesAndClearsNoLatch(t *testing.T) {
	model := testModel()
	model.Layout.Inhibit = []string{"/docked"}
	r := newRig(t, model)
	r.start("inhibit_topics:=[e_stop]")
	r.drive(5*time.Second, 0, func() { r.Send("/docked", &msgs.Bool{Data: true}) })
	pressed := func() { r.Send("/e_stop", &msgs.Bool{Data: true}) }
	r.drive(5*time.Second, 0, pressed)
	r.want(ood.StateInhibited, "inhibit topic")
	standing := func(d time.Duration) { r.drive(d, 0, pressed) }
	wantDiagnosis(t, r.Diagnosis("ood_monitor", standing), msgs.LevelOK, "inhibited")
	r.drive(time.Second, strange)
	r.want(ood.StateAlarm, "")
	if got := nodetest.Value(r.diagnosis(pressed), "inhibited"); got != "true" {
		t.Errorf("during an alarm, diagnostics give inhibited as %q", got)
	}
	r.want(ood.StateAlarm, "")
}

func TestAnInhibitThatLastsWhileTheRobotDrivesOnIsAFault(t *testing.T) {
	r := healthy(t, "inhibit_topics:=[e_stop]")
	pressed := func() { r.Send("/e_stop", &msgs.Bool{Data: true}) }
	r.drive(2*time.Second, usual, pressed) // it may coast
	r.want(ood.StateInhibited, "")
	r.drive(time.Second, usual, pressed)
	r.want(ood.StateFault, "motion under an inhibit: vx (/e_stop is true)")
	wantDiagnosis(t, r.diagnosis(pressed), msgs.LevelError, "/e_stop")
	r.drive(10*time.Second, usual)
	r.want(ood.StateNormal, "")
}

func TestAnEpisodeBoundaryClearsTheWindowAtItsStamp(t *testing.T) {
	r := healthy(t, "episode_topic:=episode")
	r.Send("/episode", &msgs.Header{Stamp: msgs.TimeAt(r.stamp + 3*period)})
	r.drive(4*period, strange) // two in each episode
	r.want(ood.StateNormal, "")
	r.drive(period, strange)
	r.Send("/episode", &msgs.Header{})
	r.drive(time.Second, usual)
	r.want(ood.StateAlarm, "")
}

func TestASuspendedMonitorLooksDeadAndItsBacklogTripsNothing(t *testing.T) {
	r := healthy(t)
	r.fallback.Take()
	resume := r.monitor.Suspend()
	r.drive(5*time.Second, strange)
	if len(r.fallback.Messages) > 0 {
		t.Fatal("the heartbeat went on")
	}
	resume()
	r.Advance(0)
	r.want(ood.StateFault, "held up")
	for _, flag := range r.fallback.Messages {
		if !flag.Data {
			t.Fatal("the flag was lowered on old readings")
		}
	}
	r.drive(2*time.Second, usual)
	r.want(ood.StateNormal, "")
	r.drive(3*period, strange)
	r.want(ood.StateAlarm, "")
}
