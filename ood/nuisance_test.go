package ood_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

// flagShare drives a monitor, and returns the share of the readings at which its flag is up.
func flagShare(monitor *ood.Monitor, samples []ood.Sample) (share float64) {
	for _, s := range samples {
		if monitor.Step(s).Fallback {
			share += 1 / float64(len(samples))
		}
	}
	return share
}

// equipped is a cart with a gyro, and with a battery whose voltage sets the speed of its motors.
type equipped struct {
	*cart
	bias, volts float64
	// spoil, if set, changes a reading that comes so many seconds into a drive.
	spoil func(e *equipped, seconds float64, s *ood.Sample)
}

func (e *equipped) drive(seconds float64) []ood.Sample {
	return each(velocities(slices.Concat(e.keep(3, 0, 0), e.cart.drive(seconds))), func(k int, s *ood.Sample) {
		gyro := s.Values[1] + e.bias + 0.004*e.random.NormFloat64()
		s.Values = []float64{s.Values[0] * e.volts / 24, s.Values[1] * e.volts / 24, gyro,
			e.volts + 0.02*e.random.NormFloat64()}
		s.Command = append(s.Command[:2:2], 0, 0)
		if e.spoil != nil {
			e.spoil(e, float64(k)/cartRate, s)
		}
	})
}

func fitEquipped(t *testing.T, seed uint64) ood.Model {
	t.Helper()
	signals := append(ood.Velocities("vx", "wz"),
		ood.Signal{Name: "gyro", Kind: ood.KindRate}, ood.Signal{Name: "voltage", Kind: ood.KindSupply})
	return fitDynamics(t, ood.NewLog(signals, (&equipped{cart: newCart(seed), volts: 24}).drive(240)), defaultBudget)
}

func TestANuisanceIsQuietOrAShortCaution(t *testing.T) {
	var held float64
	nuisances := map[string]func(e *equipped, seconds float64, s *ood.Sample){
		"a new bias at boot":       func(e *equipped, _ float64, _ *ood.Sample) { e.bias = 0.04 },
		"a bias that grows":        func(e *equipped, seconds float64, _ *ood.Sample) { e.bias = 0.04 * seconds / 180 },
		"a battery that runs down": func(e *equipped, seconds float64, _ *ood.Sample) { e.volts = 24 - 4*seconds/180 },
		"a zero that a stop resets": func(e *equipped, seconds float64, s *ood.Sample) {
			if seconds == 0 {
				e.bias = 0.03
			} else if seconds > 60 && s.Command[0] == 0 {
				e.bias = 0
			}
		},
		"a dead band": func(_ *equipped, _ float64, s *ood.Sample) {
			if math.Abs(s.Command[1]) < 0.04 {
				s.Values[1], s.Values[2] = s.Values[1]-s.Command[1], s.Values[2]-s.Command[1]
			}
		},
		"a smoothed jump of the pose": func(_ *equipped, seconds float64, s *ood.Sample) {
			if seconds > 90 {
				s.Values[0] += 0.5 * math.Exp((90-seconds)/0.1)
			}
		},
		"a stale value": func(_ *equipped, seconds float64, s *ood.Sample) {
			if seconds < 90 || seconds > 90.45 {
				held = s.Values[2]
			}
			s.Values[2] = held
		},
	}
	for seed := range uint64(4) {
		model := fitEquipped(t, seed)
		for name, spoil := range nuisances {
			monitor, e := watch(t, model), &equipped{cart: newCart(100 + seed), volts: 24, spoil: spoil}
			if share := flagShare(monitor, e.drive(180)); share > 0.05 || monitor.Latch().Tripped {
				t.Errorf("%s, seed %d: the flag is up %.3f of the time (%s)", name, seed, share, monitor.Latch().Cause)
			}
		}
	}
}

func TestWhatANuisanceCannotExplainIsFlagged(t *testing.T) {
	model := fitEquipped(t, 1)
	for cause, e := range map[string]*equipped{
		"gyro is higher": {cart: newCart(2), volts: 24, bias: 0.4},
		"vx responds less": {cart: newCart(2), volts: 22, spoil: func(_ *equipped, _ float64, s *ood.Sample) {
			s.Values[0] *= 0.75
		}},
	} {
		if seconds, status := untilEvent(watch(t, model), e.drive(30)); !strings.HasPrefix(status.Cause.Text, cause) {
			t.Errorf("want %q, got %q after %g s", cause, status.Cause, seconds)
		}
	}
}

func TestASpeedWithNoSignStillShowsALoss(t *testing.T) {
	overSeeds(t, func(t *testing.T, seed uint64) {
		c := newCart(seed)
		c.slowest = -0.9
		drive := func(seconds float64) []ood.Sample {
			return each(velocities(c.drive(seconds)), func(_ int, s *ood.Sample) { s.Values[0] = math.Abs(s.Values[0]) })
		}
		monitor := watch(t, fitDynamics(t, logOf(drive(180)), defaultBudget))
		expectQuiet(t, monitor, drive(60))
		c.gain = 0.5
		if seconds, _ := untilEvent(monitor, drive(30)); math.IsInf(seconds, 1) {
			t.Error("half the speed is not flagged within 30 s")
		}
	})
}
