package evaluate

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate"
)

func TestAUCIsTheShareOfPairsInOrderWithTiesAsHalf(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, resolution := range []float64{1, 1e6} {
		nominal, shifted := make([]float64, 700), make([]float64, 900)
		for i := range nominal {
			nominal[i] = math.Round(resolution * rng.NormFloat64())
		}
		var want float64
		for i := range shifted {
			shifted[i] = math.Round(resolution * (1 + rng.NormFloat64()))
			for _, other := range nominal {
				if shifted[i] > other {
					want++
				} else if shifted[i] == other {
					want += 0.5
				}
			}
		}
		want /= 700 * 900

		roc := NewROC(nominal, shifted)
		if math.Abs(roc.AUC-want) > 1e-9 {
			t.Errorf("AUC %g, want %g", roc.AUC, want)
		}
		if drawn := integrate.Trapezoidal(roc.FPR, roc.TPR); len(roc.FPR) > 1000 || math.Abs(drawn-want) > 1e-3 {
			t.Errorf("%d points enclose %g, want %g", len(roc.FPR), drawn, want)
		}
	}
}
