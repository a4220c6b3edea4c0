package bridge

import (
	"errors"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/neural"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/msgs"
)

// coastSeconds outlast a slide from full speed on the wet floor.
const coastSeconds = 3

// base is the MuJoCo robot among its shelves.
type base struct {
	*mujoco.Robot
	route    *warehouse.Course
	policy   warehouse.Policy
	cautious warehouse.Follower
	// offered are their answers to the latest reading.
	offered commands

	imu    *ros.Topic[*msgs.Imu]
	joints *ros.Topic[*msgs.JointState]
	ground *ros.Topic[*msgs.TwistStamped]
	// uncertainty is nil unless the policy has one.
	uncertainty *ros.Topic[*msgs.Float64]
}

func newBase(n *ros.Node, c *config) (robot, error) {
	policy, policyErr := neural.Load(c.policy)
	cautious, cautiousErr := warehouse.LoadFollower(c.cautious)
	physical, err := mujoco.New(uint64(c.seed), mujoco.Change{})
	if err := errors.Join(err, policyErr, cautiousErr); err != nil {
		return nil, err
	}
	b := &base{
		Robot: physical, route: warehouse.NewCourse(0, physical.Rate()), policy: policy, cautious: cautious,
		imu:    ros.Advertise[msgs.Imu](n, "imu", ros.Reliable(depth)),
		joints: ros.Advertise[msgs.JointState](n, "joint_states", ros.Reliable(depth)),
		ground: ros.Advertise[msgs.TwistStamped](n, "ground_velocity", ros.Reliable(depth)),
	}
	if _, ok := policy.(warehouse.Uncertain); ok {
		b.uncertainty = ros.Advertise[msgs.Float64](n, "policy_uncertainty", ros.Reliable(depth))
	}
	return b, policy.Start(0)
}

func (b *base) loadWorld(name string) (*world, error) {
	w, err := mujoco.LoadWorld(name)
	return &world{w.String(), func() { b.SetWorld(w) }}, err
}

func (*base) twist(v r2.Vec) msgs.Twist {
	return msgs.Twist{Linear: msgs.Vector3{X: v.X}, Angular: msgs.Vector3{Z: v.Y}}
}

func (*base) command(m *msgs.Twist) r2.Vec { return r2.Vec{X: m.Linear.X, Y: m.Angular.Z} }
func (b *base) period() time.Duration      { return time.Second / time.Duration(b.Rate()) }
func (b *base) coastSteps() int            { return int(coastSeconds * b.Rate()) }
func (b *base) park()                      { b.Step(r2.Vec{}) }

func (b *base) start(episode int) {
	b.Start(episode)
	_ = b.policy.Start(episode) // it has started once, and so is valid
	b.route = warehouse.NewCourse(episode, b.Rate())
}

func (b *base) step(command r2.Vec) sim.Outcome {
	b.Step(command)
	return b.route.Advance(b.Pose())
}

func (b *base) commands() commands { return b.offered }

// decide asks the policies, and publishes the uncertainty that belongs to this reading.
func (b *base) decide() {
	seen := b.route.Observe(b.Read())
	command, _ := b.policy.Command(seen) // neither a follower nor a network fails
	b.offered = commands{command, b.cautious.Follow(seen)}
	if policy, ok := b.policy.(warehouse.Uncertain); ok {
		b.uncertainty.Publish(&msgs.Float64{Data: policy.Uncertainty()})
	}
}

func (b *base) read(stamp msgs.Time) (msgs.Pose, r2.Vec) {
	b.decide()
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
	b.ground.Publish(&msgs.TwistStamped{Header: header, Twist: b.twist(r2.Vec{X: reading[mujoco.Ground]})})
	return pose(b.Pose().Position, b.Pose().Heading), r2.Vec{X: reading[mujoco.Forward], Y: reading[mujoco.Turn]}
}
