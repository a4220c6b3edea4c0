package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Regression is a linear map that does not extrapolate: each regressor is held
// within the range of training. The zero Regression has no outputs.
type Regression struct {
	Low, High []float64
	// Weights holds, for each output, an intercept and then a weight for each regressor.
	Weights []float64
}

// ZeroRegression returns one whose outputs are always zero.
func ZeroRegression(regressors, outputs int) Regression {
	return NewLeastSquares(regressors, outputs).Solve(1)
}

// Check names what keeps the regression from having this shape.
func (r *Regression) Check(name string, regressors, outputs int) error {
	if err := CheckArray(name+".low", r.Low, regressors); err != nil {
		return err
	}
	if err := CheckArray(name+".high", r.High, regressors); err != nil {
		return err
	}
	return CheckArray(name+".weights", r.Weights, outputs*(1+regressors))
}

// Predict writes the outputs for x, which it clamps in place.
func (r *Regression) Predict(x, outputs []float64) {
	low, high := r.Low[:len(x)], r.High[:len(x)]
	for j, v := range x {
		x[j] = Clamp(v, low[j], high[j])
	}
	for i := range outputs {
		row := r.Row(i)
		outputs[i] = row[0] + floats.Dot(row[1:], x)
	}
}

// Row returns one output's part of the weights.
func (r *Regression) Row(output int) []float64 {
	return r.Weights[output*(1+len(r.Low)):][:1+len(r.Low)]
}

// Plus returns the sum of two regressions of one shape, over both their ranges.
func (r Regression) Plus(other Regression) Regression {
	sum := Regression{Low: slices.Clone(r.Low), High: slices.Clone(r.High), Weights: slices.Clone(r.Weights)}
	floats.Add(sum.Weights, other.Weights)
	for j := range sum.Low {
		sum.Low[j], sum.High[j] = min(sum.Low[j], other.Low[j]), max(sum.High[j], other.High[j])
	}
	return sum
}

// LeastSquares gathers the sufficient statistics of a ridge regression.
type LeastSquares struct {
	count          float64
	low, high      []float64
	meanX, meanY   []float64
	sumXX, sumYX   []float64 // of deviations from the means, row-major
	before, beyond []float64
}

// NewLeastSquares returns the statistics of no observations.
func NewLeastSquares(regressors, outputs int) *LeastSquares {
	vector := func(n int) []float64 { return make([]float64, n) }
	return &LeastSquares{
		low: vector(regressors), high: vector(regressors), meanX: vector(regressors), meanY: vector(outputs),
		sumXX: vector(regressors * regressors), sumYX: vector(outputs * regressors), before: vector(regressors), beyond: vector(regressors),
	}
}

// Add takes one observation, by Welford's method.
func (s *LeastSquares) Add(x, y []float64, weight float64) {
	s.extend(x, x)
	s.count += weight
	floats.SubTo(s.before, x, s.meanX)
	floats.AddScaled(s.meanX, weight/s.count, s.before)
	floats.SubTo(s.beyond, x, s.meanX)
	p := len(x)
	for j := range x {
		floats.AddScaled(s.sumXX[j*p+j:(j+1)*p], weight*s.before[j], s.beyond[j:])
	}
	for i, v := range y {
		floats.AddScaled(s.sumYX[i*p:(i+1)*p], weight*(v-s.meanY[i]), s.beyond)
		s.meanY[i] += weight * (v - s.meanY[i]) / s.count
	}
}

// Merge takes all the observations of another.
func (s *LeastSquares) Merge(other *LeastSquares) {
	if other.count > 0 {
		s.Add(other.meanX, other.meanY, other.count)
		s.extend(other.low, other.high)
		floats.Add(s.sumXX, other.sumXX)
		floats.Add(s.sumYX, other.sumYX)
	}
}

// Clone returns a copy.
func (s *LeastSquares) Clone() *LeastSquares {
	clone := NewLeastSquares(len(s.meanX), len(s.meanY))
	clone.Merge(s)
	return clone
}

func (s *LeastSquares) extend(low, high []float64) {
	if s.count == 0 {
		copy(s.low, low)
		copy(s.high, high)
	}
	for j := range low {
		s.low[j], s.high[j] = min(s.low[j], low[j]), max(s.high[j], high[j])
	}
}

// leastDeviation, on regressors of about unit size, keeps one that hardly varied
// from being blown up to explain noise.
const leastDeviation = 0.02

// Solve minimises the mean squared error plus penalty times the squared weights of
// the standardised regressors. The penalty must be positive. That of the favoured regressors is squared.
func (s *LeastSquares) Solve(penalty float64, favoured ...int) Regression {
	p := len(s.meanX)
	r := Regression{Low: slices.Clone(s.low), High: slices.Clone(s.high), Weights: make([]float64, len(s.meanY)*(1+p))}
	var factor mat.Cholesky
	solvable := p > 0 && s.count > 0
	if solvable {
		gram := mat.NewSymDense(p, slices.Clone(s.sumXX))
		for j := range p {
			own := penalty
			if slices.Contains(favoured, j) {
				own *= penalty
			}
			gram.SetSym(j, j, gram.At(j, j)+own*math.Max(gram.At(j, j), s.count*leastDeviation*leastDeviation))
		}
		solvable = factor.Factorize(gram)
	}
	for i, mean := range s.meanY {
		row := r.Row(i)
		if solvable && factor.SolveVecTo(mat.NewVecDense(p, row[1:]), mat.NewVecDense(p, s.sumYX[i*p:(i+1)*p])) != nil {
			clear(row)
		}
		row[0] = mean - floats.Dot(row[1:], s.meanX)
	}
	return r
}
