package signal

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// roundoff is what a rotation leaves of a velocity that is zero. A fit would take it for a very quiet signal.
const roundoff = 1e-9

// The three ways to a body's velocities, as the start of a path such as "from_pose.linear.x".
// The last two are no fields of any message, but are worked out from the readings' pose.
const (
	// OdometryTwist is an Odometry's twist as it stands.
	OdometryTwist = "twist.twist."
	// IntoBody is a twist in the world's frame, turned by the pose's orientation.
	IntoBody = "into_body."
	// FromPose is the change of the pose since the message before.
	FromPose = "from_pose."
)

// derived splits the path of a velocity that is worked out. For any other path it returns "".
func derived(path string) (derivation string, axis int) {
	for _, derivation := range []string{IntoBody, FromPose} {
		for axis, part := range Expand(Input{Type: Twist}) {
			if path == derivation+part.Path {
				return derivation, axis
			}
		}
	}
	return "", 0
}

// Derivation returns the way by which a source comes from an Odometry, or "" if it is none of its velocities.
func (s Source) Derivation() string {
	derivation, _ := derived(s.Path)
	if derivation == "" && slices.ContainsFunc(Expand(s.From), func(part Source) bool { return part.Path == s.Path }) {
		derivation = OdometryTwist
	}
	if s.From.Type != Odometry {
		return ""
	}
	return derivation
}

// Derive makes an Odometry's velocities come by one of the three ways.
func Derive(sources []Source, odometry Input, derivation string) {
	for i, s := range sources {
		if was := s.Derivation(); was != "" && s.From == odometry {
			sources[i].Path = derivation + strings.TrimPrefix(s.Path, was)
		}
	}
}

// motion works out the body's velocities, where the readings do not give them as they are.
type motion struct {
	twist, pose []int // slots of the readings' port; no twist for FromPose
	velocity    [6]float64

	started     bool
	known       bool // velocity has been worked out
	time        float64
	position    r3.Vec
	orientation quat.Number
}

func newMotion(derivation string, readings *Port) *motion {
	m := new(motion)
	for _, field := range []string{
		"position.x", "position.y", "position.z", "orientation.w", "orientation.x", "orientation.y", "orientation.z",
	} {
		m.pose = append(m.pose, readings.slot(placesOf(readings.Type).pose+"."+field))
	}
	if derivation == IntoBody {
		for _, part := range Expand(Input{Type: Odometry}) {
			m.twist = append(m.twist, readings.slot(part.Path))
		}
	}
	return m
}

// update takes a reading's values. It reports false until there are velocities.
func (m *motion) update(seconds float64, values []float64) bool {
	if m == nil {
		return true
	}
	vector := func(slots []int) r3.Vec { return r3.Vec{X: values[slots[0]], Y: values[slots[1]], Z: values[slots[2]]} }
	position, axis := vector(m.pose), vector(m.pose[4:])
	orientation := unit(quat.Number{Real: values[m.pose[3]], Imag: axis.X, Jmag: axis.Y, Kmag: axis.Z})
	if m.twist != nil {
		m.set(intoBody(orientation, vector(m.twist)), intoBody(orientation, vector(m.twist[3:])))
		return true
	}
	// A pose that repeats or steps back in time leaves the velocities standing.
	if dt := seconds - m.time; m.started && dt > 0 {
		turn := quat.Mul(quat.Conj(m.orientation), orientation)
		if turn.Real < 0 { // the same rotation, the short way round
			turn = quat.Scale(-1, turn)
		}
		halfway := quat.Mul(m.orientation, unit(quat.Add(turn, quat.Number{Real: 1})))
		spin := r3.Vec{X: turn.Imag, Y: turn.Jmag, Z: turn.Kmag}
		if sine := r3.Norm(spin); sine > 0 {
			spin = r3.Scale(2*math.Atan2(sine, turn.Real)/sine, spin)
		}
		m.set(intoBody(halfway, r3.Scale(1/dt, r3.Sub(position, m.position))), r3.Scale(1/dt, spin))
	}
	m.started, m.time, m.position, m.orientation = true, seconds, position, orientation
	return m.known
}

func (m *motion) set(linear, angular r3.Vec) {
	m.known, m.velocity = true, [6]float64{linear.X, linear.Y, linear.Z, angular.X, angular.Y, angular.Z}
	for i, v := range m.velocity {
		if math.Abs(v) < roundoff {
			m.velocity[i] = 0
		}
	}
}

// unit gives NaN for the zero quaternion, which is no orientation.
func unit(q quat.Number) quat.Number { return quat.Scale(1/quat.Abs(q), q) }

func intoBody(orientation quat.Number, world r3.Vec) r3.Vec {
	return r3.Rotation(quat.Conj(orientation)).Rotate(world)
}
