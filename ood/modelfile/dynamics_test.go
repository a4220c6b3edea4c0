package modelfile

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/ood"
)

// hauling is 80 s of a robot with a speed command and a lift, whose current grows with its mass.
func hauling(mode string, mass float64) []ood.Sample {
	random, v := rand.New(rand.NewPCG(1, 2)), 0.0
	var run []ood.Sample
	for k := range 800 {
		u, lift := 0.3*float64(k/40%4), float64(k/130%2)
		change := max(-0.2, min(0.4*(u-v), 0.05))
		v += change
		run = append(run, ood.Sample{
			Time: float64(k) / 10, Mode: mode, Command: []float64{u, 0, lift},
			Values: []float64{v + 0.01*random.NormFloat64(), mass*(10*change+v+lift) + 0.05*random.NormFloat64()},
		})
	}
	return run
}

func haulingModel(t *testing.T) File {
	t.Helper()
	signals := append(ood.Velocities("vx"), ood.Signal{Name: "current", Unit: "A", Kind: ood.KindEffort})
	log := ood.NewLog(signals, hauling("", 1), hauling("loaded", 2))
	log.Controls = []ood.Signal{{Name: "lift"}}
	model, _, err := ood.FitDynamics(log, ood.DefaultDynamicsOptions())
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
	derived := cmpopts.IgnoreFields(predict.Model{}, "Rate", "Positions", "Motion", "Holds")
	fitOnly := cmpopts.IgnoreFields(predict.Signal{}, "FullScale")
	if diff := cmp.Diff(fitted.Open(want.Model), fitted.Open(got.Model), cmpopts.EquateEmpty(), derived,
		fitOnly); err != nil ||
		diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

// Each file was fitted on hauling with masses of 1 and 2, by the release that introduced its format.
func TestAStoredDynamicsModelStillTellsAThirdMass(t *testing.T) {
	for name, hash := range map[string]string{"v2_dynamics.yaml": "4e4e292fa575", "v4_dynamics.yaml": "0d4d81ca818b"} {
		file, err := Read(filepath.Join("testdata", name))
		if err != nil || file.Hash != hash {
			t.Fatalf("%s: hash %s, %v", name, file.Hash, err)
		}
		for mass, want := range map[float64]bool{1: false, 2: false, 3: true} {
			monitor, err := ood.NewMonitor(file.Model, ood.DefaultOptions())
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range hauling("", mass) {
				monitor.Step(s)
			}
			if status := monitor.Status(); status.Fallback != want {
				t.Errorf("%s, mass %g: %s (%s)", name, mass, status.State, status.Cause)
			}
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
		"familiar points":    {"model.correction.points: [", "model.correction.points: [1.0, "},
		"each test's limit":  {"model.slow_test.alarm_limit: ", "model.slow_test.alarm_limit: -"},
		"list of limits":     {"model.vx.limits: [", "model.vx.limits: [1.0, "},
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

// The file was fitted on the arm of the Python package's example.
func TestAStoredModelKeepsItsParameters(t *testing.T) {
	file, err := Read("testdata/v4_parameters.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if got := file.Model.Info().Parameters; file.Hash != "de8a10a554e9" || len(got) != 3 || got[1].Name != "friction" {
		t.Errorf("hash %s, and %+v", file.Hash, got)
	}
}
