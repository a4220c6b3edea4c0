package train

import (
	"math"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

type toyBatch = batch[sim.World, sim.Policy]

func TestValueAtRiskAveragesTheWorstWorlds(t *testing.T) {
	stuck := sim.World{Drag: 1}
	b := toyBatch{task: Ranges{}, worlds: []sim.World{sim.Nominal(), stuck, sim.Nominal(), sim.Nominal()}, episodes: 5}
	policy := sim.Tight()
	if got := b.worst(0)(policy); got != failureReturn {
		t.Errorf("the worst world returns %g", got)
	}
	if got := b.worst(0.5)(policy); got < -20 || got > -15 {
		t.Errorf("the worse half returns %g, want the mean of a failure and about 65", got)
	}
	if all, mean := b.worst(1)(policy), b.mean(policy); math.Abs(all-mean) > 1e-9 {
		t.Errorf("all worlds return %g, and their mean is %g", all, mean)
	}
}

func TestCautionHasAPriceWhereItIsNotNeeded(t *testing.T) {
	safe, risky := draw(exactly(sim.Nominal()), newRandom(1), 100, 1), draw(exactly(sim.Floor()), newRandom(1), 100, 1)
	if safe.mean(sim.Tight()) <= safe.mean(sim.Cautious()) || risky.mean(sim.Tight()) >= risky.mean(sim.Cautious()) {
		t.Error("tight should return more on nominal, and cautious on the floor")
	}
}
