//go:build mujoco

package mujoco

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/ood"
)

func robotIn(t *testing.T, name string, substeps int) *Robot {
	t.Helper()
	world, err := LoadWorld(name)
	if err != nil {
		t.Fatal(err)
	}
	r, err := newRobot(1, Change{World: world}, substeps)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// hold returns the mean reading while a command is held.
func hold(r *Robot, command r2.Vec, seconds float64) (mean [signals]float64) {
	for range int(seconds * rate) {
		r.Step(command)
		for i, value := range r.Read() {
			mean[i] += value / (seconds * rate)
		}
	}
	return mean
}

// cruise returns the mean reading once a command has taken full effect.
func cruise(r *Robot, command r2.Vec) [signals]float64 {
	hold(r, command, 4)
	return hold(r, command, 2)
}

func stoppingDistance(r *Robot) float64 {
	cruise(r, r2.Vec{X: 1.5})
	return hold(r, r2.Vec{}, 3)[Ground] * 3
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.3f, want %.3f ± %g", what, got, want, tolerance)
	}
}

func TestAHealthyRobotsSensorsAgreeWithItsCommandAndItsPose(t *testing.T) {
	r := robotIn(t, "nominal", substeps)
	speeding := hold(r, r2.Vec{X: 1}, 1)
	near(t, "the mean acceleration", speeding[Accel], 1, 0.1)
	near(t, "the distance", r.Pose().Position.X, speeding[Ground], 0.02)
	circling := cruise(r, r2.Vec{X: 1, Y: 0.4})
	for signal, want := range map[int]float64{Forward: 1, Ground: 1, Turn: 0.4, Gyro: 0.4} {
		near(t, r.Signals()[signal].Name, circling[signal], want, 0.02)
	}
	near(t, "the heading", r.Pose().Heading, 0.4*6, 0.15)
}

// docs/simulator.md gives these figures.
func TestStoppingDistancesHardlyDependOnTheStep(t *testing.T) {
	for name, want := range map[string]float64{
		"nominal": 0.76, "load": 1.37, "wet_floor": 1.47, "brake": 0.76, "weak_motor": 0.92, "delay": 1.14, "worn_tyre": 0.75,
	} {
		near(t, name, stoppingDistance(robotIn(t, name, substeps)), want, 0.02)
		near(t, name+" at a fifth of the step", stoppingDistance(robotIn(t, name, 5*substeps)), want, 0.04)
	}
}

func TestOnAWetFloorOnlyTheGroundSpeedShowsTheSlide(t *testing.T) {
	r := robotIn(t, "wet_floor", substeps)
	cruise(r, r2.Vec{X: 1.5})
	hold(r, r2.Vec{}, 1.3)
	if reading := r.Read(); math.Abs(reading[Forward]) > 0.05 || reading[Ground] < 0.4 {
		t.Errorf("the wheels say %.2f m/s, and the ground %.2f", reading[Forward], reading[Ground])
	}
}

func TestTheSpeedLoopsHideABrakeAWeakMotorAndAWornTyreFromTheOdometry(t *testing.T) {
	straight := r2.Vec{X: 1}
	healthy := cruise(robotIn(t, "nominal", substeps), straight)
	for _, c := range []struct {
		world  string
		signal int
		more   float64
	}{
		{"brake", CurrentLeft, 0.6 / torqueConstant},
		{"weak_motor", CurrentLeft, healthy[CurrentLeft] * 0.4 / 0.6},
		{"worn_tyre", Gyro, 0.03 / track},
	} {
		changed := cruise(robotIn(t, c.world, substeps), straight)
		near(t, c.world+": vx", changed[Forward], 1, 0.01)
		near(t, c.world+": wz", changed[Turn], 0, 0.01)
		near(t, c.world+": the sign of it", changed[c.signal]-healthy[c.signal], c.more, 0.15*c.more)
	}
}

func TestAnEpisodeIsTheSameUpToItsChangeAndAnotherDayDiffers(t *testing.T) {
	commands := slices.Repeat([]r2.Vec{{X: 1, Y: 0.2}}, 4*rate)
	healthy := robotIn(t, "nominal", substeps)
	changing, err := New(1, Change{World{Load: 30, Brake: 1}, 1, 3})
	if err != nil {
		t.Fatal(err)
	}
	replay := func(r *Robot, episode int) []ood.Sample {
		driver := sim.Scripted(func(_, step int) r2.Vec { return commands[step] })
		trial := sim.Trial{Robot: warehouse.NewRobot(r), Driver: driver, OpenSteps: len(commands) - 1, Record: true}
		e, _ := trial.Episode(episode) // only a monitor gives an error
		return e.Samples
	}
	common := func(a, b []ood.Sample) (steps int) {
		for steps < len(a) && slices.Equal(a[steps].Values, b[steps].Values) {
			steps++
		}
		return steps
	}
	for episode := range 3 {
		steps := common(replay(healthy, episode), replay(changing, episode))
		near(t, "the first difference", float64(steps)/rate, changing.Onset(), 2.0/rate)
	}
	if healthy.Start(0); healthy.day == changing.day {
		t.Error("two days are alike")
	}
}

func TestWildCommandsAreLimited(t *testing.T) {
	r := robotIn(t, "nominal", substeps)
	near(t, "the speed for infinity", cruise(r, r2.Vec{X: math.Inf(1)})[Forward], topSpeed, 0.01)
	near(t, "the speed for NaN", cruise(r, r2.Vec{X: math.NaN(), Y: math.NaN()})[Forward], 0, 0.01)
}

func TestADivergedEngineReadsNaNUntilTheNextStart(t *testing.T) {
	r := robotIn(t, "nominal", substeps)
	r.engine.step([2]float64{1e300, 0}, &r.state)
	if r.Step(r2.Vec{}); !math.IsNaN(r.Read()[Forward]) || !math.IsNaN(r.Pose().Position.X) {
		t.Errorf("it reads %v at %v", r.Read(), r.Pose())
	}
	r.Start(0)
	near(t, "the speed after a start", r.Read()[Forward], 0, 0.01)
}

func TestTheCautiousPolicySurvivesEveryWorld(t *testing.T) {
	for _, name := range WorldNames() {
		e, err := warehouse.NewRobot(robotIn(t, name, substeps)).Trial(warehouse.Cautious()).Episode(0)
		if err != nil || e.Outcome != sim.Goal {
			t.Errorf("%s: %v, %v", name, e.Outcome, err)
		}
	}
}
