package logs

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// testdata/custom.py wrote the bags, one of them big-endian, and the means.
func TestFieldsOfCustomTypesAgreeWithRosbags(t *testing.T) {
	var want map[string]map[string]float64
	text, err := os.ReadFile("testdata/custom.json")
	if err == nil {
		err = json.Unmarshal(text, &want)
	}
	if err != nil || len(want) != 3 {
		t.Fatal(want, err)
	}
	for name, means := range want {
		topics, err := Inspect(filepath.Join("testdata", name), Options{Fields: true})
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]float64{}
		for _, f := range topics[0].Fields {
			got[f.Source] = *f.Mean
		}
		if diff := cmp.Diff(means, got, cmpopts.EquateApprox(1e-12, 1e-12)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// sensors gives, for the readings of bagtest.Drive, joints in changing order, an IMU five times as fast, and a battery at 1 Hz.
func sensors(n int) (messages []bagtest.Message) {
	for k := range 5 * n {
		at, wave := 100*time.Second+time.Duration(k)*20*ms, math.Sin(float64(k))
		messages = append(messages, bagtest.Record("/imu", at, &msgs.Imu{AngularVelocity: msgs.Vector3{Z: wave}, LinearAcceleration: msgs.Vector3{X: 2 * wave}}))
		joints := msgs.JointState{Name: []string{"left", "right"}, Position: []float64{float64(k), float64(k)}, Effort: []float64{3 * wave, 7}}
		if k%2 == 1 {
			slices.Reverse(joints.Name)
			slices.Reverse(joints.Effort)
		}
		if k%5 == 0 {
			messages = append(messages, bagtest.Record("/joint_states", at, &joints))
		}
		if k%50 == 0 {
			messages = append(messages, bagtest.Record("/amps", at, &msgs.Float64{Data: float64(k)}))
		}
	}
	return messages
}

func TestSignalsOfAnyRateJoinTheVelocities(t *testing.T) {
	path := saveBag(t, append(sensors(40), bagtest.Drive(40)...)...)
	got := load(t, func(o *Options) {
		onlyVX(o)
		o.Signals = []string{"left=/joint_states:effort[left]", "gyro=imu:angular_velocity.z", "current[A]=/amps:data"}
	}, path)
	want := driven(40)
	for k := range want {
		wave := math.Sin(float64(5 * k))
		want[k].Values = append(want[k].Values, 3*wave, wave, float64(k/10*50))
		want[k].Command = append(want[k].Command, 0, 0, 0, 0)
	}
	wantSamples(t, got.Log, want)
	const described = "[{vx m/s rate true true} {left Nm effort false true} {gyro rad/s rate false true} " +
		"{current A effort false true}] [cmd_wz]"
	if units := fmt.Sprint(got.Signals, ood.Names(got.Controls)); units != described {
		t.Errorf("got %s", units)
	}
	again, err := loadFor([]string{path}, got.layout, DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, again, want)
}

func TestAutoTakesWhatSuitsAndAFitListsIt(t *testing.T) {
	path := saveBag(t, append(sensors(40), bagtest.Drive(40)...)...)
	got := load(t, func(o *Options) { onlyVX(o); o.Signals = []string{Auto} }, path)
	if diff := cmp.Diff([]string{"vx", "gyro_z", "accel_x", "left_effort"}, ood.Names(got.Signals)); diff != "" {
		t.Error(diff)
	}
	wantText(t, got.said, "takes gyro_z=/imu:angular_velocity.z", "position[left] (accumulates", "effort[right] (constant)")
	wantText(t, load(t, nil, path).said, "could add gyro_z=/imu:angular_velocity.z")
}

func TestAnArmNeedsNoVelocitiesAndNoTwist(t *testing.T) {
	path := saveBag(t, slices.DeleteFunc(sensors(20), func(m bagtest.Message) bool { return m.Topic == "/imu" })...)
	got := load(t, func(o *Options) {
		o.Signals, o.Commands = []string{"/joint_states:effort[left]"}, []string{"left_effort=/joint_states:effort[right]", "grip=/amps:data"}
		o.Timeouts.Command = time.Hour
	}, path)
	want := ood.Sample{Time: 1.9, Values: []float64{3 * math.Sin(95)}, Command: []float64{7, 50}}
	if diff := cmp.Diff(want, got.runs[0][19], cmpopts.IgnoreUnexported(want)); diff != "" ||
		got.layout.Readings.Topic != "/joint_states" {
		t.Error(diff, got.layout)
	}
	again, err := loadFor([]string{path}, got.layout, Options{NeedCommands: true})
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, again, got.runs[0])
}

func TestBadSourcesSayWhatThereIs(t *testing.T) {
	path := saveBag(t, append(sensors(5), bagtest.Drive(5)...)...)
	for text, want := range map[string]string{
		"a=/joint_states:effort[lft]": "effort[lft]; they have: header.stamp.sec, header.stamp.nanosec, position[left], position[right], effort[left]",
		"a=/imu:angular_velocity.w":   "angular_velocity.x, angular_velocity.y",
		"a=/imo:x":                    "there is no topic /imo; the candidates are: /imu",
		"current":                     "write NAME=TOPIC:PATH",
	} {
		wantText(t, loadError(signals(text), path), want)
	}
	_, err := loadFor([]string{path}, layoutOf("vx", "current"), DefaultOptions())
	wantText(t, fmt.Sprint(err), "fitted on a CSV column for current", "--signal current=TOPIC:PATH")
}

func TestAMissingDefinitionComesFromAFolderAndThenFromTheModel(t *testing.T) {
	m := bagtest.Record("/motor", time.Second, &msgs.Float64{Data: 4})
	m.Type = "rover_msgs/msg/Motor"
	path, folder := bagtest.Save(t, "a.db3", bagtest.SQLite(t, []bagtest.Message{m})), t.TempDir()
	wantText(t, loadError(signals("/motor:amps"), path), "no definition of rover_msgs/msg/Motor", "--msg-path")

	set := func(o *Options) { o.Signals, o.MsgPath = []string{"/motor:amps"}, []string{folder} }
	bagtest.SaveIn(t, folder, "Motor.msg", []byte("float32 amps"))
	wantText(t, loadError(set, path), "no message on /motor is a rover_msgs/msg/Motor", "4 bytes follow")

	bagtest.SaveIn(t, folder, "Motor.msg", []byte("float64 amps"))
	got, err := loadFor([]string{path}, load(t, set, path).layout, DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, got, []ood.Sample{{Values: []float64{4}}})
}

func TestFoxglovesSeriesAreJoinedIntoMessages(t *testing.T) {
	lines := []string{"elapsed time,receive time,header.stamp,topic,value"}
	for _, series := range []string{"S.N,/odom.twist.twist.linear.x,V", ",/cmd_vel.linear.x,C", "S.N,/odom.twist.twist.angular.z,C", ",/motor.amps[1],V"} {
		lines = append(lines, strings.TrimSpace(string(rows("", "0,S.N,"+series, 30))))
	}
	got := load(t, signals("amps=/motor:amps[1]"), saveText(t, strings.Join(lines, "\n")))
	want := driven(30)
	for k := range want {
		want[k].Values, want[k].Command = append(want[k].Values, float64(k)/50, float64(k)/100), append(want[k].Command, 0, 0)
	}
	wantSamples(t, got.Log, want)
}

func TestAReadingThatAnExportSplitIsMended(t *testing.T) {
	got := load(t, signals("left=/joint_states:effort[left]"), saveText(t, "__time,/odom/twist/twist/linear/x,/odom/twist/twist/angular/z,/joint_states/header/stamp,/joint_states/left/effort\n"+
		"0.9,,,0.9,9\n1,1,2,,\n1.25,3,,,\n1.250001,,4,,\n"))
	wantSamples(t, got.Log, []ood.Sample{{Values: []float64{1, 2, 9}}, {Time: 0.25, Values: []float64{3, 4, 9}}})
}

func TestEchoedYAMLIsNamed(t *testing.T) {
	text := strings.Repeat("linear:\n  x: 0.5\n  y: 0.0\n---\n", 3)
	wantText(t, loadError(nil, saveText(t, text)), "is YAML, as `ros2 topic echo` prints it", "ros2 bag record")
}

func TestAckermannCommandsAreFoundWithNoFlag(t *testing.T) {
	drive := &msgs.AckermannDriveStamped{Drive: msgs.AckermannDrive{Speed: 2, SteeringAngle: 0.25}}
	got := load(t, planar, saveBag(t, bagtest.Record("/drive", time.Second, drive), bagtest.Odometry("/odom", 1100*ms, 1, 3)))
	wantSamples(t, got.Log, []ood.Sample{{Values: []float64{1, 3}, Command: []float64{2, 0, 0.25}}})
	if control := got.Controls[0]; control != (ood.Signal{Name: "cmd_steering_angle", Unit: "rad"}) {
		t.Errorf("got %+v", control)
	}
}

func TestASignalThatTheModelLacksIsNotTakenInSilence(t *testing.T) {
	var said strings.Builder
	if _, err := loadFor([]string{saveText(t, "time,vx,amps\n0,1,2\n")}, layoutOf("vx"),
		listening(&said, signals("amps"))); err != nil {
		t.Fatal(err)
	}
	wantText(t, said.String(), "WRN", "--signal amps does not apply")
}
