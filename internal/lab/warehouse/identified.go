package warehouse

import (
	"errors"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Identified is a differential drive made of what a log shows: how each of its
// two velocities follows its command.
type Identified struct {
	// Rate is in readings a second.
	Rate    float64  `yaml:"rate"`
	Forward Velocity `yaml:"vx"`
	Turn    Velocity `yaml:"wz"`
}

// Velocity is how one follows its command, and the standard deviation of its readings.
type Velocity struct {
	response.Response `yaml:",inline"`
	Noise             float64 `yaml:"noise"`
}

func (v Velocity) validate(name string) error {
	return errors.Join(
		yamlfile.Within(name+" gain", v.Gain, 0.001, 1000), yamlfile.Within(name+" delay", v.Delay, 0, 2),
		yamlfile.Within(name+" time_constant", v.TimeConstant, 1e-6, 1000), yamlfile.Within(name+" noise", v.Noise, 0, 10),
		yamlfile.Within(name+" slew", v.Slew, 0, 1e6), yamlfile.Within(name+" brake", v.Brake, 0, 1e6),
	)
}

// Validate names every parameter that is out of range.
func (d Identified) Validate() error {
	return errors.Join(yamlfile.Within("rate", d.Rate, 1, 1000), d.Forward.validate("vx"), d.Turn.validate("wz"))
}

// String gives the responses in one line.
func (d Identified) String() string {
	signal := func(r Velocity) string {
		return fmt.Sprintf("gain %.3g, delay %.2g s, time constant %.2g s", r.Gain, r.Delay, r.TimeConstant)
	}
	return "vx " + signal(d.Forward) + "; wz " + signal(d.Turn)
}

// Encode writes the file that LoadIdentified reads.
func (d Identified) Encode(to io.Writer) error { return yamlfile.Write(to, d) }

// LoadIdentified reads a robot from a YAML file.
func LoadIdentified(path string) (Identified, error) {
	return yamlfile.Load("robot", path, Identified{})
}

// Robot returns a valid d in motion. Its steps do not allocate.
func (d Identified) Robot(seed uint64) *Robot {
	return NewRobot(&identifiedRobot{
		Identified: d, dice: sim.NewDice(seed), forward: d.Forward.Simulator(d.Rate), turn: d.Turn.Simulator(d.Rate),
	})
}

type identifiedRobot struct {
	Identified
	dice          sim.Dice
	forward, turn *response.Simulator
	pose          Pose
	reading       [2]float64
}

func (*identifiedRobot) Signals() []ood.Signal { return ood.Velocities("vx", "wz") }
func (r *identifiedRobot) Rate() float64       { return r.Identified.Rate }
func (r *identifiedRobot) Read() []float64     { return r.reading[:] }
func (r *identifiedRobot) Pose() Pose          { return r.pose }

func (r *identifiedRobot) Start(episode int) {
	r.dice.Start(episode)
	r.forward.Start(0, 0)
	r.turn.Start(0, 0)
	r.pose = Pose{}
	r.measure(0, 0)
}

func (r *identifiedRobot) Step(command r2.Vec) {
	forward, turn := r.forward.Step(command.X), r.turn.Step(command.Y)
	sin, cos := math.Sincos(r.pose.Heading + turn/r.Rate()/2)
	r.pose.Position = r2.Add(r.pose.Position, r2.Scale(forward/r.Rate(), r2.Vec{X: cos, Y: sin}))
	r.pose.Heading += turn / r.Rate()
	r.measure(forward, turn)
}

func (r *identifiedRobot) measure(forward, turn float64) {
	r.reading = [...]float64{forward + r.Forward.Noise*r.dice.NormFloat64(), turn + r.Turn.Noise*r.dice.NormFloat64()}
}
