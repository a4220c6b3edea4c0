package evaluate

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestCalibrationTellsAnHonestSpreadFromAnOverconfidentOne(t *testing.T) {
	// The model says 0.5 in both: 0.3 of noise and 0.4 of ignorance.
	for _, c := range []struct{ actual, in90, calibrationError, logLikelihood float64 }{
		{actual: 0.5, in90: 0.9, calibrationError: 0, logLikelihood: -0.726},
		{actual: 1, in90: 0.589, calibrationError: 0.224, logLikelihood: -2.226},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		calibrator := newCalibrators(unitModel().Info())[0]
		for range 100_000 {
			calibrator.add(c.actual*rng.NormFloat64(), 0.3, 0.4)
		}
		got := calibrator.result()
		if math.Abs(got.Coverage[8].Observed-c.in90) > 0.005 || math.Abs(got.Error-c.calibrationError) > 0.005 ||
			math.Abs(got.LogLikelihood-c.logLikelihood) > 0.03 || math.Abs(got.Sharpness-0.5) > 1e-12 {
			t.Errorf("got %+v, want %+v", got, c)
		}
	}
}
