package identify

import (
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

func compared(t *testing.T, before, after Signal, periodBefore, periodAfter float64) Change {
	t.Helper()
	changes, err := Compare(Result{Period: periodBefore, Signals: map[string]Signal{"vx": before}},
		Result{Period: periodAfter, Signals: map[string]Signal{"vx": after}})
	if err != nil {
		t.Fatal(err)
	}
	return changes["vx"]
}

func TestChangesArePutInWords(t *testing.T) {
	signal := func(r robot) Signal { return fitted(t, r.noisy(0.001).drive(800, jumping(8))) }
	baseline := signal(stepwise(0.5, 0.5, 2, 4))
	for want, now := range map[string]robot{
		"gain down 12%, steady response down 12%, one step more delay": stepwise(0.5, 0.44, 3, 4),
		"gain up 20%, drag up 20%, 2 steps less delay":                 stepwise(0.4, 0.6, 0, 4),
		"no change beyond noise":                                       stepwise(0.75, 0.25, 4, 8),
	} {
		if got := compared(t, baseline, signal(now), 0.25, 1/now.rate); got.Summary != want {
			t.Errorf("got %s, want %q", show(t, got), want)
		}
	}
}

func TestWeakMotorIsALowerLimitAndNoDelay(t *testing.T) {
	signal := func(slew, brake float64) Signal {
		r := robot{Response: response.Response{Gain: 1, Delay: 0.1, TimeConstant: 0.1, Slew: slew, Brake: brake}, rate: 20,
			sensor: 0.01}
		return fitted(t, r.drive(800, jumping(60)))
	}
	weak := signal(0.4, 1)
	for want, baseline := range map[string]Signal{"acceleration limit down 6": signal(1, 1),
		"a new acceleration limit of 0.": signal(0, 0)} {
		if got := compared(t, baseline, weak, 0.05, 0.05); !strings.Contains(got.Summary, want) || !near(got.Delay, 0, 0) || !near(&weak.Fit.Slew, 0.4, 0.02) {
			t.Errorf("got %s, want %q", show(t, got), want)
		}
	}
}

func TestOneRobotOnTwoDaysRarelyDiffers(t *testing.T) {
	var differing int
	day := func(seed uint64) Signal { return fitted(t, floor(seed).drive(120, jumping(4))) }
	for seed := range uint64(100) {
		if compared(t, day(seed), day(100+seed), 0.25, 0.25).Summary != "no change beyond noise" {
			differing++
		}
	}
	if differing > 5 {
		t.Errorf("%d of 100 pairs differ", differing)
	}
}

func TestLogsOfDifferentSignalsCannotBeCompared(t *testing.T) {
	log := floor(1).drive(100, jumping(4))
	forward := identified(t, log)
	log.Signals = ood.Velocities("wz")
	if _, err := Compare(forward, identified(t, log)); err == nil {
		t.Error("compared vx with wz")
	}
}

func TestRobotThatChangedMidLogIsWarnedOfAndItsEndIdentified(t *testing.T) {
	var log ood.Log
	for range 4 {
		log.Streams = append(log.Streams, stepwise(0.125, 0.625, 0, 4).noisy(0.02).drive(36, cruising).Streams...)
	}
	end := floor(1).drive(45, cruising)
	log.Signals, log.Streams = end.Signals, append(log.Streams, end.Streams...)
	if result := identified(t, log); !warns(result, "last quarter differs") {
		t.Errorf("got %q", result.Warnings)
	}
	const seconds = 45 * 0.25
	last := func(seconds float64) [][]ood.Sample {
		end, err := Last(log, seconds)
		if err != nil {
			t.Fatal(err)
		}
		runs, _ := end.Runs()
		return runs
	}
	if a := fitted(t, ood.NewLog(log.Signals, last(seconds)...)); !lagIs(a, 1) || a.Samples != 45 {
		t.Error(show(t, a))
	}
	if runs := last(seconds + 1); len(runs) != 2 || len(runs[0]) != 5 || len(last(1e6)) != 5 {
		t.Errorf("a second more should take 5 samples of the run before, but gives %v", runs)
	}
}
