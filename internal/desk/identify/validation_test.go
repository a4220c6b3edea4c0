package identify

import (
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

func TestParkedTimeGivesTheNoiseAndLeavesTheFit(t *testing.T) {
	parksAfter200 := func(k int, _ float64) float64 {
		if k > 200 {
			return 0
		}
		return jumping(4)(k, 0)
	}
	a := identified(t, stepwise(0.5, 0.4, 1, 4).noisy(0.02).drive(2000, parksAfter200)).Signals["vx"]
	if !near(a.StandStillNoise, 0.02, 0.001) || a.Samples > 220 {
		t.Error(show(t, a))
	}
	if a := identified(t, floor(1).drive(400, jumping(4))).Signals["vx"]; a.StandStillNoise != nil {
		t.Errorf("a robot that never stopped has a stand-still noise of %g", *a.StandStillNoise)
	}
}

func TestHeldOutErrorShowsARobotThatChangedLate(t *testing.T) {
	log := stepwise(0.9, 0.1, 1, 20).noisy(0.001).drive(1000, jumping(20))
	steady := identified(t, log).Signals["vx"].HeldOut
	samples := samplesOf(log)
	log = ood.NewLog(log.Signals, samples)
	for _, s := range samples[701:] {
		s.Values[0] /= 2
	}
	changed := identified(t, log).Signals["vx"].HeldOut
	if steady.Steps != 20 || steady.ManyStep > 0.002 || steady.Unchanged < 0.3 {
		t.Errorf("steady: %+v", steady)
	}
	if changed.ManyStep < 0.15 || changed.ManyStep < 4*changed.OneStep {
		t.Errorf("changed: %+v", changed)
	}
}

func TestLogThatCannotSplitTheNoiseSharesItEqually(t *testing.T) {
	if got := likelyShare(0.3, 0, 0.01); !near(&got, 0.5, 1e-9) {
		t.Errorf("got %g", got)
	}
}
