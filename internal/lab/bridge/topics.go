package bridge

import (
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/msgs"
)

const (
	// The frames are those of REP 105. The robot never turns, so they stay aligned.
	worldFrame, robotFrame = "odom", "base_link"

	// depth lets a recorder fall behind a fast run, and a late subscriber catch up
	// on the outcomes.
	depth = 1000
)

type topics struct {
	odom             *ros.Topic[*msgs.Odometry]
	clock            *ros.Topic[*msgs.Clock] // nil unless asked for
	episode          *ros.Topic[*msgs.Header]
	outcome          *ros.Topic[*msgs.String]
	policy, cautious func(time.Duration, r2.Vec)
}

func advertise(n *ros.Node, c *config) topics {
	t := topics{
		odom:     ros.Advertise[msgs.Odometry](n, "odom", ros.Reliable(depth)),
		episode:  ros.Advertise[msgs.Header](n, "episode", ros.Reliable(depth)),
		outcome:  ros.Advertise[msgs.String](n, "~/outcome", ros.QoS{Reliable: true, Latched: true, Depth: depth}),
		policy:   advertiseCommand(n, "cmd_vel_policy", c.stamped),
		cautious: advertiseCommand(n, "cmd_vel_cautious", c.stamped),
	}
	if c.publishClock {
		t.clock = ros.Advertise[msgs.Clock](n, "/clock", ros.Reliable(1))
	}
	return t
}

func (t topics) publishReading(now time.Duration, seen sim.Observation) {
	if t.clock != nil {
		t.clock.Publish(&msgs.Clock{Clock: msgs.TimeAt(now)})
	}
	odom := msgs.Odometry{Header: msgs.Header{Stamp: msgs.TimeAt(now), FrameID: worldFrame}, ChildFrameID: robotFrame}
	odom.Pose.Pose = msgs.Pose{Position: toMessage(seen.Position), Orientation: msgs.Quaternion{W: 1}}
	odom.Twist.Twist.Linear = toMessage(seen.Velocity)
	t.odom.Publish(&odom)
}

// publishCommands sends the cautious one first. A mux that heard the policy while
// the cautious source was silent would stop the robot.
func (t topics) publishCommands(now time.Duration, offered commands) {
	t.cautious(now, offered.cautious)
	t.policy(now, offered.policy)
}

func advertiseCommand(n *ros.Node, name string, stamped bool) func(time.Duration, r2.Vec) {
	if stamped {
		topic := ros.Advertise[msgs.TwistStamped](n, name, ros.Reliable(depth))
		return func(now time.Duration, command r2.Vec) {
			header := msgs.Header{Stamp: msgs.TimeAt(now), FrameID: robotFrame}
			topic.Publish(&msgs.TwistStamped{Header: header, Twist: msgs.Twist{Linear: toMessage(command)}})
		}
	}
	topic := ros.Advertise[msgs.Twist](n, name, ros.Reliable(depth))
	return func(_ time.Duration, command r2.Vec) { topic.Publish(&msgs.Twist{Linear: toMessage(command)}) }
}

func subscribeCommand(n *ros.Node, name string, stamped bool, handle func(r2.Vec)) {
	take := func(m *msgs.Twist) { handle(r2.Vec{X: m.Linear.X, Y: m.Linear.Y}) }
	if stamped {
		ros.Subscribe(n, name, ros.BestEffort(depth), func(m *msgs.TwistStamped) { take(&m.Twist) })
	} else {
		ros.Subscribe(n, name, ros.BestEffort(depth), take)
	}
}

func toMessage(v r2.Vec) msgs.Vector3 { return msgs.Vector3{X: v.X, Y: v.Y} }
