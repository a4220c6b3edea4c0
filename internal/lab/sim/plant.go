package sim

import (
	"slices"
	"strconv"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/ood"
)

// Plant is any simulated robot: two commands go in, and a reading comes out.
type Plant interface {
	// Describe returns a log without runs. Its first two features are the
	// velocities that a command's X and Y ask for.
	Describe() ood.Log
	// Rate is in readings a second.
	Rate() float64
	// Start begins the numbered episode, at rest and with a first reading. What
	// is random in it depends only on that number and the plant's seed.
	Start(episode int)
	// Step holds a command until the next reading.
	Step(command r2.Vec)
	// Read returns the latest reading, which the next Step overwrites.
	Read() []float64
}

// Sample copies a plant's reading, taken so many steps into its episode, along
// with the command that led to it.
func Sample(p Plant, steps int, issued r2.Vec) ood.Sample {
	values := slices.Clone(p.Read())
	command := make([]float64, len(values))
	command[0], command[1] = issued.X, issued.Y
	return ood.Sample{Time: float64(steps) / p.Rate(), Values: values, Command: command}
}

// Replay drives an episode by the given commands, with nothing to run into. The
// run holds the reading at rest and one for each command.
func Replay(p Plant, episode int, commands []r2.Vec) ood.Run {
	p.Start(episode)
	run := ood.Run{Name: strconv.Itoa(episode), Samples: []ood.Sample{Sample(p, 0, r2.Vec{})}}
	for k, command := range commands {
		p.Step(command)
		run.Samples = append(run.Samples, Sample(p, k+1, command))
	}
	return run
}

// Describe implements Plant.
func (*Robot) Describe() ood.Log { return ood.Log{Features: Features()} }

// Rate implements Plant.
func (*Robot) Rate() float64 { return 1 / Period }

// Read implements Plant.
func (r *Robot) Read() []float64 { return []float64{r.reading.X, r.reading.Y} }
