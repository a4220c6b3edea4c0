package signal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/msgs"
)

// The message types that an Aligner reads.
const (
	Odometry                   = "nav_msgs/msg/Odometry"
	Twist                      = "geometry_msgs/msg/Twist"
	TwistStamped               = "geometry_msgs/msg/TwistStamped"
	TwistWithCovarianceStamped = "geometry_msgs/msg/TwistWithCovarianceStamped"
	Imu                        = "sensor_msgs/msg/Imu"
	Bool                       = "std_msgs/msg/Bool"
)

// Axes lists the six velocities, in the order of Message.Velocity.
func Axes() []string { return []string{"vx", "vy", "vz", "wx", "wy", "wz"} }

// Axis returns the place of a velocity in Message.Velocity, or -1.
func Axis(name string) int { return slices.Index(Axes(), name) }

// AxesOf lists the velocities that a message type carries.
func AxesOf(messageType string) []string {
	switch messageType {
	case Odometry, Twist, TwistStamped, TwistWithCovarianceStamped:
		return Axes()
	case Imu:
		return Axes()[3:]
	}
	return nil
}

// IsCommand reports whether a message type can carry a command.
func IsCommand(messageType string) bool {
	return messageType == Twist || messageType == TwistStamped
}

// Message is what matters of one message, whatever its type.
type Message struct {
	// Stamp is the header's, or zero where there is none.
	Stamp time.Duration
	// Frame is the frame of Velocity, or "" where the type names none.
	Frame    string
	Velocity [6]float64
	// Set is the value of a Bool.
	Set bool
}

// Decoder turns the payloads of one topic into Messages, without allocating.
type Decoder struct {
	codec msgs.Codec
	wire  msgs.Message
}

// NewDecoder returns a Decoder for one of this package's message types.
func NewDecoder(messageType string) (*Decoder, error) {
	known := []msgs.Message{
		new(msgs.Odometry), new(msgs.Twist), new(msgs.TwistStamped),
		new(msgs.TwistWithCovarianceStamped), new(msgs.Imu), new(msgs.Bool),
	}
	names := make([]string, len(known))
	for i, wire := range known {
		if names[i] = wire.TypeName(); names[i] == messageType {
			return &Decoder{wire: wire}, nil
		}
	}
	return nil, fmt.Errorf("type %q is not one of %s", messageType, strings.Join(names, ", "))
}

// Decode reads a ROS 2 payload.
func (d *Decoder) Decode(payload []byte) (Message, error) {
	err := d.codec.Decode(payload, d.wire)
	return d.message(), err
}

// DecodeROS1 reads a ROS 1 payload.
func (d *Decoder) DecodeROS1(payload []byte) (Message, error) {
	err := d.codec.DecodeROS1(payload, d.wire)
	return d.message(), err
}

func (d *Decoder) message() Message {
	switch m := d.wire.(type) {
	case *msgs.Odometry:
		return motion(msgs.Header{Stamp: m.Header.Stamp, FrameID: m.ChildFrameID}, m.Twist.Twist)
	case *msgs.Twist:
		return motion(msgs.Header{}, *m)
	case *msgs.TwistStamped:
		return motion(m.Header, m.Twist)
	case *msgs.TwistWithCovarianceStamped:
		return motion(m.Header, m.Twist.Twist)
	case *msgs.Imu:
		return motion(m.Header, msgs.Twist{Angular: m.AngularVelocity})
	case *msgs.Bool:
		return Message{Set: m.Data}
	}
	return Message{}
}

func motion(h msgs.Header, t msgs.Twist) Message {
	return Message{
		Stamp:    h.Stamp.Duration(),
		Frame:    h.FrameID,
		Velocity: [6]float64{t.Linear.X, t.Linear.Y, t.Linear.Z, t.Angular.X, t.Angular.Y, t.Angular.Z},
	}
}
