package fleet

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestTrendIsTheWeightedLeastSquaresFitWithAnInterceptForEachMode(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, truth := range []shape{{12, 38, true}, {20, 38, false}} {
		const n = 20
		var points []point
		design, values := mat.NewDense(n, 3, nil), mat.NewVecDense(n, nil)
		for i := range n {
			// The robot is loaded more and more often, which alone would look like wear.
			var loaded float64
			if rng.IntN(n) < i {
				loaded = 1
			}
			p := point{2 * i, []string{"empty", "loaded"}[int(loaded)], 0.3*loaded - 0.05*truth.at(2*i) + 0.0005*rng.NormFloat64(), 0.2 + 0.8*rng.Float64()}
			root := math.Sqrt(p.weight)
			design.SetRow(i, []float64{root * truth.at(p.period), root * (1 - loaded), root * loaded})
			values.SetVec(i, root*p.value)
			points = append(points, p)
		}
		var want mat.VecDense
		if err := want.SolveVec(design, values); err != nil {
			t.Fatal(err)
		}
		got := fitTrend(points)
		if fitted := mat.NewVecDense(3, []float64{got.change, got.intercepts["empty"], got.intercepts["loaded"]}); got.shape != truth || !mat.EqualApprox(fitted, &want, 1e-9) {
			t.Errorf("got %+v, want %v and %v", got, truth, want.RawVector().Data)
		}
	}
}
