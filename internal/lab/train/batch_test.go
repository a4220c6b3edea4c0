package train

import (
	"math"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

type toyBatch = batch[toy.World, toy.Policy]

func TestValueAtRiskAveragesTheWorstWorlds(t *testing.T) {
	stuck := toy.World{Drag: 1}
	b := toyBatch{task: Ranges{}, worlds: []toy.World{toy.Nominal(), stuck, toy.Nominal(), toy.Nominal()}, episodes: 5}
	policy := toy.Tight()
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
	safe, risky := draw(exactly(toy.Nominal()), newRandom(1), 100, 1), draw(exactly(toy.Floor()), newRandom(1), 100, 1)
	if safe.mean(toy.Tight()) <= safe.mean(toy.Cautious()) || risky.mean(toy.Tight()) >= risky.mean(toy.Cautious()) {
		t.Error("tight should return more on nominal, and cautious on the floor")
	}
}
