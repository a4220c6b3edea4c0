package toy

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func TestLookaheadSavesARecklessPolicyAndHandsBack(t *testing.T) {
	for delay := range 4 {
		trial := setup{World: Floor(), Policy: Policy{Speed: 1}}
		trial.World.Delay = delay
		alone := sim.Summarize(run(t, trial, 200))
		trial.Lookahead = lookaheadOf(trial.World)
		guarded := sim.Summarize(run(t, trial, 200))
		if alone.Crashes < 100 || guarded.Goals < 195 {
			t.Errorf("delay %d: alone %+v, guarded %+v", delay, alone, guarded)
		}
		if share := float64(guarded.GuardedSteps) / 200 / guarded.MeanSteps; share > 0.25 {
			t.Errorf("delay %d: the look-ahead drove %.0f%% of the time", delay, 100*share)
		}
	}
}

func TestLookaheadIsOnlyAsGoodAsItsModel(t *testing.T) {
	trial := setup{World: Floor(), Policy: Tight(), Lookahead: lookaheadOf(Nominal())}
	trial.World.Delay = 3
	if got := sim.Summarize(run(t, trial, 200)); got.Crashes < 20 {
		t.Errorf("a model with no delay guarded a robot with three steps of it: %+v", got)
	}
}

func TestLookaheadSeesTheWalls(t *testing.T) {
	robot := NewRobot(Nominal(), 1)
	robot.position = r2.Vec{Y: 1.7}
	lookahead := lookaheadOf(Nominal())
	if lookahead.safe(robot, r2.Vec{Y: 1}) || !lookahead.safe(robot, r2.Vec{X: 1}) {
		t.Error("driving at the wall should be unsafe, and along it safe")
	}
}

func TestLookaheadKeepsTheSpeedLimit(t *testing.T) {
	world := World{Thrust: 2.5, Drag: 3.5, Delay: 1}
	trial := setup{World: world, Policy: Tight(), Lookahead: lookaheadOf(world)}
	trial.Lookahead.MaxSpeed = 0.4
	for _, episode := range run(t, trial, 20) {
		for _, s := range episode.Samples {
			if speed := fastestAxis(r2.Vec{X: s.Values[0], Y: s.Values[1]}); speed > 0.4+1e-9 || episode.Outcome != sim.Goal {
				t.Fatalf("%g m/s, and then %v", speed, episode.Outcome)
			}
		}
	}
}

func TestClearLookaheadDoesNotUndoAnAlarm(t *testing.T) {
	model := speedTrap()
	fitted.Open(model).Gaussian.Mean[0] = 10 // alarms at the first reading
	guarded := run(t, setup{World: Floor(), Policy: Tight(), Model: model, Lookahead: lookaheadOf(Floor())}, 10)
	cautious := run(t, setup{World: Floor(), Policy: Cautious()}, 10)
	for i := range cautious {
		if diff := cmp.Diff(cautious[i].Samples, guarded[i].Samples, exported); diff != "" {
			t.Errorf("the cautious policy did not drive throughout:\n%s", diff)
		}
	}
}

func lookaheadOf(model World) *Lookahead {
	return &Lookahead{Model: model, Horizon: 0.5, Margin: 0.1, MaxSpeed: 1}
}
