package identify

import (
	"math"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

// TestDamageDoesNotMoveTheFit starts from a robot without noise, so that a single
// bad row would show.
func TestDamageDoesNotMoveTheFit(t *testing.T) {
	for name, damage := range map[string]func([]ood.Sample) []ood.Sample{
		"an angle wrap": func(s []ood.Sample) []ood.Sample { s[100].Values[0], s[300].Values[0] = 125, -125; return s },
		"a NaN":         func(s []ood.Sample) []ood.Sample { s[100].Values[0] = math.NaN(); return s },
		"a gap":         func(s []ood.Sample) []ood.Sample { return slices.Delete(s, 105, 215) },
		"a loop":        func(s []ood.Sample) []ood.Sample { return append(s, s[215:]...) },
		"an e-stop": func(s []ood.Sample) []ood.Sample {
			for k := 100; k < 150; k++ {
				s[k].Values[0], s[k].Inhibited = 0, true
			}
			return s
		},
	} {
		log := driven(response{0.5, 0.4, 3}, 0.05, 0, 600, jumping(20))
		log.Runs[0].Samples = damage(log.Runs[0].Samples)
		if a := identified(t, log).Axes["vx"]; a.Lag != 3 || !near(a.Gain, 8, 1e-6) || !near(a.Drag, 10, 1e-6) {
			t.Errorf("%s: lag %d, gain %g, drag %g", name, a.Lag, a.Gain, a.Drag)
		}
	}
}

func TestWhatIsLeftOutIsReported(t *testing.T) {
	log := driven(response{0.5, 0.4, 0}, 0.05, 0.01, 600, jumping(20))
	samples := log.Runs[0].Samples
	samples[101].Values[0] = 125
	log.Runs[0].Samples = slices.DeleteFunc(samples, func(s ood.Sample) bool { return int(math.Round(s.Time/0.05))%6 == 3 })
	if result := identified(t, log); !warns(result, "left out 1 readings") || !warns(result, "100 readings that did not come 0.05 s") {
		t.Errorf("got %q", result.Warnings)
	}
}

func TestNoStateCrossesRuns(t *testing.T) {
	log := driven(response{0.5, 0.4, 2}, 0.25, 0, 30, jumping(4))
	log.Runs = slices.Repeat(log.Runs, 3)
	if a := identified(t, log).Axes["vx"]; a.Samples != 90 || a.Residuals[2] > 1e-20 {
		t.Errorf("got %+v", a)
	}
}

func TestUncommandedAxisIsSkipped(t *testing.T) {
	log := driven(response{0.5, 0.4, 2}, 0.25, 0.01, 100, jumping(4))
	log.Features = append(log.Features, "vy")
	for k := range log.Runs[0].Samples {
		s := &log.Runs[0].Samples[k]
		s.Values, s.Command = append(s.Values, 0), append(s.Command, 0)
	}
	if result := identified(t, log); len(result.Axes) != 1 || result.Skipped["vy"] != "it is never commanded" {
		t.Errorf("got %+v", result)
	}
}
