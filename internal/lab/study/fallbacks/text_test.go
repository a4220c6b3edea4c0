package fallbacks

import (
	"math"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func TestAnArmTimesOnlyItsGoalsAndTellsOfTimeouts(t *testing.T) {
	arm := newArm([]sim.Episode{
		{Outcome: sim.Goal, Seconds: 20}, {Outcome: sim.Goal, Seconds: 22}, {Outcome: sim.Goal, Seconds: 24},
		{Outcome: sim.Crash, Seconds: 5}, {Outcome: sim.Timeout, Seconds: 300},
	})
	// Student's t for two degrees of freedom is 4.303.
	if half := 4.303 * 2 / math.Sqrt(3); arm.Seconds.Mean != 22 || math.Abs(arm.Seconds.Interval.High-22-half) > 0.01 {
		t.Errorf("%+v", arm.Seconds)
	}
	text := strings.Join(strings.Fields(Result{[]Row{{World: "load", Fixed: arm}}}.String()), " ")
	for _, want := range []string{"1/5 (4-62%)", "load - 22.0 (±5.0) - -", "load, fixed 0.2 m/s: 1 episode ran out of time"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}
