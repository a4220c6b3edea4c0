package adapt

import (
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/ood"
)

func base() warehouse.Identified {
	return warehouse.Identified{
		Rate:    5,
		Forward: warehouse.Velocity{Noise: 0.01, Response: response.Response{Gain: 1, TimeConstant: 0.1, Slew: 1.5}},
		Turn:    warehouse.Velocity{Noise: 0.01, Response: response.Response{Gain: 1, TimeConstant: 0.1}},
	}
}

func target(robot warehouse.Identified) Target[warehouse.Follower] {
	return func(policy warehouse.Follower, seed uint64) (sim.Trial, error) {
		return robot.Robot(seed).Trial(policy), nil
	}
}

func record(trial sim.Trial) ood.Log {
	trial.Record = true
	episodes, _ := trial.Run(1) // only a monitor gives an error
	return trial.Log(episodes)
}

func holds(r train.Range, x float64) bool { return r[0] <= x && x <= r[1] }

func TestLoopFindsADriveThatStaticRangesMiss(t *testing.T) {
	laden := base()
	laden.Forward.Slew, laden.Forward.Brake, laden.Turn.Delay = 0.5, 0.6, 0.3
	loop := Loop[train.DriveRanges, warehouse.Identified, warehouse.Follower]{Update: UpdateDrive, Target: target(laden), Rounds: 5, RollOuts: 2, Episodes: 20}
	got, err := loop.Run(train.AroundDrive(base(), 1, 1.5))
	if err != nil {
		t.Fatal(err)
	}
	last := got.Rounds[len(got.Rounds)-1].Ranges
	if !got.Agreed || got.Static.Count > 2 || got.Adapted.Count < 19 || !holds(last.Forward.Brake, 0.6) || !holds(last.Turn.Delay, 0.3) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyWhatTheLogShowsOrRulesOutMoves(t *testing.T) {
	// This policy never asks for as much as the robot's limits.
	robot := base()
	robot.Forward.Slew = 50
	log := record(robot.Robot(1).Trial(warehouse.Cautious()))
	seen, err := identify.Identify(log, maxLag)
	if err != nil {
		t.Fatal(err)
	}
	right := train.AroundDrive(robot, 1, 1.5)
	if moved, gap, err := UpdateDrive(right, seen); err != nil || gap > Agreement || moved.Forward.Brake != right.Forward.Brake {
		t.Errorf("ranges that are right have a gap of %g, and became %v, %v", gap, moved, err)
	}
	wrong := right
	wrong.Forward.Slew = train.Range{0.2, 0.3}
	if moved, gap, err := UpdateDrive(wrong, seen); err != nil || gap < Agreement || moved.Forward.Slew[0] < 0.7 {
		t.Errorf("a limit that the log rules out has a gap of %g, and became %v, %v", gap, moved, err)
	}
}

func TestToysRangesReachATargetFarOutsideThem(t *testing.T) {
	world := toy.World{Thrust: 1.5, Drag: 2, Delay: 6, SensorNoise: 0.02, ProcessNoise: 0.01}
	log := record(toy.NewRobot(world, 0).Trial(toy.Tight(), nil).Excited(4, 200, 0))
	seen, err := identify.Identify(log, maxLag)
	if err != nil {
		t.Fatal(err)
	}
	ranges, gap := train.Around(toy.Nominal()), 0.0
	for round := range 4 {
		if ranges, gap, err = UpdateToy(ranges, seen); err != nil || round == 0 && gap < 1 {
			t.Fatalf("a gap of %g, %v", gap, err)
		}
	}
	if gap > Agreement || !holds(ranges.Delay, 6) || !holds(ranges.Drag, 2) || !holds(ranges.Gain, 1.5) {
		t.Errorf("a gap of %g at %v", gap, ranges)
	}
}
