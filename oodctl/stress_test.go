package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

func TestStressShowsWhereTheAlarmHelps(t *testing.T) {
	flags := []string{"stress", "--model", nominalModel(t), "--episodes", "50", "--world", "noisy_sensor", "--parameter", "delay", "--values", "0,2"}
	points := succeedJSON[stressResult](t, flags...).Points
	if len(points) != 2 || points[0].Goals.Count != 50 || points[1].Goals.Count > 30 || points[1].Monitor.InTime.Count < 20 {
		t.Errorf("got %+v", points)
	}
	if got := succeed(t, flags...).stdout; strings.Count(got, "saved by the alarm") != 1 {
		t.Errorf("got\n%s", got)
	}
}

func TestStressWithoutAModelSweepsEveryParameter(t *testing.T) {
	got := succeed(t, "stress", "--episodes", "10").stdout
	if strings.Contains(got, "alarms") || !strings.Contains(got, "\ngain ") || !strings.Contains(got, "\nprocess_noise ") {
		t.Errorf("got\n%s", got)
	}
}

func TestStressNamesWhatItCannotDo(t *testing.T) {
	refuses(t, map[string][]string{
		"one --parameter": {"stress", "--values", "1,2"},
		"needs a --robot": {"stress", "--program", "true"},
		"turn_gain":       {"stress", "--robot", robotFile(t, 1), "--parameter", "drag"},
		"identify LOG":    {"stress", "--robot", "mujoco"},
		"drag is 9":       {"stress", "--parameter", "drag", "--values", "9"},
	})
}

// robotFile writes a differential drive with a speed loop on each wheel.
func robotFile(t *testing.T, brake float64) string {
	t.Helper()
	robot := warehouse.Identified{
		Rate: 10,
		Forward: warehouse.Velocity{Noise: 0.01,
			Response: response.Response{Gain: 1, Delay: 0.02, TimeConstant: 0.05, Slew: 1.5, Brake: brake}},
		Turn: warehouse.Velocity{Noise: 0.01, Response: response.Response{Gain: 1, Delay: 0.02, TimeConstant: 0.1}},
	}
	path := filepath.Join(t.TempDir(), "robot.yaml")
	if err := writeOutput(policyKind.at(path), robot.Encode); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestStressTakesADifferentialDriveFromItsLogToAVerdict(t *testing.T) {
	folder := t.TempDir()
	log, robot, model := filepath.Join(folder, "log.csv"), filepath.Join(folder, "robot.yaml"), filepath.Join(folder, "model.yaml")
	succeed(t, "simulate", "--robot", robotFile(t, 1.8), "--episodes", "8", "-o", log)
	succeed(t, "identify", log, "--robot", robot)
	succeed(t, "fit", log, "-o", model)
	points := succeedJSON[stressResult](t, "stress", "--robot", robot, "--model", model, "--episodes", "6", "--parameter", "brake", "--values", "1.8,0.6").Points
	if healthy, weak := points[0], points[1]; healthy.Goals.Count != 6 || healthy.Monitor.Verdict != "" || weak.Goals.Count != 0 || weak.Monitor.Verdict != "saved by the alarm" {
		t.Errorf("got %+v and %+v", healthy.Monitor, weak.Monitor)
	}
}

func TestStressRunsAProgramAndNamesItsFailures(t *testing.T) {
	flags := []string{"stress", "--robot", robotFile(t, 1.8), "--episodes", "2", "--parameter", "gain", "--values", "1", "--program"}
	const reckless = `while read -r o; do case $o in '{"episode":1,'*) echo '{"vx": NaN, "wz": 0}';; *) echo '{"vx": 1, "wz": 1}';; esac; done`
	got := succeed(t, append(flags, reckless)...)
	if !strings.Contains(got.stderr, "episode 1 ended: the policy's command is not finite") || strings.Contains(got.stderr, "episode 0") {
		t.Errorf("got %+v", got)
	}
	for want, rest := range map[string][]string{"the policy died (exit status 4)": {"exit 4"}, "the policy hung": {"while read o; do :; done", "--program-timeout", "1ms"}} {
		if got := oodctl(append(flags, rest...)...); got.status != exitFailed || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v", rest, got)
		}
	}
}
