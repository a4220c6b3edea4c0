package ood_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood"
)

func teach(t *testing.T, model ood.Model, log ood.Log) ood.Model {
	t.Helper()
	taught, _, err := model.Teach(log)
	if err != nil {
		t.Fatal(err)
	}
	return taught
}

func TestABlackBoxWidensTheOneNormalAndFaultsAreStillFlagged(t *testing.T) {
	t.Parallel()
	const seeds = 15
	for name, change := range map[string]func(*cart){
		"load": func(c *cart) { c.mass = 2 }, "carpet": func(c *cart) { c.gain = 0.85 },
	} {
		again := 0
		for seed := range uint64(seeds) {
			c := newCart(1000 * seed)
			log := cartLog(c.drive(240))
			model, box := fitDynamics(t, log, defaultBudget), c.drive(25)
			change(c)
			box = append(box, c.drive(15)...)
			if _, status := untilEvent(watch(t, model), box); !status.Fallback {
				t.Fatalf("%s raised no flag to learn from", name)
			}
			taught := teach(t, model, cartLog(box))
			if diff := cmp.Diff(fitDynamics(t, log, defaultBudget), model, opened); seed == 0 && diff != "" {
				t.Errorf("%s: the parent changed: %s", name, diff)
			}
			if normals := fitted.Open(taught).Normals; len(normals) != 1 {
				t.Errorf("%s: there are %d normals", name, len(normals))
			}
			if _, status := untilEvent(watch(t, taught), box); status.Fallback {
				t.Errorf("%s: the lesson itself is flagged: %s", name, status.Cause)
			}
			expectQuiet(t, watch(t, taught), newCart(1000*seed+1).drive(120))
			if _, status := untilAlarm(watch(t, taught), c.drive(180)); status.Alarm {
				again++
				t.Log(name, seed, status.Cause)
			}
			c.gain *= 0.5
			if seconds, _ := untilEvent(watch(t, taught), c.drive(30)); math.IsInf(seconds, 1) {
				t.Errorf("%s: a further loss of half is not flagged", name)
			}
		}
		if again > 0 {
			t.Errorf("%s alarms again within 3 minutes on %d carts of %d", name, again, seeds)
		}
	}
}

func TestALessonWidensOnlyWhatItShows(t *testing.T) {
	t.Parallel()
	c := newCart(1)
	model := fitDynamics(t, cartLog(c.drive(240)), defaultBudget)
	c.mass = 2
	before, after := model.Offsets()[0], teach(t, model, cartLog(c.drive(40))).Offsets()[0]
	if vx := after[0] / before[0]; vx > 1.1 {
		t.Errorf("a lesson about the currents took the least offsets from %.3g to %.3g", before, after)
	}
}

func TestALessonAboutNoiseLeavesTheToyItsWarningOfTheFloor(t *testing.T) {
	t.Parallel()
	world := func(name string) toy.World {
		world, err := toy.LoadWorld(name)
		if err != nil {
			t.Fatal(err)
		}
		return world
	}
	lesson := toyTrial(world("noisy_sensor"), toy.Tight(), 3, ood.Model{})
	for _, episodes := range []int{1, 20} {
		taught := teach(t, toyModel(t, defaultBudget), lesson.Log(toyEpisodes(t, lesson, episodes)))
		if got := sim.Summarize(toyEpisodes(t, toyTrial(world("floor"), toy.Tight(), 4, taught), 200)); got.Goals < 185 {
			t.Errorf("after %d episodes: %+v", episodes, got)
		}
	}
}

func TestOnlyANewModeAddsANormal(t *testing.T) {
	t.Parallel()
	c := newCart(1)
	model := fitDynamics(t, cartLog(c.drive(240)), defaultBudget)
	for _, seconds := range []float64{40, 200} {
		taught := teach(t, model, cartLog(inMode(c, "loaded", "loaded", seconds)))
		normals := fitted.Open(taught).Normals
		if !slices.Equal(taught.Info().Modes, []string{"loaded"}) || !cmp.Equal(normals[:1], fitted.Open(model).Normals) {
			t.Errorf("%g s gave the modes %q, or changed the first normal", seconds, taught.Info().Modes)
		}
		monitor := watch(t, taught)
		if expectQuiet(t, monitor, inMode(c, "loaded", "", 60)); monitor.Status().Mode != "loaded" {
			t.Errorf("after %g s of lesson, the mode is %q", seconds, monitor.Status().Mode)
		}
		// A lesson with no name goes to the normal that explains it.
		again := fitted.Open(teach(t, taught, cartLog(inMode(c, "loaded", "", 60)))).Normals
		if len(again) != 2 || !cmp.Equal(again[0], normals[0]) || again[1].Record.Seconds <= normals[1].Record.Seconds {
			t.Errorf("after %g s of lesson, the next went to the wrong normal", seconds)
		}
	}
}

func TestTeachRefuses(t *testing.T) {
	t.Parallel()
	c := newCart(1)
	model := fitDynamics(t, cartLog(c.drive(60)), defaultBudget)
	for want, log := range map[string]ood.Log{
		"no left":           logOf(newRover(1).drive(60)),
		"readings a second": cartLog(each(c.drive(20), func(_ int, s *ood.Sample) { s.Time *= 2 })),
		"not driven": cartLog(each(inMode(c, "empty", "parked", 20), func(_ int, s *ood.Sample) {
			clear(s.Command)
			s.Values[0], s.Values[1] = s.Values[0]/1000, s.Values[1]/1000
		})),
	} {
		if _, _, err := model.Teach(log); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
