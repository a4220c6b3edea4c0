package fleet

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
)

var study = flag.Bool("study", false, "also rank 100 healthy fleets")

// wearing lets robot 0 wear from day 4: in even seeds it loses 0.3% of its speed
// a day, and in odd ones its current creeps up by 1%.
func wearing(seed uint64) (signal string, _ life) {
	return []string{"vx", "current"}[seed%2], func(i, day int, b body) body {
		worn := float64(max(day-4, 0))
		switch {
		case i > 0:
		case seed%2 == 0:
			b.speed *= 1 - 0.003*worn
		default:
			b.current *= 1 + 0.01*worn
		}
		return b
	}
}

func TestWearingRobotRanksFirstDaysBeforeItAlarms(t *testing.T) {
	const seeds, latest, lead = 20, 10, 2
	var first, flagged, wronged int
	for seed := range uint64(seeds) {
		signal, wear := wearing(seed)
		// A twin that does not wear, on the same days, tells which alarms are false.
		worn, twin := simulate(t, seed, 1, latest+lead, wear)[0].Logs, simulate(t, seed, 1, latest+lead, healthy)[0].Logs
		alarmDay := 0
		for alarmDay < len(worn) && worn[alarmDay].alarms <= twin[alarmDay].alarms {
			alarmDay++
		}
		result := ranked(t, simulate(t, seed, 20, min(latest, alarmDay-lead+1), wear))
		worst := result.Robots[0]
		if worst.Name != "robot0" || worst.Signal != signal {
			t.Logf("seed %d: before the alarm on day %d, %s is first, with %s", seed, alarmDay, worst.Name, worst.describe())
			continue
		}
		first++
		if worst.Status == Changing {
			flagged++
		}
		wronged += len(result.where(func(s Standing) bool { return s.Name != worst.Name && s.Status != Steady }))
	}
	t.Logf("of %d: first in %d, and flagged in %d; %d others flagged", seeds, first, flagged, wronged)
	if first < 19 || flagged < 15 || wronged > 2 {
		t.Fail()
	}
}

func TestRobotThatDiffersFromBirthIsNotFlagged(t *testing.T) {
	// The others are as alike as can be, so that the 2% stands out among them.
	result := ranked(t, simulate(t, 1, 8, 10, func(i, _ int, _ body) body {
		if i == 0 {
			return body{0.98, 1, 1, 2}
		}
		return body{1, 1, 1, 1}
	}))
	if flagged := result.flagged(); len(flagged) > 0 {
		t.Errorf("%s: %s", flagged[0].Name, flagged[0].describe())
	}
}

func TestEachKindOfChangeIsNamedAndSized(t *testing.T) {
	result := ranked(t, simulate(t, 2, 10, 12, func(i, day int, b body) body {
		switch {
		case i == 0 && day > 6:
			b.turn *= 0.9
		case i == 1 && day > 3:
			b.shake *= 1 + float64(day-3)/8
		case i == 2:
			b.speed *= 0.8
		case i == 3 && day == 5: // one day on a wet floor is no wear
			b.speed *= 0.9
		}
		return b
	}))
	for i, want := range []Standing{
		{Name: "robot0", Finding: Finding{Status: Changing, Signal: "wz", Measure: "gain", Change: -0.1}},
		{Name: "robot1", Finding: Finding{Status: Changing, Signal: "vx", Measure: "vibration", Change: 1}},
		{Name: "robot2", Finding: Finding{Status: Unlike, Signal: "vx", Measure: "gain", Change: -0.2}},
	} {
		got := result.Robots[i]
		if got.Name != want.Name || got.Status != want.Status || got.Signal != want.Signal || got.Measure != want.Measure || math.Abs(got.Change/want.Change-1) > 0.2 {
			t.Errorf("%s is %s, with %s; want %+v", got.Name, got.Status, got.describe(), want)
		}
	}
	if flagged := result.flagged(); len(flagged) != 3 || flagged[0].Since != "6" {
		t.Errorf("got\n%s", result)
	}
}

func TestChangeOfTheWholeFleetIsBlamedOnNoRobot(t *testing.T) {
	const fleets = 20
	blamed := 0
	for seed := range uint64(fleets) {
		result := ranked(t, simulate(t, seed, 8, 10, func(_, day int, b body) body {
			b.speed *= 1 - 0.005*float64(day)
			return b
		}))
		blamed += min(1, len(result.flagged()))
		vx := slices.IndexFunc(result.Common, func(f Finding) bool { return f.Signal == "vx" })
		if vx < 0 || math.Abs(result.Common[vx].Change+0.045) > 0.01 {
			t.Errorf("seed %d: got\n%s", seed, result)
		}
	}
	if blamed > 2*falseFlags*fleets {
		t.Errorf("a robot was blamed in %d of %d fleets", blamed, fleets)
	}
}

func TestLoneRobotIsComparedWithItsPastAndOneLogWithItsPeers(t *testing.T) {
	_, life := wearing(0)
	if lone := ranked(t, simulate(t, 4, 1, 20, life)).Robots[0]; lone.Status != Changing || lone.Signal != "vx" {
		t.Errorf("alone, it is %s, with %s", lone.Status, lone.describe())
	}
	result := ranked(t, simulate(t, 4, 4, 1, func(i, _ int, b body) body {
		b.turn *= []float64{1, 1, 0.7, 1}[i]
		return b
	}))
	if worst := result.Robots[0]; worst.Name != "robot2" || worst.Signal != "wz" || result.Robots[3].Status != Unknown {
		t.Errorf("got\n%s", result)
	}
}

func TestHealthyFleetsAreSeldomFlagged(t *testing.T) {
	if !*study {
		t.Skip("needs -study")
	}
	const fleets = 100
	var flagged int
	for seed := range uint64(fleets) {
		if result := ranked(t, simulate(t, 100+seed, 20, 10, healthy)); len(result.flagged())+len(result.Common) > 0 {
			flagged++
		}
	}
	if t.Logf("%d of %d", flagged, fleets); flagged > falseFlags*fleets {
		t.Fail()
	}
}

func TestLogLeavesUnderAKilobyteInMemory(t *testing.T) {
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first leaves what the pools held
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	simulate(t, 0, 1, 1, healthy)
	before := live()
	robots := simulate(t, 0, 40, 5, healthy)
	if each := (live() - before) / 200; each > 1000 {
		t.Errorf("%d bytes", each)
	}
	runtime.KeepAlive(robots)
}

func BenchmarkFleet(b *testing.B) {
	for _, robots := range []int{20, 200} {
		b.Run(fmt.Sprint(robots), func(b *testing.B) {
			for b.Loop() {
				ranked(b, simulate(b, 0, robots, 10, healthy))
			}
		})
	}
}

func TestALargeSteadyRiseIsChangingInASmallFleetAndOnlyItGetsALine(t *testing.T) {
	for seed := range uint64(3) {
		result := ranked(t, simulate(t, seed, 3, 6, func(i, day int, b body) body {
			if i == 1 {
				b.turn *= 1 + 0.08*float64(day)
			}
			return b
		}))
		for k, got := range result.Robots {
			if worn := got.Name == "robot1"; worn != (k == 0) || worn != (got.Status == Changing) ||
				worn != (got.Fitted != nil) {
				t.Errorf("seed %d, place %d: got %+v", seed, k, got)
			}
		}
	}
}
