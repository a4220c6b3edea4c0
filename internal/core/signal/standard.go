package signal

import (
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/ood"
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

// places says where a type keeps its motion. What it lacks is "".
type places struct{ linear, angular, pose, drive, frame string }

func placesOf(messageType string) places {
	twist := func(at, pose, frame string) places {
		return places{linear: at + "linear", angular: at + "angular", pose: pose, frame: frame}
	}
	return map[string]places{
		Odometry:                   twist(OdometryTwist, "pose.pose", "child_frame_id"),
		Twist:                      twist("", "", ""),
		TwistStamped:               twist("twist.", "", "header.frame_id"),
		TwistWithCovarianceStamped: twist("twist.twist.", "", "header.frame_id"),
		PoseStamped:                twist(FromPose, "pose", ""),
		PoseWithCovarianceStamped:  twist(FromPose, "pose.pose", ""),
		Imu:                        {angular: "angular_velocity", frame: "header.frame_id"},
		AckermannDrive:             {drive: "speed"},
		AckermannDriveStamped:      {drive: "drive.speed"},
	}[messageType]
}

// StandardNames lists the signals that a message of a known type can expand into.
func StandardNames() []string { return []string{"vx", "vy", "vz", "wx", "wy", "wz", Steering} }

// Expand returns the signals that a topic holds by virtue of its type, such as the six velocities of a twist.
func Expand(in Input) []Source {
	at := placesOf(in.Type)
	var sources []Source
	add := func(name, path string) {
		sources = append(sources, Source{Signal: Standard(name), From: in, Path: path})
	}
	for _, vector := range [][2]string{{"v", at.linear}, {"w", at.angular}} {
		for _, axis := range []string{"x", "y", "z"} {
			if vector[1] != "" {
				add(vector[0]+axis, vector[1]+"."+axis)
			}
		}
	}
	if at.drive != "" {
		add("vx", at.drive)
		add(Steering, strings.TrimSuffix(at.drive, "speed")+Steering)
	}
	return sources
}

// Standard describes a signal by its name alone, which says nothing unless it is one of StandardNames.
func Standard(name string) ood.Signal {
	switch i := slices.Index(StandardNames(), Commanded(name)); {
	case i < 0:
		return ood.Signal{Name: name}
	case Commanded(name) == Steering: // it is no KindPosition, since it lapses with the speed beside it
		return ood.Signal{Name: name, Unit: "rad"}
	default:
		return ood.Signal{Name: name, Unit: [...]string{"m/s", "rad/s"}[i/3], Kind: ood.KindRate, Motion: true}
	}
}

// IsStandard reports whether a signal or its command has one of StandardNames.
func IsStandard(name string) bool { return slices.Contains(StandardNames(), Commanded(name)) }

// Directions words a signal's positive and negative commands. Usual says that
// any wheeled base can be told to move that way.
func Directions(name string) (words [2]string, usual bool) {
	switch name {
	case "vx":
		return [2]string{"driving forward", "reversing"}, true
	case "vy":
		return [2]string{"moving left", "moving right"}, false
	case "wz":
		return [2]string{"turning left", "turning right"}, true
	}
	return [2]string{"positive " + name, "negative " + name}, false
}

// KindOf is the kind that a unit shows, if it shows any.
func KindOf(unit string) ood.Kind {
	switch {
	case strings.HasSuffix(unit, "/s") || unit == "rpm":
		return ood.KindRate
	case slices.Contains([]string{"m", "mm", "rad", "deg"}, unit):
		return ood.KindPosition
	case slices.Contains([]string{"N", "Nm", "A", "mA"}, unit):
		return ood.KindEffort
	case unit == "V" || unit == "mV":
		return ood.KindSupply
	}
	return ood.KindOther
}

// ReadingTypes lists the message types that expand into a robot's velocities.
func ReadingTypes() []string {
	return []string{Odometry, Twist, TwistStamped, TwistWithCovarianceStamped, Imu, PoseStamped, PoseWithCovarianceStamped}
}

// CommandTypes lists the message types that can be Layout.Command.
func CommandTypes() []string {
	return []string{Twist, TwistStamped, AckermannDriveStamped, AckermannDrive}
}

// IsCommand reports whether a message type is one of CommandTypes.
func IsCommand(messageType string) bool { return slices.Contains(CommandTypes(), messageType) }

// Position returns the sources of x and y in the pose of a topic's type, or nil if it has none.
func Position(in Input) (sources []Source) {
	if pose := placesOf(in.Type).pose; pose != "" {
		for _, axis := range []string{"x", "y"} {
			sources = append(sources,
				Source{Signal: ood.Signal{Name: "pose_" + axis}, From: in, Path: pose + ".position." + axis})
		}
	}
	return sources
}
