package modelfile

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/ood"
)

// hauling is 80 s of a robot with a speed command and a lift, whose current grows with its mass.
func hauling(mode string, mass float64) ood.Run {
	random, v := rand.New(rand.NewPCG(1, 2)), 0.0
	var run ood.Run
	for k := range 800 {
		u, lift := 0.3*float64(k/40%4), float64(k/130%2)
		change := max(-0.2, min(0.4*(u-v), 0.05))
		v += change
		run.Samples = append(run.Samples, ood.Sample{
			Time: float64(k) / 10, Mode: mode, Command: []float64{u, 0}, Controls: []float64{lift},
			Values: []float64{v + 0.01*random.NormFloat64(), mass*(10*change+v+lift) + 0.05*random.NormFloat64()},
		})
	}
	return run
}

func haulingModel(t *testing.T) File {
	t.Helper()
	model, _, err := ood.FitDynamics(ood.Log{
		Features: []string{"vx", "current"}, Runs: []ood.Run{hauling("", 1), hauling("loaded", 2)},
		Signals: ood.Signals{{Name: "vx", Unit: "m/s"}, {Name: "current", Unit: "A", Role: ood.RoleMeasured}, {Name: "lift", Role: ood.RoleControl}},
	}, ood.DefaultDynamicsOptions())
	if err != nil {
		t.Fatal(err)
	}
	return File{Model: model}
}

func TestAFittedModelWithModesReadsBackExactly(t *testing.T) {
	want, path := haulingModel(t), filepath.Join(t.TempDir(), "model.yaml")
	if err := Write(path, want); err != nil {
		t.Fatal(err)
	}
	got, err := Read(path)
	if diff := cmp.Diff(want.Model, got.Model, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

// The regressors and the slow test's scores are part of the format: a file's numbers mean
// nothing under others. This one may never change.
func TestTheVersion2DynamicsFileKeepsItsScores(t *testing.T) {
	file, err := Read("testdata/v2_dynamics.yaml")
	if err != nil || file.Hash != "4e4e292fa575" {
		t.Fatalf("hash %s, %v", file.Hash, err)
	}
	for mass, want := range map[float64][2]float64{1: {0.805662, 0.301982}, 2: {0.716215, 0.287602}, 3: {12.5466, 4.93742}} {
		monitor, err := ood.NewMonitor(file.Model, ood.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		var score, evidence float64
		for _, s := range hauling("", mass).Samples {
			status := monitor.Step(s)
			score, evidence = score+status.Score/800, max(evidence, status.Evidence)
		}
		if math.Abs(score/want[0]-1) > 1e-5 || math.Abs(evidence/want[1]-1) > 1e-5 {
			t.Errorf("mass %g: {%.6g, %.6g}, want %g", mass, score, evidence, want)
		}
	}
}

func TestDamageToTheLaterPartsIsNamed(t *testing.T) {
	text, err := os.ReadFile("testdata/v2_dynamics.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for want, edit := range map[string][2]string{
		"correction.weights": {"model.correction.weights: [", "model.correction.weights: [1.0, "},
		"list of scales":     {"model.correction.scales: [", "model.correction.scales: [1.0, "},
		"coverage":           {"model.correction.points: [", "model.correction.points: [1.0, "},
		"slow test's limit":  {"model.slow_test.alarm_limit: ", "model.slow_test.alarm_limit: -"},
		"vx.brakes":          {"model.vx.brakes: [", "model.vx.brakes: [1.0, "},
		"normals.3":          {`model.modes: [`, `model.modes: ["third", `},
		"without its":        {"model.correction.scales: [", "model.correction.scales: [] # "},
	} {
		path := filepath.Join(t.TempDir(), "model.yaml")
		if err := os.WriteFile(path, []byte(strings.Replace(string(text), edit[0], edit[1], 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
