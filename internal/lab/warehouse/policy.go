package warehouse

import (
	"errors"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// Observation is what a policy knows, in metres, radians and seconds, with left
// positive. Localisation is perfect; the velocities are the wheels' odometry.
type Observation struct {
	Time    float64 `json:"time"`
	Forward float64 `json:"vx"`
	Turn    float64 `json:"wz"`
	// Offset and HeadingError are from the nearest point of the route.
	Offset       float64 `json:"offset"`
	HeadingError float64 `json:"heading_error"`
	// Curvature is the route's here. ToNext further on, it becomes NextCurvature.
	Curvature     float64 `json:"curvature"`
	NextCurvature float64 `json:"next_curvature"`
	ToNext        float64 `json:"to_next"`
	// ToStop is the way to the next stop, and negative beyond it.
	ToStop float64 `json:"to_stop"`
}

// Policy drives a base along the route.
type Policy = sim.Policy[Observation]

// Follower keeps to the route, and plans its speed as a navigation stack does:
// from the braking and the reaction time that it was told the robot has.
type Follower struct {
	// Speed is its cruising speed, in m/s.
	Speed float64 `json:"speed" yaml:"speed"`
	// Braking and Cornering are the accelerations that it counts on, in m/s².
	Braking   float64 `json:"braking" yaml:"braking"`
	Cornering float64 `json:"cornering" yaml:"cornering"`
	// Reaction is the seconds that it allows for a command to take effect.
	Reaction float64 `json:"reaction" yaml:"reaction"`
	// Steering is how fast it closes on the route, per metre driven.
	Steering float64 `json:"steering" yaml:"steering"`
}

// Tight is tuned to the healthy, empty MuJoCo robot. It allows 1 m for a stop that takes 0.8.
func Tight() Follower {
	return Follower{Speed: 1.5, Braking: 1.3, Cornering: 0.8, Reaction: 0.1, Steering: 1.2}
}

// Cautious is slow enough for any one of that robot's changes.
func Cautious() Follower {
	return Follower{Speed: 0.6, Braking: 0.3, Cornering: 0.2, Reaction: 0.4, Steering: 1.2}
}

// Start implements Policy.
func (f Follower) Start(int) error { return f.Validate() }

// Command implements Policy. It never fails.
func (f Follower) Command(o Observation) (r2.Vec, error) { return f.Follow(o), nil }

// Follow returns the command for an observation.
func (f Follower) Follow(o Observation) r2.Vec {
	speed := min(f.through(o.Curvature), f.before(o.ToNext, f.through(o.NextCurvature)), f.before(o.ToStop, 0))
	curvature := o.Curvature
	if o.ToNext < o.Forward*f.Reaction {
		curvature = o.NextCurvature
	}
	// Critically damped in distance, so that the path is the same at any speed.
	curvature -= f.Steering * (f.Steering*o.Offset + 2*o.HeadingError)
	return r2.Vec{X: speed, Y: speed * curvature}
}

// through is the speed for a curvature.
func (f Follower) through(curvature float64) float64 {
	return min(f.Speed, math.Sqrt(f.Cornering/math.Abs(curvature)))
}

// before is the highest speed from which the robot is down to final after a distance.
func (f Follower) before(distance, final float64) float64 {
	lost := f.Braking * f.Reaction
	return max(final, math.Sqrt(lost*lost+final*final+2*f.Braking*max(0, distance))-lost)
}

// Validate names every parameter that is out of range.
func (f Follower) Validate() error {
	return errors.Join(
		yamlfile.Within("speed", f.Speed, 0.1, 5), yamlfile.Within("braking", f.Braking, 0.01, 10),
		yamlfile.Within("cornering", f.Cornering, 0.01, 10),
		yamlfile.Within("reaction", f.Reaction, 0, 2), yamlfile.Within("steering", f.Steering, 0, 10),
	)
}

// String gives the parameters in one line.
func (f Follower) String() string {
	return fmt.Sprintf("speed %.2f, braking %.2f, cornering %.2f, reaction %.2f, steering %.2f", f.Speed, f.Braking, f.Cornering, f.Reaction, f.Steering)
}

// LoadFollower returns the tight or the cautious follower, or else reads a YAML
// file. A key that the file leaves out keeps its cautious value.
func LoadFollower(nameOrPath string) (Follower, error) {
	builtins := []yamlfile.Builtin[Follower]{{Name: "tight", Content: Tight()}, {Name: "cautious", Content: Cautious()}}
	return yamlfile.Load("policy", nameOrPath, Cautious(), builtins...)
}

// Encode writes the file that LoadFollower reads.
func (f Follower) Encode(to io.Writer) error { return yamlfile.Write(to, f) }
