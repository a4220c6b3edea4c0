package identify

import (
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func TestParkedTimeGivesTheNoiseAndLeavesTheFit(t *testing.T) {
	parksAfter200 := func(k int) float64 {
		if k > 200 {
			return 0
		}
		return jumping(4)(k)
	}
	a := identified(t, driven(response{0.5, 0.4, 1}, 0.25, 0.02, 2000, parksAfter200)).Axes["vx"]
	if a.StandStillNoise == nil || !near(*a.StandStillNoise, 0.02, 0.001) || a.Samples > 220 {
		t.Errorf("got %+v", a)
	}
	if a := identified(t, excited(t, sim.Floor(), 1)).Axes["vx"]; a.StandStillNoise != nil {
		t.Errorf("a robot that never stopped has a stand-still noise of %g", *a.StandStillNoise)
	}
}

func TestHeldOutErrorShowsARobotThatChangedLate(t *testing.T) {
	log := driven(response{0.9, 0.1, 1}, 0.05, 0.001, 1000, jumping(20))
	steady := identified(t, log).Axes["vx"].HeldOut
	for _, s := range log.Runs[0].Samples[701:] {
		s.Values[0] /= 2
	}
	changed := identified(t, log).Axes["vx"].HeldOut
	if steady.Steps != 20 || steady.ManyStep > 0.002 || steady.Unchanged < 0.3 {
		t.Errorf("steady: %+v", steady)
	}
	if changed.ManyStep < 0.15 || changed.ManyStep < 4*changed.OneStep {
		t.Errorf("changed: %+v", changed)
	}
}
