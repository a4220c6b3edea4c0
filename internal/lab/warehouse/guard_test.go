package warehouse

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// slowModel alarms at a vx above 0.8.
func slowModel(rate float64, name string) ood.Model {
	model := modeltest.Unit(rate, 5, 3, name)
	gaussian := fitted.Open(model).Gaussian
	gaussian.Mean[0], gaussian.Covariance[0] = 0.5, 0.01
	return model
}

func TestAGuardPassesWhatTheMuxNodeDoesWithTheWarehousesSettings(t *testing.T) {
	model, g := slowModel(50, "vx"), new(Guard)
	monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
	if err := errors.Join(err, g.Start(model)); err != nil {
		t.Fatal(err)
	}
	bench := nodetest.New(t)
	bench.Start(mux.Program(), "--params-file", "../../../config/warehouse.yaml")
	commands := nodetest.Record[msgs.Twist](bench, "/cmd_vel")
	bench.Advance(time.Second)
	var passed []float64
	for k := range 500 {
		vx, asked := 0.5+0.001*float64(k%7), r2.Vec{X: float64(k / 60 % 3), Y: float64(k / 70 % 2)}
		if k > 150 {
			vx++
		}
		reading := ood.Sample{Time: float64(k) / 50, Values: []float64{vx}, Command: []float64{0}}
		status := monitor.Step(reading)
		got, _ := g.Pass(&reading, &status, asked)
		bench.Send("/ood_monitor/fallback", &msgs.Bool{Data: status.Fallback})
		bench.Send("/cmd_vel_policy", &msgs.Twist{Linear: msgs.Vector3{X: asked.X}, Angular: msgs.Vector3{Z: asked.Y}})
		bench.Advance(0)
		if want := commands.Last(); r2.Norm(r2.Sub(got, r2.Vec{X: want.Linear.X, Y: want.Angular.Z})) > 1e-6 {
			t.Fatalf("step %d: the guard passes %v, and the mux %v", k, got, want)
		}
		bench.Advance(20 * time.Millisecond)
		passed = append(passed, got.X)
	}
	if before, after := slices.Max(passed[:150]), slices.Max(passed[160:]); before != 2 || after != 0.2 {
		t.Errorf("up to %g m/s before the alarm, and %g after", before, after)
	}
}

func TestAModelOfAnotherRobotIsRefused(t *testing.T) {
	start := func(model ood.Model, groundSpeed string) error {
		robot := healthy().Robot(1)
		trial := robot.Trial(Tight())
		trial.Model, trial.Guard = model, &Guard{Robot: robot, GroundSpeed: groundSpeed}
		_, err := trial.Episode(0)
		return err
	}
	for want, start := range map[string]error{
		"watches vy":   start(slowModel(50, "vy"), ""),
		"at 4 Hz":      start(slowModel(4, "vx"), ""),
		"reads ground": start(slowModel(50, "vx"), "ground"),
	} {
		if start == nil || !strings.Contains(start.Error(), want) {
			t.Errorf("want %q, got %v", want, start)
		}
	}
}
