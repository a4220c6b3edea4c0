package stress

import (
	"cmp"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

// Toy is the toy robot in its corridor. Gain and drag go from half the world's to nearly double.
func Toy(world toy.World, trial func(toy.World) sim.Trial) Subject {
	percents := []float64{50, 70, 90, 100, 110, 140, 180}
	return Subject{[]Sweep{
		{"gain", scaled(world.Thrust, percents...)},
		{"drag", scaled(world.Drag, percents...)},
		{"delay", []float64{0, 1, 2, 3, 4, 5, 6}},
		{"sensor_noise", []float64{0, 0.02, 0.05, 0.1, 0.2, 0.4}},
		{"process_noise", []float64{0, 0.01, 0.03, 0.06, 0.12, 0.24}},
	}, func(parameter string, value float64) (sim.Trial, error) {
		changed, err := world.With(parameter, value)
		return trial(changed), err
	}}.possible()
}

// Drive is a user's identified differential drive, among the shelves. Each sweep starts at the robot as it is.
func Drive(robot warehouse.Identified, trial func(warehouse.Identified) sim.Trial) Subject {
	added := func(value float64, amounts ...float64) []float64 {
		floats.AddConst(value, amounts)
		return amounts
	}
	limits := func(limit float64) []float64 {
		if limit == 0 {
			return []float64{0, 2, 1, 0.5, 0.25}
		}
		return scaled(limit, 100, 80, 60, 40, 20)
	}
	f := robot.Forward
	return Subject{[]Sweep{
		{"gain", scaled(f.Gain, 100, 50, 80, 120, 150)},
		{"turn_gain", scaled(robot.Turn.Gain, 100, 30, 60, 150)},
		{"delay", added(f.Delay, 0, 0.05, 0.1, 0.2, 0.4, 0.8)},
		{"time_constant", added(f.TimeConstant, 0, 0.1, 0.2, 0.4, 0.8)},
		{"slew", limits(f.Slew)},
		{"brake", limits(cmp.Or(f.Brake, f.Slew))},
		{"sensor_noise", added(f.Noise, 0, 0.02, 0.1, 0.4)},
	}, func(parameter string, value float64) (sim.Trial, error) {
		changed := with(robot, parameter, value)
		if err := changed.Validate(); err != nil {
			return sim.Trial{}, err
		}
		return trial(changed), nil
	}}.possible()
}

// unlimited, in m/s², stands for no braking limit beside a limit on acceleration.
const unlimited = 1e6

// with returns the robot with one parameter of its forward speed changed. The
// turn rate's delay and time constant grow by as much, since they share a cause.
func with(r warehouse.Identified, parameter string, value float64) warehouse.Identified {
	switch f, t := &r.Forward, &r.Turn; parameter {
	case "gain":
		f.Gain = value
	case "turn_gain":
		t.Gain = value
	case "delay":
		f.Delay, t.Delay = value, max(0, t.Delay+value-f.Delay)
	case "time_constant":
		f.TimeConstant, t.TimeConstant = value, max(min(value, t.TimeConstant), t.TimeConstant+value-f.TimeConstant)
	case "slew":
		f.Slew, f.Brake = value, cmp.Or(f.Brake, f.Slew, unlimited)
	case "brake":
		f.Brake = value
	case "sensor_noise":
		f.Noise = value
	}
	return r
}
