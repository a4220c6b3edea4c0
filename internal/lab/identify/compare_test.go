package identify

import (
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func TestChangesArePutInWords(t *testing.T) {
	robot := func(r response, period float64) Result {
		return identified(t, driven(r, period, 0.001, 800, jumping(8)))
	}
	baseline := robot(response{0.5, 0.5, 2}, 0.25)
	for want, now := range map[string]Result{
		"gain down 12%, steady response down 12%, one step more delay": robot(response{0.5, 0.44, 3}, 0.25),
		"gain up 20%, drag up 20%, 2 steps less delay":                 robot(response{0.4, 0.6, 0}, 0.25),
		"no change beyond noise":                                       robot(response{0.75, 0.25, 4}, 0.125),
	} {
		if changes, err := Compare(baseline, now); err != nil || changes["vx"].Summary != want {
			t.Errorf("got %+v, %v, want %q", changes, err, want)
		}
	}
}

func TestOneRobotOnTwoDaysRarelyDiffers(t *testing.T) {
	var differing int
	for seed := range uint64(100) {
		changes, err := Compare(identified(t, excited(t, sim.Floor(), seed)), identified(t, excited(t, sim.Floor(), 100+seed)))
		if err != nil {
			t.Fatal(err)
		}
		if changes["vx"].Summary != "no change beyond noise" {
			differing++
		}
	}
	if differing > 5 {
		t.Errorf("%d of 100 pairs differ", differing)
	}
}

func TestLogsOfDifferentAxesCannotBeCompared(t *testing.T) {
	log := driven(response{0.5, 0.4, 0}, 0.25, 0.01, 100, jumping(4))
	forward := identified(t, log)
	log.Features = []string{"wz"}
	if _, err := Compare(forward, identified(t, log)); err == nil {
		t.Error("compared vx with wz")
	}
}

func TestRobotThatChangedMidLogIsWarnedOfAndItsEndIdentified(t *testing.T) {
	log := record(t, sim.Trial{World: sim.Nominal(), Policy: sim.Tight()}, 4)
	floor := record(t, sim.Trial{World: sim.Floor(), Policy: sim.Cautious()}, 1).Runs[0]
	log.Runs = append(log.Runs, floor)
	if result := identified(t, log); !warns(result, "last quarter differs") {
		t.Errorf("got %q", result.Warnings)
	}
	seconds := floor.Samples[len(floor.Samples)-1].Time
	if a := identified(t, Last(log, seconds)).Axes["vx"]; a.Lag != 1 || a.Samples != len(floor.Samples)-1 {
		t.Errorf("got %+v", a)
	}
	if runs := Last(log, seconds+1).Runs; len(runs) != 2 || len(runs[0].Samples) != 5 || len(Last(log, 1e6).Runs) != 5 {
		t.Errorf("a second more should take 5 samples of the run before, but gives %v", runs)
	}
}
