package stress

import (
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// Toy is the toy robot in its corridor.
type Toy sim.Trial

// Sweeps implements Subject. Gain and drag go from half the world's to nearly double.
func (t Toy) Sweeps() []Sweep {
	percents := []float64{50, 70, 90, 100, 110, 140, 180}
	return possible([]Sweep{
		{"gain", scaled(t.World.Thrust, percents...)},
		{"drag", scaled(t.World.Drag, percents...)},
		{"delay", []float64{0, 1, 2, 3, 4, 5, 6}},
		{"sensor_noise", []float64{0, 0.02, 0.05, 0.1, 0.2, 0.4}},
		{"process_noise", []float64{0, 0.01, 0.03, 0.06, 0.12, 0.24}},
	}, t.with)
}

func (t Toy) watched() bool { return t.Model != nil }

func (t Toy) drive(parameter string, value float64, watched bool, episodes int) (results []result, err error) {
	if t.World, err = t.with(parameter, value); err != nil {
		return nil, err
	}
	if !watched {
		t.Model = nil
	}
	driven, err := sim.Trial(t).Run(episodes)
	for _, e := range driven {
		results = append(results, result{outcome: e.Outcome, alarmed: e.Alarmed})
	}
	return results, err
}

// with returns the world with one parameter changed, if that can be simulated.
func (t Toy) with(parameter string, value float64) (sim.World, error) {
	w := t.World
	switch parameter {
	case "gain":
		w.Thrust = value
	case "drag":
		w.Drag = value
	case "delay":
		if w.Delay = int(value); value != math.Trunc(value) {
			return w, cli.Usagef("delay is %g, but must be a whole number of steps", value)
		}
	case "sensor_noise":
		w.SensorNoise = value
	case "process_noise":
		w.ProcessNoise = value
	default:
		return w, fmt.Errorf("the parameter %q is not one of gain, drag, delay, sensor_noise, process_noise", parameter)
	}
	return w, w.Validate()
}
