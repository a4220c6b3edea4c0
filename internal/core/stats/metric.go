package stats

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// minUnexplained is the least share of a signal's variance that the signals
// before it must leave unexplained. Below it, what is left is the rounding of a
// text file, and distances would measure that.
const minUnexplained = 1e-7

// Metric measures Mahalanobis distances, d = sqrt(rᵀ Σ⁻¹ r), without allocating.
type Metric struct {
	// whitener holds the rows of L⁻¹, where Σ = L Lᵀ, each up to the diagonal.
	whitener [][]float64
}

// NewMetric factorises a row-major covariance. It fails, naming the signal,
// where the matrix is not safely positive definite.
func NewMetric(signals []string, covariance []float64) (*Metric, error) {
	n := len(signals)
	if err := CheckArray("covariance", covariance, n*n); err != nil {
		return nil, err
	}
	sigma := mat.NewSymDense(n, covariance)
	var factor mat.Cholesky
	for i, name := range signals {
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
			return nil, fmt.Errorf("the signal %s is collinear with %s, so the covariance is not positive definite: "+
				"leave one of them out",
				name, strings.Join(signals[:i], ", "))
		}
	}
	var inverse mat.TriDense
	factor.LTo(&inverse)
	lapack64.Trtri(inverse.RawTriangular()) // the diagonal is positive, so it cannot fail
	m := &Metric{}
	for i := range n {
		m.whitener = append(m.whitener, mat.Row(nil, i, &inverse)[:i+1])
	}
	return m, nil
}

// Distance returns d for the residual r, and writes each signal's share of it
// into shares: r[i] (Σ⁻¹ r)[i], less any negative terms, scaled to sum to one.
// Shares may be nil. On a handful of signals, calls of BLAS cost more than these loops.
func (m *Metric) Distance(r, shares []float64) float64 {
	clear(shares)
	var squares, total float64
	for _, row := range m.whitener {
		var white float64
		for j, w := range row {
			white += w * r[j]
		}
		squares += white * white
		for j := range min(len(row), len(shares)) {
			shares[j] += row[j] * white
		}
	}
	for i := range shares {
		shares[i] = max(0, r[i]*shares[i])
		total += shares[i]
	}
	for i := 0; i < len(shares) && total > 0; i++ {
		shares[i] /= total
	}
	return math.Sqrt(squares)
}

// Flatten copies a symmetric matrix into a row-major array.
func Flatten(sigma mat.Symmetric) []float64 {
	return mat.DenseCopyOf(sigma).RawMatrix().Data
}
