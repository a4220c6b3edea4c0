package ood_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood"
)

// toyTrial drives the toy robot, under a model if one is given.
func toyTrial(world toy.World, policy toy.Policy, seed uint64, model ood.Model) sim.Trial {
	trial := toy.NewRobot(world, seed).Trial(policy, nil)
	trial.Model, trial.Record = model, model == ood.Model{}
	return trial
}

func toyEpisodes(t *testing.T, trial sim.Trial, n int) []sim.Episode {
	t.Helper()
	episodes, err := trial.Run(n)
	if err != nil {
		t.Fatal(err)
	}
	return episodes
}

func toyModel(t *testing.T, perHour float64) ood.Model {
	t.Helper()
	trial := toyTrial(toy.Nominal(), toy.Tight(), 1, ood.Model{})
	return fitDynamics(t, trial.Log(toyEpisodes(t, trial, 200)), perHour)
}

// tooMany reports whether a Poisson count is above its 99th percentile.
func tooMany(count int, expected float64) bool {
	return distuv.Poisson{Lambda: expected}.CDF(float64(count-1)) > 0.99
}

func TestToyIsQuietOnNominalAndQuickOnEveryShift(t *testing.T) {
	t.Parallel()
	model := toyModel(t, 3.6)
	for _, policy := range []toy.Policy{toy.Tight(), toy.Cautious()} {
		if got := sim.Summarize(toyEpisodes(t, toyTrial(toy.Nominal(), policy, 2, model), 1000)); got.Flagged > 20 {
			t.Errorf("%v was flagged in %d of 1000 nominal episodes", policy, got.Flagged)
		}
	}
	for _, name := range []string{"mild_gain", "floor", "noisy_sensor", "drifted_floor", "severe"} {
		world, err := toy.LoadWorld(name)
		if err != nil {
			t.Fatal(err)
		}
		within := 1.5
		if name == "noisy_sensor" { // which endangers nothing
			within = 2.5
		}
		episodes, early := toyEpisodes(t, toyTrial(world, toy.Tight(), 3, model), 200), 0
		for _, e := range episodes {
			if e.Flagged && e.FlagTime <= within {
				early++
			}
		}
		if got := sim.Summarize(episodes); got.Flagged < 196 || early <= 100 || (name == "floor" && got.Goals < 195) {
			t.Errorf("%s: %+v, and %d flags within %g s", name, got, early, within)
		}
	}
}

func TestTwoStepsOfDelayAloneAreCaughtAtOnce(t *testing.T) {
	t.Parallel()
	world := toy.Nominal()
	world.Delay = 2
	early := 0
	for _, e := range toyEpisodes(t, toyTrial(world, toy.Tight(), 3, toyModel(t, 0.025)), 200) {
		if e.FlagTime <= 4*toy.Period && strings.HasPrefix(e.Cause.Text, "vx responds more slowly than in training") {
			early++
		}
	}
	if early < 196 {
		t.Errorf("caught %d of 200 within a second", early)
	}
}

func TestNoSingleReadingTripsTheToy(t *testing.T) {
	t.Parallel()
	model := toyModel(t, 3.6)
	for number, e := range toyEpisodes(t, toyTrial(toy.Nominal(), toy.Tight(), 6, ood.Model{}), 10) {
		for at, clean := range e.Samples {
			for _, wild := range [][]float64{{0, 0}, {-125, 125}, {clean.Values[0] + 0.2, clean.Values[1]}, {clean.Values[0] - 0.12, clean.Values[1]}} {
				e.Samples[at].Values = wild
				if _, status := untilAlarm(watch(t, model), e.Samples); status.Alarm {
					t.Errorf("episode %d, %v at reading %d: %s", number, wild, at, status.Cause)
				}
			}
			e.Samples[at] = clean
		}
	}
}

// shift is the toy robot at work: it drives its route with either policy, and is
// now and then parked or e-stopped, in one unbroken stream.
type shift struct {
	route, robot *toy.Robot
	steps, laps  int
	command      r2.Vec
}

func newShift(seed uint64) *shift {
	return &shift{route: toy.NewRobot(toy.Nominal(), seed), robot: toy.NewRobot(toy.Nominal(), seed+1)}
}

func (w *shift) next(s *ood.Sample) {
	w.steps++
	phase := w.steps % 977
	w.command = r2.Vec{}
	if phase >= 150 {
		if w.route.Outcome() != sim.Running {
			w.laps++
			w.route.Start(w.laps)
		}
		w.command = []toy.Policy{toy.Tight(), toy.Cautious()}[w.laps/5%2].Steer(w.route.Observe())
		w.route.Step(w.command)
	}
	if s.Inhibited = phase > 500 && phase < 540; s.Inhibited {
		w.robot.Step(r2.Vec{})
	} else {
		w.robot.Step(w.command)
	}
	v := w.robot.Observe().Velocity
	s.Time, s.Values, s.Command = float64(w.steps)*toy.Period, append(s.Values[:0], v.X, v.Y),
		append(s.Command[:0], w.command.X, w.command.Y)
}

func TestFourHundredHoursKeepTheDefaultBudget(t *testing.T) {
	t.Parallel()
	const hours = 400
	perHour := ood.DefaultDynamicsOptions().FalseAlarmsPerHour
	monitor, work := watch(t, toyModel(t, perHour), rearm), newShift(4)
	var s ood.Sample
	alarms, warnings := 0, 0
	for driving := 0.0; driving < hours*3600; {
		work.next(&s)
		status := monitor.Step(s)
		if status.Driving {
			driving += toy.Period
		}
		if status.Alarm {
			alarms++
		}
		if status.Drifting {
			warnings++
		}
	}
	t.Logf("%d false alarms in %d driving hours, for a budget of %g", alarms, hours, perHour*hours)
	if tooMany(alarms, perHour*hours) || warnings > 0 {
		t.Errorf("%d false alarms, and %d readings with a drift warning", alarms, warnings)
	}
}

func TestBudgetHoldsForCorrelatedReadingsAndShortLogs(t *testing.T) {
	t.Parallel()
	const perHour, hours, fits = 2.0, 2, 6
	alarms := 0
	for seed := range uint64(fits) {
		model := fitDynamics(t, logOf(newRover(seed).drive(180)), perHour)
		monitor, r := watch(t, model, rearm), newRover(50+seed)
		for range hours * 3600 * roverRate {
			if monitor.Step(r.next()).Alarm {
				alarms++
			}
		}
	}
	t.Logf("%d false alarms for a budget of %g", alarms, perHour*hours*fits)
	if tooMany(alarms, perHour*hours*fits) {
		t.Errorf("%d false alarms", alarms)
	}
}

// bumpy adds what no tail model knows of: now and then, a second-long snag.
func bumpy(r *rover, seconds float64) []ood.Sample {
	var samples []ood.Sample
	for float64(len(samples)) < seconds*roverRate {
		r.gain = 1
		samples = append(samples, r.drive(20*r.random.ExpFloat64())...)
		r.gain = math.Exp(-0.15 * r.random.ExpFloat64())
		samples = append(samples, r.drive(1)...)
	}
	return samples
}

func TestALongLogSetsTheLimitsByCounting(t *testing.T) {
	t.Parallel()
	const perHour, hours = 12.0, 5
	model := fitDynamics(t, logOf(bumpy(newRover(1), 3600)), perHour)
	monitor, alarms, cautions, last := watch(t, model, rearm), 0, 0, ood.StateNormal
	for _, s := range bumpy(newRover(2), hours*3600) {
		status := monitor.Step(s)
		if status.Alarm {
			alarms++
		}
		if status.State == ood.StateCaution && last != ood.StateCaution {
			cautions++
		}
		last = status.State
	}
	t.Logf("%d false alarms and %d cautions in %d hours", alarms, cautions, hours)
	if tooMany(alarms, perHour*hours) || float64(alarms+cautions) < perHour*hours/4 {
		t.Error("want the budget kept, but not by limits so high that no snag shows")
	}
}

func TestOnePercentOfFreshScoresExceedTheThreshold(t *testing.T) {
	t.Parallel()
	episodes := toyEpisodes(t, toyTrial(toy.Nominal(), toy.Tight(), 5, ood.Model{}), 500)
	model := toyModel(t, 3.6)
	var exceeding, all float64
	for _, e := range episodes {
		monitor := watch(t, model)
		for _, s := range e.Samples[1:] {
			if all++; monitor.Step(s).Score > model.Info().Threshold {
				exceeding++
			}
		}
	}
	if share := exceeding / all; share < 0.005 || share > 0.015 {
		t.Errorf("%.4f of the scores exceed", share)
	}
}
