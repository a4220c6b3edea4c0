package warehouse

import (
	"errors"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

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

// Policy chooses a command after each reading. An error ends the episode.
type Policy interface {
	Start(episode int) error
	Command(Observation) (r2.Vec, error)
}

// Uncertain is a policy that says how unsure it was of its latest command. A
// trial adds that to the readings, as the feature "uncertainty".
type Uncertain interface {
	Uncertainty() float64
}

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
		sim.Within("speed", f.Speed, 0.1, 5), sim.Within("braking", f.Braking, 0.01, 10), sim.Within("cornering", f.Cornering, 0.01, 10),
		sim.Within("reaction", f.Reaction, 0, 2), sim.Within("steering", f.Steering, 0, 10),
	)
}

// String gives the parameters in one line.
func (f Follower) String() string {
	return fmt.Sprintf("speed %.2f, braking %.2f, cornering %.2f, reaction %.2f, steering %.2f", f.Speed, f.Braking, f.Cornering, f.Reaction, f.Steering)
}

type followerFile struct {
	Version  int `yaml:"format_version"`
	Follower `yaml:",inline"`
}

// LoadFollower returns the tight or the cautious follower, or else reads a YAML
// file. A key that the file leaves out keeps its cautious value.
func LoadFollower(nameOrPath string) (Follower, error) {
	switch nameOrPath {
	case "tight":
		return Tight(), nil
	case "cautious":
		return Cautious(), nil
	}
	f := followerFile{sim.FileVersion, Cautious()}
	err := sim.ReadYAML(nameOrPath, &f)
	if err == nil {
		err = errors.Join(sim.CheckVersion(f.Version), f.Validate())
	}
	if err != nil {
		return Follower{}, sim.LoadError("policy", nameOrPath, []string{"tight", "cautious"}, err)
	}
	return f.Follower, nil
}

// Encode writes the file that LoadFollower reads.
func (f Follower) Encode(to io.Writer) error {
	return sim.WriteYAML(to, followerFile{sim.FileVersion, f})
}

// Random holds one random command after another, for an open floor.
type Random struct {
	hold, steps int
	dice        sim.Dice
	held        r2.Vec
}

// NewRandom returns a policy that holds each command for so many readings.
func NewRandom(hold int, seed uint64) *Random {
	// The complement keeps the commands' stream apart from the robot's noise.
	return &Random{hold: hold, dice: sim.NewDice(^seed)}
}

// Start implements Policy.
func (r *Random) Start(episode int) error {
	r.dice.Start(episode)
	r.steps = 0
	return sim.Within("the hold of a random command", float64(r.hold), 1, math.MaxInt32)
}

// Command implements Policy. Each axis is zero a quarter of the time, so that
// there are stops, straights and turns on the spot.
func (r *Random) Command(Observation) (r2.Vec, error) {
	draw := func(low, high float64) float64 {
		if r.dice.IntN(4) == 0 {
			return 0
		}
		return r.dice.Between(low, high)
	}
	if r.steps%r.hold == 0 {
		r.held = r2.Vec{X: draw(-0.3, Tight().Speed), Y: draw(-1, 1)}
	}
	r.steps++
	return r.held, nil
}
