package identify

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// minIndependence is the least share of the normal equations' determinant that
// may survive cancellation. Below it the answer would be rounding error.
const minIndependence = 1e-10

var errCollinear = errors.New("its commands change too little to reveal the lag, or to tell gain from drag")

// response is the model v[k] = a v[k-1] + b u[k-lag].
type response struct {
	a, b float64
	lag  int
}

func (r response) next(s series, k int, previous float64) float64 {
	return r.a*previous + r.b*s.u[k-r.lag]
}

func (r response) residual(s series, k int) float64 {
	return s.v[k] - r.next(s, k, s.v[k-1])
}

// stable reports whether the velocity settles under a steady command.
func (r response) stable() bool {
	return math.Abs(r.a) < 1
}

// regression solves for a response with an instrument in place of v[k-1]. Where
// the instrument is v itself, that is least squares.
type regression struct {
	response
	instrument []float64
	// inverse is that of the normal equations' matrix.
	inverse mat.Dense
	// meanSquare is the mean of the squared residuals.
	meanSquare float64
}

func regress(s series, lag int, instrument []float64) (*regression, error) {
	var zv, zu, uv, uu, zy, uy float64
	for _, k := range s.rows {
		z, v, u, y := instrument[k-1], s.v[k-1], s.u[k-lag], s.v[k]
		zv, zu, zy = zv+z*v, zu+z*u, zy+z*y
		uv, uu, uy = uv+u*v, uu+u*u, uy+u*y
	}
	r := &regression{instrument: instrument}
	if !(math.Abs(zv*uu-zu*uv) > minIndependence*math.Abs(zv*uu)) ||
		r.inverse.Inverse(mat.NewDense(2, 2, []float64{zv, zu, uv, uu})) != nil {
		return nil, errCollinear
	}
	var solution mat.VecDense
	solution.MulVec(&r.inverse, mat.NewVecDense(2, []float64{zy, uy}))
	r.response = response{a: solution.AtVec(0), b: solution.AtVec(1), lag: lag}
	for _, k := range s.rows {
		e := r.residual(s, k)
		r.meanSquare += e * e / float64(len(s.rows))
	}
	return r, nil
}

// scan fits every lag from 0 to maxLag on the same rows. It stops early at a lag
// that leaves nothing to fit.
func scan(s series, maxLag int) (fits []*regression, best *regression, err error) {
	for lag := range maxLag + 1 {
		fit, err := regress(s, lag, s.v)
		if err != nil {
			break
		}
		fits = append(fits, fit)
		if best == nil || fit.meanSquare < best.meanSquare {
			best = fit
		}
	}
	if best == nil {
		return nil, nil, errCollinear
	}
	return fits, best, nil
}

// denoised removes the bias of least squares, which takes the sensor's noise in
// v[k-1] for a robot that forgets its velocity fast. The instrument is the
// command, smoothed as the model would, which has none of that noise. Where
// that fails it returns r.
func (r *regression) denoised(s series) *regression {
	if !r.stable() {
		return r
	}
	// Noise that alternates can drive a below zero, and would make the
	// instrument alternate too. Any smoothing of the commands is a valid one.
	smooth := response{a: math.Abs(r.a), b: 1 - math.Abs(r.a), lag: r.lag}
	simulated := make([]float64, len(s.v))
	for k := range simulated {
		if k <= r.lag || math.IsNaN(s.v[k-1]) {
			simulated[k] = s.u[max(0, k-r.lag)]
		} else {
			simulated[k] = smooth.next(s, k, simulated[k-1])
		}
	}
	if fit, err := regress(s, r.lag, simulated); err == nil && fit.stable() {
		return fit
	}
	return r
}

// standardError is that of da*a + db*b. It is the larger of two estimates: one
// from blocks of rows, which allows for residuals that are correlated in time,
// and the textbook's, which holds where the blocks are too few.
func (r *regression) standardError(s series, block int, da, db float64) float64 {
	var weights mat.VecDense
	weights.MulVec(r.inverse.T(), mat.NewVecDense(2, []float64{da, db}))
	var blocked, textbook float64
	for rows := range slices.Chunk(s.rows, block) {
		var pull float64
		for _, k := range rows {
			leverage := weights.AtVec(0)*r.instrument[k-1] + weights.AtVec(1)*s.u[k-r.lag]
			pull += leverage * r.residual(s, k)
			textbook += leverage * leverage * r.meanSquare
		}
		blocked += pull * pull
	}
	n := float64(len(s.rows))
	return math.Sqrt(max(blocked, textbook) * n / (n - 2))
}

// autocorrelation is that of each residual with the one before.
func (r *regression) autocorrelation(s series) float64 {
	var sum, pairs float64
	for i, k := range s.rows[1:] {
		if s.rows[i] == k-1 {
			sum += r.residual(s, k) * r.residual(s, k-1)
			pairs++
		}
	}
	if pairs == 0 || r.meanSquare == 0 {
		return 0
	}
	return max(-1, min(1, sum/pairs/r.meanSquare))
}
