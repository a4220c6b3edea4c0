package monitor

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const toyPeriod = time.Duration(toy.Period * float64(time.Second))

func toyLog(t *testing.T, world toy.World, seed uint64, episodes int) ood.Log {
	trial := toy.NewRobot(world, seed).Trial(toy.Tight(), nil)
	trial.Record = true
	driven, err := trial.Run(episodes)
	must(t, err)
	return trial.Log(driven)
}

// toyFits spares each test the fit of a dynamics model, which none of them changes.
var toyFits sync.Map

func toyModel(t *testing.T, method string) modelfile.File {
	file := modelfile.File{Layout: signal.Layout{}.For(ood.Info{Signals: ood.Velocities("vx", "vy")})}
	if fitted, ok := toyFits.Load(method); ok {
		file.Model = fitted.(ood.Model)
		return file
	}
	log := toyLog(t, toy.Nominal(), 1, 60)
	var err error
	if method == ood.MethodGaussian {
		file.Model, _, err = ood.FitGaussian(log, ood.DefaultGaussianOptions())
	} else {
		file.Model, _, err = ood.FitDynamics(log, ood.DefaultDynamicsOptions())
		toyFits.Store(method, file.Model)
	}
	must(t, err)
	return file
}

func planar(v r2.Vec) msgs.Twist { return msgs.Twist{Linear: msgs.Vector3{X: v.X, Y: v.Y}} }

// toyRig is a rig whose readings come from the simulated robot, on open ground.
type toyRig struct {
	*rig
	robot *toy.Robot
}

func newToy(t *testing.T) *toyRig {
	robot := toy.NewRobot(toy.Nominal(), 2)
	robot.Start(0)
	return &toyRig{newRig(t, toyModel(t, ood.MethodDynamics)), robot}
}

// roll holds a command for a time, and publishes it on the topics given.
func (y *toyRig) roll(d time.Duration, vx float64, topics ...string) {
	command := forward(vx)
	for range d / toyPeriod {
		for _, topic := range topics {
			y.Send(topic, &command)
		}
		y.robot.Step(r2.Vec{X: vx})
		y.wait(toyPeriod)
		y.Send("/odom", y.odometry(planar(y.robot.Observe().Velocity)))
	}
}

// scoreOffline is what `oodctl score` does with one run.
func scoreOffline(t *testing.T, path string, model modelfile.File) (scores []msgs.Float64, flags []bool) {
	core, err := ood.NewMonitor(model.Model, ood.DefaultOptions())
	must(t, err)
	must(t, logs.Stream([]string{path}, model.Layout, logs.DefaultOptions(), func(r *logs.Reading) error {
		var status ood.Status
		r.Step(core, &status)
		scores, flags = append(scores, msgs.Float64{Data: status.Score}), append(flags, status.Fallback)
		return nil
	}))
	return scores, flags
}

func TestLiveScoresAndFlagsEqualThoseOfTheLog(t *testing.T) {
	noisy := toy.Nominal()
	noisy.SensorNoise = 0.5 // enough for both methods to alarm
	log := toyLog(t, noisy, 3, 1)
	path := filepath.Join(t.TempDir(), "noisy.csv")
	file, err := os.Create(path)
	must(t, err)
	must(t, plaincsv.Write(file, log))
	must(t, file.Close())

	for _, method := range []string{ood.MethodGaussian, ood.MethodDynamics} {
		model := toyModel(t, method)
		r := newRig(t, model)
		r.start()
		var flags []bool
		runs, err := log.Runs()
		must(t, err)
		for k, s := range runs[0] {
			if command := planar(r2.Vec{X: s.Command[0], Y: s.Command[1]}); k > 0 {
				r.Send("/cmd_vel", &command)
			}
			r.wait(toyPeriod)
			r.Send("/odom", r.odometry(planar(r2.Vec{X: s.Values[0], Y: s.Values[1]})))
			flags = append(flags, r.fallback.Last().Data)
		}
		wantScores, wantFlags := scoreOffline(t, path, model)
		if !slices.Equal(r.score.Messages, wantScores) || !slices.Equal(flags, wantFlags) || !slices.Contains(flags, true) {
			t.Errorf("%s, live:\n%v\n%v\noffline:\n%v\n%v", method, r.score.Messages, flags, wantScores, wantFlags)
		}
	}
}

func TestStandingStillIsNominalWhetherCommandedOrSilent(t *testing.T) {
	y := newToy(t)
	y.start()
	y.roll(10*time.Second, 0.9, "/cmd_vel")
	y.roll(time.Minute, 0, "/cmd_vel")
	y.roll(time.Minute, 0)
	y.roll(10*time.Second, 0.9, "/cmd_vel")
	y.want(ood.StateNormal, "")
}

func TestAMonitorStartedMidDriveKeepsTheFlagUpUntilItHearsTheCommands(t *testing.T) {
	y := newToy(t)
	y.roll(5*time.Second, 0.9)
	y.start()
	y.roll(3*time.Second, 0.9) // cmd_vel is not yet discovered
	y.want(ood.StateStarting, "nothing on /cmd_vel")
	y.roll(10*time.Second, 0.9, "/cmd_vel")
	y.want(ood.StateNormal, "")
}

func TestAMiswiredCommandTopicRaisesTheFlagAndIsNamed(t *testing.T) {
	y := newToy(t)
	y.start()
	y.roll(time.Minute, 0)
	y.want(ood.StateNormal, "")
	y.roll(time.Second, 0.9, "/base/cmd_vel")
	y.want(ood.StateStarting, "motion with no command: vx (nothing on /cmd_vel)")
	y.fallback.Take()
	y.roll(20*time.Second, 0.9, "/base/cmd_vel")
	y.want(ood.StateFault, "motion with no command: vx (nothing on /cmd_vel)")
	if slices.Contains(y.fallback.Messages, msgs.Bool{}) {
		t.Error("the flag dropped on the way")
	}
	report := y.Diagnosis("ood_monitor", func(d time.Duration) { y.roll(d, 0.9, "/base/cmd_vel") })
	wantDiagnosis(t, report, msgs.LevelError, "nothing on /cmd_vel")
}

func TestTheLookAheadWatchesThePolicysOwnTopicAndDoesNotLatch(t *testing.T) {
	y := newToy(t)
	y.start("envelope.min:=[-0.5, -.inf]", "envelope.max:=[0.5, .inf]")
	y.roll(5*time.Second, 0.5, "/cmd_vel", "/cmd_vel_policy")
	y.want(ood.StateNormal, "")
	reckless := forward(1)
	for range 20 { // the base is kept slow, and the policy goes on asking for more
		y.Send("/cmd_vel_policy", &reckless)
		y.roll(toyPeriod, 0.5, "/cmd_vel")
		y.want(ood.StateAhead, "vx is predicted to leave")
	}
	y.roll(2*time.Second, 0.5, "/cmd_vel", "/cmd_vel_policy")
	y.want(ood.StateNormal, "")
}

func TestAnUnfamiliarCommandShowsAsIgnoranceAndNotAsNoise(t *testing.T) {
	y := newToy(t)
	y.start()
	y.roll(5*time.Second, 0.9, "/cmd_vel")
	familiar := y.status.Last()
	y.roll(5*time.Second, -0.9, "/cmd_vel") // it never reversed in training
	y.want(ood.StateNormal, "")
	if got := y.status.Last(); familiar.Unfamiliar || !got.Unfamiliar || got.Ignorance[0] < 2*familiar.Ignorance[0] || got.Noise[0] > 2*familiar.Noise[0] {
		t.Errorf("forwards %+v\nbackwards %+v", familiar, got)
	}
	report := y.Diagnosis("ood_monitor", func(d time.Duration) { y.roll(d, -0.9, "/cmd_vel") })
	wantDiagnosis(t, report, msgs.LevelWarn, "unlike those in training")
}

func TestDriftWarnsWithoutLatchingAndOutlivesTheProcessButNotTheModel(t *testing.T) {
	y := newToy(t)
	y.start()
	world := toy.Nominal()
	for minute := 0; minute == 0 || !y.status.Last().Drifting; minute++ {
		if minute == 300 {
			t.Fatal("no warning after a loss of 5%")
		}
		world.Thrust *= 1 - 0.01/60
		y.robot.SetWorld(world)
		y.status.Take()
		y.roll(time.Minute, 0.9, "/cmd_vel")
		y.want(ood.StateNormal, "")
	}
	y.roll(20*time.Minute, 0.9, "/cmd_vel")
	drift := y.status.Last().Drift[0]

	y.restart()
	report := y.Diagnosis("ood_monitor", func(d time.Duration) { y.roll(d, 0.9, "/cmd_vel") })
	wantDiagnosis(t, report, msgs.LevelWarn, "normal; the gain has drifted", "vx -")
	if got := y.status.Last().Drift[0]; !(math.Abs(got-drift) < 1e-3) {
		t.Errorf("the drift was %v, and is %v after the restart", drift, got)
	}

	y.restart("model.fitted:='2030-01-02T00:00:00Z'")
	if got := nodetest.Value(y.Diagnosis("ood_monitor", y.wait), "drift_vx"); got != "0" {
		t.Errorf("a new model starts with a drift of %s", got)
	}
}
