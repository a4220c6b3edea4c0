//go:build mujoco

package guard

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/robot/governor"
	"github.com/ood-monitor/ood_monitor/ood"
)

// governedStop raises an alarm of the forward speed at full speed, lets a governor that reads
// the given features see one more stop, and returns how far the next one takes.
func governedStop(t *testing.T, name string, day int, features [2]int) float64 {
	world, err := mujoco.LoadWorld(name)
	must(t, err)
	robot, err := mujoco.New(1, mujoco.Change{World: world, From: 2, To: 2})
	must(t, err)
	g, err := governor.New(governor.DefaultConfig(), ood.Info{}, [2]string{"vx"})
	must(t, err)
	robot.Start(day)
	limit, steps := math.Inf(1), 0
	status := ood.Status{Culprit: "vx"}
	drive := func(wanted, seconds float64, state ood.State) (distance float64) {
		for range int(seconds * robot.Rate()) {
			command, from := min(wanted, limit), robot.Pose().Position
			robot.Step(r2.Vec{X: command})
			steps++
			distance += r2.Norm(r2.Sub(robot.Pose().Position, from))
			values := robot.Read()
			reading := governor.Reading{Time: float64(steps) / robot.Rate(), Command: command}
			reading.Speeds = [2]float64{values[features[0]], values[features[1]]}
			status.State = state
			if decided := g.Step(reading, &status); decided.Reason == governor.Governing {
				limit = decided.Speed
			} else if state == ood.StateAlarm {
				limit = ladderConfig().Limits.LinearSpeed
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
	for _, world := range mujoco.WorldNames() {
		for day := range 3 {
			distances = append(distances, governedStop(t, world, day, [2]int{mujoco.Ground, mujoco.Forward}))
		}
	}
	distances = append(distances, governedStop(t, "wet_floor", 0, [2]int{mujoco.Forward, mujoco.Ground}))
	t.Logf("%.2f m", distances)
	if slices.Min(distances) < 0.37 || slices.Max(distances) > 0.44 {
		t.Fail()
	}
}
