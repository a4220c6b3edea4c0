package ood_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood"
)

const defaultBudget = 1.0 / 40

// overSeeds runs a test on carts that differ in their routes and their noise.
func overSeeds(t *testing.T, test func(t *testing.T, seed uint64)) {
	t.Helper()
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, 1000*seed) })
	}
}

func TestDrivingMoreSlowlyThanTheLogIsQuietAndUnfamiliar(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		for name, build := range map[string]func(*cart){
			"steered":              func(c *cart) { c.steered, c.slowest, c.fastest, c.turn = true, 0.8, 1.5, 0.4 },
			"steered at one speed": func(c *cart) { c.steered, c.slowest, c.fastest, c.turn = true, 1, 1, 0.4 },
			"clipped":              func(c *cart) { c.clip, c.slowest, c.fastest = 0.3, 0.5, 0.5 },
			"clipped hard":         func(c *cart) { c.clip, c.slowest, c.fastest = 0.3, 0.7, 1 },
		} {
			fast, slow := newCart(seed), newCart(seed+1)
			build(fast)
			build(slow)
			slow.slowest, slow.fastest = 0.12, 0.3
			monitor, unfamiliar := watch(t, fitDynamics(t, logOf(velocities(fast.drive(120))), defaultBudget)), 0
			for _, s := range velocities(slow.drive(120)) {
				if status := monitor.Step(s); status.Alarm {
					t.Errorf("%s, at %.1f s: %s", name, s.Time, status.Cause)
				} else if status.Unfamiliar {
					unfamiliar++
				}
			}
			if unfamiliar < 60*cartRate {
				t.Errorf("%s: only %d readings are unfamiliar", name, unfamiliar)
			}
		}
	})
}

func TestQuickerBrakingHidesNoLoss(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		for _, signed := range []bool{false, true} {
			c := newCart(seed)
			c.slowest, c.rise, c.fall, c.signed = -0.5, 0.3, 2, signed
			drive := func(seconds float64) []ood.Sample { return velocities(c.drive(seconds)) }
			model := fitDynamics(t, logOf(drive(120)), defaultBudget)
			if r := fitted.Open(model).Normals[0].Signals[0].Response; r.Signed != signed || math.Abs(r.Slew/0.3-1) > 0.1 ||
				r.Brake < 1 {
				t.Errorf("signed %t: %+v", signed, r)
			}
			monitor := watch(t, model)
			expectQuiet(t, monitor, drive(60))
			c.gain, c.command, c.hold = 0.5, [2]float64{0.6, 0}, 10*cartRate
			if seconds, _ := untilEvent(monitor, drive(10)); seconds > 5 {
				t.Errorf("signed %t: half the speed took %g s to be flagged", signed, seconds)
			}
		}
	})
}

func TestAWildCommandInTheLogIsLeftOut(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		model, notices, err := ood.FitDynamics(cartLog(each(c.drive(120), func(k int, s *ood.Sample) {
			if k/cartRate == 45 {
				s.Command[1] = 94
			}
		})), ood.DefaultDynamicsOptions())
		if err != nil || math.Abs(fitted.Open(model).Normals[0].Signals[1].Response.Gain-1) > 0.05 ||
			!strings.Contains(fmt.Sprint(notices), "20 readings with a wild command") {
			t.Fatalf("%v, %q, %+v", err, notices, fitted.Open(model).Normals[0].Signals[1].Response)
		}
		c.turnGain = 0
		if seconds, _ := untilAlarm(watch(t, model), c.drive(20)); seconds > 10 {
			t.Errorf("a cart that never turns took %g s to alarm", seconds)
		}
	})
}

func TestASignalThatWasConstantIsWatched(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		c.turn = 0
		spinning := func(rate, seconds float64) []ood.Sample {
			return each(c.drive(seconds), func(_ int, s *ood.Sample) { s.Values[1] = rate })
		}
		model := fitDynamics(t, cartLog(spinning(0, 120)), defaultBudget)
		for _, rate := range []float64{0.5, -1.5} {
			monitor := watch(t, model)
			expectQuiet(t, monitor, spinning(0, 30))
			if seconds, status := untilAlarm(monitor, spinning(rate, 5)); seconds > 2 ||
				!strings.HasPrefix(status.Cause.Text, "wz is") {
				t.Errorf("a spin of %g: %q after %g s", rate, status.Cause, seconds)
			}
		}
		c.turn = 0.8
		expectQuiet(t, watch(t, model), c.drive(60)) // turns that were asked for
	})
}

func TestANewFilterOrRoundingIsANoticeAndNoAlarm(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		model := fitDynamics(t, cartLog(c.drive(240)), defaultBudget)
		mean := func(length int) func([]float64) float64 {
			return func(seen []float64) (sum float64) {
				last := seen[max(0, len(seen)-length):]
				for _, x := range last {
					sum += x / float64(len(last))
				}
				return sum
			}
		}
		for _, change := range []struct {
			notice string
			of     func(seen []float64) float64
		}{
			{"", mean(1)}, {"filter", mean(2)}, {"filter", mean(3)},
			{"rounded", func(seen []float64) float64 { return math.Round(seen[len(seen)-1]*20) / 20 }},
		} {
			monitor, notices := watch(t, model), ""
			var seen []float64
			for _, s := range c.drive(120) {
				seen = append(seen, s.Values[1])
				s.Values[1] = change.of(seen)
				status := monitor.Step(s)
				if status.Alarm {
					t.Errorf("%s, at %.1f s: %s", change.notice, s.Time, status.Cause)
				}
				notices = max(notices, status.Notice)
			}
			if (notices == "") != (change.notice == "") || !strings.Contains(notices, change.notice) || (notices != "" && !strings.Contains(notices, "wz")) {
				t.Errorf("want a notice of %q, got %q", change.notice, notices)
			}
		}
	})
}

func TestTheCauseGivesTheSignalTheDirectionAndTheSize(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		monitor := watch(t, fitDynamics(t, cartLog(c.drive(240)), defaultBudget))
		expectQuiet(t, monitor, c.drive(60))
		c.drag = 0.8
		if _, status := untilAlarm(monitor,
			c.drive(30)); !regexp.MustCompile(`^left .*: 0\.[5-9]\d A above normal$`).MatchString(status.Cause.Text) {
			t.Errorf("cause %q", status.Cause)
		}
	})
}

func TestWithoutCommandsTheVelocitiesExplainTheRest(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		drive := func(seconds float64) []ood.Sample {
			return each(c.drive(seconds), func(_ int, s *ood.Sample) { s.Command = nil })
		}
		model := fitDynamics(t, cartLog(drive(240)), defaultBudget)
		monitor := watch(t, model)
		expectQuiet(t, monitor, drive(120))
		c.fastest, c.turn = 0.3, 0.3
		expectQuiet(t, monitor, drive(120))
		c.fastest, c.turn, c.drag = 0.9, 0.8, 0.8
		if _, status := untilAlarm(monitor, drive(30)); !strings.HasPrefix(status.Cause.Text, "left") ||
			model.Info().NeedsCommands {
			t.Errorf("cause %q", status.Cause)
		}
	})
}

// The currents jump where a wheel reverses, which minutes of driving seldom show and a
// regression cannot follow. The default budget does not hold then, and the manual says by how much.
func TestFalseAlarmsOnASignalThatIsHardToPredict(t *testing.T) {
	t.Parallel()
	alarms, flagged := 0, 0.0
	for seed := range uint64(6) {
		c := newCart(seed)
		monitor := watch(t, fitDynamics(t, cartLog(c.drive(240)), defaultBudget), rearm)
		for range 3600 * cartRate {
			status := monitor.Step(c.next())
			if status.Alarm {
				alarms++
			}
			if status.Fallback {
				flagged += 1.0 / (6 * 3600 * cartRate)
			}
		}
	}
	if t.Logf("%d false alarms in 6 hours, and the flag up for %.3f of them", alarms, flagged); alarms > 0 ||
		flagged > 0.035 {
		t.Error("want at most 3, and 0.05")
	}
}

func TestScalingASignalChangesNoVerdict(t *testing.T) {
	t.Parallel()
	verdicts := func(scale func(*ood.Sample)) (seconds []float64) {
		c := newCart(1)
		drive := func(seconds float64) []ood.Sample {
			return each(c.drive(seconds), func(_ int, s *ood.Sample) { scale(s) })
		}
		model := fitDynamics(t, cartLog(drive(150)), defaultBudget)
		for _, change := range []func(){func() {}, func() { c.gain = 0.8 }, func() { c.gain, c.drag = 1, 0.4 }, func() { c.drag, c.turnGain = 0, 0.8 }} {
			change()
			at, _ := untilAlarm(watch(t, model), drive(60))
			seconds = append(seconds, min(at, 99))
		}
		return seconds
	}
	want := verdicts(func(*ood.Sample) {})
	if want[0] != 99 || slices.Max(want[1:]) == 99 {
		t.Fatalf("unscaled, the alarms come after %g s", want)
	}
	for _, factor := range []float64{0.01, 100} {
		for name, scale := range map[string]func(*ood.Sample){
			"vx": func(s *ood.Sample) { s.Values[0] *= factor }, "its command": func(s *ood.Sample) { s.Command[0] *= factor },
			"left": func(s *ood.Sample) { s.Values[2] *= factor }, "wz and its command": func(s *ood.Sample) { s.Values[1] *= factor; s.Command[1] *= factor },
		} {
			if got := verdicts(scale); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 0.1 }) {
				t.Errorf("%s times %g: alarms after %g s, for %g", name, factor, got, want)
			}
		}
	}
}

func TestAStricterBudgetLowersNoLimit(t *testing.T) {
	t.Parallel()
	log := logOf(bumpy(newRover(1), 400))
	var last []float64
	for perHour := 1000.0; perHour > 0.01; perHour /= 2.5 {
		model := fitDynamics(t, log, perHour)
		var limits []float64
		for _, limit := range fitted.Open(model).Normals[0].Limits {
			limits = append(limits, limit.Caution, limit.Alarm)
		}
		if last != nil && !slices.EqualFunc(limits, last, func(now, before float64) bool { return now >= before }) {
			t.Errorf("at %g an hour the limits are %.1f, after %.1f", perHour, limits, last)
		}
		last = limits
	}
}

func TestAShortLogGivesAForgivingModelThatSeesHalfTheSpeed(t *testing.T) {
	t.Parallel()
	const fits = 40
	alarms, caught := 0, 0
	for seed := range uint64(fits) {
		model, sibling := fitDynamics(t, logOf(newRover(seed).drive(20+2*float64(seed%10))), defaultBudget), newRover(seed+100)
		sibling.gain = 0.97 // another day
		if _, status := untilAlarm(watch(t, model), sibling.drive(60)); status.Alarm {
			alarms++
		}
		sibling.gain = 0.5
		if _, status := untilAlarm(watch(t, model), sibling.drive(30)); status.Alarm {
			caught++
		}
	}
	if alarms > 1 || caught < 0.75*fits {
		t.Errorf("of %d fits, %d alarm on a healthy sibling and %d on half the speed", fits, alarms, caught)
	}
}

func TestALongStreamIsFittedFromAnExcerptAndCalibratedOnAllOfIt(t *testing.T) {
	t.Parallel()
	const readings = 70_000 // more than an excerpt holds
	log := cartLog()
	log.Streams = []ood.Stream{{Read: func(visit func(ood.Sample, bool)) error {
		c := newCart(1)
		for k := range readings {
			visit(c.next(), k == 0)
		}
		return nil
	}}}
	model := fitDynamics(t, log, defaultBudget)
	if diff := cmp.Diff(fitDynamics(t, cartLog(newCart(1).drive(readings/cartRate)), defaultBudget), model,
		opened); diff != "" {
		t.Errorf("(-held +streamed)\n%s", diff)
	}
	if model.Info().Samples < 0.85*readings {
		t.Errorf("the limits rest on %d readings", model.Info().Samples)
	}
	expectQuiet(t, watch(t, model), newCart(2).drive(600))
}

func TestAStepOfThirtySignalsInTwoModesAllocatesNothing(t *testing.T) {
	c, log := newCart(1), cartLog()
	for i := len(log.Signals); i < 30; i++ {
		log.Signals = append(log.Signals, ood.Signal{Name: fmt.Sprint("s", i)})
	}
	samples := each(c.drive(80), func(k int, s *ood.Sample) {
		for i := len(s.Values); i < 30; i++ {
			s.Values, s.Command = append(s.Values, s.Values[i%4]+0.1*c.random.NormFloat64()), append(s.Command, 0)
		}
		s.Mode = fmt.Sprint(k / (40 * cartRate))
	})
	log = ood.NewLog(log.Signals, samples)
	monitor, allocations := watch(t, fitDynamics(t, log, defaultBudget)), math.Inf(1)
	// The count is the whole process's, and the runtime allocates now and then. So does the wording of a new cause.
	for try := 0; try < 10 && allocations > 0; try++ {
		allocations = testing.AllocsPerRun(1, func() {
			monitor.Restart()
			for _, s := range samples[:30*cartRate] {
				monitor.Step(s)
			}
		})
	}
	if allocations > 0 || monitor.Latch().Tripped {
		t.Errorf("%g allocations, and the latch is %+v", allocations, monitor.Latch())
	}
}

func TestHalfAResponseIsFlaggedInUnfamiliarDriving(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		c.slowest, c.fastest = 0.7, 0.9
		monitor := watch(t, fitDynamics(t, logOf(velocities(c.drive(120))), defaultBudget))
		c.gain = 0.5
		if seconds, status := untilEvent(monitor, velocities(c.keep(20, 0.35, 0))); seconds > 10 || !status.Unfamiliar {
			t.Errorf("after %g s: %+v", seconds, status)
		}
	})
}
