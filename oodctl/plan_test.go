package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestPlanWritesManoeuvresThatSimulateRehearses(t *testing.T) {
	folder, robot := t.TempDir(), robotFile(t, 1.5)
	model, plan, log := filepath.Join(folder, "model.yaml"), filepath.Join(folder, "plan.yaml"), filepath.Join(folder, "log.csv")
	succeed(t, "fit", simulatedLog(t, "--robot", robot, "--policy", "cautious", "--episodes", "2"), "-o", model)
	flags := []string{"plan", model, "--max-speed", "1", "--space", "6,4"}
	if got := succeed(t, append(flags, "--seconds", "20", "-o", plan)...).stdout; !strings.Contains(got, "are unfamiliar") || !strings.Contains(got, "facing") || strings.Contains(got, "vy") {
		t.Errorf("got\n%s", got)
	}
	succeed(t, "simulate", "--robot", robot, "--plan", plan, "-o", log)
	if got := succeedJSON[identification](t, "identify", log).Signals["vx"].Samples; got < 150 || got > 200 {
		t.Errorf("the rehearsal has %d readings", got)
	}
	refuses(t, map[string][]string{
		"length and a width": {"plan", model, "--max-speed", "1", "--space", "6"},
		"--max-speed":        {"plan", model, "--space", "6,4"},
		"overwrite":          append(flags, "-o", model),
		"needs -o":           {"simulate", "--plan", plan},
		"lacks":              {"simulate", "--plan", plan, "-o", filepath.Join(folder, "toy.csv")},
	})
}
