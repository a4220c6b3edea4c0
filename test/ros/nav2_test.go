//go:build ros2

package ros

import (
	"slices"
	"testing"
)

// These are the speeds of testdata/nav2.yaml, in m/s.
const fullSpeed, fallbackSpeed = 0.75, 0.3

// underNav2 runs a test with each type of command. Only the stamped one can look old.
func underNav2(t *testing.T, z zone, test func(*navigator)) {
	model := nav2Model(t)
	for name, stamped := range map[string]bool{"twist": false, "twist_stamped": true} {
		t.Run(name, func(t *testing.T) {
			n := startNav2(t, model, stamped, z)
			test(n)
			n.interrupt(n.nodes)
		})
	}
}

func TestNav2sGentleStopsPassTheMuxUnchanged(t *testing.T) {
	underNav2(t, zone{}, func(n *navigator) {
		n.setOff()
		cruising := n.holds(fullSpeed)
		n.cancel()
		n.checkStop("a cancelled goal", cruising, n.holds(0))

		n.setOff()
		cruising = n.holds(fullSpeed)
		n.await(cruising, "result", "arrived")
		n.checkStop("the bend and the arrival", cruising, n.holds(0))
		lacks(n.T, n.nodes.Output(), "alarm:")
	})
}

type twist struct{ speed, turn float64 }

// changes returns a topic's commands without their repeats.
func changes(topic string, events []event) (twists []twist) {
	for _, e := range on(topic, events) {
		twists = append(twists, twist{e.Speed, e.Turn})
	}
	return slices.Compact(twists)
}

// checkStop compares the commands from full speed to rest on each side of the mux.
func (n *navigator) checkStop(name string, from, to int) {
	n.Helper()
	// The smoother takes 38 steps to brake from full speed.
	const leastSteps = 35
	asked, passed := changes(smoothed, n.heard[from:to]), changes(limited, n.heard[from:to])
	braking := slices.DeleteFunc(slices.Clone(asked), func(c twist) bool { return c.speed >= fullSpeed })
	if len(braking) < leastSteps || asked[len(asked)-1] != (twist{}) {
		n.Fatalf("%s: Nav2 made no gentle stop: %v", name, asked)
	}
	// A command that was under way at the first moment is on only one of the topics.
	asked = asked[1:]
	passed = passed[max(0, slices.Index(passed, asked[0])):]
	n.Logf("%s: %d commands into the mux, and %d out", name, len(asked), len(passed))
	if !slices.Equal(passed, asked) {
		n.Errorf("%s: the mux changed\n%v\ninto\n%v", name, asked, passed)
	}
}

func TestNav2sPercentageZoneHoldsThroughAnAlarm(t *testing.T) {
	slow := zone{end: 7, percent: 20}
	zoneSpeed := slow.speed()
	underNav2(t, slow, func(n *navigator) {
		n.await(0, "speed_limit", "percent")
		n.setOff()
		healthy := n.holds(zoneSpeed)
		alarm := n.breakDown(healthy)
		n.holds(zoneSpeed)
		trusted := n.repairAndReset()
		if x := n.heard[n.holds(zoneSpeed)-1].X; x >= slow.end {
			n.Fatalf("the robot was out of the zone, at x = %.2f, before the alarm was over", x)
		}
		n.holds(fullSpeed) // beyond the zone

		left := slices.IndexFunc(n.heard, func(e event) bool { return e.X >= slow.end-margin })
		n.checkSpeed("before the alarm", n.heard[:alarm], zoneSpeed, planned)
		n.checkSpeed("during the alarm", n.heard[alarm:trusted], zoneSpeed, planned)
		n.checkSpeed("after the alarm", n.heard[trusted:left], zoneSpeed, planned)
	})
}

// margin is a cell of the zone's mask, in metres.
const margin = 0.1

func TestNav2SlowsForAnAlarmAndRegainsItsSpeedAfterAReset(t *testing.T) {
	underNav2(t, zone{}, func(n *navigator) {
		n.setOff()
		n.breakDown(n.holds(fullSpeed))
		slowed := n.holds(fallbackSpeed)
		n.checkSpeed("during the alarm", n.heard[slowed:n.holds(fallbackSpeed)], fallbackSpeed, limited)
		n.repairAndReset()
		n.holds(fullSpeed)
	})
}

// breakDown makes a brake drag, and returns the moment at which the mux falls back.
func (n *navigator) breakDown(healthy int) int {
	n.Helper()
	lacks(n.T, n.nodes.Output(), "alarm:")
	n.setWorld("brake")
	n.nodes.AwaitOutput("alarm:")
	return n.await(healthy, "mode", "cautious")
}

// repairAndReset returns the moment at which the mux trusts the policy again.
func (n *navigator) repairAndReset() int {
	n.Helper()
	n.setWorld("nominal")
	repaired := n.now()
	n.until([]string{"success=True"}, "service", "call", "/ood_monitor/reset", "std_srvs/srv/Trigger")
	return n.await(repaired, "mode", "policy")
}

// checkSpeed holds the base's command and speed to a limit, and an earlier topic too.
func (n *navigator) checkSpeed(when string, events []event, limit float64, earlier string) {
	n.Helper()
	const rounding, noise = 1e-6, 0.05
	for topic, slack := range map[string]float64{earlier: rounding, toBase: rounding, measured: noise} {
		var fastest float64
		for _, e := range on(topic, events) {
			fastest = max(fastest, e.Speed)
		}
		n.Logf("%s, %s reaches %.3f m/s", when, topic, fastest)
		if fastest == 0 || fastest > limit+slack {
			n.Errorf("want some speed, and at most %.3f m/s", limit)
		}
	}
}
