//go:build mujoco

package mujoco

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/robot/governor"
	"github.com/ood-monitor/ood_monitor/ood"
)

// governedStop raises an alarm of the forward speed at full speed, lets a governor that reads
// the given signals see one more stop, and returns how far the next one takes.
func governedStop(t *testing.T, name string, day int, signals [2]int) float64 {
	world, err := LoadWorld(name)
	if err != nil {
		t.Fatal(err)
	}
	robot, err := New(1, Change{World: world, From: 2, To: 2})
	if err != nil {
		t.Fatal(err)
	}
	g, err := governor.New(governor.DefaultConfig(), ood.Info{}, [2]string{"vx"})
	if err != nil {
		t.Fatal(err)
	}
	robot.Start(day)
	limit, steps := math.Inf(1), 0
	status := ood.Status{Cause: ood.Cause{Signal: "vx"}}
	drive := func(wanted, seconds float64, state ood.State) (distance float64) {
		for range int(seconds * robot.Rate()) {
			command, from := min(wanted, limit), robot.Pose().Position
			robot.Step(r2.Vec{X: command})
			steps++
			distance += r2.Norm(r2.Sub(robot.Pose().Position, from))
			values := robot.Read()
			reading := governor.Reading{Time: float64(steps) / robot.Rate(), Command: command}
			reading.Speeds = [2]float64{values[signals[0]], values[signals[1]]}
			status.State = state
			if decided := g.Step(reading, &status); decided.Reason == governor.Governing {
				limit = decided.Speed
			} else if state == ood.StateAlarm {
				limit = warehouse.CautiousSpeed
			}
		}
		return distance
	}
	drive(1.5, 3, ood.StateNormal)
	drive(1.5, 3, ood.StateAlarm)
	drive(0, 2, ood.StateAlarm)
	drive(1.5, 3, ood.StateAlarm)
	return drive(0, 2, ood.StateAlarm)
}

// docs/governor.md gives these figures.
func TestTheGovernedRobotStopsWithinTheDistanceWhicheverSensorSeesSlip(t *testing.T) {
	var distances []float64
	for _, world := range WorldNames() {
		for day := range 3 {
			distances = append(distances, governedStop(t, world, day, [2]int{Ground, Forward}))
		}
	}
	distances = append(distances, governedStop(t, "wet_floor", 0, [2]int{Forward, Ground}))
	t.Logf("%.2f m", distances)
	if slices.Min(distances) < 0.37 || slices.Max(distances) > 0.44 {
		t.Fail()
	}
}
