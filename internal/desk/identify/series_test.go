package identify

import (
	"math"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

// TestDamageDoesNotMoveTheFit starts from a robot without noise, so that a single
// bad reading would show.
func TestDamageDoesNotMoveTheFit(t *testing.T) {
	masked := func(mask func(*ood.Sample)) func([]ood.Sample) []ood.Sample {
		return func(s []ood.Sample) []ood.Sample {
			for k := 100; k < 161; k++ {
				s[k].Values[0] = 0
				mask(&s[k])
			}
			return s
		}
	}
	for name, damage := range map[string]func([]ood.Sample) []ood.Sample{
		"an angle wrap":    func(s []ood.Sample) []ood.Sample { s[100].Values[0], s[300].Values[0] = 125, -125; return s },
		"a NaN":            func(s []ood.Sample) []ood.Sample { s[100].Values[0] = math.NaN(); return s },
		"a gap":            func(s []ood.Sample) []ood.Sample { return slices.Delete(s, 105, 221) },
		"a loop":           func(s []ood.Sample) []ood.Sample { return append(s, s[221:]...) },
		"a late start":     func(s []ood.Sample) []ood.Sample { return s[41:] },
		"an e-stop":        masked(func(s *ood.Sample) { s.Inhibited = true }),
		"unknown commands": masked(func(s *ood.Sample) { s.Unaligned = true }),
	} {
		log := stepwise(0.5, 0.4, 3, 20).drive(600, jumping(20))
		log = ood.NewLog(log.Signals, damage(samplesOf(log)))
		if a := fitted(t, log); !lagIs(a, 3) || !near(a.Gain, 8, 1e-6) || !near(a.Drag, 10, 1e-6) {
			t.Errorf("%s: %s", name, show(t, a))
		}
	}
}

func TestOneBumpDoesNotMoveTheDelay(t *testing.T) {
	r := robot{Response: response.Response{Gain: 1, Delay: 0.2, TimeConstant: 0.05, Slew: 0.8}, rate: 20, sensor: 0.003}
	samples := samplesOf(r.drive(1000, jumping(50)))
	for _, s := range samples[100:125] {
		s.Values[0] -= 0.3
	}
	if a := fitted(t, ood.NewLog(ood.Velocities("vx"), samples)); !near(&a.Fit.Delay, 0.2, 0.02) {
		t.Error(show(t, a))
	}
}

func TestWhatIsLeftOutIsReported(t *testing.T) {
	log := stepwise(0.5, 0.4, 0, 20).noisy(0.01).drive(600, jumping(20))
	samples := samplesOf(log)
	samples[101].Values[0] = 125
	samples = slices.DeleteFunc(samples, func(s ood.Sample) bool {
		k := int(math.Round(s.Time/0.05)) % 20
		return k == 5 || k == 6
	})
	if result := identified(t, ood.NewLog(log.Signals, samples)); !warns(result, "left out 1 readings") ||
		!warns(result, "have no reading") {
		t.Errorf("got %q", result.Warnings)
	}
}

func TestNoStateCrossesRuns(t *testing.T) {
	log := stepwise(0.5, 0.4, 2, 4).drive(30, jumping(4))
	log.Streams = slices.Repeat(log.Streams, 3)
	if a := identified(t, log).Signals["vx"]; a.Samples != 90 || a.Residuals[2] > 1e-15 || a.Noise.Sensor > 1e-9 {
		t.Error(show(t, a))
	}
}

func TestLongLogIsThinnedEvenly(t *testing.T) {
	const mostSteps, pieces = 50_000, 20
	line, _ := newTimeline(stepwise(0.5, 0.4, 2, 4).drive(1.25*mostSteps, func(k int, _ float64) float64 { return float64(k) }), maxLag)
	s, err := line.series(0)
	if last := s.Segments[len(s.Segments)-1]; err != nil || s.Count > mostSteps || s.Count < mostSteps-2*pieces ||
		last.Delayed(0)[0] < 1.18*mostSteps {
		t.Errorf("%d steps in %d segments, %v", s.Count, len(s.Segments), err)
	}
}

func TestUncommandedSignalIsSkipped(t *testing.T) {
	samples := samplesOf(floor(1).drive(100, jumping(4)))
	for k := range samples {
		s := &samples[k]
		s.Values, s.Command = append(s.Values, 0), append(s.Command, 0)
	}
	if result := identified(t, ood.NewLog(ood.Velocities("vx", "vy"), samples)); len(result.Signals) != 1 ||
		result.Skipped["vy"] != "it is never commanded" {
		t.Errorf("got %+v", result)
	}
}
