package identify

import (
	"math"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func TestIntervalsCoverTheTruth(t *testing.T) {
	noisy := sim.Nominal()
	noisy.SensorNoise = 0.1
	for name, c := range map[string]struct {
		trial    sim.Trial
		episodes int
	}{
		"random commands":    {sim.Trial{World: sim.Floor(), Excitation: &sim.Excitation{Hold: 4, Steps: 400}}, 1},
		"a noisy sensor":     {sim.Trial{World: noisy, Excitation: &sim.Excitation{Hold: 4, Steps: 400}}, 1},
		"one short drive":    {sim.Trial{World: sim.Floor(), Policy: sim.Cautious()}, 1},
		"many normal drives": {sim.Trial{World: sim.Floor(), Policy: sim.Tight()}, 20},
	} {
		covered := map[string]int{"gain": 0, "drag": 0, "response": 0}
		for c.trial.Seed = range uint64(200) {
			a, w := identified(t, record(t, c.trial, c.episodes)).Axes["vx"], c.trial.World
			for what, inside := range map[string]bool{
				"gain": a.GainInterval.Contains(w.Thrust), "drag": a.DragInterval.Contains(w.Drag),
				"response": a.ResponseInterval.Contains(w.Thrust / w.Drag),
			} {
				if inside {
					covered[what]++
				}
			}
		}
		t.Logf("%s: covered, of 200: %v", name, covered)
		for what, n := range covered {
			if n < 182 { // 95% of 200, less 2.5 deviations
				t.Errorf("%s: the interval of the %s covers it in %d of 200 seeds", name, what, n)
			}
		}
	}
}

func TestDoubtfulFitsAreWarnedOf(t *testing.T) {
	robot := response{0.15, 0.55, 1}
	for _, c := range []struct {
		want    string
		model   response
		command func(int) float64
	}{
		{"cannot reveal the lag", robot, func(int) float64 { return 0.5 }},
		{"cannot reveal the lag", robot, func(k int) float64 { return math.Sin(float64(k) / 100) }},
		{"may be longer", response{0.15, 0.55, 7}, jumping(8)},
		{"against the command", response{0.15, -0.55, 1}, jumping(4)},
		{"does not show that the velocity follows", response{}, jumping(4)},
		{"alternate", response{-0.6, 1, 1}, jumping(4)},
		{"never settles", response{1.002, 0.5, 1}, jumping(4)},
	} {
		if result := identified(t, driven(c.model, 0.25, 0.05, 400, c.command)); !warns(result, c.want) {
			t.Errorf("got %q, want %q", result.Warnings, c.want)
		}
	}
}
