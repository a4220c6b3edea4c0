// Package toy is the toy robot: a point that slides down a corridor, round a
// pillar, to a goal. Per axis, with a command a in [-1, 1] that acts Delay steps
// late,
//
//	v' = v + Period (Thrust a - Drag v) + N(0, ProcessNoise)
//	reading = v + N(0, SensorNoise)
//
// The start and the noise of an episode depend only on the seed and the
// episode's number, so policies, worlds and monitors are compared on the same
// random numbers.
package toy

import (
	"errors"
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
)

// Period is the length of a step, in seconds.
const Period = 0.25

// MaxDelay is the longest delay, in steps. At 4 s it is far beyond what any
// policy survives.
const MaxDelay = 16

// Limits of a world.
const (
	// maxDrag is where the update stops being stable: |1 - Period Drag| = 1.
	maxDrag = 2 / Period
	// maxThrust and maxNoise only keep velocities finite and catch a wrong unit.
	maxThrust = 100
	maxNoise  = 10
)

// World is how the robot responds to its commands. Noises are standard
// deviations in m/s.
type World struct {
	// Thrust is the acceleration, in m/s², that a command of 1 gives at rest. Files
	// and flags call it gain.
	Thrust       float64 `json:"gain"`
	Drag         float64 `json:"drag"`
	Delay        int     `json:"delay"`
	SensorNoise  float64 `json:"sensor_noise"`
	ProcessNoise float64 `json:"process_noise"`
}

// SteadyGain is the velocity that a command of 1 ends in, as response.Response.Gain is.
func (w World) SteadyGain() float64 { return w.Thrust / w.Drag }

// Nominal is the world that the policies were designed for.
func Nominal() World {
	return World{Thrust: 2.5, Drag: 3.5, SensorNoise: 0.02, ProcessNoise: 0.01}
}

// Floor is the world that stands for the real robot: a little weaker, one step
// late and noisier.
func Floor() World {
	return World{Thrust: 2.2, Drag: 3.4, Delay: 1, SensorNoise: 0.05, ProcessNoise: 0.03}
}

func builtinWorlds() []yamlfile.Builtin[worldFile] {
	return []yamlfile.Builtin[worldFile]{
		{Name: "nominal", Content: Nominal().file()},
		{Name: "mild_gain", Content: World{2.25, 3.5, 0, 0.02, 0.01}.file()},
		{Name: "floor", Content: Floor().file()},
		{Name: "noisy_sensor", Content: World{2.5, 3.5, 0, 0.08, 0.01}.file()},
		{Name: "drifted_floor", Content: World{1.8, 3.9, 2, 0.05, 0.03}.file()},
		{Name: "severe", Content: World{1.8, 3.9, 2, 0.08, 0.05}.file()},
	}
}

// WorldNames lists the built-in worlds, nominal first.
func WorldNames() []string { return yamlfile.Names(builtinWorlds()) }

// Validate names every parameter that is out of range.
func (w World) Validate() error {
	var drag error
	if !(w.Drag > 0 && w.Drag < maxDrag) {
		drag = fmt.Errorf("drag is %g, but the robot is stable only above 0 and below %g", w.Drag, maxDrag)
	}
	return errors.Join(
		yamlfile.Within("gain", w.Thrust, 0, maxThrust),
		drag,
		yamlfile.Within("delay", float64(w.Delay), 0, MaxDelay),
		yamlfile.Within("sensor_noise", w.SensorNoise, 0, maxNoise),
		yamlfile.Within("process_noise", w.ProcessNoise, 0, maxNoise),
	)
}

// String gives the parameters in one line.
func (w World) String() string {
	return fmt.Sprintf("gain %.3g, drag %.3g, delay %d, sensor noise %.2g, process noise %.2g",
		w.Thrust, w.Drag, w.Delay, w.SensorNoise, w.ProcessNoise)
}
