package train

import (
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

// Range is the least and the greatest value of a parameter.
type Range [2]float64

// at maps [0, 1] onto the range.
func (r Range) at(x float64) float64 {
	return r[0] + x*(r[1]-r[0])
}

// String gives the range in words.
func (r Range) String() string {
	if r[0] < r[1]/1000 {
		r[0] = min(r[0], 0) // what is left of a bound that has been moving to zero
	}
	if r[0] == r[1] {
		return fmt.Sprintf("%.3g", r[0])
	}
	return fmt.Sprintf("%.3g to %.3g", r[0], r[1])
}

func checkOrder(ranges ...Range) error {
	for _, pair := range ranges {
		if !(pair[0] <= pair[1]) {
			return fmt.Errorf("%v is not a range from low to high", [2]float64(pair))
		}
	}
	return nil
}

// checkEnds validates the worlds at the low and at the high end of every range.
func checkEnds[W interface{ Validate() error }, P any](task Task[W, P]) error {
	for x, end := range []string{"low", "high"} {
		if err := task.at(slices.Repeat([]float64{float64(x)}, task.sizes().dimensions)).Validate(); err != nil {
			return fmt.Errorf("at the %s ends: %w", end, err)
		}
	}
	return nil
}

// Ranges is a box of the toy's worlds, from which they are drawn uniformly.
type Ranges struct {
	Gain         Range `json:"gain" yaml:"gain,flow"`
	Drag         Range `json:"drag" yaml:"drag,flow"`
	Delay        Range `json:"delay" yaml:"delay,flow"`
	SensorNoise  Range `json:"sensor_noise" yaml:"sensor_noise,flow"`
	ProcessNoise Range `json:"process_noise" yaml:"process_noise,flow"`
}

// DefaultRanges holds every built-in world, and as much again on the strong side.
func DefaultRanges() Ranges {
	return Ranges{
		Gain: Range{1.8, 3.2}, Drag: Range{3, 4}, Delay: Range{0, 3},
		SensorNoise: Range{0.01, 0.1}, ProcessNoise: Range{0.005, 0.05},
	}
}

// LoadRanges reads a YAML file of [low, high] pairs over r. A key that the file
// leaves out, or that is null, stays as it is.
func LoadRanges[R Task[W, P], W, P any](path string, r R) (R, error) {
	return yamlfile.Load("ranges", path, r)
}

// exactly holds one world.
func exactly(w toy.World) Ranges {
	return spread(w, 0, 0, 0)
}

// Around allows for the error of an identified world: gain and drag within 15%,
// the delay within a step, and half to one and a half times the noise.
func Around(w toy.World) Ranges {
	return spread(w, 0.15, 1, 0.5)
}

func spread(w toy.World, dynamics float64, delay int, noise float64) Ranges {
	within := func(x, share float64) Range { return Range{x * (1 - share), x * (1 + share)} }
	return Ranges{
		Gain: within(w.Thrust, dynamics), Drag: within(w.Drag, dynamics),
		Delay:       Range{float64(max(0, w.Delay-delay)), float64(min(toy.MaxDelay, w.Delay+delay))},
		SensorNoise: within(w.SensorNoise, noise), ProcessNoise: within(w.ProcessNoise, noise),
	}
}

// at maps the unit cube onto the box. Each whole delay gets an equal share.
func (r Ranges) at(x []float64) toy.World {
	delay := min(r.Delay[1], math.Floor(Range{r.Delay[0], r.Delay[1] + 1}.at(x[2])))
	return toy.World{
		Thrust: r.Gain.at(x[0]), Drag: r.Drag.at(x[1]), Delay: int(delay),
		SensorNoise: r.SensorNoise.at(x[3]), ProcessNoise: r.ProcessNoise.at(x[4]),
	}
}

// Validate names the first thing that is out of range.
func (r Ranges) Validate() error {
	if err := checkOrder(r.Gain, r.Drag, r.Delay, r.SensorNoise, r.ProcessNoise); err != nil {
		return err
	}
	if r.Delay[0] != math.Trunc(r.Delay[0]) || r.Delay[1] != math.Trunc(r.Delay[1]) {
		return fmt.Errorf("delay is %v, but must be whole numbers of steps", r.Delay)
	}
	return checkEnds(r)
}

// String gives the ranges in one line.
func (r Ranges) String() string {
	return fmt.Sprintf("gain %s, drag %s, delay %s, sensor noise %s, process noise %s",
		r.Gain, r.Drag, r.Delay, r.SensorNoise, r.ProcessNoise)
}
