package stress

import (
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// Sweep is the values that one parameter takes while the others stay put.
type Sweep struct {
	// Parameter is gain, drag, delay, sensor_noise or process_noise.
	Parameter string
	Values    []float64
}

// Sweeps returns one for each parameter, wide enough to break the built-in
// policies. Gain and drag go from half the world's to nearly double.
func Sweeps(w sim.World) []Sweep {
	scaled := func(value float64) (values []float64) {
		for _, percent := range []float64{50, 70, 90, 100, 110, 140, 180} {
			values = append(values, value*percent/100)
		}
		return values
	}
	sweeps := []Sweep{
		{"gain", scaled(w.Thrust)},
		{"drag", scaled(w.Drag)},
		{"delay", []float64{0, 1, 2, 3, 4, 5, 6}},
		{"sensor_noise", []float64{0, 0.02, 0.05, 0.1, 0.2, 0.4}},
		{"process_noise", []float64{0, 0.01, 0.03, 0.06, 0.12, 0.24}},
	}
	for i, sweep := range sweeps {
		sweeps[i].Values = slices.DeleteFunc(sweep.Values, func(value float64) bool {
			_, err := with(w, sweep.Parameter, value)
			return err != nil
		})
	}
	return sweeps
}

// with returns the world with one parameter changed, if that can be simulated.
func with(w sim.World, parameter string, value float64) (sim.World, error) {
	switch parameter {
	case "gain":
		w.Thrust = value
	case "drag":
		w.Drag = value
	case "delay":
		if w.Delay = int(value); value != math.Trunc(value) {
			return w, fmt.Errorf("delay is %g, but must be a whole number of steps", value)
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
