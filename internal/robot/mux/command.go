package mux

import (
	"cmp"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux/ladder"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// The values of input_type and output_type.
const (
	typeTwist     = "twist"
	typeStamped   = "twist_stamped"
	typeAckermann = "ackermann_stamped"
)

// shortestWheelbase, in metres, stands in for one that is not known. Any longer car
// turns more slowly than its limit then allows.
const shortestWheelbase = 0.1

// command is a message of any of the three types. The ladder decides on its twist.
type command struct {
	header msgs.Header
	twist  ladder.Twist
	// drive is zero unless the message was an Ackermann one.
	drive msgs.AckermannDrive
}

// unusable stands for a command that is refused. It silences its source.
func unusable() command { return command{twist: ladder.Twist{math.NaN()}} }

// newDecoder returns the name of the input type, and a function that reads it.
func newDecoder(c *config) (typeName string, decode func(payload []byte) command) {
	var codec msgs.Codec
	var stamped msgs.TwistStamped
	var car msgs.AckermannDriveStamped
	wire := map[string]msgs.Message{typeTwist: &stamped.Twist, typeStamped: &stamped, typeAckermann: &car}[c.inputType]
	return wire.TypeName(), func(payload []byte) command {
		if codec.Decode(payload, wire) != nil {
			return unusable()
		}
		if c.inputType == typeAckermann {
			return fromAckermann(&car, cmp.Or(c.wheelbase, shortestWheelbase))
		}
		v, w := stamped.Twist.Linear, stamped.Twist.Angular
		if c.outputType == typeAckermann && math.Abs(v.X) > math.MaxFloat32 {
			return unusable()
		}
		twist := ladder.Twist{v.X, v.Y, v.Z, w.X, w.Y, w.Z}
		if c.outputType == typeAckermann && twist.Finite() {
			tightest := math.Abs(v.X) * math.Tan(c.maxSteering) / c.wheelbase
			twist[5] = min(max(w.Z, -tightest), tightest)
		}
		return command{header: stamped.Header, twist: twist}
	}
}

// fromAckermann applies the bicycle model, wz = speed·tan(steering)/wheelbase.
func fromAckermann(m *msgs.AckermannDriveStamped, wheelbase float64) command {
	d := m.Drive
	speed, steering := float64(d.Speed), float64(d.SteeringAngle)
	fields := ladder.Twist{speed, steering, float64(d.SteeringAngleVelocity), float64(d.Acceleration), float64(d.Jerk)}
	if !fields.Finite() || math.Abs(steering) >= math.Pi/2 {
		return unusable()
	}
	turnRate := speed * math.Tan(steering) / wheelbase
	return command{m.Header, ladder.Twist{speed, 0, 0, 0, 0, turnRate}, d}
}

// advertiseCommand returns the function that sends a twist to the base. source is
// the last command forwarded: the twist is that one's, scaled, or else zero.
func advertiseCommand(n *ros.Node, c *config) func(twist ladder.Twist, source *command) {
	qos := ros.Reliable(commandDepth)
	// Controllers drop a command with an old stamp, so the source's is not kept.
	header := func(source *command) msgs.Header {
		return msgs.Header{Stamp: msgs.TimeAt(n.Now()), FrameID: source.header.FrameID}
	}
	switch c.outputType {
	case typeAckermann:
		topic, out := ros.Advertise[msgs.AckermannDriveStamped](n, outputTopic, qos), new(msgs.AckermannDriveStamped)
		return func(twist ladder.Twist, source *command) {
			steering := out.Drive.SteeringAngle // a car that stops keeps to its arc
			if c.inputType == typeAckermann {
				steering = source.drive.SteeringAngle
			} else if twist[0] != 0 {
				steering = float32(math.Atan(c.wheelbase * twist[5] / twist[0]))
			}
			out.Header, out.Drive = header(source), source.drive
			out.Drive.SteeringAngle, out.Drive.Speed = steering, float32(twist[0])
			topic.Publish(out)
		}
	case typeStamped:
		topic, out := ros.Advertise[msgs.TwistStamped](n, outputTopic, qos), new(msgs.TwistStamped)
		return func(twist ladder.Twist, source *command) {
			out.Header, out.Twist = header(source), toTwist(twist)
			topic.Publish(out)
		}
	}
	topic, out := ros.Advertise[msgs.Twist](n, outputTopic, qos), new(msgs.Twist)
	return func(twist ladder.Twist, _ *command) {
		*out = toTwist(twist)
		topic.Publish(out)
	}
}

func toTwist(t ladder.Twist) msgs.Twist {
	return msgs.Twist{Linear: msgs.Vector3{X: t[0], Y: t[1], Z: t[2]}, Angular: msgs.Vector3{X: t[3], Y: t[4], Z: t[5]}}
}
