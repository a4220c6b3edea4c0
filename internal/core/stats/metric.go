package stats

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"
)

// minUnexplained is the least share of a signal's variance that the signals
// before it must leave unexplained. Below it, what is left is the rounding of a
// text file, and distances would measure that.
const minUnexplained = 1e-7

// Metric measures Mahalanobis distances, d = sqrt(rᵀ Σ⁻¹ r), without allocating.
type Metric struct {
	// whitener holds the rows of L⁻¹, where Σ = L Lᵀ. Each ends at the diagonal, and leaves out its leading zeros.
	whitener [][]float64
}

// NewMetric factorises a row-major covariance, or one that is given by its diagonal alone. It fails,
// naming the signal, where the matrix is not safely positive definite.
func NewMetric(signals []string, covariance []float64) (*Metric, error) {
	n, stride := len(signals), 1
	if len(covariance) != n || !AllFinite(covariance) {
		if err := CheckArray("covariance", covariance, n*n); err != nil {
			return nil, err
		}
		stride = n + 1
	}
	m := &Metric{}
	for i, name := range signals {
		variance := covariance[i*stride]
		if variance <= 0 {
			return nil, fmt.Errorf("the variance of %s must be positive, not %g", name, variance)
		}
		m.whitener = append(m.whitener, []float64{1 / math.Sqrt(variance)})
	}
	if stride == 1 {
		return m, nil
	}
	return m, m.factorise(signals, mat.NewDense(n, n, covariance))
}

func (m *Metric) factorise(signals []string, sigma *mat.Dense) error {
	if !mat.EqualApprox(sigma, sigma.T(), 1e-9) {
		return errors.New("the model's covariance is not symmetric")
	}
	// A factorisation that fails leaves the pivot at fault on the diagonal, and that is not positive.
	factor, n := mat.DenseCopyOf(sigma).RawMatrix().Data, len(signals)
	gonum.Implementation{}.Dpotf2(blas.Lower, n, factor, n)
	for i, name := range signals {
		if !(factor[i*n+i] >= math.Sqrt(minUnexplained*sigma.At(i, i))) {
			return fmt.Errorf("the signal %s is collinear with %s, so the covariance is not positive definite: "+
				"leave one of them out", name, strings.Join(signals[:i], ", "))
		}
	}
	gonum.Implementation{}.Dtrti2(blas.Lower, blas.NonUnit, n, factor, n)
	for i := range n {
		m.whitener[i] = factor[i*n:][:i+1]
	}
	return nil
}

// Distance returns d for the residual r, and writes each signal's share of it
// into shares: r[i] (Σ⁻¹ r)[i], less any negative terms, scaled to sum to one.
// Shares may be nil.
func (m *Metric) Distance(r, shares []float64) float64 {
	clear(shares)
	var squares, total float64
	for i, row := range m.whitener {
		first := i + 1 - len(row)
		white := floats.Dot(row, r[first:i+1])
		squares += white * white
		if shares != nil {
			floats.AddScaled(shares[first:i+1], white, row)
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
