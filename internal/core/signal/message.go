package signal

import (
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
)

// The message types whose fields have a known meaning.
const (
	Odometry                   = "nav_msgs/msg/Odometry"
	Twist                      = "geometry_msgs/msg/Twist"
	TwistStamped               = "geometry_msgs/msg/TwistStamped"
	TwistWithCovarianceStamped = "geometry_msgs/msg/TwistWithCovarianceStamped"
	PoseStamped                = "geometry_msgs/msg/PoseStamped"
	PoseWithCovarianceStamped  = "geometry_msgs/msg/PoseWithCovarianceStamped"
	Imu                        = "sensor_msgs/msg/Imu"
	AckermannDrive             = "ackermann_msgs/msg/AckermannDrive"
	AckermannDriveStamped      = "ackermann_msgs/msg/AckermannDriveStamped"
	Bool                       = "std_msgs/msg/Bool"
)

// Steering names the part of an Ackermann command that is no velocity.
const Steering = "steering_angle"

// Axes lists the six velocities.
func Axes() []string { return []string{"vx", "vy", "vz", "wx", "wy", "wz"} }

// Axis returns the place of a velocity in Axes, or -1.
func Axis(name string) int { return slices.Index(Axes(), name) }

// places says where a type keeps its motion. What it lacks is "".
type places struct{ linear, angular, pose, speed, steering, frame string }

func placesOf(messageType string) places {
	twist := func(at, pose, frame string) places {
		return places{linear: at + "linear", angular: at + "angular", pose: pose, frame: frame}
	}
	return map[string]places{
		Odometry:                   twist("twist.twist.", "pose.pose", "child_frame_id"),
		Twist:                      twist("", "", ""),
		TwistStamped:               twist("twist.", "", "header.frame_id"),
		TwistWithCovarianceStamped: twist("twist.twist.", "", "header.frame_id"),
		PoseStamped:                {pose: "pose"},
		PoseWithCovarianceStamped:  {pose: "pose.pose"},
		Imu:                        {angular: "angular_velocity", frame: "header.frame_id"},
		AckermannDrive:             {speed: "speed", steering: Steering},
		AckermannDriveStamped:      {speed: "drive.speed", steering: "drive." + Steering},
	}[messageType]
}

// UsualPath is the field in which a type keeps a velocity or Steering, or "".
func UsualPath(messageType, name string) string {
	at, axis := placesOf(messageType), Axis(name)
	switch {
	case name == Steering:
		return at.steering
	case axis == 0 && at.speed != "":
		return at.speed
	case axis >= 3 && at.angular != "":
		return at.angular + "." + name[1:]
	case axis >= 0 && at.linear != "":
		return at.linear + "." + name[1:]
	}
	return ""
}

// AxesOf lists the velocities that have a UsualPath in a message type.
func AxesOf(messageType string) []string {
	return slices.DeleteFunc(Axes(), func(name string) bool { return UsualPath(messageType, name) == "" })
}

// CommandsOf lists what a command of some type asks for.
func CommandsOf(messageType string) []string {
	return slices.DeleteFunc(append(Axes(), Steering), func(name string) bool { return UsualPath(messageType, name) == "" })
}

// HasPose reports whether velocities can be had from a type's poses.
func HasPose(messageType string) bool { return placesOf(messageType).pose != "" }

// CommandTypes lists the message types that can be Layout.Command.
func CommandTypes() []string {
	return []string{Twist, TwistStamped, AckermannDriveStamped, AckermannDrive}
}

// IsCommand reports whether a message type is one of CommandTypes.
func IsCommand(messageType string) bool { return slices.Contains(CommandTypes(), messageType) }

// Message is what matters of one message, whatever its type.
type Message struct {
	// Stamp is the message's own, or zero where there is none.
	Stamp time.Duration
	// Frame is the frame of the velocities, or "" where the type names none.
	Frame string
	// Values has an entry for each path that was asked for, which may be msgdef.Absent.
	Values []float64
}

// stampField is a field that counts towards a stamp, and its unit.
type stampField struct {
	path string
	unit time.Duration
}

// stampFields finds a header, a bare stamp, or the microseconds of PX4.
func stampFields(t *msgdef.Type) []stampField {
	has := func(path string) bool { _, err := t.Unit(path); return err == nil }
	for _, stamp := range []string{"header.stamp", "stamp"} {
		if has(stamp+".sec") && has(stamp+".nanosec") {
			return []stampField{{stamp + ".sec", time.Second}, {stamp + ".nanosec", time.Nanosecond}}
		}
	}
	if strings.HasPrefix(t.Name, "px4") && has("timestamp") {
		return []stampField{{"timestamp", time.Microsecond}}
	}
	return nil
}

// Decoder turns the payloads of one topic into Messages, without allocating.
type Decoder struct {
	plan   *msgdef.Plan
	stamp  []stampField
	values []float64
}

// NewDecoder returns a Decoder of the numbers at some paths.
func NewDecoder(t *msgdef.Type, paths []string) (_ *Decoder, err error) {
	d := &Decoder{stamp: stampFields(t)}
	for _, f := range d.stamp {
		paths = append(slices.Clip(paths), f.path)
	}
	d.values = make([]float64, len(paths))
	if d.plan, err = t.Compile(paths, placesOf(t.Name).frame); err != nil {
		return nil, err
	}
	return d, nil
}

// Decode reads a payload into a Message, whose Values are valid until the next call.
// After an error the Message is as it was.
func (d *Decoder) Decode(payload []byte, m *Message) error {
	frame, err := d.plan.Read(payload, d.values)
	if err != nil {
		return err
	}
	m.Stamp, m.Frame, m.Values = 0, frame, d.values[:len(d.values)-len(d.stamp)]
	for i, f := range d.stamp {
		m.Stamp += time.Duration(d.values[len(m.Values)+i]) * f.unit
	}
	return nil
}
