package guard

import (
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/msgs"
	"github.com/ood-monitor/ood_monitor/ood"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// slowModel alarms at a vx above 0.8.
func slowModel() *ood.Gaussian {
	return &ood.Gaussian{Features: []string{"vx"}, Rate: 50, Samples: 1000, Threshold: 3, Window: 5, Count: 3, Mean: []float64{0.5}, Covariance: []float64{0.01}}
}

func TestAGuardPassesWhatTheMuxNodeDoesWithTheWarehousesSettings(t *testing.T) {
	g := New(Config{Model: slowModel()})
	must(t, g.Start(ood.Log{Features: []string{"wz", "vx"}}, 50))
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
		got, status := g.Pass(ood.Sample{Time: float64(k) / 50, Values: []float64{0, vx}, Command: []float64{0, 0}}, asked)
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
	for want, start := range map[string]error{
		"watches vx":   New(Config{Model: slowModel()}).Start(ood.Log{Features: []string{"wz"}}, 50),
		"at 50 Hz":     New(Config{Model: slowModel()}).Start(ood.Log{Features: []string{"vx"}}, 4),
		"reads ground": New(Config{Model: slowModel(), GroundSpeed: "ground"}).Start(ood.Log{Features: []string{"vx"}}, 50),
	} {
		if start == nil || !strings.Contains(start.Error(), want) {
			t.Errorf("want %q, got %v", want, start)
		}
	}
}
