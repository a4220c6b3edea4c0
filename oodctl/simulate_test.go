package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// simulatedLog writes a log of the toy robot, and returns its path.
func simulatedLog(t *testing.T, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.csv")
	succeed(t, append([]string{"simulate", "-o", path}, flags...)...)
	return path
}

// nominalModel fits a model to 200 nominal drives, and returns its path.
func nominalModel(t *testing.T, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.yaml")
	succeed(t, append([]string{"fit", simulatedLog(t, "--seed", "1000"), "-o", path}, flags...)...)
	return path
}

func TestSimulateJSONHasTheFixedKeys(t *testing.T) {
	got := succeedJSON[map[string]float64](t, "simulate", "--world", "floor", "--policy", "tight", "--episodes", "200", "--seed", "7")
	if alarms, ok := got["alarms"]; !ok || alarms != 0 || got["episodes"] != 200 || got["goals"]+got["crashes"] != 200 || got["mean_steps"] < 20 {
		t.Errorf("got %v", got)
	}
}

func TestMonitorSavesTheFloorAndSparesNominal(t *testing.T) {
	model := nominalModel(t)
	for seed := range 5 {
		flags := []string{"simulate", "--model", model, "--seed", strconv.Itoa(seed), "--world"}
		floor, nominal := succeedJSON[sim.Summary](t, append(flags, "floor")...), succeedJSON[sim.Summary](t, append(flags, "nominal")...)
		if floor.Goals < 195 || nominal.Goals < 198 || nominal.Alarms > 4 {
			t.Errorf("seed %d: floor %+v, nominal %+v", seed, floor, nominal)
		}
	}
}

func TestScoringASimulatedLogGivesTheSameAlarms(t *testing.T) {
	for _, fit := range [][]string{{"--method", "dynamics"}, {"--method", "gaussian", "--count", "2"}, {"--axes", "vy"}} {
		model := nominalModel(t, fit...)
		file, err := modelfile.Read(model)
		if err != nil {
			t.Fatal(err)
		}
		trial := toy.NewRobot(toy.Floor(), 3).Trial(toy.Tight(), nil)
		trial.Model = file.Model
		episodes, err := trial.Run(50)
		if err != nil || sim.Summarize(episodes).Alarms == 0 {
			t.Fatalf("%v: no alarms, %v", fit, err)
		}
		log := simulatedLog(t, "--world", "floor", "--seed", "3", "--episodes", "50", "--model", model)
		scored := scoreAgainst(t, model, log)
		for i, e := range episodes {
			if events := scored.Runs[i].Events; (len(events) > 0) != e.Flagged || e.Flagged && events[0].Start != e.FlagTime {
				t.Errorf("%v: episode %d was flagged (%t) at %g s, but its log is otherwise", fit, i, e.Flagged, e.FlagTime)
			}
		}
	}
}

func TestOneSeedWritesOneLog(t *testing.T) {
	text := func(seed string) []byte {
		content, err := os.ReadFile(simulatedLog(t, "--episodes", "3", "--seed", seed))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	if first := text("4"); !slices.Equal(first, text("4")) || slices.Equal(first, text("5")) {
		t.Error("the log should depend on the seed, and on nothing else")
	}
}

func TestDelayOfZeroReplacesTheFloors(t *testing.T) {
	if got := succeedJSON[sim.Summary](t, "simulate", "--world", "floor", "--delay", "0"); got.Goals < 195 {
		t.Errorf("got %+v", got)
	}
}

func TestLookaheadFlagGuardsTheTightPolicy(t *testing.T) {
	lookahead := &toy.Lookahead{Model: toy.Floor(), Horizon: 0.5, Margin: 0.1, MaxSpeed: 1}
	want, err := toy.NewRobot(toy.Floor(), 1).Trial(toy.Tight(), lookahead).Run(200)
	got := succeedJSON[sim.Summary](t, "simulate", "--world", "floor", "--lookahead", "floor")
	if err != nil || got != sim.Summarize(want) || got.Goals < 198 || got.GuardedSteps == 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}

// refuses checks that each command line fails and says its key.
func refuses(t *testing.T, cases map[string][]string) {
	t.Helper()
	for want, args := range cases {
		if got := oodctl(args...); got.status == 0 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%v: got %+v, want %q", args, got, want)
		}
	}
}

func TestSimulateNamesWhatItCannotDo(t *testing.T) {
	policy := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(policy, []byte("speed: 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	refuses(t, map[string][]string{
		"mild_gain":    {"simulate", "--world", "moon"},
		"cautious":     {"simulate", "--policy", "bold"},
		"delay is -1":  {"simulate", "--delay=-1"},
		"episodes":     {"simulate", "--episodes", "0"},
		"--excite":     {"simulate", "--excite", "0"},
		"missing.yaml": {"simulate", "--model", "missing.yaml"},
		"margin":       {"simulate", "--lookahead", "floor", "--margin", "3"},
		"overwrite":    {"simulate", "--policy", policy, "-o", policy},
		"cannot write": {"simulate", "-o", filepath.Join(t.TempDir(), "missing", "log.csv")},
	})
}

func TestSimulateDrivesARobotFileAmongTheShelves(t *testing.T) {
	robot := filepath.Join(t.TempDir(), "robot.yaml")
	text := "{rate: 20, vx: {gain: 1, time_constant: 0.05, brake: 0.6, noise: 0.01}, wz: {gain: 1, time_constant: 0.05, noise: 0.01}}"
	if err := os.WriteFile(robot, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for policy, goals := range map[string]int{"tight": 0, "cautious": 5} {
		if s := succeedJSON[sim.Summary](t, "simulate", "--robot", robot, "--policy", policy, "--episodes", "5"); s.Goals != goals {
			t.Errorf("%s: %+v", policy, s)
		}
	}
	refuses(t, map[string][]string{
		"need --robot mujoco": {"simulate", "--change-at", "3"},
		"for the toy":         {"simulate", "--robot", "mujoco", "--delay", "1"},
		"needs --model":       {"simulate", "--robot", "mujoco", "--governor"},
		"two in order":        {"simulate", "--robot", "mujoco", "--change-at", "5,3"},
		"worn_tyre":           {"simulate", "--robot", "mujoco", "--world", "floor"},
		"a robot file":        {"simulate", "--robot", robot, "--world", "load"},
		"at least 1":          {"simulate", "--robot", robot, "--excite", "0"},
		"overwrite":           {"simulate", "--robot", robot, "-o", robot},
		"robot moon":          {"simulate", "--robot", "moon"},
		"below 1":             {"fallbacks", "--probability", "1"},
		"wet_floor":           {"fallbacks", "--world", "load,moon"},
	})
}
