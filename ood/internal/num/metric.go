package num

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
)

// minUnexplained is the least share of a feature's variance that the features
// before it must leave unexplained. Below it, what is left is the rounding of a
// text file, and distances would measure that.
const minUnexplained = 1e-7

// Metric measures Mahalanobis distances, d = sqrt(rᵀ Σ⁻¹ r), without allocating.
type Metric struct {
	upper   blas64.Triangular // Σ = upperᵀ upper
	scratch blas64.Vector
}

// NewMetric factorises a row-major covariance. It fails, naming the feature,
// where the matrix is not safely positive definite.
func NewMetric(features []string, covariance []float64) (*Metric, error) {
	n := len(features)
	if err := CheckArray("covariance", covariance, n*n); err != nil {
		return nil, err
	}
	sigma := mat.NewSymDense(n, covariance)
	var factor mat.Cholesky
	for i, name := range features {
		for j := range i {
			if !scalar.EqualWithinRel(covariance[i*n+j], covariance[j*n+i], 1e-9) {
				return nil, errors.New("the model's covariance is not symmetric")
			}
		}
		variance := sigma.At(i, i)
		if variance <= 0 {
			return nil, fmt.Errorf("the variance of %s must be positive, not %g", name, variance)
		}
		ok := factor.Factorize(sigma.SliceSym(0, i+1))
		if !ok || math.Pow(factor.RawU().At(i, i), 2) < minUnexplained*variance {
			return nil, fmt.Errorf("feature %s is collinear with %s, so the covariance is not positive definite: leave one of them out",
				name, strings.Join(features[:i], ", "))
		}
	}
	var upper mat.TriDense
	factor.UTo(&upper)
	return &Metric{upper: upper.RawTriangular(), scratch: blas64.Vector{N: n, Inc: 1, Data: make([]float64, n)}}, nil
}

// Distance returns d for the residual r, and writes each feature's share of it
// into shares: r[i] (Σ⁻¹ r)[i], less any negative terms, scaled to sum to one.
func (m *Metric) Distance(r, shares []float64) float64 {
	z := m.scratch.Data
	copy(z, r)
	blas64.Trsv(blas.Trans, m.upper, m.scratch)
	d := math.Sqrt(floats.Dot(z, z))
	blas64.Trsv(blas.NoTrans, m.upper, m.scratch)
	for i := range shares {
		shares[i] = max(0, r[i]*z[i])
	}
	if total := floats.Sum(shares); total > 0 {
		floats.Scale(1/total, shares)
	}
	return d
}

// Flatten copies a symmetric matrix into a row-major array.
func Flatten(sigma mat.Symmetric) []float64 {
	return mat.DenseCopyOf(sigma).RawMatrix().Data
}
