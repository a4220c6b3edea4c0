package stress

import (
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

func base() warehouse.Identified {
	return warehouse.Identified{
		Rate:    20,
		Forward: warehouse.Velocity{Response: response.Response{Gain: 1, Delay: 0.04, TimeConstant: 0.03, Slew: 1.5}},
		Turn:    warehouse.Velocity{Response: response.Response{Gain: 1, Delay: 0.04, TimeConstant: 0.05}},
	}
}

func TestDriveHoldsAsItIsAndBreaksWhereItCannotStopOrTurn(t *testing.T) {
	subject := driven(warehouse.Tight())
	for _, sweep := range subject.Sweeps {
		points, err := Run(subject, []Sweep{sweep}, 2)
		if err != nil {
			t.Fatal(err)
		}
		breaks := slices.ContainsFunc(points, func(p Point) bool { return p.Goals.Count == 0 })
		if harmless := sweep.Parameter == "slew" || sweep.Parameter == "sensor_noise"; points[0].Goals.Count != 2 || breaks == harmless {
			t.Errorf("got %+v", points)
		}
	}
}

var errTooFast = errors.New("too fast")

// fragile fails above a speed.
type fragile struct {
	warehouse.Follower
	limit float64
}

func (f fragile) Command(o warehouse.Observation) (r2.Vec, error) {
	if o.Forward > f.limit {
		return r2.Vec{}, errTooFast
	}
	return f.Follower.Command(o)
}

func TestPolicysErrorsAreNamedAndCutARowShort(t *testing.T) {
	sweeps := []Sweep{{"gain", []float64{1, 1.5, 0.9}}}
	points, err := Run(driven(fragile{warehouse.Tight(), 1.6}), sweeps, 5)
	if err != nil {
		t.Fatal(err)
	}
	if p := points[1]; p.Goals.Of != mostFailures || len(p.Errors) != mostFailures || p.Errors[2] != (Error{2, false, "too fast"}) || points[2].Goals.Count != 5 {
		t.Errorf("got %+v", points)
	}
	if _, err := Run(driven(fragile{warehouse.Tight(), 0}), sweeps, 5); !errors.Is(err, errTooFast) {
		t.Errorf("a policy that never works gives %v", err)
	}
}

func driven(policy warehouse.Policy) Subject {
	return Drive(base(), func(r warehouse.Identified) sim.Trial { return r.Robot(0).Trial(policy) })
}
