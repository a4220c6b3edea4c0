package monitor

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/bag"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// recordAlarm drives into an alarm with the command remapped, beside a decoy that
// has the usual name, and returns the folder of the black box.
func recordAlarm(t *testing.T) (*toyRig, string) {
	y := newToy(t)
	y.SendBytes(ros.Endpoint{Name: "/map_name", Type: "std_msgs/msg/String", QoS: ros.Latched()}, new(msgs.Codec).Encode(&msgs.String{Data: "hall"}))
	y.monitor = y.Start(Program(), append(y.args("black_box.before:=10", "black_box.after:=5",
		"black_box.topics:=[cmd_vel_policy, /cmd_vel_nav, /map_name, /odom, /absent]", "mode_topic:=load"), "-r", "cmd_vel:=drive")...)
	for second := range 60 {
		if second == 30 {
			y.robot.SetWorld(toy.Floor())
		}
		y.Send("/cmd_vel_nav", &msgs.Twist{})
		y.Send("/load", &msgs.String{Data: "empty"})
		y.roll(time.Second, 0.9, "/drive")
	}
	must(t, y.monitor.Close())
	return y, filepath.Join(y.home, "ood_monitor", "domain_0", "ood_monitor.alarms")
}

func only(t *testing.T, pattern string) string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) != 1 {
		t.Fatalf("%s matches %v (%v)", pattern, paths, err)
	}
	return paths[0]
}

func TestTheBlackBoxHoldsEveryTopicWithItsDefinitionAndTheCause(t *testing.T) {
	y, folder := recordAlarm(t)
	b, err := bag.Open(only(t, folder+"/*.mcap"), func(float64) {})
	must(t, err)
	defer b.Close()
	model, err := modelfile.Read(y.modelPath)
	must(t, err)
	if facts := b.Metadata[mcap.BlackBox]; facts["model"] != model.Hash || facts["cause"] == "" || facts["cause"] != y.status.Last().Cause {
		t.Errorf("the facts are %v, and the cause was %q", facts, y.status.Last().Cause)
	}
	if got := b.Metadata[mcap.BlackBox]["incomplete"]; got != "/cmd_vel_policy /absent" {
		t.Errorf("it admits to lacking %q", got)
	}
	// And in the summary.
	if text, _ := os.ReadFile(only(t, folder+"/*.mcap")); bytes.Count(text, []byte("durability: 1")) != 2 {
		t.Error("the latched topic, and it alone, should be marked so")
	}
	counts := map[string]int64{}
	for _, topic := range b.Topics {
		counts[topic.Name] += topic.Count
		if _, err := (msgdef.Library{}).Parse(topic.Type, topic.Definition.Text, false); err != nil || topic.Definition.Text == "" {
			t.Errorf("%s has the definition %q (%v)", topic.Name, topic.Definition.Text, err)
		}
	}
	for name, want := range map[string]int64{
		"/odom": 61, "/black_box/drive": 61, "/ood_monitor/score": 61, "/ood_monitor/status": 61, "/ood_monitor/alarm": 1,
		"/black_box/cmd_vel_nav": 16, "/black_box/load": 16, "/black_box/map_name": 1,
	} {
		if counts[name] != want {
			t.Errorf("%s has %d messages, want %d", name, counts[name], want)
		}
	}
}

func TestEitherLogOfTheBlackBoxRaisesTheSameAlarmOffline(t *testing.T) {
	y, folder := recordAlarm(t)
	model := toyModel(t, ood.MethodDynamics)
	for _, path := range []string{only(t, folder+"/*.csv"), only(t, folder+"/*.mcap"), folder} {
		scores, _ := scoreOffline(t, path, model)
		if alarm := firstAlarm(t, path, model, func(*logs.Reading) {}).Elapsed; len(scores) != 61 || alarm != 10 {
			t.Errorf("%s: %d readings with the alarm at %g s, want 10 s before it and 5 s after", path, len(scores), alarm)
		}
		var dates []time.Time
		must(t, logs.Stream([]string{path}, model.Layout, logs.DefaultOptions(), func(r *logs.Reading) error {
			dates = append(dates, r.Wall())
			return nil
		}))
		if name := "alarm-" + dates[40].UTC().Format("20060102T150405.000Z"); !strings.HasPrefix(filepath.Base(only(t, folder+"/*.csv")), name) {
			t.Errorf("%s dates the alarm at %v, and the node ended at %v", path, dates[40], y.monitor.Wall())
		}
	}
}

// firstAlarm scores a log, and returns the status at its first alarm, if any.
func firstAlarm(t *testing.T, path string, model modelfile.File, change func(*logs.Reading)) (first ood.Status) {
	core, err := ood.NewMonitor(model.Model, ood.DefaultOptions())
	must(t, err)
	must(t, logs.Stream([]string{path}, model.Layout, logs.DefaultOptions(), func(r *logs.Reading) error {
		change(r)
		var status ood.Status
		if r.Step(core, &status); status.Alarm && !first.Alarm {
			first = status
		}
		return nil
	}))
	return first
}

func TestAnAlarmWhoseEvidenceIsOlderThanTheBlackBoxIsReproduced(t *testing.T) {
	var needed int
	for _, gain := range []float64{0.87, 0.88, 0.89, 1.3} {
		y := newToy(t)
		y.start("black_box.before:=3", "black_box.after:=0")
		world := toy.Nominal()
		world.Thrust *= gain
		y.robot.SetWorld(world)
		for y.roll(time.Second, 0.9, "/cmd_vel"); y.status.Last().Alarms == 0; {
			if y.roll(time.Second, 0.9, "/cmd_vel"); y.Now() > time.Hour {
				t.Fatalf("a gain of %g never alarms", gain)
			}
		}
		live := y.status.Messages[slices.IndexFunc(y.status.Messages, func(s msgs.Status) bool { return s.Alarms > 0 })]
		must(t, y.monitor.Close())
		model, err := modelfile.Read(y.modelPath)
		must(t, err)
		for _, extension := range []string{"csv", "mcap"} {
			path := only(t, y.home+"/ood_monitor/*/*.alarms/*."+extension)
			if got := firstAlarm(t, path, model, func(*logs.Reading) {}); got.Cause.Text != live.Cause ||
				got.Score != live.Score {
				t.Errorf("gain %g, %s: %q at a score of %g, and live %q at %g", gain, extension, got.Cause, got.Score, live.Cause,
					live.Score)
			}
			damage := func(r *logs.Reading) { r.Checkpoint = r.Checkpoint[:len(r.Checkpoint)/2] }
			if !firstAlarm(t, path, model, damage).Alarm {
				needed++
			}
		}
	}
	if needed == 0 {
		t.Error("every alarm is quick enough to need no checkpoint")
	}
}

func TestTheBlackBoxOfNamedSignalsGivesTheLiveScoresWithNoFlags(t *testing.T) {
	model := jointModel(signal.Source{}) // as from a CSV file, so only the node knows the source
	model.Layout.Readings, model.Layout.Signals[0].From = signal.Input{}, signal.Input{}
	r := newRig(t, model)
	r.start(`sources:=["left=joints:sensor_msgs/JointState:effort[left]"]`)
	for _, vx := range []float64{usual, 3} {
		r.drive(time.Second, vx, func() { r.sendJoint("/joints", "left") })
	}
	must(t, r.monitor.Close())
	for _, extension := range []string{"csv", "mcap"} {
		scores, flags := scoreOffline(t, only(t, r.home+"/ood_monitor/*/*.alarms/*."+extension), model)
		if !slices.Equal(scores, r.score.Messages) || !slices.Contains(flags, true) {
			t.Errorf("%s gives\n%v, and the node gave\n%v", extension, scores, r.score.Messages)
		}
	}
}

func TestABadNameOfAnExtraTopicStopsTheStart(t *testing.T) {
	r := newRig(t, testModel())
	if _, err := r.TryStart(Program(), r.args("black_box.topics:=[a//b]")...); err == nil || !strings.Contains(err.Error(), "black_box.topics") {
		t.Errorf("got %v", err)
	}
}

func TestRosbag2ReadsTheBlackBox(t *testing.T) {
	if exec.Command("ros2", "pkg", "prefix", "rosbag2_storage_mcap").Run() != nil {
		t.Skip("no ROS 2 with rosbag2's MCAP storage is sourced")
	}
	_, folder := recordAlarm(t)
	info, err := exec.Command("ros2", "bag", "info", "--storage", "mcap", only(t, folder+"/*.mcap")).CombinedOutput()
	if err != nil || !strings.Contains(string(info), "Topic: /odom | Type: nav_msgs/msg/Odometry | Count: 61") {
		t.Errorf("got %s (%v)", info, err)
	}
}

// The files in testdata/v1 were written by a release, and may never change.
func TestBlackBoxesOfFormat1StillOpenWholeAndAlarm(t *testing.T) {
	model, err := modelfile.Read("testdata/v1/model.yaml")
	must(t, err)
	for _, extension := range []string{"csv", "mcap"} {
		path := only(t, "testdata/v1/*."+extension)
		scores, _ := scoreOffline(t, path, model)
		if alarm := firstAlarm(t, path, model, func(*logs.Reading) {}); len(scores) != 61 || !alarm.Alarm {
			t.Errorf("%s: %d readings, and the alarm %+v", extension, len(scores), alarm)
		}
	}
}
