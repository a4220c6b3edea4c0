package ood_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

// onControls makes the commands ones that belong to no one signal, as a throttle does.
func onControls(samples []ood.Sample) []ood.Sample {
	return each(samples, func(_ int, s *ood.Sample) {
		s.Command = append(make([]float64, len(s.Values)), s.Command[:2]...)
	})
}

// throttledModel watches a cart whose signals have no known role or unit.
func throttledModel(t *testing.T, c *cart) ood.Model {
	log := cartLog(onControls(c.drive(180)))
	log.Controls = []ood.Signal{{Name: "throttle"}, {Name: "steering"}}
	for i, signal := range log.Signals {
		log.Signals[i] = ood.Signal{Name: signal.Name}
	}
	return fitDynamics(t, log, defaultBudget)
}

// keep holds one command for a time.
func (c *cart) keep(seconds, forward, turn float64) []ood.Sample {
	c.command, c.hold = [2]float64{forward, turn}, 1+int(seconds*cartRate)
	return c.drive(seconds)
}

// untilFlag returns the seconds until the flag rises, or -1, and the last status.
func untilFlag(monitor *ood.Monitor, samples []ood.Sample) (seconds float64, status ood.Status) {
	for k, s := range samples {
		if status = monitor.Step(s); status.Fallback {
			return float64(k) / cartRate, status
		}
	}
	return -1, status
}

func expectNoFlag(t *testing.T, monitor *ood.Monitor, samples []ood.Sample) {
	t.Helper()
	if seconds, status := untilFlag(monitor, samples); seconds >= 0 {
		t.Fatalf("the flag rose after %g s: %s", seconds, status.Cause)
	}
}

func TestMotionThatNoThrottleExplainsRaisesTheFlag(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		model := throttledModel(t, c)
		for name, before := range map[string]float64{"a lost topic": 0.5, "a runaway from rest": 0} {
			monitor := watch(t, model)
			expectNoFlag(t, monitor, onControls(slices.Concat(c.keep(5, 0.5, 0.2), c.keep(60-100*before, before, 0))))
			unexplained := each(onControls(c.keep(10, 0.5, 0)), func(_ int, s *ood.Sample) { clear(s.Command) })
			seconds, status := untilFlag(monitor, unexplained)
			named := slices.ContainsFunc(ood.Names(model.Info().Signals), func(f string) bool {
				return strings.Contains(status.Cause.Text, f)
			})
			if seconds < 0 || seconds > 3.5 || !named {
				t.Errorf("%s: the flag rose after %g s, for %q", name, seconds, status.Cause)
			}
		}
	})
}

func TestAFrozenSignalIsNamed(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		model := fitDynamics(t, cartLog(c.drive(180)), defaultBudget)
		for i, name := range ood.Names(model.Info().Signals) {
			monitor := watch(t, model)
			expectNoFlag(t, monitor, c.keep(5, 0.5, 0.2))
			samples := c.keep(5, 0.5, 0.2)
			each(samples, func(_ int, s *ood.Sample) { s.Values[i] = samples[0].Values[i] })
			if seconds, status := untilFlag(monitor, samples); seconds < 0 || seconds > 2.1 ||
				!strings.Contains(status.Cause.Text, name) {
				t.Errorf("%s: the flag rose after %g s, for %q", name, seconds, status.Cause)
			}
		}
	})
}

func TestASignalThatStoodStillInTrainingIsNotFrozen(t *testing.T) {
	c := newCart(1)
	coarse := func(samples []ood.Sample) []ood.Sample {
		return each(samples, func(_ int, s *ood.Sample) { s.Values[0] = float64(int(s.Values[0]*10+0.5)) / 10 })
	}
	model := fitDynamics(t, cartLog(coarse(c.drive(300))), defaultBudget)
	expectNoFlag(t, watch(t, model), coarse(slices.Concat(c.keep(20, 0.5, 0.2), c.keep(20, 0, 0))))
}

func TestASaturatedSignalIsAnAlarmAndNoFault(t *testing.T) {
	c := newCart(1)
	monitor := watch(t, fitDynamics(t, cartLog(c.drive(180)), defaultBudget))
	for _, s := range each(c.keep(10, 0.5, 0.2), func(_ int, s *ood.Sample) { s.Values[2] = 8 }) {
		monitor.Step(s)
	}
	if status := monitor.Status(); status.State != ood.StateAlarm || status.Fault != ood.FaultNone {
		t.Errorf("got %+v", status)
	}
}

func TestAParkedRobotMayRepeatItself(t *testing.T) {
	c := newCart(1)
	monitor := watch(t, fitDynamics(t, cartLog(c.drive(180)), defaultBudget))
	expectNoFlag(t, monitor, slices.Concat(c.keep(5, 0.5, 0.2), c.keep(5, 0, 0)))
	expectNoFlag(t, monitor, each(c.keep(60, 0, 0), func(_ int, s *ood.Sample) { clear(s.Values) }))
}

// resetAfter alarms a monitor on a faulty cart, parks the cart and resets.
func resetAfter(t *testing.T, model ood.Model, c *cart, fault func()) *ood.Monitor {
	t.Helper()
	monitor := watch(t, model)
	expectNoFlag(t, monitor, c.drive(10))
	fault()
	for _, s := range slices.Concat(c.drive(180), c.keep(5, 0, 0)) {
		monitor.Step(s)
	}
	if !monitor.Latch().Tripped {
		t.Fatal("the fault raised no alarm")
	}
	if err := monitor.Reset(); err != nil {
		t.Fatal(err)
	}
	return monitor
}

// flagDrops reports whether the flag is down at any of the samples.
func flagDrops(monitor *ood.Monitor, samples []ood.Sample) bool {
	return slices.ContainsFunc(samples, func(s ood.Sample) bool { return !monitor.Step(s).Fallback })
}

func TestAParkedCarWithItsWheelsTurnedEarnsNoReset(t *testing.T) {
	c := newCart(1)
	c.steered, c.turn = true, 0.4
	monitor := watch(t, fitDynamics(t, logOf(velocities(c.drive(180))), defaultBudget))
	c.keep(5, 0, 0)
	monitor.Restore(ood.Latch{Tripped: true})
	if err := monitor.Reset(); err != nil {
		t.Fatal(err)
	}
	if flagDrops(monitor, velocities(c.keep(60, 0, 0.3))) || !flagDrops(monitor, velocities(c.drive(30))) {
		t.Errorf("the state is %s (%s)", monitor.Status().State, monitor.Status().Cause)
	}
}

func TestAResetIsEarnedOnlyWhereTheFaultIsGone(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		model := fitDynamics(t, cartLog(newCart(seed).drive(180)), defaultBudget)
		for name, fault := range map[string]func(*cart){
			"weak drive":     func(c *cart) { c.gain = 0.85 },
			"poor turns":     func(c *cart) { c.turnGain = 0.6 },
			"dragging brake": func(c *cart) { c.drag = 0.3 },
			"weak brakes":    func(c *cart) { c.fall = 0.3 },
		} {
			for _, mended := range []bool{false, true} {
				c := newCart(seed + 1)
				monitor := resetAfter(t, model, c, func() { fault(c) })
				if mended {
					c.gain, c.turnGain, c.drag, c.fall = 1, 1, 0, 3
				}
				// It creeps straight on, as under a cautious limit, before it is driven freely.
				if flagDrops(monitor, slices.Concat(c.keep(30, 0.2, 0), c.drive(120))) != mended {
					t.Errorf("%s, mended %v: the state is %s (%s)", name, mended, monitor.Status().State, monitor.Status().Cause)
				}
			}
		}
	})
}

// lagging drives the cart through a step of its command, which it obeys six readings late.
func (c *cart) lagging(forward float64) []ood.Sample {
	late := c.keep(6.0/cartRate, c.command[0], 0)
	each(late, func(_ int, s *ood.Sample) { s.Command[0] = forward })
	return append(late, c.keep(4, forward, 0)...)
}

func TestABaseThatIsLateOnceDoesNotLatchAndOneThatStaysLateKeepsTheFlag(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		model := fitDynamics(t, cartLog(c.drive(180)), defaultBudget)
		for _, step := range [][2]float64{{0.1, 0.9}, {0.9, 0}, {0, 0.5}, {0.6, 0.3}, {0.4, 0.5}} {
			monitor := watch(t, model)
			once := slices.Concat(c.keep(5, 0.5, 0), c.keep(5, step[0], 0), c.lagging(step[1]), c.keep(10, step[1], 0))
			expectQuiet(t, monitor, slices.Concat(once, c.keep(10, 0.5, 0)))
			if status := monitor.Status(); status.Fallback {
				t.Errorf("after a late step %v the flag stays: %s", step, status.Cause)
			}
			late := slices.Concat(c.keep(3, 0.1, 0), c.lagging(0.9), c.lagging(0.1), c.lagging(0.9))
			if untilAlarm(monitor, late); !monitor.Status().Fallback {
				t.Errorf("a base that stays late is %s", monitor.Status().State)
			}
		}
	})
}
