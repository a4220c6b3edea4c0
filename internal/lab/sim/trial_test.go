package sim

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/ood"
)

func run(t *testing.T, trial Trial, n int) []Episode {
	t.Helper()
	episodes, err := trial.Run(n)
	if err != nil {
		t.Fatal(err)
	}
	return episodes
}

// speedTrap alarms at the first reading of vx beyond 0.6 m/s, which on the floor
// comes within a few steps.
func speedTrap() *ood.Gaussian {
	return &ood.Gaussian{
		Features: []string{"vx"}, Rate: 1 / Period, Samples: 100,
		Mean: []float64{0}, Covariance: []float64{1}, Threshold: 0.6, Window: 1, Count: 1,
	}
}

func TestMonitoredEpisodeIsTheSameUntilItsAlarm(t *testing.T) {
	trial := Trial{World: Floor(), Policy: Tight(), Seed: 2, Record: true}
	alone := run(t, trial, 50)
	trial.Model = speedTrap()
	for i, watched := range run(t, trial, 50) {
		if !watched.Alarmed || watched.Outcome != Goal || watched.Cause == "" {
			t.Fatalf("episode %d: alarmed %t for %q, and ended in %v", i, watched.Alarmed, watched.Cause, watched.Outcome)
		}
		same := watched.AlarmStep + 1
		if diff := cmp.Diff(alone[i].Run.Samples[:same], watched.Run.Samples[:same]); diff != "" {
			t.Errorf("episode %d differs before its alarm:\n%s", i, diff)
		}
		if slices.Equal(alone[i].Run.Samples[same].Command, watched.Run.Samples[same].Command) {
			t.Errorf("episode %d: the tight policy still drove after the alarm", i)
		}
	}
}

func TestMonitorSeesTheRecordedSamplesInItsModelsOrder(t *testing.T) {
	model := speedTrap()
	model.Features, model.Mean, model.Covariance = []string{"vy", "vx"}, []float64{0, 0}, []float64{100, 0, 0, 1}
	for i, episode := range run(t, Trial{World: Floor(), Policy: Tight(), Model: model, Record: true}, 20) {
		monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		replayed := slices.IndexFunc(episode.Run.Samples, func(s ood.Sample) bool {
			return monitor.Step(ood.Sample{Time: s.Time, Values: []float64{s.Values[1], s.Values[0]}}).Alarm
		})
		if !episode.Alarmed || replayed != episode.AlarmStep {
			t.Errorf("episode %d alarmed at step %d, and its log at %d", i, episode.AlarmStep, replayed)
		}
	}
}

func TestSevereAlarmStopsTheRobot(t *testing.T) {
	trial := Trial{World: Nominal(), Policy: Tight(), Model: speedTrap(), Monitor: ood.DefaultOptions()}
	trial.Monitor.SevereScore = 0.61
	if got := Summarize(run(t, trial, 10)); got.Timeouts != 10 {
		t.Errorf("got %+v", got)
	}
}

func TestRecordedCommandIsTheOneThatLedToTheReading(t *testing.T) {
	trial := Trial{World: World{Thrust: 4, Drag: 4}, Excitation: &Excitation{Hold: 3, Steps: 300}, Record: true}
	samples := run(t, trial, 1)[0].Run.Samples
	if len(samples) != 301 {
		t.Fatalf("%d samples", len(samples))
	}
	for k, s := range samples {
		if s.Time != float64(k)*Period || !cmp.Equal(s.Values, s.Command, cmp.Comparer(func(a, b float64) bool { return max(a-b, b-a) < 1e-12 })) {
			t.Fatalf("sample %d: %+v", k, s)
		}
		if k > 0 && slices.Equal(s.Command, samples[k-1].Command) != (k%3 != 1) {
			t.Fatalf("sample %d: the command %v follows %v", k, s.Command, samples[k-1].Command)
		}
	}
}

func TestSummaryCountsEveryEpisodeOnce(t *testing.T) {
	got := Summarize([]Episode{{Outcome: Goal, Steps: 30, Guarded: 2}, {Outcome: Crash, Steps: 15, Alarmed: true}, {Outcome: Timeout, Steps: 120}})
	if want := (Summary{Episodes: 3, Goals: 1, Crashes: 1, Timeouts: 1, Alarms: 1, GuardedSteps: 2, MeanSteps: 55}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestTrialThatCannotRunSaysWhy(t *testing.T) {
	turning, fast := speedTrap(), speedTrap()
	turning.Features, fast.Rate = []string{"wz"}, 20
	for want, trial := range map[string]Trial{
		"drag":       {},
		"speed":      {World: Floor(), Policy: Policy{Speed: 2}},
		"hold":       {World: Floor(), Excitation: &Excitation{Steps: 10}},
		"wz":         {World: Floor(), Model: turning},
		"20 Hz":      {World: Floor(), Model: fast},
		"look-ahead": {World: Floor(), Lookahead: &Lookahead{Model: Floor()}},
	} {
		if _, err := trial.Run(1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := (Trial{World: Floor()}).Run(0); err == nil {
		t.Error("ran no episodes without an error")
	}
}
