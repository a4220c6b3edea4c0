package infer

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// A parameter whose range spans more than widestRatio is near zero, where no ratio is to be trusted.
	widestRatio = 100
	// leastDeviation keeps a coefficient that hardly varies from being blown up.
	leastDeviation = 0.003
)

// ridge solves regressions on the examples' coefficients, for any penalty, by their singular value decomposition.
type ridge struct {
	means, deviations []float64
	u, v              mat.Dense
	singular          []float64
	// starts holds the place of each episode's first example, and then the number of all.
	starts []int
}

func newRidge(examples []example) (*ridge, error) {
	r := &ridge{}
	x := mat.NewDense(len(examples), len(examples[0].coefficients), nil)
	for j := range examples[0].coefficients {
		column := stats.Column(examples, func(e *example) float64 { return e.coefficients[j] })
		mean, deviation := stat.MeanStdDev(column, nil)
		deviation += leastDeviation
		floats.AddConst(-mean, column)
		floats.Scale(1/deviation, column)
		x.SetCol(j, column)
		r.means, r.deviations = append(r.means, mean), append(r.deviations, deviation)
	}
	for k, e := range examples {
		if k == 0 || e.episode != examples[k-1].episode {
			r.starts = append(r.starts, k)
		}
	}
	r.starts = append(r.starts, len(examples))
	var svd mat.SVD
	if !svd.Factorize(x, mat.SVDThin) {
		return nil, errors.New("the regression of the parameters did not converge")
	}
	svd.UTo(&r.u)
	svd.VTo(&r.v)
	r.singular = svd.Values(nil)
	return r, nil
}

// fit chooses the parameter's Power and the penalty that predict unseen episodes best. It returns
// the weights, and the errors on those episodes.
func (r *ridge) fit(p *Parameter, truth []float64) (weights, misses []float64) {
	powers, trial, least := []float64{1}, *p, math.Inf(1)
	if p.Low > 0 && p.High < widestRatio*p.Low {
		powers = append(powers, 0, -1)
		if p.Twin != "" {
			powers = []float64{0}
		}
	}
	for _, trial.Power = range powers {
		y := stats.Column(truth, func(x *float64) float64 { return trial.transform(*x) })
		mean, deviation := stat.MeanStdDev(y, nil)
		floats.AddConst(-mean, y)
		for _, share := range []float64{1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1} {
			penalty := share * r.singular[0] * r.singular[0]
			errors := r.heldOut(y, penalty)
			if loss := floats.Norm(errors, 2) / deviation; loss < least || weights == nil {
				p.Power, least, weights, misses = trial.Power, loss, r.weights(y, mean, penalty), errors
			}
		}
	}
	return weights, misses
}

// heldOut returns the errors of leaving out each episode in turn. With H the hat matrix and e the residuals,
// those of an episode g are (I - H[g,g])⁻¹ e[g].
func (r *ridge) heldOut(y []float64, penalty float64) (errors []float64) {
	var shrunk mat.Dense
	shrunk.Apply(func(_, k int, u float64) float64 { return u / (1 + penalty/(r.singular[k]*r.singular[k])) }, &r.u)
	var components, residuals mat.VecDense
	components.MulVec(r.u.T(), mat.NewVecDense(len(y), y))
	residuals.MulVec(&shrunk, &components)
	residuals.SubVec(mat.NewVecDense(len(y), y), &residuals)
	for g, end := range r.starts[1:] {
		var rest mat.Dense
		var own mat.VecDense
		start := r.starts[g]
		rest.Mul(shrunk.Slice(start, end, 0, len(r.singular)), r.u.Slice(start, end, 0, len(r.singular)).T())
		rest.Apply(func(i, j int, h float64) float64 {
			if h += 1 / float64(len(y)); i == j { // the intercept's share
				return 1 - h
			}
			return -h
		}, &rest)
		_ = own.SolveVec(&rest, residuals.SliceVec(start, end)) // an ill-conditioned one gives large errors, and so loses
		errors = append(errors, own.RawVector().Data...)
	}
	return errors
}

// weights returns the intercept and the weights for the coefficients as they come.
func (r *ridge) weights(y []float64, mean, penalty float64) []float64 {
	var components mat.VecDense
	components.MulVec(r.u.T(), mat.NewVecDense(len(y), y))
	for k, s := range r.singular {
		components.SetVec(k, components.AtVec(k)*s/(s*s+penalty))
	}
	weights := make([]float64, 1+len(r.means))
	mat.NewVecDense(len(r.means), weights[1:]).MulVec(&r.v, &components)
	floats.Div(weights[1:], r.deviations)
	weights[0] = mean - floats.Dot(weights[1:], r.means)
	return weights
}
