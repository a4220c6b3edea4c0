package toy

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func TestCommandActsAfterTheDelay(t *testing.T) {
	for _, delay := range []int{0, 1, MaxDelay} {
		robot := NewRobot(World{Thrust: 2, Drag: 3, Delay: delay}, 1)
		for range delay {
			if robot.Step(r2.Vec{X: 1, Y: -0.5}); robot.Observe().Velocity != (r2.Vec{}) {
				t.Fatalf("delay %d: the robot moved in step %d", delay, robot.steps)
			}
		}
		for _, want := range []float64{0.5, 0.625, 0.65625} {
			if robot.Step(r2.Vec{X: 1, Y: -0.5}); robot.Observe().Velocity != (r2.Vec{X: want, Y: -want / 2}) {
				t.Errorf("delay %d, step %d: velocity %v, want vx %g", delay, robot.steps, robot.Observe().Velocity, want)
			}
		}
	}
}

func TestWildCommandsAreLimited(t *testing.T) {
	for command, want := range map[float64]float64{7: 0.5, math.Inf(-1): -0.5, math.NaN(): 0} {
		robot := NewRobot(World{Thrust: 2, Drag: 3}, 1)
		if robot.Step(r2.Vec{X: command}); robot.Observe().Velocity.X != want {
			t.Errorf("command %g gives %g, want %g", command, robot.Observe().Velocity.X, want)
		}
	}
}

func TestNoisesHaveTheWorldsDeviations(t *testing.T) {
	robot := NewRobot(World{Thrust: 2, Drag: 4, SensorNoise: 0.05, ProcessNoise: 0.03}, 1)
	var process, sensor []float64
	for range 20000 {
		robot.Step(r2.Vec{}) // a drag of 4 forgets the last velocity in one step
		process = append(process, robot.velocity.Y)
		sensor = append(sensor, robot.reading.Y-robot.velocity.Y)
	}
	if p, s := stat.StdDev(process, nil), stat.StdDev(sensor, nil); math.Abs(p-0.03) > 0.001 || math.Abs(s-0.05) > 0.001 {
		t.Errorf("process noise %g and sensor noise %g", p, s)
	}
}

func TestNoiseDoesNotDependOnTheCommandsOrOnEarlierEpisodes(t *testing.T) {
	fresh, used := NewRobot(Floor(), 5), NewRobot(Floor(), 5)
	drive(used, Cautious())
	fresh.Start(3)
	used.Start(3)
	if fresh.Observe() != used.Observe() {
		t.Fatalf("the starts differ: %v and %v", fresh.Observe(), used.Observe())
	}
	for range 50 {
		fresh.Step(r2.Vec{X: 1})
		used.Step(r2.Vec{X: -1})
		if fresh.reading.Y != used.reading.Y {
			t.Fatalf("step %d: vy reads %g and %g", fresh.steps, fresh.reading.Y, used.reading.Y)
		}
	}
}

func TestSeedsAndEpisodesShareNoStart(t *testing.T) {
	starts := map[float64]bool{}
	for seed := range uint64(30) {
		robot := NewRobot(Nominal(), seed)
		for episode := range 30 {
			robot.Start(episode)
			starts[robot.position.Y] = true
		}
	}
	if len(starts) != 900 {
		t.Errorf("900 episodes have %d starts", len(starts))
	}
}

func TestWorldChangesMidEpisodeWithCommandsUnderWay(t *testing.T) {
	robot := NewRobot(World{Thrust: 4, Drag: 4}, 1)
	robot.Step(r2.Vec{X: 1})
	robot.SetWorld(World{Thrust: 2, Drag: 4, Delay: 1})
	if robot.Step(r2.Vec{}); robot.reading.X != 0.5 {
		t.Errorf("vx is %g, want the earlier command at the new gain", robot.reading.X)
	}
}

func TestOutcomeFollowsThePlace(t *testing.T) {
	for place, want := range map[r2.Vec]sim.Outcome{
		{X: 2.49}: sim.Running, {X: 2.51}: sim.Crash, {X: 1, Y: -2.01}: sim.Crash, {X: 1, Y: 1.99}: sim.Running,
		{X: 5.59}: sim.Running, {X: 5.61}: sim.Goal,
	} {
		robot := NewRobot(Nominal(), 1)
		if robot.position = place; robot.Outcome() != want {
			t.Errorf("at %v: %v, want %v", place, robot.Outcome(), want)
		}
	}
	if robot := NewRobot(Nominal(), 1); drive(robot, Policy{}) != sim.Timeout || robot.steps != MaxSteps {
		t.Errorf("a parked robot ends in %v after %d steps", robot.Outcome(), robot.steps)
	}
}

func TestRobotDrivesBackToTheStartLine(t *testing.T) {
	robot := NewRobot(Floor(), 1)
	for range 50 {
		robot.HeadOut()
		out := drive(robot, Cautious())
		robot.HeadBack()
		if back := drive(robot, Cautious()); out != sim.Goal || back != sim.Goal || math.Abs(robot.position.X) > goalRadius {
			t.Fatalf("out: %v, back: %v, at %v", out, back, robot.position)
		}
	}
}

func TestWiderClearanceSwervesMore(t *testing.T) {
	tight, cautious := NewRobot(Nominal(), 1), NewRobot(Nominal(), 1)
	for episode := range 20 {
		tight.Start(episode)
		cautious.Start(episode)
		drive(tight, Tight())
		if drive(cautious, Cautious()); cautious.Swerve() <= tight.Swerve() {
			t.Errorf("episode %d: cautious swerves %g m and tight %g m", episode, cautious.Swerve(), tight.Swerve())
		}
	}
}

func TestAnEpisodeDoesNotAllocate(t *testing.T) {
	robot := NewRobot(Floor(), 1)
	if n := testing.AllocsPerRun(10, func() { robot.Start(1); drive(robot, Cautious()) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func BenchmarkEpisode(b *testing.B) {
	robot := NewRobot(Floor(), 1)
	for episode := 0; b.Loop(); episode++ {
		robot.Start(episode)
		drive(robot, Cautious())
	}
}

// drive lets a policy drive until the episode ends.
func drive(r *Robot, p Policy) sim.Outcome {
	for r.Outcome() == sim.Running {
		r.Step(p.Steer(r.Observe()))
	}
	return r.Outcome()
}
