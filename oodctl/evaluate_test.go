package main

import (
	"os"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/evaluate"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

func TestEvaluateCountsLabelledRunsFromTheOnset(t *testing.T) {
	inScoringFolder(t, map[string]string{
		"quiet.csv": "time,vx\n0,1\n0.25,1.1\n",
		"noisy.csv": twoEpisodes,
		"a,b.csv":   "time,vx\n0,1\n0.25,1\n0.5,0.1\n0.75,0.1\n",
	})
	got := succeedJSON[evaluate.Result](t, "evaluate", "--model", "model.yaml", "--report", "page.html",
		"--nominal", "quiet.csv", "--nominal", "noisy.csv", "--shifted", "a,b.csv", "--onset", "0.5", "--sweep")
	if sweep := got.Sweep; len(sweep.Nominal) != 2 || sweep.Shifted[0].Name != "a,b.csv" || sweep.Shifted[0].Alarms[0].Count != 1 {
		t.Errorf("sweep: %+v", sweep)
	}
	if alarms := got.Nominal.FalseAlarms; alarms.Count != 1 || alarms.Of != 3 {
		t.Errorf("false alarms: %v", alarms)
	}
	if s := got.Shifted[0]; s.Detection.Count != 1 || s.Delay.Median != 0.25 || s.RunROC.AUC != 1 || s.Outcomes != nil {
		t.Errorf("got %+v", s)
	}
	if page, _ := os.ReadFile("page.html"); !strings.Contains(string(page), "Alarms in 1 of 1 shifted run and in 1 of 3 nominal runs") {
		t.Errorf("the page lacks the verdict:\n%s", page)
	}
}

func TestEvaluateInSimulationAgreesWithSimulate(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate", "--world", "nominal", "--episodes", "100", "--seed", "1", "-o", "log.csv")
	succeed(t, "fit", "log.csv", "-o", "model.yaml")
	floor := []string{"--world", "floor", "--episodes", "50", "--seed", "7"}
	without := succeedJSON[sim.Summary](t, append([]string{"simulate"}, floor...)...)
	with := succeedJSON[sim.Summary](t, append([]string{"simulate", "--model", "model.yaml"}, floor...)...)

	got := succeedJSON[evaluate.Result](t, append([]string{"evaluate", "--model", "model.yaml"}, floor...)...).Shifted[0]
	o := got.Outcomes
	if o.GoalsWithout.Count != without.Goals || o.GoalsWith.Count != with.Goals || got.Detection.Count != with.Alarms ||
		o.CrashesAvoided.Count == 0 || o.CrashesAvoided.Count-o.CrashesCaused.Count != without.Crashes-with.Crashes {
		t.Errorf("detected %v with %+v, but simulate gives %+v and %+v", got.Detection, o, without, with)
	}

	text := succeed(t, "evaluate", "--model", "model.yaml", "--episodes", "5").stdout
	for _, want := range append(toy.WorldNames(), "crashes avoided", "of 25 shifted runs") {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestEvaluateRefusesWhatItCannotMeasure(t *testing.T) {
	inScoringFolder(t, map[string]string{"log.csv": twoEpisodes})
	for cause, args := range map[string][]string{
		"not both":            {"--nominal", "log.csv", "--world", "floor"},
		"needs a --shifted":   {"--onset", "3"},
		"must be finite":      {"--shifted", "log.csv", "--onset", "nan"},
		"after the onset":     {"--shifted", "log.csv", "--onset", "60"},
		"overwrite the input": {"--nominal", "log.csv", "--report", "log.csv"},
		"moon":                {"--world", "moon"},
		"at least 1":          {"--episodes", "0"},
	} {
		if got := oodctl(append([]string{"evaluate", "--model", "model.yaml"}, args...)...); got.status == 0 || !strings.Contains(got.stderr, cause) {
			t.Errorf("%q: got %+v", args, got)
		}
	}
}
