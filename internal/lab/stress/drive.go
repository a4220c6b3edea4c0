package stress

import (
	"cmp"
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

// Drive is a user's identified differential drive, among the shelves.
type Drive struct {
	Robot  warehouse.Identified
	Policy warehouse.Policy
	// Guard is nil where nothing watches.
	Guard warehouse.Guard
	Seed  uint64
}

// Sweeps implements Subject. Each starts at the robot as it is.
func (d Drive) Sweeps() []Sweep {
	f := d.Robot.Forward
	added := func(value float64, amounts ...float64) (values []float64) {
		for _, amount := range amounts {
			values = append(values, value+amount)
		}
		return values
	}
	limits := func(limit float64) []float64 {
		if limit == 0 {
			return []float64{0, 2, 1, 0.5, 0.25}
		}
		return scaled(limit, 100, 80, 60, 40, 20)
	}
	return possible([]Sweep{
		{"gain", scaled(f.Gain, 100, 50, 80, 120, 150)},
		{"turn_gain", scaled(d.Robot.Turn.Gain, 100, 30, 60, 150)},
		{"delay", added(f.Delay, 0, 0.05, 0.1, 0.2, 0.4, 0.8)},
		{"time_constant", added(f.TimeConstant, 0, 0.1, 0.2, 0.4, 0.8)},
		{"slew", limits(f.Slew)},
		{"brake", limits(cmp.Or(f.Brake, f.Slew))},
		{"sensor_noise", added(d.Robot.ForwardNoise, 0, 0.02, 0.1, 0.4)},
	}, d.with)
}

// with returns the robot with one parameter of its forward speed changed. The
// turn rate's delay and time constant grow by as much, since they share a cause.
func (d Drive) with(parameter string, value float64) (warehouse.Identified, error) {
	r := d.Robot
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
		r.ForwardNoise = value
	default:
		return r, fmt.Errorf("the parameter %q is not one of gain, turn_gain, delay, time_constant, slew, brake, sensor_noise", parameter)
	}
	return r, r.Validate()
}

// unlimited, in m/s², stands for no braking limit beside a limit on acceleration.
const unlimited = 1e6

// mostFailures in a row end a series, or a program that hangs would take hours.
const mostFailures = 3

func (d Drive) watched() bool { return d.Guard != nil }

func (d Drive) drive(parameter string, value float64, watched bool, episodes int) (results []result, err error) {
	robot, err := d.with(parameter, value)
	if err != nil {
		return nil, err
	}
	trial := warehouse.Trial{Robot: robot.Robot(d.Seed), Policy: d.Policy}
	if watched {
		trial.Guard = d.Guard
	}
	for failures := 0; len(results) < episodes && failures < mostFailures; {
		e, err := trial.Episode(len(results))
		if err != nil {
			return nil, err
		}
		if failures++; e.Err == nil {
			failures = 0
		}
		results = append(results, result{e.Outcome, e.Alarmed, e.Err})
	}
	return results, nil
}
