package adapt

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/calibrate"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
)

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
	centre := toyResponse(middle(r.Gain), middle(r.Drag), delay)
	gap, err := seen.Gap(centre, toyResponse(world.Thrust, world.Drag, float64(world.Delay)), "vx", "vy")

	to := train.Around(world)
	moved := train.Ranges{
		Gain: towards(r.Gain, to.Gain), Drag: towards(r.Drag, to.Drag), Delay: towards(r.Delay, to.Delay),
		SensorNoise: towards(r.SensorNoise, to.SensorNoise), ProcessNoise: towards(r.ProcessNoise, to.ProcessNoise),
	}
	moved.Delay = train.Range{math.Round(moved.Delay[0]), math.Round(moved.Delay[1])}
	return moved, gap, err
}

// toyResponse is the toy's, but for a drag so high that it overshoots in one step.
func toyResponse(thrust, drag, delay float64) response.Response {
	const leastKept = 1e-9
	return response.Response{Gain: thrust / drag, Delay: delay * toy.Period,
		TimeConstant: -toy.Period / math.Log(max(leastKept, 1-toy.Period*drag))}
}
