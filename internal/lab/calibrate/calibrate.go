// Package calibrate turns what a log shows of a robot into a world to simulate.
package calibrate

import (
	"errors"
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

// Toy returns the toy robot's nearest world. The toy has one response for both
// signals, so vx and vy are fitted together, and converted to its period.
func Toy(r identify.Result) (toy.World, error) {
	signal, err := r.Shared("vx", "vy")
	if err != nil {
		return toy.World{}, fmt.Errorf("no world can be made: %w", err)
	}
	if signal.Drag == nil {
		return toy.World{}, errors.New("no world can be made: the log does not pin down the gain, the lag and the " +
			"time constant")
	}
	kept := math.Pow(max(0, 1-*signal.Drag*r.Period), toy.Period/r.Period)
	drag := (1 - kept) / toy.Period
	w := toy.World{
		Thrust: drag * *signal.Response, Drag: drag, Delay: int(math.Round(float64(*signal.Lag) * r.Period / toy.Period)),
		SensorNoise: signal.Noise.Sensor, ProcessNoise: signal.Noise.Wander * math.Sqrt(1-kept*kept),
	}
	if err := w.Validate(); err != nil {
		return toy.World{}, fmt.Errorf("the log makes no world that can be simulated: %w", err)
	}
	return w, nil
}

// Probe does in simulation what an engineer does on a robot: it drives 100 s of
// random commands, each held for a second, and returns the world they show.
func Probe(w toy.World, seed uint64) (toy.World, error) {
	trial := sim.Trial{Robot: toy.NewRobot(w, seed), Record: true}.Excited(4, 400, seed)
	episodes, err := trial.Run(1)
	if err != nil {
		return toy.World{}, err
	}
	result, err := identify.Identify(trial.Log(episodes), toy.MaxDelay*toy.Period)
	if err != nil {
		return toy.World{}, err
	}
	return Toy(result)
}

// Drive returns the differential drive that vx and wz show.
func Drive(r identify.Result) (warehouse.Identified, error) {
	for _, name := range []string{"vx", "wz"} {
		if r.Signals[name].Drag == nil {
			return warehouse.Identified{}, fmt.Errorf("no robot can be made: the log does not pin down the gain, the lag and the time constant of %s", name)
		}
	}
	velocity := func(name string) warehouse.Velocity {
		return warehouse.Velocity{Response: r.Signals[name].Fit, Noise: r.Signals[name].Noise.Sensor}
	}
	d := warehouse.Identified{Rate: 1 / r.Period, Forward: velocity("vx"), Turn: velocity("wz")}
	if err := d.Validate(); err != nil {
		return d, fmt.Errorf("the log makes no robot that can be simulated: %w", err)
	}
	return d, nil
}
