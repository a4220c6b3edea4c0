package infer

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// smoothingSeconds is the time constant of each of two low-pass filters. They have settled after settleFactor of it.
	smoothingSeconds, settleFactor = 0.1, 6
	// memorySeconds is the memory of the regressions.
	memorySeconds = 15
	// The training's covariance counts for priorShare, so that driving which shows little gives usual coefficients.
	priorShare = 0.02
	// Each feature gets a variance of noiseFloor besides, which hides how noisy its sensor is.
	noiseFloor = 0.001
	// largestFeature, in spreads, keeps a glitch from ruining the sums.
	largestFeature = 20
	// sampleRate, in Hz, is enough for features that are so smooth.
	sampleRate = 25
)

// column is one command or signal, in units of its scale.
type column struct {
	place         int
	scale         float64
	first, second float64 // the filters
}

// summary keeps the moments of the features over the last seconds of driving.
type summary struct {
	columns         []column
	targets         int // the last so many features are those of signals
	rate, smoothing float64
	stride, age     int // readings between two samples, and since the last break

	// rows holds the samples of the second under way, of which there are count.
	rows  []float64
	count int
	// weight, sums and the upper triangle of products are over the seconds before.
	weight         float64
	sums, products []float64

	precision []float64 `state:"-"` // scratch
}

func newSummary(m *Model, signals int, rate float64) summary {
	features, targets := m.shape(signals)
	stride := max(1, int(math.Round(rate/sampleRate)))
	s := summary{
		targets: targets, rate: rate, smoothing: stats.Approach(smoothingSeconds, rate), stride: stride,
		rows: make([]float64, features*int(math.Ceil(rate/float64(stride)))), sums: make([]float64, features),
		products: make([]float64, features*features), precision: make([]float64, features*features),
	}
	for place, scale := range m.Scales {
		if scale > 0 {
			s.columns = append(s.columns, column{place: place, scale: scale})
		}
	}
	return s
}

func (s *summary) resync() { s.age = 0 }

func (s *summary) forget() {
	s.count, s.weight = 0, 0
	clear(s.sums)
	clear(s.products)
}

// seconds is the driving that the moments rest on.
func (s *summary) seconds() float64 { return s.weight * float64(s.stride) / s.rate }

// step takes a reading, whose commands take up so many places. It reports whether a second of driving is complete.
func (s *summary) step(r *predict.Reading, commands int, driving bool) bool {
	row := s.rows[s.count*len(s.sums):]
	for k := range s.columns {
		c, x := &s.columns[k], 0.0
		if c.place >= commands {
			x = r.Values[c.place-commands] / c.scale
		} else if r.Command != nil {
			x = r.Command[c.place] / c.scale
		}
		if s.age == 0 {
			c.first, c.second = x, x
		}
		c.first += s.smoothing * stats.Clamp(x-c.first, -largestFeature, largestFeature)
		c.second += s.smoothing * (c.first - c.second)
		row[2*k], row[2*k+1] = c.second, 2*(c.first-c.second) // the latter goes as the derivative
	}
	s.age++
	if driving && s.age%s.stride == 0 && float64(s.age) > settleFactor*smoothingSeconds*s.rate {
		s.count++
	}
	if s.count*len(s.sums) < len(s.rows) {
		return false
	}
	s.accumulate()
	return true
}

func (s *summary) accumulate() {
	n, kept := len(s.sums), math.Exp(-float64(s.count*s.stride)/s.rate/memorySeconds)
	blas64.Implementation().Dsyrk(blas.Upper, blas.Trans, n, s.count, 1, s.rows, n, kept, s.products, n)
	floats.Scale(kept, s.sums)
	for k := range s.count {
		floats.Add(s.sums, s.rows[k*n:][:n])
	}
	s.weight, s.count = kept*s.weight+float64(s.count), 0
}

// covariance is that of two features, for i ≤ j.
func (s *summary) covariance(i, j int) float64 {
	return (s.products[i*len(s.sums)+j] - s.sums[i]*s.sums[j]/s.weight) / s.weight
}

// regress writes the coefficients of each signal's features on all the others. With P the inverse of the
// covariance, that of
// feature j for the feature i is -P[i,j] / P[i,i]. It reports false if the covariance has no inverse.
func (s *summary) regress(prior, coefficients []float64) bool {
	n, p, lapack := len(s.sums), s.precision, gonum.Implementation{}
	for i := range n {
		for j := i; j < n; j++ {
			p[i*n+j] = s.covariance(i, j) + priorShare*prior[i*n+j]
		}
		p[i*n+i] += noiseFloor
	}
	// The blocked routines would allocate.
	if !lapack.Dpotf2(blas.Upper, n, p, n) {
		return false
	}
	lapack.Dtrti2(blas.Upper, blas.NonUnit, n, p, n)
	lapack.Dlauu2(blas.Upper, n, p, n)
	for target := range s.targets {
		i := n - s.targets + target
		for j := range n {
			coefficients[target*n+j] = -p[min(i, j)*n+max(i, j)] / p[i*n+i]
		}
	}
	return stats.AllFinite(coefficients)
}
