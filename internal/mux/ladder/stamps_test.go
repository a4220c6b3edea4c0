package ladder

import (
	"testing"
	"time"
)

func TestACommandIsStaleAgainstItsSourcesUsualOffset(t *testing.T) {
	const s, tolerance = time.Second, 500 * ms
	// A command arrives after a wait, and its stamp and our ROS time are off by so much.
	type command struct {
		wait, stampOff, rosOff time.Duration
		stale                  bool
	}
	for name, commands := range map[string][]command{
		"late, and fresh again":    {{0, -5 * s, 0, true}, {s, -5 * s, 0, true}, {9 * s, -5 * s, 0, true}, {0, 0, 0, false}},
		"at the tolerance":         {{0, -tolerance, 0, false}, {0, -tolerance - 1, 0, true}},
		"a frozen stamp":           {{400 * ms, -400 * ms, 0, false}, {400 * ms, -800 * ms, 0, true}, {time.Minute, -time.Minute - 800*ms, 0, true}},
		"the backlog of an outage": {{20 * s, -19 * s, 0, true}, {0, -18 * s, 0, true}, {0, 0, 0, false}},
		"one stamp far ahead":      {{s, time.Hour, 0, false}, {s, 0, 0, false}, {s, 0, 0, false}, {20 * s, -5 * s, 0, true}},
		"its clock steps ahead":    {{s, time.Hour, 0, false}, {s, time.Hour, 0, false}, {s, time.Hour - 5*s, 0, true}},
		"our clock steps":          {{s, 0, time.Hour, false}, {s, -5 * s, time.Hour, true}},
		"both clocks step":         {{s, -time.Hour, -time.Hour, false}, {s, -time.Hour - 5*s, -time.Hour, true}},
		"the clocks drift":         {{1000 * s, -1400 * ms, 0, false}, {1000 * s, -2600 * ms, 0, true}},
		"a restart on a new clock": {{10 * s, -time.Hour, 0, false}, {s, -time.Hour - 5*s, 0, true}},
		"a step back, and a pause": {{s, -5 * s, 0, true}, {10*s - 1, -5 * s, 0, true}, {10 * s, -5 * s, 0, false}},
	} {
		for _, usual := range []time.Duration{0, -24 * time.Hour, 5 * s} {
			var stamps Stamps
			now, epoch := time.Hour, 1000*time.Hour
			for i, c := range append([]command{{}}, commands...) {
				now += c.wait
				if got := stamps.Stale(now, epoch+now+c.rosOff, epoch+now+usual+c.stampOff, tolerance); got != c.stale {
					t.Errorf("%s, usually off by %v: command %d is stale: %v", name, usual, i, got)
				}
			}
		}
	}
}

func TestUnstampedCommandsAreNeverStale(t *testing.T) {
	var stamps Stamps
	for now := range time.Duration(10) {
		if stamps.Stale(now*time.Second, now*time.Second, 0, ms) {
			t.Fatalf("stale after %d s", now)
		}
	}
}
