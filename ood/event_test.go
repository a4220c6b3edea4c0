package ood_test

import (
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

func velocityModel(t *testing.T) ood.Model {
	t.Helper()
	return fitDynamics(t, logOf(velocities(newCart(1).drive(600))), defaultBudget)
}

func TestACautionClearsByItselfAndAnAlarmDoesNot(t *testing.T) {
	model := velocityModel(t)
	for seconds, want := range map[float64][]ood.State{
		0.35: {ood.StateNormal, ood.StateCaution, ood.StateNormal},
		3:    {ood.StateNormal, ood.StateCaution, ood.StateAlarm},
	} {
		c, monitor := newCart(2), watch(t, model)
		samples := c.keep(10, 0.6, 0)
		c.gain = 0.6
		samples = append(samples, c.keep(seconds, 0.6, 0)...)
		c.gain = 1
		var states []ood.State
		for _, s := range velocities(append(samples, c.keep(60, 0.6, 0)...)) {
			status := monitor.Step(s)
			if states = append(states, status.State); status.Fallback != (status.State != ood.StateNormal) {
				t.Fatalf("the flag is %t in the state %s", status.Fallback, status.State)
			}
		}
		if got := slices.Compact(states); !slices.Equal(got, want) || monitor.Status().Event.Kind != 0 {
			t.Errorf("a snag of %g s gave %v, and left the event %+v", seconds, got, monitor.Status().Event)
		}
	}
}

func TestStandingStillClearsNoCaution(t *testing.T) {
	c, monitor := newCart(2), watch(t, velocityModel(t))
	samples := c.keep(10, 0.6, 0)
	c.gain = 0.6
	samples = append(samples, c.keep(0.35, 0.6, 0)...)
	c.gain = 1
	if flagShare(monitor, velocities(append(samples, c.keep(120, 0, 0)...))); monitor.Status().State != ood.StateCaution {
		t.Errorf("the state is %s", monitor.Status().State)
	}
}

// The floor slips only at speed, so the cautious limit hides it.
func TestARobotWhoseCautionKeepsReturningDoesNotSurge(t *testing.T) {
	c, monitor := newCart(2), watch(t, velocityModel(t))
	var releases []float64
	for status := monitor.Status(); c.time < 600; {
		speed, flagged := 0.8, status.Fallback
		if flagged {
			speed = 0.3
		}
		if c.gain = 1; c.velocity[0] > 0.6 {
			c.gain = 0.8
		}
		if status = monitor.Step(velocities(c.keep(1.0/cartRate, speed, 0))[0]); flagged && !status.Fallback {
			releases = append(releases, c.time)
		}
	}
	if len(releases) < 3 || len(releases) > 8 || monitor.Latch().Tripped {
		t.Fatalf("the flag dropped at %.0f s, and the latch is %+v", releases, monitor.Latch())
	}
	for k := 2; k < len(releases); k++ {
		if releases[k]-releases[k-1] < 1.4*(releases[k-1]-releases[k-2]) {
			t.Errorf("the flag dropped at %.0f s", releases)
		}
	}
}
