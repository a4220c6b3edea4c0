package bridge

import (
	"errors"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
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
	route            *warehouse.Course
	policy, cautious warehouse.Follower

	imu    *ros.Topic[*msgs.Imu]
	joints *ros.Topic[*msgs.JointState]
	ground *ros.Topic[*msgs.TwistStamped]
}

func newBase(n *ros.Node, c *config) (robot, error) {
	policy, policyErr := warehouse.LoadFollower(c.policy)
	cautious, cautiousErr := warehouse.LoadFollower(c.cautious)
	physical, err := mujoco.New(uint64(c.seed), mujoco.Change{})
	if err := errors.Join(err, policyErr, cautiousErr); err != nil {
		return nil, err
	}
	return &base{
		Robot: physical, route: warehouse.NewCourse(0, physical.Rate()), policy: policy, cautious: cautious,
		imu:    ros.Advertise[msgs.Imu](n, "imu", ros.Reliable(depth)),
		joints: ros.Advertise[msgs.JointState](n, "joint_states", ros.Reliable(depth)),
		ground: ros.Advertise[msgs.TwistStamped](n, "ground_velocity", ros.Reliable(depth)),
	}, nil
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
	b.route = warehouse.NewCourse(episode, b.Rate())
}

func (b *base) step(command r2.Vec) sim.Outcome {
	b.Step(command)
	return b.route.Advance(b.Pose())
}

func (b *base) commands() commands {
	seen := b.route.Observe(b.Read())
	return commands{b.policy.Follow(seen), b.cautious.Follow(seen)}
}

func (b *base) read(stamp msgs.Time) (msgs.Pose, r2.Vec) {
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
