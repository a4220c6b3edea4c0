package toy

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Observation is what a policy knows. Localisation is perfect; only the
// velocity is measured with noise.
type Observation struct {
	Position r2.Vec
	// Velocity is the latest reading.
	Velocity r2.Vec
	Target   r2.Vec
	// Clockwise is the way round the pillar. It is chosen once, with the target,
	// or a robot on the centre line would dither until it hit the pillar.
	Clockwise bool
}

// body is the part of a robot that follows from its commands alone.
type body struct {
	position, velocity r2.Vec
	// commands is a ring of the latest commands, indexed by clock.
	commands [MaxDelay + 1]r2.Vec
	clock    int
}

// move advances one step, with a disturbance added to the velocity.
func (b *body) move(w World, command, disturbance r2.Vec) {
	const ring = len(b.commands)
	b.commands[b.clock%ring] = saturate(command)
	acting := b.commands[(b.clock+ring-w.Delay)%ring]
	b.clock++
	acceleration := r2.Sub(r2.Scale(w.Thrust, acting), r2.Scale(w.Drag, b.velocity))
	b.velocity = r2.Add(r2.Add(b.velocity, r2.Scale(Period, acceleration)), disturbance)
	b.position = r2.Add(b.position, r2.Scale(Period, b.velocity))
}

// saturate limits each axis to [-1, 1], and takes NaN for zero.
func saturate(command r2.Vec) r2.Vec {
	limit := func(a float64) float64 {
		switch {
		case a > 1:
			return 1
		case a < -1:
			return -1
		case math.IsNaN(a):
			return 0
		}
		return a
	}
	return r2.Vec{X: limit(command.X), Y: limit(command.Y)}
}

// Robot is the toy robot, one step at a time. Neither Start nor Step allocates.
type Robot struct {
	body
	world     World
	random    sim.Dice
	reading   r2.Vec
	values    [2]float64 // the same, for Read
	target    r2.Vec
	clockwise bool
	steps     int
	// course is the direction from where the robot set off to its target.
	course r2.Vec
	swerve float64
}

// NewRobot returns a robot at the start of episode 0. The world must be valid.
func NewRobot(w World, seed uint64) *Robot {
	r := &Robot{world: w, random: sim.NewDice(seed)}
	r.Start(0)
	return r
}

// Start begins the numbered episode: the robot stands on the start line with no
// commands under way, and has taken its first reading.
func (r *Robot) Start(episode int) {
	r.random.Start(episode)
	r.body = body{position: r.drawStart()}
	r.reading = r.noise(r.world.SensorNoise)
	r.HeadOut()
}

func (r *Robot) drawStart() r2.Vec {
	return r2.Vec{Y: startSpread * (2*r.random.Float64() - 1)}
}

// HeadOut sets off for the goal from wherever the robot is, at whatever speed.
func (r *Robot) HeadOut() {
	r.aim(r2.Vec{X: goalX})
}

// HeadBack makes a random point of the start line the goal.
func (r *Robot) HeadBack() {
	r.aim(r.drawStart())
}

// aim sets off for a target, the short way round the pillar.
func (r *Robot) aim(target r2.Vec) {
	r.target, r.steps = target, 0
	r.course, r.swerve = direction(r2.Sub(target, r.position)), 0
	r.clockwise = r2.Cross(r.course, fromPillar(r.position)) >= 0
}

// SetWorld changes the dynamics from the next step on. The world must be valid.
func (r *Robot) SetWorld(w World) {
	r.world = w
}

// Step issues a command, lets one Period pass and takes a reading. Obstacles do
// not stop the robot; Outcome tells whether it has met one.
func (r *Robot) Step(command r2.Vec) {
	r.move(r.world, command, r.noise(r.world.ProcessNoise))
	r.reading = r2.Add(r.velocity, r.noise(r.world.SensorNoise))
	r.steps++
	r.swerve = max(r.swerve, math.Abs(r2.Cross(r.course, r2.Sub(r.position, r.target))))
}

func (r *Robot) noise(deviation float64) r2.Vec {
	return r2.Vec{X: deviation * r.random.NormFloat64(), Y: deviation * r.random.NormFloat64()}
}

// Observe returns what a policy may know now.
func (r *Robot) Observe() Observation {
	return Observation{Position: r.position, Velocity: r.reading, Target: r.target, Clockwise: r.clockwise}
}

// Signals implements sim.Plant.
func (*Robot) Signals() []ood.Signal { return ood.Velocities("vx", "vy") }

// Rate implements sim.Plant.
func (*Robot) Rate() float64 { return 1 / Period }

// Read implements sim.Plant.
func (r *Robot) Read() []float64 {
	r.values = [...]float64{r.reading.X, r.reading.Y}
	return r.values[:]
}

// RandomCommand implements sim.Robot.
func (*Robot) RandomCommand(dice sim.Dice) r2.Vec {
	return r2.Vec{X: dice.Between(-1, 1), Y: dice.Between(-1, 1)}
}

// Swerve is the farthest, in metres, that the robot has been from the straight
// line to its target.
func (r *Robot) Swerve() float64 {
	return r.swerve
}

// Outcome judges where the robot is now. Ask after every step.
func (r *Robot) Outcome() sim.Outcome {
	switch {
	case room(r.position) < 0:
		return sim.Crash
	case r2.Norm2(r2.Sub(r.position, r.target)) < goalRadius*goalRadius:
		return sim.Goal
	case r.steps >= MaxSteps:
		return sim.Timeout
	}
	return sim.Running
}

// Trial lets a policy drive the robot. The cautious one takes over while a monitor's flag is up,
// and nothing drives while it asks to stop. Otherwise the look-ahead, if there is one, has its say.
func (r *Robot) Trial(p Policy, lookahead *Lookahead) sim.Trial {
	return sim.Trial{Robot: r, Driver: sim.NewDriver(p, r.Observe), Guard: guard{r, lookahead}}
}

type guard struct {
	robot     *Robot
	lookahead *Lookahead
}

func (g guard) Start(ood.Model) error { return g.lookahead.Validate() }

func (g guard) Pass(_ *ood.Sample, status *ood.Status, command r2.Vec) (r2.Vec, bool) {
	switch {
	case status.Stop:
		return r2.Vec{}, false
	case status.Fallback:
		return Cautious().Steer(g.robot.Observe()), false
	}
	return g.lookahead.Guard(g.robot, command)
}
