package monitor

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

func TestRecordedTopicsMoveIntoTheNodesNamespace(t *testing.T) {
	for _, test := range []struct{ namespace, recorded, want string }{
		{"/", "/imu/data", "imu/data"},
		{"/robot1", "/imu", "imu"},
		{"/robot1", "/robot1/imu", "imu"},
		{"/robot1", "/robot10/imu", "robot10/imu"},
		{"/robot2", "/robot1/imu", "robot1/imu"},
	} {
		if got := within(test.namespace, test.recorded); got != test.want {
			t.Errorf("%s in %s is %s, want %s", test.recorded, test.namespace, got, test.want)
		}
	}
}

// jointModel is testModel with a joint's effort in place of wz.
func jointModel(source signal.Source) modelfile.File {
	model := testModel()
	source.Name = "left"
	fitted.Open(model.Model).Signals[1], model.Layout.Signals[1] = source.Signal, source
	return model
}

func (r *rig) sendJoint(topic, name string) {
	r.Send(topic, &msgs.JointState{Name: []string{"right", name}, Effort: []float64{9, 0.2}})
}

func TestAModelWithFieldsCarriesItsTopics(t *testing.T) {
	model := jointModel(signal.Source{From: signal.Input{Topic: "/joints", Type: "rover_msgs/msg/Joints"},
		Path: "amps[left]"})
	model.Layout.Definitions = map[string]string{"rover_msgs/msg/Joints": "Header header\nstring[] name\nfloat64[] a\nfloat64[] b\nfloat64[] amps"}
	for odom, remap := range map[string][]string{"/wheel/odometry": nil, "/ekf": {"-r", "odom:=ekf"}} {
		r := newRig(t, model)
		r.monitor = r.Start(Program(), append(r.args(), remap...)...)
		send := func(payload []byte) {
			r.SendBytes(ros.Endpoint{Name: "/joints", Type: "rover_msgs/msg/Joints", QoS: ros.BestEffort(5)}, payload)
			r.Send(odom, r.odometry(forward(0.5)))
			r.wait(50 * time.Millisecond)
		}
		joints := func(name string) []byte {
			return new(msgs.Codec).Encode(&msgs.JointState{Name: []string{"right", name}, Effort: []float64{9, 0.2}})
		}
		for range 20 {
			send(joints("left"))
		}
		r.wantScore(2)
		for range 12 { // at first it could be another publisher's
			send(joints("other"))
		}
		r.want(ood.StateFault, "/joints has no amps[left]")
		send(joints("left")[:30])
		r.want(ood.StateFault, "/joints")
	}
}

func TestAModelFromCSVTakesItsSourcesFromAParameter(t *testing.T) {
	model := jointModel(signal.Source{})
	model.Layout.Readings = signal.Input{}
	model.Layout.Signals[0].From = signal.Input{}
	r := newRig(t, model)
	r.start(`sources:=["left=joints:sensor_msgs/JointState:effort[left]"]`)
	r.drive(time.Second, 0.5, func() { r.sendJoint("/joints", "left") })
	r.wantScore(2)
}

func TestTheCommandTimeoutIsTheModelsUnlessItIsSet(t *testing.T) {
	model := testModel()
	model.Layout.Timeouts.Command = 3 * time.Second
	r := newRig(t, model)
	r.start()
	for parameter, want := range map[float64]time.Duration{modelsTimeout: 3 * time.Second, 0: signal.Never, math.Inf(1): signal.Never, 0.25: 250 * time.Millisecond} {
		c := config{commandTimeout: parameter, inhibitTimeout: modelsTimeout}
		if live, err := c.liveLayout(model.Layout, r.monitor.Node); err != nil || live.Timeouts.Command != want {
			t.Errorf("%g gives %v, %v", parameter, live.Timeouts, err)
		}
	}
}

func TestOneEntryGivesASourceToEveryJoint(t *testing.T) {
	named := func(names ...string) (sources []signal.Source) {
		for _, name := range names {
			sources = append(sources, signal.Source{Signal: ood.Signal{Name: name}})
		}
		return sources
	}
	live := signal.Layout{Signals: named("q_hip", "q_knee", "dq_hip"), Commands: named("cmd_q_hip", "cmd_q_knee")}
	must(t, setSources(&live, []string{
		"q_*=joints:sensor_msgs/msg/JointState:position[*]", "cmd_q_*=targets:std_msgs/msg/Float64MultiArray:data[#]",
	}))
	var got []string
	for _, s := range slices.Concat(live.Signals, live.Commands) {
		got = append(got, s.From.Topic+":"+s.Path)
	}
	want := []string{"joints:position[hip]", "joints:position[knee]", ":", "targets:data[0]", "targets:data[1]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := setSources(&live, []string{"tau_*=joints:sensor_msgs/msg/JointState:effort[*]"}); err == nil {
		t.Error("a pattern that matches nothing was accepted")
	}
}
