//go:build mujoco

package bridge

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

func TestTheMuJoCoRobotsTopicsCarryTheSimulatorsEpisode(t *testing.T) {
	world, err := mujoco.LoadWorld("load")
	must(t, err)
	robot, err := mujoco.New(3, mujoco.Change{World: world})
	must(t, err)
	trial := warehouse.NewRobot(robot).Trial(warehouse.Tight())
	trial.Record = true
	var poses []warehouse.Pose
	command := trial.Driver.Command
	trial.Driver.Command = func() (r2.Vec, error) {
		poses = append(poses, robot.Pose())
		return command()
	}
	want, err := trial.Episode(0)
	must(t, err)

	r := newRig(t)
	imu, joints := nodetest.Record[msgs.Imu](r.Bench, "/imu"), nodetest.Record[msgs.JointState](r.Bench, "/joint_states")
	ground := nodetest.Record[msgs.TwistStamped](r.Bench, "/ground_velocity")
	r.alone("robot:=mujoco", "world:=load", "seed:=3", "speed:=20")
	r.finish(1)
	if got := r.outcomes.Last().Data; got != want.Outcome.String() {
		t.Errorf("reported %s, want %s", got, want.Outcome)
	}
	first := slices.IndexFunc(imu.Messages, func(m msgs.Imu) bool {
		return m.AngularVelocity.Z == want.Samples[0].Values[mujoco.Gyro]
	})
	for step, sample := range want.Samples {
		k := first + step
		odom, effort := r.odom.Messages[k], joints.Messages[k].Effort
		got := []float64{
			odom.Twist.Twist.Linear.X, odom.Twist.Twist.Angular.Z, imu.Messages[k].AngularVelocity.Z, imu.Messages[k].LinearAcceleration.X,
			effort[0], effort[1], ground.Messages[k].Twist.Linear.X,
		}
		if !slices.Equal(got, sample.Values) || odom.Pose.Pose != pose(poses[step].Position, poses[step].Heading) {
			t.Fatalf("step %d reads %v, want %v", step, got, sample.Values)
		}
	}
}

// These are the nodes and the files of warehouse.launch.py.
func TestTheLaunchsSettingsSpareAHealthyRobotAndGovernALoadedOne(t *testing.T) {
	for world, mode := range map[string]string{"nominal": "policy", "load": "cautious"} {
		r := newRig(t)
		commands := nodetest.Record[msgs.Twist](r.Bench, "/cmd_vel")
		settings := func(more ...string) []string {
			return append([]string{"--ros-args", "--params-file", "../../../config/warehouse.yaml"}, more...)
		}
		r.Start(monitor.Program(), settings("--params-file", "../../../config/warehouse_model.yaml", "-p", "state_file:=''")...)
		r.Start(mux.Program(), settings()...)
		r.Start(Program(), settings("-p", `world_schedule:=["6:`+world+`"]`)...)
		r.finish(1)
		var fastest float64
		for _, command := range commands.Messages[len(commands.Messages)-500:] { // the last 5 s
			fastest = max(fastest, command.Linear.X)
		}
		if outcome := r.outcomes.Last().Data; outcome != "goal" || r.modes.Last().Data != mode || fastest < 0.5 || world == "load" && fastest > 1 {
			t.Errorf("%s: %s in mode %s, at up to %.2f m/s", world, outcome, r.modes.Last().Data, fastest)
		}
	}
}
