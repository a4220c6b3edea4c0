package neural

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

func robot(random *rand.Rand) warehouse.Identified {
	return warehouse.Identified{
		Rate: 10,
		Forward: warehouse.Velocity{Noise: 0.005, Response: response.Response{Gain: 1, Delay: 0.05 * random.Float64(),
			TimeConstant: 0.05, Slew: 1.4 + 0.4*random.Float64()}},
		Turn: warehouse.Velocity{Noise: 0.01,
			Response: response.Response{Gain: 0.95 + 0.1*random.Float64(), TimeConstant: 0.1}},
	}
}

var imitation = sync.OnceValues(func() (Imitation, error) { return Imitate(warehouse.Tight(), robot, 1) })

func imitated(t *testing.T) Imitation {
	t.Helper()
	result, err := imitation()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestGradientIsThatOfFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	n := make(network, weightCount)
	for i := range n {
		n[i] = random.NormFloat64() / 3
	}
	e := example{encode(warehouse.Observation{Forward: 1, Offset: 0.1, ToStop: 3}), output{0.5, -0.2}}
	sameMask := func() *rand.Rand { return rand.New(rand.NewPCG(2, 2)) }
	want := fd.Gradient(nil, func(weights []float64) float64 {
		var a activations
		network(weights).forward(&a, &e.x)
		drop(&a.second, sameMask())
		y := network(weights).read(&a.second)
		return math.Pow(floats.Distance(y[:], e.y[:], 2), 2) / 2
	}, n, &fd.Settings{Formula: fd.Central})
	got := make(network, weightCount)
	n.backward(got, new(activations), &e, sameMask())
	if !floats.EqualApprox(got, want, 1e-6) || floats.Norm(want[:firstWeights], 2) == 0 {
		t.Errorf("the gradient is %g away", floats.Distance(got, want, 2))
	}
}

func TestPolicyDrivesAndItsUncertaintyIsCalibrated(t *testing.T) {
	got := imitated(t)
	if c := got.Calibration; got.Episodes.Goals != exams || math.Abs(c.Covered-Confidence) > 0.03 || c.Error > 0.05 || c.Correlation < 0.4 {
		t.Errorf("got %+v", got)
	}
}

func TestUncertaintyRisesFarFromTheLessons(t *testing.T) {
	p := imitated(t).Policy
	uncertainty := func(o warehouse.Observation) float64 {
		if _, err := p.Command(o); err != nil {
			t.Fatal(err)
		}
		return p.Uncertainty()
	}
	usual := warehouse.Observation{Forward: 1.5, NextCurvature: 1 / 1.2, ToNext: 8, ToStop: 2}
	lost := usual
	lost.HeadingError, lost.Turn = 1.5, 2
	if near, far := uncertainty(usual), uncertainty(lost); far < 5*near {
		t.Errorf("%g on the route, and %g across it", near, far)
	}
}

func TestDropoutAloneGivesOneNetworkAnUncertainty(t *testing.T) {
	f := imitated(t).Policy.file
	f.Ensemble = f.Ensemble[:1]
	if p := newPolicy(f); p.Start(0) == nil {
		if _, err := p.Command(warehouse.Observation{ToStop: 3}); err != nil || !(p.Uncertainty() > 0) {
			t.Errorf("got %g, %v", p.Uncertainty(), err)
		}
	}
}

func load(t *testing.T, text string) (warehouse.Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestFileDrivesAsThePolicyDidAndAFollowersStillOpens(t *testing.T) {
	original := imitated(t).Policy
	var text strings.Builder
	if err := original.Encode(&text); err != nil {
		t.Fatal(err)
	}
	read, err := load(t, text.String())
	if err != nil {
		t.Fatal(err)
	}
	last := func(p warehouse.Policy) []float64 {
		trial := robot(rand.New(rand.NewPCG(1, 1))).Robot(1).Trial(p)
		trial.Record = true
		e, _ := trial.Episode(3)
		return e.Samples[e.Steps].Values
	}
	if got, want := last(read), last(original); len(want) != 3 || !floats.Equal(got, want) {
		t.Errorf("ended with %v, want %v", got, want)
	}
	if p, err := load(t, "format_version: 1\nspeed: 0.6"); err != nil || p != warehouse.Cautious() {
		t.Errorf("got %v, %v", p, err)
	}
	for broken, want := range map[string]string{
		"ensemble: [[1, 2]]": "finite weights", "ensemble: []": "at least one",
		strings.Replace(text.String(), "scale: ", "scale: -", 1):                    "scale",
		strings.Replace(text.String(), "format_version: 1", "format_version: 2", 1): "format_version",
	} {
		if _, err := load(t, broken); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
