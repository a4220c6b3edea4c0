package infer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

func TestValueInvertsTheBoxCoxTransform(t *testing.T) {
	for power, want := range map[float64]float64{1: 3, 0: math.Log(4), -1: 0.75} {
		p := Parameter{Low: 1, High: 2, Power: power}
		if y := p.transform(4); math.Abs(y-want) > 1e-12 || math.Abs(p.value(y)-4) > 1e-12 {
			t.Errorf("power %g: 4 gives %g, and then %g", power, y, p.value(y))
		}
	}
	if got := (&Parameter{Low: 1, High: 2, Power: -1}).value(5); math.Abs(got-20) > 1e-9 {
		t.Errorf("beyond infinity it gives %g, want ten times the range's end", got)
	}
}

func TestTheCoefficientsAreThoseOfARegression(t *testing.T) {
	m, random := &Model{Scales: []float64{1, 1}}, rand.New(rand.NewPCG(1, 1))
	s, u := newSummary(m, 1, 50), 0.0
	for k := range 3000 {
		if k%20 == 0 {
			u = 3 * random.NormFloat64()
		}
		s.step(&predict.Reading{Values: []float64{5 + 0.7*u}, Command: []float64{u}}, 1, true)
	}
	got := make([]float64, 8)
	if !s.regress(make([]float64, 16), got) || !floats.EqualApprox(got, []float64{0.7, 0, -1, 0, 0, 0.7, 0, -1}, 5e-3) {
		t.Errorf("got %v", got)
	}
}

func TestHeldOutErrorsAreThoseOfRefittingWithoutEachEpisode(t *testing.T) {
	const penalty = 3
	random := rand.New(rand.NewPCG(2, 2))
	var examples []example
	var y []float64
	for k := range 30 {
		x := []float64{random.NormFloat64(), random.NormFloat64()}
		examples, y = append(examples, example{episode: k / 3, coefficients: x}), append(y, x[0]+random.NormFloat64())
	}
	floats.AddConst(-floats.Sum(y)/30, y)
	r, err := newRidge(examples)
	if err != nil {
		t.Fatal(err)
	}
	// The penalty is two more observations, and the first episode is left out.
	var rows []float64
	for _, e := range examples {
		rows = append(rows, 1, (e.coefficients[0]-r.means[0])/r.deviations[0], (e.coefficients[1]-r.means[1])/r.deviations[1])
	}
	x := mat.NewDense(29, 3, slices.Concat(rows[9:], []float64{0, math.Sqrt(penalty), 0, 0, 0, math.Sqrt(penalty)}))
	var weights mat.VecDense
	if err := weights.SolveVec(x, mat.NewVecDense(29, slices.Concat(y[3:], []float64{0, 0}))); err != nil {
		t.Fatal(err)
	}
	for k, got := range r.heldOut(y, penalty)[:3] {
		if want := y[k] - floats.Dot(rows[3*k:][:3], weights.RawVector().Data); math.Abs(got-want) > 1e-9 {
			t.Errorf("example %d: got %g, want %g", k, got, want)
		}
	}
}

func TestATwinIsTakenToLieWhereThatIsKindest(t *testing.T) {
	m := &Model{Parameters: []Parameter{
		{Name: "mass", Least: 10, Greatest: 20, Power: 1, Twin: "motor", Slope: 10, PairSpread: 2},
		{Name: "motor", Least: 0.5, Greatest: 1.5, Power: 1},
	}}
	// A mass of 33 with a motor of 1 is one of 28 with the weakest motor.
	e := Estimator{model: m, linear: []float64{m.Parameters[0].transform(33), m.Parameters[1].transform(1)}}
	if _, outside := e.judge(0); math.Abs(outside-4) > 1e-12 {
		t.Errorf("got %g deviations, want 4", outside)
	}
}
