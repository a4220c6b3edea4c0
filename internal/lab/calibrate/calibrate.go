// Package calibrate turns what a log shows of a robot into a world to simulate.
package calibrate

import (
	"errors"
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

// Toy returns the toy robot's nearest world. The toy has one response for both
// axes, so vx and vy are fitted together, and converted to its period.
func Toy(r identify.Result) (sim.World, error) {
	axis, err := r.Shared("vx", "vy")
	if err != nil {
		return sim.World{}, fmt.Errorf("no world can be made: %w", err)
	}
	if axis.Drag == nil {
		return sim.World{}, errors.New("no world can be made: the log does not pin down the gain, the lag and the time constant")
	}
	kept := math.Pow(max(0, 1-*axis.Drag*r.Period), sim.Period/r.Period)
	drag := (1 - kept) / sim.Period
	w := sim.World{
		Thrust: drag * *axis.Response, Drag: drag, Delay: int(math.Round(float64(*axis.Lag) * r.Period / sim.Period)),
		SensorNoise: axis.Noise.Sensor, ProcessNoise: axis.Noise.Wander * math.Sqrt(1-kept*kept),
	}
	if err := w.Validate(); err != nil {
		return sim.World{}, fmt.Errorf("the log makes no world that can be simulated: %w", err)
	}
	return w, nil
}

// Probe does in simulation what an engineer does on a robot: it drives 100 s of
// random commands, each held for a second, and returns the world they show.
func Probe(w sim.World, seed uint64) (sim.World, error) {
	episodes, err := sim.Trial{World: w, Seed: seed, Excitation: &sim.Excitation{Hold: 4, Steps: 400}, Record: true}.Run(1)
	if err != nil {
		return sim.World{}, err
	}
	result, err := identify.Identify(sim.Log(episodes), sim.MaxDelay*sim.Period)
	if err != nil {
		return sim.World{}, err
	}
	return Toy(result)
}

// Drive returns the differential drive that vx and wz show.
func Drive(r identify.Result) (warehouse.Identified, error) {
	for _, name := range []string{"vx", "wz"} {
		if r.Axes[name].Drag == nil {
			return warehouse.Identified{}, fmt.Errorf("no robot can be made: the log does not pin down the gain, the lag and the time constant of %s", name)
		}
	}
	forward, turn := r.Axes["vx"], r.Axes["wz"]
	d := warehouse.Identified{Rate: 1 / r.Period, Forward: forward.Fit, Turn: turn.Fit, ForwardNoise: forward.Noise.Sensor, TurnNoise: turn.Noise.Sensor}
	if err := d.Validate(); err != nil {
		return d, fmt.Errorf("the log makes no robot that can be simulated: %w", err)
	}
	return d, nil
}
