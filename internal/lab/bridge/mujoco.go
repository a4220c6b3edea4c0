package bridge

import (
	"errors"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/neural"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// coastSeconds outlast a slide from full speed on the wet floor.
const coastSeconds = 3

// base is the MuJoCo robot among its shelves.
type base struct {
	*mujoco.Robot
	imu    *ros.Topic[*msgs.Imu]
	joints *ros.Topic[*msgs.JointState]
	ground *ros.Topic[*msgs.TwistStamped]
}

func newBase(n *ros.Node, c *config) (*robot, error) {
	policy, policyErr := neural.Load(c.policy)
	cautious, cautiousErr := warehouse.LoadFollower(c.cautious)
	physical, err := mujoco.New(uint64(c.seed), mujoco.Change{})
	if err := errors.Join(err, policyErr, cautiousErr); err != nil {
		return nil, err
	}
	b := &base{
		Robot:  physical,
		imu:    ros.Advertise[msgs.Imu](n, "imu", ros.Reliable(depth)),
		joints: ros.Advertise[msgs.JointState](n, "joint_states", ros.Reliable(depth)),
		ground: ros.Advertise[msgs.TwistStamped](n, "ground_velocity", ros.Reliable(depth)),
	}
	shelved := warehouse.NewRobot(physical)
	r := &robot{
		Robot: shelved, body: b, turns: true,
		policy: sim.NewDriver(policy, shelved.Observe), cautious: sim.NewDriver(cautious, shelved.Observe),
	}
	if r.policy.Uncertainty != nil {
		r.uncertainty = ros.Advertise[msgs.Float64](n, "policy_uncertainty", ros.Reliable(depth))
	}
	return r, policy.Start(0)
}

func (b *base) loadWorld(name string) (*world, error) {
	w, err := mujoco.LoadWorld(name)
	return &world{w.String(), func() { b.SetWorld(w) }}, err
}

func (b *base) coastSteps() int { return int(coastSeconds * b.Rate()) }
func (b *base) park()           { b.Step(r2.Vec{}) }

func (b *base) read(stamp msgs.Time) msgs.Pose {
	header, reading := msgs.Header{Stamp: stamp, FrameID: robotFrame}, b.Read()
	b.imu.Publish(&msgs.Imu{
		Header: header, OrientationCovariance: [9]float64{-1}, // it has no orientation
		AngularVelocity: msgs.Vector3{Z: reading[mujoco.Gyro]}, LinearAcceleration: msgs.Vector3{X: reading[mujoco.Accel]},
	})
	angles, speeds := b.Wheels()
	b.joints.Publish(&msgs.JointState{
		Header: header, Name: []string{"left_wheel", "right_wheel"}, Position: angles[:], Velocity: speeds[:],
		Effort: []float64{reading[mujoco.CurrentLeft], reading[mujoco.CurrentRight]},
	})
	b.ground.Publish(&msgs.TwistStamped{Header: header,
		Twist: msgs.Twist{Linear: msgs.Vector3{X: reading[mujoco.Ground]}}})
	return pose(b.Pose().Position, b.Pose().Heading)
}
