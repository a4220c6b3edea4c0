package adapt

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/calibrate"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
	"github.com/ood-monitor/ood_monitor/ood"
)

// ToyTarget is the toy robot in a world that stands for the real one.
func ToyTarget(world sim.World) Target[sim.Policy] {
	return func(policy sim.Policy, seed uint64, episodes int, record bool) (ood.Log, int, error) {
		driven, err := sim.Trial{World: world, Policy: policy, Seed: seed, Record: record}.Run(episodes)
		return sim.Log(driven), sim.Summarize(driven).Goals, err
	}
}

// UpdateToy is the Update of the toy's ranges.
func UpdateToy(r train.Ranges, seen identify.Result) (train.Ranges, float64, error) {
	world, err := calibrate.Toy(seen)
	if err != nil {
		return r, 0, err
	}
	middle := func(r train.Range) float64 { return (r[0] + r[1]) / 2 }
	// The toy's delays are whole steps, so the centre's is the middle one, or the
	// nearer of the middle two.
	delay := max(math.Floor(middle(r.Delay)), min(math.Ceil(middle(r.Delay)), float64(world.Delay)))
	gap, err := seen.Gap(response(middle(r.Gain), middle(r.Drag), delay), response(world.Thrust, world.Drag, float64(world.Delay)), sim.Features()...)

	to := train.Around(world)
	moved := train.Ranges{
		Gain: towards(r.Gain, to.Gain), Drag: towards(r.Drag, to.Drag), Delay: towards(r.Delay, to.Delay),
		SensorNoise: towards(r.SensorNoise, to.SensorNoise), ProcessNoise: towards(r.ProcessNoise, to.ProcessNoise),
	}
	moved.Delay = train.Range{math.Round(moved.Delay[0]), math.Round(moved.Delay[1])}
	return moved, gap, err
}

// response is the toy's, but for a drag so high that it overshoots in one step.
func response(thrust, drag, delay float64) ood.Response {
	const leastKept = 1e-9
	return ood.Response{Gain: thrust / drag, Delay: delay * sim.Period, TimeConstant: -sim.Period / math.Log(max(leastKept, 1-sim.Period*drag))}
}
