package bridge

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

const (
	// The frames are those of REP 105.
	worldFrame, robotFrame = "odom", "base_link"

	// depth lets a recorder fall behind a fast run, and a late subscriber catch up
	// on the outcomes.
	depth = 1000
)

type topics struct {
	odom             *ros.Topic[*msgs.Odometry]
	clock            *ros.Topic[*msgs.Clock]     // nil unless asked for
	tf               *ros.Topic[*msgs.TFMessage] // nil without an external driver
	episode          *ros.Topic[*msgs.Header]
	outcome          *ros.Topic[*msgs.String]
	policy, cautious func(time.Duration, r2.Vec) // nil with one
}

func advertise(n *ros.Node, c *config, r *robot) topics {
	t := topics{
		odom:    ros.Advertise[msgs.Odometry](n, "odom", ros.Reliable(depth)),
		episode: ros.Advertise[msgs.Header](n, "episode", ros.Reliable(depth)),
		outcome: ros.Advertise[msgs.String](n, "~/outcome", ros.QoS{Reliable: true, Latched: true, Depth: depth}),
	}
	if c.externalDriver {
		t.tf = ros.Advertise[msgs.TFMessage](n, "/tf", ros.Reliable(depth))
	} else {
		t.policy = advertiseCommand(n, "cmd_vel_policy", c.stamped, r)
		t.cautious = advertiseCommand(n, "cmd_vel_cautious", c.stamped, r)
	}
	if c.publishClock {
		t.clock = ros.Advertise[msgs.Clock](n, "/clock", ros.Reliable(1))
	}
	return t
}

// publishReading sends odom last, since that is what the monitor scores on.
func (t topics) publishReading(now time.Duration, r *robot) {
	if t.clock != nil {
		t.clock.Publish(&msgs.Clock{Clock: msgs.TimeAt(now)})
	}
	odom := msgs.Odometry{Header: msgs.Header{Stamp: msgs.TimeAt(now), FrameID: worldFrame}, ChildFrameID: robotFrame}
	r.decide()
	pose, reading := r.read(odom.Header.Stamp), r.Read()
	odom.Pose.Pose, odom.Twist.Twist = pose, r.twist(r2.Vec{X: reading[0], Y: reading[1]})
	if t.tf != nil {
		t.tf.Publish(&msgs.TFMessage{Transforms: []msgs.TransformStamped{{
			Header: odom.Header, ChildFrameID: robotFrame,
			Transform: msgs.Transform{Translation: pose.Position, Rotation: pose.Orientation},
		}}})
	}
	t.odom.Publish(&odom)
}

// publishCommands sends the cautious one first. A mux that heard the policy while
// the cautious source was silent would stop the robot.
func (t topics) publishCommands(now time.Duration, offered commands) {
	t.cautious(now, offered.cautious)
	t.policy(now, offered.policy)
}

func advertiseCommand(n *ros.Node, name string, stamped bool, r *robot) func(time.Duration, r2.Vec) {
	if stamped {
		topic := ros.Advertise[msgs.TwistStamped](n, name, ros.Reliable(depth))
		return func(now time.Duration, command r2.Vec) {
			header := msgs.Header{Stamp: msgs.TimeAt(now), FrameID: robotFrame}
			topic.Publish(&msgs.TwistStamped{Header: header, Twist: r.twist(command)})
		}
	}
	topic := ros.Advertise[msgs.Twist](n, name, ros.Reliable(depth))
	return func(_ time.Duration, command r2.Vec) { topic.Publish(new(r.twist(command))) }
}

func subscribeCommand(n *ros.Node, name string, stamped bool, handle func(*msgs.Twist)) {
	if stamped {
		ros.Subscribe(n, name, ros.BestEffort(depth), func(m *msgs.TwistStamped) { handle(&m.Twist) })
	} else {
		ros.Subscribe(n, name, ros.BestEffort(depth), handle)
	}
}

func pose(position r2.Vec, heading float64) msgs.Pose {
	sin, cos := math.Sincos(heading / 2)
	return msgs.Pose{Position: msgs.Vector3{X: position.X, Y: position.Y}, Orientation: msgs.Quaternion{Z: sin, W: cos}}
}
