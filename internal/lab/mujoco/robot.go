// Package mujoco is a warehouse base in the MuJoCo physics engine: a differential
// drive with a speed loop on each wheel, encoders, an IMU and a sensor of its
// speed over the ground. It needs the build tag mujoco, without which New fails.
package mujoco

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/ood"
)

// ErrNotBuilt is the error of New in a program that was built without MuJoCo.
var ErrNotBuilt = errors.New("this program was built without MuJoCo: install libmujoco-dev and build with -tags mujoco, as `make mujoco` does")

// The entries of a reading.
const (
	Forward = iota
	Turn
	Gyro
	Accel
	CurrentLeft
	CurrentRight
	Ground
	signals
)

// GroundSpeed names the one velocity that sees the wheels slip.
const GroundSpeed = "ground_vx"

const (
	rate = 50
	// substeps of the engine make one reading. With one, the speed loop of a
	// slipping wheel oscillates.
	substeps = 2
	// settleSteps let the robot sink onto its tyres before an episode.
	settleSteps = 10

	emptyMass = 40.0 // kg, as in robot.xml
	gravity   = 9.81
	// roughnessLength is the metres over which the floor's drag changes.
	roughnessLength = 0.2
	encoderTick     = 2 * math.Pi / 16384
	// The sensors' standard deviations. The accelerometer also feels the floor, by speed.
	gyroNoise, accelNoise, shakePerSpeed, currentNoise, groundNoise = 0.005, 0.04, 0.1, 0.08, 0.01
)

// engine is the rigid-body simulation of robot.xml.
type engine interface {
	reset()
	set(body)
	// step applies a torque to each wheel, and reports whether the state is still sound.
	step(torque [2]float64, into *state) bool
}

// body is what can differ in the engine's model. Pairs are left, then right.
type body struct {
	load, grip   float64
	radius, drag [2]float64
}

// state is the engine's truth. The last three are in the robot's frame.
type state struct {
	position                         [3]float64
	orientation                      [4]float64
	angle, spin                      [2]float64
	acceleration, rotation, velocity [3]float64
}

// Robot is a warehouse.Base. Each episode is another day.
type Robot struct {
	engine   engine
	substeps int
	change   Change
	dice     sim.Dice

	day   day
	world World
	onset float64 // of the change
	steps int
	// commands is a ring, indexed by steps, and longer than any delay.
	commands [2 * maxDelay * rate]r2.Vec
	drive    drive
	bumps    [2]float64
	state    state
	diverged bool

	encoders, wheelSpeeds [2]float64
	reading               [signals]float64
}

// New returns a robot that meets the change in each episode.
func New(seed uint64, change Change) (*Robot, error) {
	return newRobot(seed, change, substeps)
}

func newRobot(seed uint64, change Change, substeps int) (*Robot, error) {
	if err := change.Validate(); err != nil {
		return nil, err
	}
	engine, err := newEngine(1 / float64(rate*substeps))
	if err != nil {
		return nil, err
	}
	r := &Robot{engine: engine, substeps: substeps, change: change, dice: sim.NewDice(seed)}
	r.Start(0)
	return r, nil
}

// Signals implements sim.Plant.
func (*Robot) Signals() []ood.Signal {
	return []ood.Signal{
		Forward:      signal.Standard("vx"),
		Turn:         signal.Standard("wz"),
		Gyro:         {Name: "gyro_z", Unit: "rad/s", Kind: ood.KindRate},
		Accel:        {Name: "accel_x", Unit: "m/s²"},
		CurrentLeft:  {Name: "current_left", Unit: "A", Kind: ood.KindEffort},
		CurrentRight: {Name: "current_right", Unit: "A", Kind: ood.KindEffort},
		Ground:       {Name: GroundSpeed, Unit: "m/s", Kind: ood.KindRate},
	}
}

// Rate implements sim.Plant.
func (*Robot) Rate() float64 { return rate }

// Read implements sim.Plant. Should the engine diverge, readings are NaN.
func (r *Robot) Read() []float64 { return r.reading[:] }

// Wheels returns what the encoders say, in rad and rad/s, left and then right.
func (r *Robot) Wheels() (angles, speeds [2]float64) { return r.encoders, r.wheelSpeeds }

// Onset is the time of this episode's change.
func (r *Robot) Onset() float64 { return r.onset }

// Pose implements warehouse.Base.
func (r *Robot) Pose() warehouse.Pose {
	if r.diverged {
		return warehouse.Pose{Position: r2.Vec{X: math.NaN(), Y: math.NaN()}}
	}
	p, q := r.state.position, r.state.orientation
	return warehouse.Pose{
		Position: r2.Vec{X: p[0], Y: p[1]},
		Heading:  math.Atan2(2*(q[0]*q[3]+q[1]*q[2]), 1-2*(q[2]*q[2]+q[3]*q[3])),
	}
}

// Start implements sim.Plant.
func (r *Robot) Start(episode int) {
	r.dice.Start(episode)
	*r = Robot{engine: r.engine, substeps: r.substeps, change: r.change, dice: r.dice, day: drawDay(r.dice)}
	r.onset = r.dice.Between(r.change.From, r.change.To)
	r.engine.reset()
	r.enter(World{})
	r.followChange()
	for range settleSteps {
		r.advance()
	}
}

// SetWorld replaces the change by a valid world, from now on.
func (r *Robot) SetWorld(w World) { r.change, r.onset = Change{World: w}, 0 }

func (r *Robot) followChange() {
	if r.world != r.change.World && float64(r.steps)/rate >= r.onset {
		r.enter(r.change.World)
	}
}

func (r *Robot) enter(w World) {
	r.world = w
	rolling := r.rollingTorque()
	r.engine.set(body{
		load: r.day.load + w.Load, grip: r.day.grip * (1 - w.GripLoss),
		radius: [2]float64{r.day.radius[0] * (1 - w.TyreWear), r.day.radius[1]},
		drag:   [2]float64{rolling + w.Brake, rolling},
	})
}

// rollingTorque is each wheel's half of the rolling resistance.
func (r *Robot) rollingTorque() float64 {
	return r.day.rolling * (emptyMass + r.day.load + r.world.Load) * gravity * wheelRadius / 2
}

// Step implements sim.Plant.
func (r *Robot) Step(command r2.Vec) {
	r.followChange()
	r.commands[r.steps%len(r.commands)] = command
	r.advance()
	r.steps++
}

// advance runs the engine up to the next reading.
func (r *Robot) advance() {
	dt := 1 / float64(rate*r.substeps)
	strength := [2]float64{r.day.torque[0] * (1 - r.world.MotorLoss), r.day.torque[1]}
	bumps := r.roll()
	var mean [signals]float64
	for k := range r.substeps {
		current := r.drive.currents(r.arrived((float64(k)+0.5)*dt), r.state.spin, dt)
		torque := [2]float64{strength[0]*current[0] + bumps[0], strength[1]*current[1] + bumps[1]}
		r.diverged = !r.engine.step(torque, &r.state) || r.diverged
		s := &r.state
		for i, value := range [signals]float64{
			Gyro: s.rotation[2], Accel: s.acceleration[0], CurrentLeft: current[0], CurrentRight: current[1], Ground: s.velocity[0],
		} {
			mean[i] += value / float64(r.substeps)
		}
	}
	r.measure(mean)
}

// arrived is the latest command to have reached the firmware, so many seconds into this step.
func (r *Robot) arrived(seconds float64) r2.Vec {
	sent := r.steps + int(math.Floor((seconds-r.day.latency-r.world.Delay)*rate))
	if sent < 0 {
		return r2.Vec{}
	}
	return r.commands[sent%len(r.commands)]
}

// roll returns the torque that the uneven floor puts on each wheel: a Gauss-Markov
// process in the distance driven.
func (r *Robot) roll() (torque [2]float64) {
	for side, spin := range r.state.spin {
		kept := math.Exp(-math.Abs(spin) * wheelRadius / rate / roughnessLength)
		r.bumps[side] = kept*r.bumps[side] + math.Sqrt(1-kept*kept)*r.dice.NormFloat64()
		torque[side] = r.bumps[side] * r.day.roughness * r.rollingTorque()
	}
	return torque
}

// measure turns the means over a step into a reading.
func (r *Robot) measure(mean [signals]float64) {
	for side, angle := range r.state.angle {
		counted := encoderTick * math.Round(angle/encoderTick)
		r.encoders[side], r.wheelSpeeds[side] = counted, (counted-r.encoders[side])*rate
	}
	left, right := wheelRadius*r.wheelSpeeds[0], wheelRadius*r.wheelSpeeds[1]
	noise := func(deviation float64) float64 { return deviation * r.dice.NormFloat64() }
	r.reading = [signals]float64{
		Forward:      (left + right) / 2,
		Turn:         (right - left) / track,
		Gyro:         mean[Gyro] + r.day.gyroBias + noise(gyroNoise),
		Accel:        mean[Accel] + r.day.accelBias + noise(math.Hypot(accelNoise, shakePerSpeed*mean[Ground])),
		CurrentLeft:  mean[CurrentLeft] + noise(currentNoise),
		CurrentRight: mean[CurrentRight] + noise(currentNoise),
		Ground:       mean[Ground] + noise(groundNoise),
	}
	if r.diverged {
		for i := range r.reading {
			r.reading[i] = math.NaN()
		}
	}
}

// String says what happens to the robot, and when.
func (r *Robot) String() string {
	switch c := r.change; {
	case c.World == World{} || c.To == 0:
		return fmt.Sprintf("MuJoCo, %v", c.World)
	case c.From == c.To:
		return fmt.Sprintf("MuJoCo, %v from %g s on", c.World, c.From)
	default:
		return fmt.Sprintf("MuJoCo, %v from a time between %g and %g s", c.World, c.From, c.To)
	}
}
