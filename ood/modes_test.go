package ood_test

import (
	"strings"
	"testing"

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

func TestAddedDelayIsFlaggedAsOftenWithTwoModesAsWithOne(t *testing.T) {
	t.Parallel()
	both := bothModes(t, newCart(1))
	flagged := func(model ood.Model, mode string) (runs int) {
		for seed := range uint64(10) {
			samples := inMode(newCart(100+seed), mode, "", 60)
			for k := 20 * cartRate; k < len(samples); k++ { // each command is given two readings earlier
				samples[k-2].Command = samples[k].Command
			}
			monitor := watch(t, model)
			flagShare(monitor, samples[:19*cartRate])
			if _, status := untilEvent(monitor, samples[19*cartRate:]); status.Fallback {
				runs++
			}
		}
		return runs
	}
	for _, normal := range fitted.Open(both).Normals {
		alone := changed(both, func(m *numbers) { m.Normals = []fitted.Normal{normal} })
		if got, want := flagged(both, normal.Mode), flagged(alone, normal.Mode); got < want || want < 8 {
			t.Errorf("%s: %d runs of 10 are flagged, and %d with that mode alone", normal.Mode, got, want)
		}
	}
}
