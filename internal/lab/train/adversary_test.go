package train

import (
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

func TestAdversaryFindsAWorseWorldThanChanceDoes(t *testing.T) {
	ranges, policy := DefaultRanges(), toy.Policy{Clearance: 0.7, Kp: 0.5, Speed: 1}
	world := worstWorld(ranges, newRandom(1), policy)
	found := toyBatch{ranges, []toy.World{world}, 200, 1}.mean(policy)
	if drawn := draw(ranges, newRandom(2), 100, 20).worst(0.1)(policy); found >= drawn || world.Delay != 3 {
		t.Errorf("%v returns %g, and the worst tenth of random worlds %g", world, found, drawn)
	}
}

func TestAdversarialPolicyDoesBetterInItsWorstCorner(t *testing.T) {
	extremes := toyBatch{task: Ranges{}, episodes: 200}
	for _, x := range corners(DefaultRanges().sizes().dimensions) {
		extremes.worlds = append(extremes.worlds, DefaultRanges().at(x))
	}
	worst := extremes.worst(0)
	if adversarial, average := worst(trained(t, Adversarial, 2).Policy), worst(trained(t, Randomize, 2).Policy); adversarial <= average {
		t.Errorf("it returns %g, and one trained for the mean %g", adversarial, average)
	}
}
