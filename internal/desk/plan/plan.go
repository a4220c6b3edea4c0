package plan

import (
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
)

// Plan is a drive in legs, each from rest in the middle of the space.
type Plan struct {
	// Unfamiliar is the share of the commands within the limits that the model does not know.
	Unfamiliar float64     `json:"unfamiliar" yaml:"unfamiliar"`
	Manoeuvres []Manoeuvre `json:"manoeuvres" yaml:"manoeuvres"`
}

// Manoeuvre is one command, held for some seconds.
type Manoeuvre struct {
	Seconds  float64 `json:"seconds" yaml:"seconds"`
	Forward  float64 `json:"vx" yaml:"vx"`
	Sideways float64 `json:"vy" yaml:"vy,omitempty"`
	Turn     float64 `json:"wz" yaml:"wz"`
	// End is where the robot should then be: metres ahead and to the left of its
	// start, and its heading in degrees.
	End [3]float64 `json:"end" yaml:"end,flow"`
	// EndsLeg marks the stop after which a person brings the robot back to the start.
	EndsLeg bool `json:"ends_leg" yaml:"ends_leg,omitempty"`
}

func (p *Plan) add(from, to state, endsLeg bool) {
	rounded := func(x float64) float64 { return math.Round(10*x)/10 + 0 } // with no negative zero
	end := [3]float64{rounded(to.positions[0].X), rounded(to.positions[0].Y), math.Round(math.Remainder(to.heading*180/math.Pi, 360)) + 0}
	p.Manoeuvres = append(p.Manoeuvres, Manoeuvre{to.time - from.time, to.command[0] + 0, to.command[1] + 0, to.command[2] + 0, end, endsLeg})
}

// Encode writes the file that Load reads.
func (p Plan) Encode(to io.Writer) error { return yamlfile.Write(to, p) }

// Load reads a plan.
func Load(path string) (Plan, error) { return yamlfile.Load("plan", path, Plan{}) }

// Validate refuses a manoeuvre that no robot could drive.
func (p Plan) Validate() error {
	const fastest = 50
	for i, m := range p.Manoeuvres {
		speed := math.Abs(m.Forward) + math.Abs(m.Sideways) + math.Abs(m.Turn)
		if !(m.Seconds > 0 && m.Seconds <= longestPlan && speed <= 3*fastest) {
			return fmt.Errorf("manoeuvre %d needs a length of up to %d s, and velocities that a robot can have",
				i+1, longestPlan)
		}
	}
	return nil
}

// Legs returns the commands at each step of each leg, for a robot that is told vx and one other velocity.
func (p Plan) Legs(other string, rate float64) (legs [][]r2.Vec, err error) {
	var commands []r2.Vec
	for i, m := range p.Manoeuvres {
		second, lacking := m.Turn, m.Sideways
		if other == "vy" {
			second, lacking = m.Sideways, m.Turn
		}
		if lacking != 0 {
			return nil, fmt.Errorf("the plan commands a velocity that the robot lacks: it has only vx and %s", other)
		}
		commands = append(commands, slices.Repeat([]r2.Vec{{X: m.Forward, Y: second}}, int(math.Round(m.Seconds*rate)))...)
		if m.EndsLeg || i == len(p.Manoeuvres)-1 {
			legs, commands = append(legs, commands), nil
		}
	}
	return legs, nil
}
