package logs

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func gyro(topic string, at time.Duration, wz float64) bagtest.Message {
	return bagtest.Record(topic, at, &msgs.Imu{AngularVelocity: msgs.Vector3{Z: wz}})
}

func TestROS1AndROS2BagsGiveTheSameSamples(t *testing.T) {
	for _, name := range []string{"ros1_none.bag", "ros1_lz4.bag", "mcap_chunk_zstd", "sqlite3_message_zstd"} {
		got := load(t, onlyVX, filepath.Join("bag", "testdata", name))
		if wantSamples(t, got.Log, driven(40)); got.layout.Frame != "base_link" || got.layout.Readings.Type != "nav_msgs/msg/Odometry" {
			t.Errorf("%s: got %+v", name, got.layout)
		}
	}
}

func TestCutBagGivesItsIntactPartAndAWarning(t *testing.T) {
	file := bagtest.MCAP(t, bagtest.Layout{PerChunk: 10, Compression: "lz4"}, bagtest.Drive(40))
	got := load(t, onlyVX, bagtest.Save(t, "a.mcap", file[:len(file)/2]))
	wantText(t, got.said, "WRN", "a.mcap: truncated")
	wantSamples(t, got.Log, driven(max(len(got.runs[0]), 15)))
}

func TestMalformedMessageMarksTheNextReading(t *testing.T) {
	messages := bagtest.Drive(4)
	messages[2].Payload = messages[2].Payload[:100]
	path := saveBag(t, messages...)
	var marks []bool
	err := Stream([]string{path}, layoutOf("vx"), DefaultOptions(), func(r *Reading) error {
		marks = append(marks, r.Malformed)
		return nil
	})
	if err != nil || !slices.Equal(marks, []bool{false, true, false}) {
		t.Errorf("got %v, %v", marks, err)
	}
	wantText(t, load(t, nil, path).said, "left out 1 of the 4 messages on /odom")
}

func TestTopicThatBeliesItsTypeIsAnError(t *testing.T) {
	m := bagtest.Twist("/odom", time.Second, 1, 0)
	m.Type = "nav_msgs/msg/Odometry"
	wantText(t, loadError(nil, saveBag(t, m)), "no message on /odom is a nav_msgs/msg/Odometry")
}

func TestFitLeavesOutReadingsWhoseSignalIsStale(t *testing.T) {
	path := saveBag(t, append(bagtest.Drive(20), gyro("/imu", 100*time.Second, 1))...)
	got := load(t, func(o *Options) { planar(o); o.Features = map[string]string{"wz": "imu"} }, path)
	if wantText(t, got.said, "left out 14 readings at which /imu was silent"); len(got.runs[0]) != 6 {
		t.Errorf("got %d samples", len(got.runs[0]))
	}
}

func TestInhibitsAndPoliciesReachTheSamples(t *testing.T) {
	const at = 100*time.Second + 60*ms
	path := saveBag(t, append(bagtest.Drive(2), bagtest.Record("/estop", at, &msgs.Bool{Data: true}),
		bagtest.Twist("/a", at, 1, 0), bagtest.Twist("/b", at, 3, 0))...)
	got := load(t, func(o *Options) { onlyVX(o); o.Inhibit, o.Policies = []string{"/estop"}, []string{"/a", "/b"} }, path)
	want := []ood.Sample{
		{Values: []float64{0, 0}, Command: []float64{0, 0}},
		{Time: 0.1, Values: []float64{0.01, 2}, Command: []float64{0, 0}, Inhibited: true},
	}
	wantSamples(t, got.Log, want)
	again, err := loadFor([]string{path}, got.layout, DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, again, want)
}
