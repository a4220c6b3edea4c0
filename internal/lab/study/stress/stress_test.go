package stress

import (
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// speedTrap alarms at the first reading of vx beyond a limit.
func speedTrap(limit float64) ood.Model {
	model := modeltest.Unit(1/toy.Period, 1, 1, "vx")
	fitted.Open(model).Threshold = limit
	return model
}

func tight(world toy.World, model ood.Model) Subject {
	return Toy(world, func(w toy.World) sim.Trial {
		trial := toy.NewRobot(w, 0).Trial(toy.Tight(), nil)
		trial.Model = model
		return trial
	})
}

func TestVerdictsTellTheCasesApart(t *testing.T) {
	for _, c := range []struct {
		limit, delay float64
		want         string
	}{
		{9, 0, ""}, {9, 2, "fails unnoticed"},
		{0.1, 0, "alarms for nothing"}, {0.1, 2, "saved by the alarm"}, {0.1, 6, "fails despite the alarm"},
	} {
		trial := tight(toy.Nominal(), speedTrap(c.limit))
		points, err := Run(trial, []Sweep{{"delay", []float64{c.delay}}}, 100)
		if err != nil {
			t.Fatal(err)
		}
		p, m := points[0], points[0].Monitor
		if m.Verdict != c.want {
			t.Errorf("%+v: got %+v", c, m)
		}
		if m.InTime.Count+m.TooLate.Count+m.Unnoticed.Count != 100-p.Goals.Count || m.InTime.Count+m.TooLate.Count+m.Needless.Count != m.Alarms.Count {
			t.Errorf("%+v: %d goals alone do not add up with %+v", c, p.Goals.Count, m)
		}
	}
}

func TestEverySweepBreaksTheTightPolicySomewhereButOnSensorNoise(t *testing.T) {
	trial := tight(toy.Nominal(), ood.Model{})
	for _, sweep := range trial.Sweeps {
		points, err := Run(trial, []Sweep{sweep}, 100)
		if err != nil {
			t.Fatal(err)
		}
		holds := slices.ContainsFunc(points, func(p Point) bool { return p.Goals.Count == 100 && p.Monitor == nil })
		breaks := slices.ContainsFunc(points, func(p Point) bool { return p.Goals.Interval.High < 1 })
		// With no feedback the policy never looks at the sensor.
		if !holds || breaks == (sweep.Parameter == "sensor_noise") {
			t.Errorf("got %+v", points)
		}
	}
}

func TestSweepsLeaveOutUnstableWorlds(t *testing.T) {
	if got := tight(toy.World{Thrust: 2, Drag: 6}, ood.Model{}).Sweeps[1]; slices.Max(got.Values) != 6.6 {
		t.Errorf("got %v", got)
	}
}

func TestImpossibleValuesAreNamed(t *testing.T) {
	for want, sweep := range map[string]Sweep{
		"whole number": {"delay", []float64{0.5}}, "drag is 9": {"drag", []float64{3, 9}}, "mass": {"mass", []float64{1}},
	} {
		if _, err := Run(tight(toy.Nominal(), ood.Model{}), []Sweep{sweep}, 1); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
