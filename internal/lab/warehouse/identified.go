package warehouse

import (
	"errors"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Identified is a differential drive made of what a log shows: how each of its
// two velocities follows its command.
type Identified struct {
	// Rate is in readings a second.
	Rate          float64
	Forward, Turn ood.Response
	// ForwardNoise and TurnNoise are the readings' standard deviations.
	ForwardNoise, TurnNoise float64
}

type identifiedFile struct {
	Version int      `yaml:"format_version"`
	Rate    float64  `yaml:"rate"`
	Forward axisFile `yaml:"vx"`
	Turn    axisFile `yaml:"wz"`
}

type axisFile struct {
	Gain         float64 `yaml:"gain"`
	Delay        float64 `yaml:"delay"`
	TimeConstant float64 `yaml:"time_constant"`
	Slew         float64 `yaml:"slew"`
	Brake        float64 `yaml:"brake"`
	Noise        float64 `yaml:"noise"`
}

func newAxisFile(r ood.Response, noise float64) axisFile {
	return axisFile{r.Gain, r.Delay, r.TimeConstant, r.Slew, r.Brake, noise}
}

func (a axisFile) response() ood.Response {
	return ood.Response{Gain: a.Gain, Delay: a.Delay, TimeConstant: a.TimeConstant, Slew: a.Slew, Brake: a.Brake}
}

func (a axisFile) validate(name string) error {
	return errors.Join(
		sim.Within(name+" gain", a.Gain, 0.001, 1000), sim.Within(name+" delay", a.Delay, 0, 2),
		sim.Within(name+" time_constant", a.TimeConstant, 1e-6, 1000),
		sim.Within(name+" slew", a.Slew, 0, 1e6), sim.Within(name+" brake", a.Brake, 0, 1e6), sim.Within(name+" noise", a.Noise, 0, 10),
	)
}

func (d Identified) file() identifiedFile {
	return identifiedFile{sim.FileVersion, d.Rate, newAxisFile(d.Forward, d.ForwardNoise), newAxisFile(d.Turn, d.TurnNoise)}
}

// Validate names every parameter that is out of range.
func (d Identified) Validate() error {
	f := d.file()
	return errors.Join(sim.Within("rate", d.Rate, 1, 1000), f.Forward.validate("vx"), f.Turn.validate("wz"))
}

// String gives the responses in one line.
func (d Identified) String() string {
	axis := func(r ood.Response) string {
		return fmt.Sprintf("gain %.3g, delay %.2g s, time constant %.2g s", r.Gain, r.Delay, r.TimeConstant)
	}
	return "vx " + axis(d.Forward) + "; wz " + axis(d.Turn)
}

// Encode writes the file that LoadIdentified reads.
func (d Identified) Encode(to io.Writer) error { return sim.WriteYAML(to, d.file()) }

// LoadIdentified reads a robot from a YAML file.
func LoadIdentified(path string) (Identified, error) {
	f := identifiedFile{Version: sim.FileVersion}
	err := sim.ReadYAML(path, &f)
	d := Identified{f.Rate, f.Forward.response(), f.Turn.response(), f.Forward.Noise, f.Turn.Noise}
	if err == nil {
		err = errors.Join(sim.CheckVersion(f.Version), d.Validate())
	}
	if err != nil {
		return Identified{}, fmt.Errorf("robot %s: %w", path, err)
	}
	return d, nil
}

// Robot returns a valid d in motion. Its steps do not allocate.
func (d Identified) Robot(seed uint64) Robot {
	return &identifiedRobot{Identified: d, dice: sim.NewDice(seed), forward: d.Forward.Simulator(d.Rate), turn: d.Turn.Simulator(d.Rate)}
}

type identifiedRobot struct {
	Identified
	dice          sim.Dice
	forward, turn *ood.Simulator
	pose          Pose
	reading       [2]float64
}

func (*identifiedRobot) Describe() ood.Log { return ood.Log{Features: []string{"vx", "wz"}} }
func (r *identifiedRobot) Rate() float64   { return r.Identified.Rate }
func (r *identifiedRobot) Read() []float64 { return r.reading[:] }
func (r *identifiedRobot) Pose() Pose      { return r.pose }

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
	r.reading = [...]float64{forward + r.ForwardNoise*r.dice.NormFloat64(), turn + r.TurnNoise*r.dice.NormFloat64()}
}
