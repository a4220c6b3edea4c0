package ood_test

import (
	"math"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

func belowHalfAMetre(o *ood.Options) {
	o.EnvelopeMin, o.EnvelopeMax = []float64{-0.2, math.Inf(-1)}, []float64{0.45, math.Inf(1)}
	o.EnvelopeHorizon = 1
}

func TestLookaheadHandsOverBeforeTheEnvelopeIsLeftAndBackOnceClear(t *testing.T) {
	r, monitor := newRover(1), watch(t, roverModel(t), belowHalfAMetre)
	r.target, r.hold = [2]float64{0.3, 0}, math.MaxInt
	// propose drives on at 0.3 m/s, and counts the readings with the flag up.
	propose := func(speed, seconds float64) (flagged int) {
		for _, s := range r.drive(seconds) {
			s.Proposed = []float64{speed, 0}
			if status := monitor.Step(s); status.Fallback {
				flagged++
				if status.State != ood.StateAhead || status.Cause.Text != "vx is predicted to leave the envelope" {
					t.Fatalf("%s: %s", status.State, status.Cause)
				}
			}
		}
		return flagged
	}
	if n := propose(0.4, 3); n != 0 {
		t.Errorf("a safe proposal was flagged %d times", n)
	}
	for _, speed := range []float64{0.6, -0.3} {
		if n := propose(speed, 3); n != 3*roverRate {
			t.Errorf("a proposal of %g was flagged in %d readings", speed, n)
		}
		if n := propose(0.3, 3); n < roverRate-2 || n > roverRate {
			t.Errorf("the hand-back took %d readings, for a horizon of %d", n, roverRate)
		}
	}
}

func TestLookaheadTakesTheCommandWhereNothingIsProposed(t *testing.T) {
	r, monitor := newRover(1), watch(t, roverModel(t), belowHalfAMetre)
	r.target, r.hold = [2]float64{0.58, 0}, math.MaxInt
	for _, s := range r.drive(3) {
		if monitor.Step(s).Fallback {
			if s.Values[0] > 0.1 {
				t.Errorf("handed over only at %g m/s", s.Values[0])
			}
			return
		}
	}
	t.Error("never handed over")
}

func TestAClearLookaheadLeavesTheLatchTripped(t *testing.T) {
	r, monitor := newRover(1), watch(t, roverModel(t), belowHalfAMetre)
	r.topSpeed = 0.1
	monitor.Restore(ood.Latch{Tripped: true})
	if _, status := untilAlarm(monitor, r.drive(10)); status.State != ood.StateAlarm {
		t.Errorf("state %s", status.State)
	}
}

func TestBadEnvelopesAreRefused(t *testing.T) {
	model, low, high := roverModel(t), []float64{-1, -1}, []float64{1, 1}
	for want, envelope := range map[string]struct {
		Min, Max []float64
		Horizon  float64
	}{
		"a min and a max for each": {Min: low[:1], Max: high, Horizon: 1},
		"horizon":                  {Min: low, Max: high},
		"min for wz":               {Min: []float64{-1, math.NaN()}, Max: high, Horizon: 1},
	} {
		options := ood.DefaultOptions()
		options.EnvelopeMin, options.EnvelopeMax, options.EnvelopeHorizon = envelope.Min, envelope.Max, envelope.Horizon
		if _, err := ood.NewMonitor(model, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
