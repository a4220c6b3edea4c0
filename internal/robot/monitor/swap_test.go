package monitor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// lenient is testModel with another threshold, by which the tests tell models apart.
func lenient(threshold float64) modelfile.File {
	model := testModel()
	fitted.Open(model.Model).Threshold = threshold
	return model
}

func (r *rig) write(model modelfile.File) string {
	folder, err := os.MkdirTemp(filepath.Dir(r.modelPath), "")
	must(r.T, err)
	path := filepath.Join(folder, "model.yaml")
	must(r.T, modelfile.Write(path, model))
	return path
}

func (r *rig) setModelFile(path string) msgs.SetParametersResult {
	var reply msgs.SetParametersResponse
	request := msgs.SetParametersRequest{Parameters: []msgs.Parameter{{Name: "model_file", Value: param.Of(path)}}}
	must(r.T, r.Call("/ood_monitor/set_parameters", &request, &reply))
	return reply.Results[0]
}

func (r *rig) load(model modelfile.File) (path string) {
	r.T.Helper()
	path = r.write(model)
	if result := r.setModelFile(path); !result.Successful {
		r.T.Fatal(result.Reason)
	}
	return path
}

func (r *rig) rollback() (reply msgs.TriggerResponse) {
	must(r.T, r.Call("/ood_monitor/rollback", &msgs.TriggerRequest{}, &reply))
	return reply
}

// wantThreshold drives on a little, and checks which model scores and is shown.
func (r *rig) wantThreshold(want float64) {
	r.T.Helper()
	r.drive(2*period, usual)
	var shown msgs.GetParametersResponse
	must(r.T, r.Call("/ood_monitor/get_parameters", &msgs.GetParametersRequest{Names: []string{"model.threshold"}}, &shown))
	if got, _ := param.As[float64](shown.Values[0]); got != want || r.status.Last().Threshold != want {
		r.T.Fatalf("the threshold is %g, and %g among the parameters; want %g", r.status.Last().Threshold, got, want)
	}
}

func (r *rig) wantNoFlag() {
	r.T.Helper()
	if slices.Contains(r.fallback.Messages, msgs.Bool{Data: true}) {
		r.T.Fatal("the flag was raised")
	}
}

func TestASwapAndARollbackLoseNoHeartbeatAndNoScore(t *testing.T) {
	r := healthy(t)
	r.score.Take()
	r.load(lenient(5))
	r.drive(time.Second, usual)
	r.drive(time.Second, strange)
	r.wantThreshold(5)
	r.drive(time.Second, usual)
	if reply := r.rollback(); !reply.Success {
		t.Fatal(reply.Message)
	}
	r.wantThreshold(3)
	r.wantNoFlag()
	for i, at := range r.fallback.Times[1:] {
		if gap := at - r.fallback.Times[i]; gap > heartbeatPeriod {
			t.Errorf("%v between two heartbeats", gap)
		}
	}
	if len(r.score.Messages) != 64 {
		t.Errorf("%d scores for 64 readings", len(r.score.Messages))
	}
	if reply := r.rollback(); reply.Success || !strings.Contains(reply.Message, "no earlier model") {
		t.Errorf("a second rollback got %+v", reply)
	}
}

func TestABadModelIsRefusedAndTheOldOneStays(t *testing.T) {
	r := healthy(t, "severe_score:=10")
	cut := r.write(lenient(5))
	must(t, os.Truncate(cut, 600))
	retyped, misnamed := testModel(), testModel()
	retyped.Layout = retyped.Layout.Moved(retyped.Layout.Readings,
		signal.Input{Topic: "/base/cmd", Type: signal.TwistStamped})
	misnamed.Layout.Inhibit = []string{"/e-stop"}
	for path, want := range map[string]string{
		"": "must name", cut + ".none": "no such file", filepath.Dir(cut): "is a directory", cut: "keeping model",
		r.write(lenient(11)): "severe score", r.write(retyped): "only with a restart", r.write(misnamed): "e-stop",
	} {
		if result := r.setModelFile(path); result.Successful || !strings.Contains(result.Reason, want) {
			t.Errorf("%s: got %+v, want a refusal with %q", path, result, want)
		}
		r.wantThreshold(3)
	}
	r.wantNoFlag()
}

func TestNeitherASwapNorARollbackLowersTheFlag(t *testing.T) {
	for state, raise := range map[ood.State]func(*rig){
		ood.StateAlarm:      func(r *rig) { r.drive(time.Second, strange) },
		ood.StateSevere:     func(r *rig) { r.drive(time.Second, wild) },
		ood.StateRecovering: func(r *rig) { r.drive(time.Second, strange); r.reset() },
		ood.StateFault:      func(r *rig) { r.wait(time.Second) },
	} {
		r := healthy(t, "severe_score:=10")
		raise(r)
		r.load(lenient(5))
		r.wantThreshold(5)
		r.want(state, "")
		r.rollback()
		r.wantThreshold(3)
		r.want(state, "")
	}
}

func TestASwapHidesNoChangeThatIsAboutToAlarm(t *testing.T) {
	// readingsToAlarm swaps in a blind model once the evidence is above swapAt.
	readingsToAlarm := func(swapAt float64) (readings int, cause string) {
		y := newToy(t)
		y.start()
		y.roll(10*time.Second, 0.9, "/cmd_vel")
		world := toy.Nominal()
		world.Thrust *= 0.87
		y.robot.SetWorld(world)
		for ; y.status.Last().Alarms == 0 && readings < 1000; readings++ {
			if y.status.Last().Evidence > swapAt {
				blind := toyModel(t, ood.MethodGaussian)
				fitted.Open(blind.Model).Threshold, swapAt = 1000, 2
				y.load(blind)
			}
			y.roll(toyPeriod, 0.9, "/cmd_vel")
		}
		if alarms := y.status.Last().Alarms; alarms != 1 {
			t.Errorf("%d alarms were counted", alarms)
		}
		return readings, y.status.Last().Cause
	}
	want, _ := readingsToAlarm(2)
	if got, cause := readingsToAlarm(0.6); got != want || !strings.Contains(cause, "just replaced") {
		t.Errorf("the alarm (%s) came after %d readings, and after %d with no swap", cause, got, want)
	}
}

func TestSwapsInQuickSuccessionHideNoSmallChange(t *testing.T) {
	secondsToAlarm := func(every int) (seconds int) {
		y := newToy(t)
		y.start()
		y.roll(10*time.Second, 0.9, "/cmd_vel")
		world := toy.Nominal()
		world.Thrust *= 0.88
		y.robot.SetWorld(world)
		for ; y.status.Last().Alarms == 0 && seconds < 120; seconds++ {
			if seconds%every == every-1 {
				other := toyModel(t, ood.MethodDynamics)
				other.Fitted = time.Unix(int64(seconds), 0)
				y.load(other)
			}
			y.roll(time.Second, 0.9, "/cmd_vel")
		}
		return seconds
	}
	want := secondsToAlarm(1000)
	if want < 3 || want > 60 {
		t.Fatalf("the change takes %d s to alarm, which tests nothing", want)
	}
	for _, every := range []int{1, 2, 5} {
		if got := secondsToAlarm(every); got > want+every {
			t.Errorf("with a swap every %d s the alarm took %d s, and with none %d", every, got, want)
		}
	}
}

func TestANewModelMayReadOtherTopics(t *testing.T) {
	gyro := lenient(5)
	gyro.Layout.Signals[1], _ = gyro.Layout.Signals[1].MovedTo(signal.Input{Topic: "/imu", Type: signal.Imu})
	r := healthy(t)
	r.load(gyro)
	r.drive(2*time.Second, usual) // discovery takes its time
	wantDiagnosis(t, r.diagnosis(), msgs.LevelWarn, "normal", "waiting for its first good reading")
	r.drive(1500*time.Millisecond, 0.5, func() { r.Send("/imu", &msgs.Imu{AngularVelocity: msgs.Vector3{Z: 0.2}}) })
	r.wantScore(2)
	r.rollback()
	r.drive(5*time.Second, usual)
	r.wantNoFlag()

	r.load(gyro)
	r.drive(6*time.Second, usual)
	r.want(ood.StateFault, "nothing on /imu")
}

func TestANewModelKnowsAnInhibitThatCameBeforeIt(t *testing.T) {
	r := healthy(t, "inhibit_topics:=[dock]", "inhibit_timeout:=60")
	r.Send("/dock", &msgs.Bool{Data: true})
	r.load(lenient(3.5))
	r.drive(time.Second, 0)
	r.want(ood.StateInhibited, "")
}

func TestARestartComesBackOnTheModelLastInForce(t *testing.T) {
	r := healthy(t)
	must(t, os.Remove(r.load(lenient(5))))
	last := r.load(lenient(6))
	r.restart()
	r.wantThreshold(6)
	report := r.diagnosis()
	if wantDiagnosis(t, report, msgs.LevelOK, "normal"); nodetest.Value(report, "model_file") != last {
		t.Errorf("the diagnostics are %+v", report)
	}
	r.restart("shadow:=true")
	r.wantThreshold(3)
	r.load(lenient(7))
	r.restart("model_file:=" + last)
	r.rollback()
	r.restart("model_file:=" + last)
	r.wantThreshold(5)

	r.restart("model.threshold:=4.0") // launched with another
	r.wantThreshold(4)
	r.restart()
	r.wantThreshold(3)
}

func TestADamagedHistoryLeavesTheLaunchedModelAndSaysSo(t *testing.T) {
	r := healthy(t)
	r.load(lenient(5))
	must(t, os.WriteFile(r.defaultStateFile()+".models/index.yaml", []byte("{"), 0o644))
	r.restart()
	r.wantThreshold(3)
	wantDiagnosis(t, r.diagnosis(), msgs.LevelError, "model last in force")
}

func TestAModelFromOutsideTheFolderOfModelsIsRefused(t *testing.T) {
	r := healthy(t)
	elsewhere, home := t.TempDir(), filepath.Dir(r.modelPath)
	outside := filepath.Join(elsewhere, "model.yaml")
	must(t, modelfile.Write(outside, lenient(5)))
	must(t, os.Symlink(elsewhere, filepath.Join(home, "link")))
	for _, path := range []string{outside, home + "/../" + filepath.Base(elsewhere) + "/model.yaml",
		home + "/link/model.yaml"} {
		if got := r.setModelFile(path); got.Successful || !strings.Contains(got.Reason, "model_directory") {
			t.Errorf("%s: got %+v", path, got)
		}
	}
	r.wantThreshold(3)
	r.restart("model_directory:=" + elsewhere)
	if got := r.setModelFile(outside); !got.Successful {
		t.Error(got.Reason)
	}
}
