package ood_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood"
)

var massOf = map[string]float64{"empty": 1, "loaded": 2}

// inMode drives a cart with that mode's load. Only a label tells the samples so.
func inMode(c *cart, mode, label string, seconds float64) []ood.Sample {
	c.mass = massOf[mode]
	return each(c.drive(seconds), func(_ int, s *ood.Sample) { s.Mode = label })
}

func bothModes(t *testing.T, c *cart) ood.Model {
	t.Helper()
	return fitDynamics(t, cartLog(inMode(c, "empty", "empty", 200), inMode(c, "loaded", "loaded", 200)), defaultBudget)
}

func TestChangesOfModeAreQuietAndTheModeIsFound(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		model := bothModes(t, c)
		alarms := 0
		for _, told := range []bool{false, true} {
			monitor, label := watch(t, model, rearm), ""
			for k := range 12 {
				mode := []string{"loaded", "empty"}[k%2]
				samples := inMode(c, mode, label, 0.5) // the topic lags the load
				if told {
					label = mode
				}
				for _, s := range append(samples, inMode(c, mode, label, 40)...) {
					if status := monitor.Step(s); status.Alarm {
						t.Logf("told %t, %s at %.1f s: %s, in mode %s", told, mode, s.Time-samples[0].Time, status.Cause, status.Mode)
						alarms++
					}
				}
				if status := monitor.Status(); status.Mode != mode {
					t.Errorf("told %t, after 40 s %s: mode %q", told, mode, status.Mode)
				}
			}
		}
		// The currents alone give a rare one: see TestFalseAlarmsOnASignalThatIsHardToPredict.
		if alarms > 2 {
			t.Errorf("%d alarms in 24 changes of mode", alarms)
		}
	})
}

func TestTwoModesAreAsSharpAsOneAndNameTheSameCause(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		model := bothModes(t, newCart(seed))
		for _, normal := range fitted.Open(model).Normals {
			alone := changed(model, func(m *numbers) { m.Normals = []fitted.Normal{normal} })
			delay := func(model ood.Model) (float64, ood.Status) {
				c, monitor := newCart(seed+1), watch(t, model)
				expectQuiet(t, monitor, inMode(c, normal.Mode, "", 30))
				c.gain = 0.85
				return untilAlarm(monitor, c.drive(60))
			}
			want, _ := delay(alone)
			if got, status := delay(model); !(got <= 1.25*want+0.5) || status.Mode != normal.Mode ||
				!strings.HasPrefix(status.Cause.Text, "vx") {
				t.Errorf("%s: %q in mode %s after %g s, for %g s alone", normal.Mode, status.Cause, status.Mode, got, want)
			}
		}
	})
}

func TestAToldModeIsBelievedAndAlikeModesStayUncertain(t *testing.T) {
	t.Parallel()
	c := newCart(1)
	if _, status := untilAlarm(watch(t, bothModes(t, c)), inMode(c, "loaded", "empty", 60)); !status.Alarm {
		t.Error("a load on a cart that was said to be empty raised no alarm")
	}
	twins := watch(t, fitDynamics(t, cartLog(inMode(c, "empty", "a", 200), inMode(c, "empty", "b", 200)), defaultBudget))
	expectQuiet(t, twins, inMode(c, "empty", "", 60))
	if !twins.Status().ModeUncertain {
		t.Errorf("it is sure of mode %q", twins.Status().Mode)
	}
}

func teach(t *testing.T, model ood.Model, samples []ood.Sample) ood.Model {
	t.Helper()
	taught, _, err := model.Teach(cartLog(samples))
	if err != nil {
		t.Fatal(err)
	}
	return taught
}

func TestABlackBoxTeachesANewNormalAndFaultsStillAlarm(t *testing.T) {
	t.Parallel()
	const seeds = 30
	for name, change := range map[string]func(*cart){"load": func(c *cart) { c.mass = 2 }, "carpet": func(c *cart) { c.gain = 0.85 }} {
		again := 0
		for seed := range uint64(seeds) {
			c := newCart(1000 * seed)
			model := fitDynamics(t, cartLog(c.drive(240)), defaultBudget)
			box := c.drive(15)
			change(c)
			box = append(box, c.drive(30)...)
			before := slices.Clone(fitted.Open(model).Normals[0].Signals[0].Limits)
			if _, status := untilAlarm(watch(t, model), box); !status.Alarm {
				t.Fatalf("%s raised no alarm to learn from", name)
			}
			taught := teach(t, model, box)
			normals := fitted.Open(model).Normals
			if !cmp.Equal(fitted.Open(taught).Normals[:1], normals) || !slices.Equal(before, normals[0].Signals[0].Limits) {
				t.Errorf("%s: the first normal, or the parent, changed", name)
			}
			expectQuiet(t, watch(t, taught), box)
			expectQuiet(t, watch(t, taught), newCart(1000*seed+1).drive(120))
			if _, status := untilAlarm(watch(t, taught), c.drive(180)); status.Alarm {
				again++
			}
			c.gain *= 0.6
			if seconds, _ := untilAlarm(watch(t, taught), c.drive(30)); math.IsInf(seconds, 1) {
				t.Errorf("%s: a further loss of 40%% raises no alarm", name)
			}
		}
		// Half a minute shows few commands, so a second lesson is needed about one time in four.
		if again > 8 {
			t.Errorf("%s alarms again within 3 minutes on %d carts of %d", name, again, seeds)
		}
	}
}

func TestTeachingWhatIsKnownChangesNothingAndALongLogIsFittedAfresh(t *testing.T) {
	t.Parallel()
	c := newCart(1)
	log := c.drive(240)
	model := fitDynamics(t, cartLog(log), defaultBudget)
	if diff := cmp.Diff(model, teach(t, model, log[:1000]), opened); diff != "" {
		t.Error(diff)
	}
	loaded := inMode(c, "loaded", "loaded", 200)
	taught, alone := teach(t, model, loaded), fitDynamics(t, cartLog(loaded), defaultBudget)
	got, want := fitted.Open(taught).Normals[1].Slow.Limit, fitted.Open(alone).Normals[0].Slow.Limit
	if math.Abs(got/want-1) > 1e-3 || !slices.Equal(taught.Info().Modes, []string{"loaded"}) {
		t.Errorf("modes %q, and a limit of %g for %g", taught.Info().Modes, got, want)
	}
}

func TestTeachRefuses(t *testing.T) {
	t.Parallel()
	c := newCart(1)
	model := fitDynamics(t, cartLog(c.drive(60)), defaultBudget)
	for want, log := range map[string]ood.Log{
		"no left":           logOf(newRover(1).drive(60)),
		"readings a second": cartLog(each(c.drive(20), func(_ int, s *ood.Sample) { s.Time *= 2 })),
		"not driven": cartLog(each(inMode(c, "empty", "parked", 20), func(_ int, s *ood.Sample) {
			clear(s.Command)
			s.Values[0], s.Values[1] = s.Values[0]/1000, s.Values[1]/1000
		})),
	} {
		if _, _, err := model.Teach(log); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
