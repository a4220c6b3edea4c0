package toy

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func TestGoalsOutOf200HoldForEverySeed(t *testing.T) {
	for _, c := range []struct {
		name      string
		trial     setup
		low, high int
	}{
		{"tight on nominal", setup{World: Nominal(), Policy: Tight()}, 198, 200},
		{"tight on the floor", setup{World: Floor(), Policy: Tight()}, 100, 165},
		{"cautious on the floor", setup{World: Floor(), Policy: Cautious()}, 195, 200},
	} {
		for c.trial.Seed = range uint64(100) {
			if goals := sim.Summarize(run(t, c.trial, 200)).Goals; goals < c.low || goals > c.high {
				t.Errorf("%s, seed %d: %d goals", c.name, c.trial.Seed, goals)
			}
		}
	}
}

func TestPolicyTurnsOnlyWithinItsClearance(t *testing.T) {
	at := func(gap float64, clockwise bool) r2.Vec {
		return Tight().Steer(Observation{Position: r2.Vec{X: pillarX - contact - gap}, Target: r2.Vec{X: goalX},
			Clockwise: clockwise})
	}
	if got := at(0.31, true); got != (r2.Vec{X: 1}) {
		t.Errorf("outside the clearance: %v", got)
	}
	if left, right := at(0.05, true), at(0.05, false); left.Y < 0.9 || right.Y > -0.9 || left.X > 0 {
		t.Errorf("near contact: %v one way round and %v the other", left, right)
	}
}

func TestFeedbackPushesAgainstAShortfall(t *testing.T) {
	policy := Policy{Kp: 1, Speed: 0.5}
	got := policy.Steer(Observation{Velocity: r2.Vec{X: 0.5*topSpeed - 0.1, Y: 0.2}, Target: r2.Vec{X: goalX}})
	if math.Abs(got.X-0.6) > 1e-12 || math.Abs(got.Y+0.2) > 1e-12 {
		t.Errorf("got %v, want (0.6, -0.2)", got)
	}
}
