package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

// drivesPerMark keeps the longest bar of crashes within 80 columns.
const drivesPerMark = 4

// String tells the story to a newcomer.
func (s Story) String() string {
	var text strings.Builder
	nominal, floor := toy.Nominal(), toy.Floor()
	fmt.Fprintf(&text, `A toy robot drives round a pillar to a goal. Its policy cuts the corner tightly,
which is safe on the nominal surface that it was tuned for.

1. Log %d drives there: %.0f minutes of odom and cmd_vel.
2. Fit a model of how the robot responds to its commands.
3. Move to a new floor, where it is %.0f%% slower, %g s late and noisier.
   Drive %d times without the monitor, then the same %[5]d with it. At an alarm
   the mux hands the robot to a cautious policy.

%s
`, len(s.log), float64(s.model.Info().Samples)/s.model.Info().Rate/60,
		100*(1-floor.Thrust/floor.Drag/(nominal.Thrust/nominal.Drag)), float64(floor.Delay-nominal.Delay)*toy.Period,
		len(s.floor), s.table())
	if alarms := s.floorWatched.alarms(); len(alarms) > 0 {
		typical := alarms[len(alarms)/2]
		fmt.Fprintf(&text, "On the floor, the typical alarm came %g s after the start:\n%q.\n", typical.after.Seconds(), typical.cause)
	}
	fmt.Fprintf(&text, "Crashes on the floor: %d without the monitor, %d with it.\n", s.floor.count(sim.Crash), s.floorWatched.count(sim.Crash))
	text.WriteString("\nNext, with a bag from your own robot: oodctl fit my_bag -o model.yaml\n")
	return text.String()
}

func (s Story) table() display.Table {
	row := func(surface string, t trial, watched bool) []string {
		monitor, alarms := "off", "-"
		if watched {
			monitor, alarms = "on", strconv.Itoa(len(t.alarms()))
		}
		crashes := t.count(sim.Crash)
		bar := strings.Repeat("x", (crashes+drivesPerMark-1)/drivesPerMark)
		return []string{surface, monitor, alarms, strconv.Itoa(t.count(sim.Goal)), strconv.Itoa(crashes), bar}
	}
	return display.Table{
		Columns: []display.Column{
			{Name: "surface"}, {Name: "monitor"},
			{Name: "alarms", Numeric: true}, {Name: "goals", Numeric: true}, {Name: "crashes", Numeric: true}, {},
		},
		Rows: [][]string{
			row("nominal", s.nominal, false), row("nominal", s.nominalWatched, true),
			row("floor", s.floor, false), row("floor", s.floorWatched, true),
		},
	}
}

func (t trial) count(outcome sim.Outcome) int {
	n := 0
	for _, d := range t {
		if d.outcome == outcome.String() {
			n++
		}
	}
	return n
}

// alarms returns the drives with an alarm, earliest alarm first.
func (t trial) alarms() trial {
	alarmed := slices.DeleteFunc(slices.Clone(t), func(d drive) bool { return d.cause == "" })
	slices.SortStableFunc(alarmed, func(a, b drive) int { return cmp.Compare(a.after, b.after) })
	return alarmed
}
