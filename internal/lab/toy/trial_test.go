package toy

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// setup is all that a trial of the toy robot can vary.
type setup struct {
	World     World
	Policy    Policy
	Seed      uint64
	Model     ood.Model
	Monitor   *ood.Options
	Lookahead *Lookahead
}

func (s setup) trial() sim.Trial {
	trial := NewRobot(s.World, s.Seed).Trial(s.Policy, s.Lookahead)
	trial.Model, trial.Monitor, trial.Record = s.Model, s.Monitor, true
	return trial
}

func run(t *testing.T, s setup, n int) []sim.Episode {
	t.Helper()
	episodes, err := s.trial().Run(n)
	if err != nil {
		t.Fatal(err)
	}
	return episodes
}

// speedTrap alarms at the first reading of vx beyond 0.6 m/s, which on the floor
// comes within a few steps.
func speedTrap() ood.Model {
	model := modeltest.Unit(1/Period, 1, 1, "vx")
	fitted.Open(model).Threshold = 0.6
	return model
}

var exported = cmpopts.IgnoreUnexported(ood.Sample{})

func TestMonitoredEpisodeIsTheSameUntilItsAlarm(t *testing.T) {
	trial := setup{World: Floor(), Policy: Tight(), Seed: 2}
	alone := run(t, trial, 50)
	trial.Model = speedTrap()
	for i, watched := range run(t, trial, 50) {
		if !watched.Alarmed || watched.Outcome != sim.Goal || watched.Cause.Text == "" {
			t.Fatalf("episode %d: alarmed %t for %q, and ended in %v", i, watched.Alarmed, watched.Cause, watched.Outcome)
		}
		same := int(watched.FlagTime/Period) + 1
		if diff := cmp.Diff(alone[i].Samples[:same], watched.Samples[:same], exported); diff != "" {
			t.Errorf("episode %d differs before its alarm:\n%s", i, diff)
		}
		if slices.Equal(alone[i].Samples[same].Command, watched.Samples[same].Command) {
			t.Errorf("episode %d: the tight policy still drove after the alarm", i)
		}
	}
}

func TestMonitorSeesTheRecordedSamplesInItsModelsOrder(t *testing.T) {
	model := modeltest.Unit(1/Period, 1, 1, "vy", "vx")
	fitted.Open(model).Threshold, fitted.Open(model).Gaussian.Covariance[0] = 0.6, 100
	for i, episode := range run(t, setup{World: Floor(), Policy: Tight(), Model: model}, 20) {
		monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		replayed := slices.IndexFunc(episode.Samples, func(s ood.Sample) bool {
			return monitor.Step(ood.Sample{Time: s.Time, Values: []float64{s.Values[1], s.Values[0]}}).Alarm
		})
		if !episode.Alarmed || replayed != int(episode.FlagTime/Period) {
			t.Errorf("episode %d alarmed at step %d, and its log at %d", i, int(episode.FlagTime/Period), replayed)
		}
	}
}

func TestSevereAlarmStopsTheRobot(t *testing.T) {
	trial := setup{World: Nominal(), Policy: Tight(), Model: speedTrap(), Monitor: new(ood.DefaultOptions())}
	trial.Monitor.SevereScore = 0.61
	if got := sim.Summarize(run(t, trial, 10)); got.Timeouts != 10 {
		t.Errorf("got %+v", got)
	}
}

func TestRecordedCommandIsTheOneThatLedToTheReading(t *testing.T) {
	episode, err := setup{World: World{Thrust: 4, Drag: 4}}.trial().Excited(3, 300, 0).Episode(0)
	samples := episode.Samples
	if err != nil || len(samples) != 301 {
		t.Fatalf("%d samples", len(samples))
	}
	for k, s := range samples {
		if s.Time != float64(k)*Period || !cmp.Equal(s.Values, s.Command, cmp.Comparer(func(a, b float64) bool {
			return max(a-b, b-a) < 1e-12
		})) {
			t.Fatalf("sample %d: %+v", k, s)
		}
		if k > 0 && slices.Equal(s.Command, samples[k-1].Command) != (k%3 != 1) {
			t.Fatalf("sample %d: the command %v follows %v", k, s.Command, samples[k-1].Command)
		}
	}
}

func TestSummaryCountsEveryEpisodeOnce(t *testing.T) {
	got := sim.Summarize([]sim.Episode{{Outcome: sim.Goal, Steps: 30, Guarded: 2},
		{Outcome: sim.Crash, Steps: 15, Alarmed: true}, {Outcome: sim.Timeout, Steps: 120}})
	if want := (sim.Summary{Episodes: 3, Goals: 1, Crashes: 1, Timeouts: 1, Alarms: 1, GuardedSteps: 2,
		MeanSteps: 55}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestTrialThatCannotRunSaysWhy(t *testing.T) {
	for want, trial := range map[string]sim.Trial{
		"wz":    setup{World: Floor(), Model: modeltest.Unit(4, 1, 1, "wz")}.trial(),
		"20 Hz": setup{World: Floor(), Model: modeltest.Unit(20, 1, 1, "vx")}.trial(),
	} {
		if _, err := trial.Run(1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := (setup{World: Floor()}).trial().Run(0); err == nil {
		t.Error("ran no episodes without an error")
	}
}
