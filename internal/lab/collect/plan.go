package collect

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Plan is a drive in legs, each from rest in the middle of the space.
type Plan struct {
	Version int `json:"-" yaml:"format_version"`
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
func (p Plan) Encode(to io.Writer) error { return sim.WriteYAML(to, p) }

// Load reads a plan.
func Load(path string) (Plan, error) {
	const fastest = 50
	p := Plan{Version: sim.FileVersion}
	err := errors.Join(sim.ReadYAML(path, &p), sim.CheckVersion(p.Version))
	for i, m := range p.Manoeuvres {
		if err == nil && !(m.Seconds > 0 && m.Seconds <= longestPlan && math.Abs(m.Forward)+math.Abs(m.Sideways)+math.Abs(m.Turn) <= 3*fastest) {
			err = fmt.Errorf("manoeuvre %d needs a length of up to %d s, and velocities that a robot can have", i+1, longestPlan)
		}
	}
	if err != nil {
		return Plan{}, fmt.Errorf("plan %s: %w", path, err)
	}
	return p, nil
}

// Rehearse drives the plan on a simulated robot, and returns a run for each leg.
func (p Plan) Rehearse(robot sim.Plant) (ood.Log, error) {
	log := robot.Describe()
	var commands []r2.Vec
	for i, m := range p.Manoeuvres {
		second, lacking := m.Turn, m.Sideways
		if log.Features[1] == "vy" {
			second, lacking = m.Sideways, m.Turn
		}
		if lacking != 0 {
			return log, fmt.Errorf("the plan commands an axis that the robot lacks: it has only %v", log.Features[:2])
		}
		commands = append(commands, slices.Repeat([]r2.Vec{{X: m.Forward, Y: second}}, int(math.Round(m.Seconds*robot.Rate())))...)
		if m.EndsLeg || i == len(p.Manoeuvres)-1 {
			log.Runs, commands = append(log.Runs, sim.Replay(robot, len(log.Runs), commands)), nil
		}
	}
	return log, nil
}
