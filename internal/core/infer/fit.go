package infer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// LeastEpisodes is the fewest from which anything can be learnt.
	LeastEpisodes = 20
	// An episode gives an example every exampleSeconds of driving from twice that on, and a shorter one gives its last.
	exampleSeconds = 4
	// The time of a fit is bounded by mostValues coefficients in all examples, and its file by mostWeights.
	mostValues, mostWeights = 2_000_000, 400_000
	// Two parameters are twins if their errors correlate by twinCorrelation, and one is known less well than twinShare.
	twinCorrelation, twinShare = 0.6, 0.9
)

// Visit takes each reading of a log in turn. Truth holds the parameters of its episode, and first marks the
// start of one.
type Visit func(r *predict.Reading, truth []float64, first, driving bool)

// example is the coefficients at one moment of an episode.
type example struct {
	episode             int
	seconds             float64
	coefficients, truth []float64
}

// Fit learns the named parameters from a log, which it reads twice. Scales are the Model's.
func Fit(names []string, scales []float64, signals int, rate float64, read func(Visit) error) (*Model, error) {
	m := &Model{Scales: scales}
	features, targets := m.shape(signals)
	if size := features * (features + len(names)*targets); size > mostWeights {
		return nil, fmt.Errorf("%d parameters of %d signals need %d weights, and a model may have %d: use fewer of either",
			len(names), signals, size, mostWeights)
	}
	for _, name := range names {
		m.Parameters = append(m.Parameters, Parameter{Name: name, Low: math.Inf(1), High: math.Inf(-1)})
	}
	if err := m.survey(signals, rate, read); err != nil {
		return nil, err
	}
	examples, err := m.gather(signals, rate, read)
	if err != nil {
		return nil, err
	}
	m.Seconds = stat.Mean(stats.Column(examples, func(e *example) float64 { return e.seconds }), nil)
	r, err := newRidge(examples)
	if err != nil {
		return nil, err
	}
	// Twins mostly show as a ratio or a product, so a second round takes their logarithms.
	if m.regress(r, examples); slices.ContainsFunc(m.Parameters, func(p Parameter) bool { return p.Twin != "" }) {
		m.regress(r, examples)
	}
	return m, nil
}

// regress fits the Weights and the Interactions, and finds how well they do.
func (m *Model) regress(r *ridge, examples []example) {
	var truths, misses [][]float64
	m.Weights = nil
	for k := range m.Parameters {
		p := &m.Parameters[k]
		weights, missed := r.fit(p, stats.Column(examples, func(e *example) float64 { return e.truth[k] }))
		truths = append(truths, stats.Column(examples, func(e *example) float64 { return p.transform(e.truth[k]) }))
		m.Weights, misses = append(m.Weights, weights...), append(misses, missed)
	}
	m.fitInteractions(truths, misses, len(r.starts)-1)
	m.findTwins(misses)
}

// replay calls visit after each second of driving.
func (m *Model) replay(signals int, rate float64, read func(Visit) error, visit func(*summary, example, int)) error {
	s, episode, second := newSummary(m, signals, rate), 0, 0
	return read(func(r *predict.Reading, truth []float64, first, driving bool) {
		if first {
			s.resync()
			s.forget()
			episode, second = episode+1, 0
		}
		if s.step(r, len(m.Scales)-signals, driving) {
			second++
			visit(&s, example{episode: episode, seconds: s.seconds(), truth: truth}, second)
		}
	})
}

// survey finds the Prior and the ranges.
func (m *Model) survey(signals int, rate float64, read func(Visit) error) error {
	n, _ := m.shape(signals)
	m.Prior = make([]float64, n*n)
	total, episodes := 0.0, 0
	err := m.replay(signals, rate, read, func(s *summary, e example, second int) {
		total += e.seconds
		for i := range n {
			for j := i; j < n; j++ {
				m.Prior[i*n+j] += e.seconds / total * (s.covariance(i, j) - m.Prior[i*n+j])
				m.Prior[j*n+i] = m.Prior[i*n+j]
			}
		}
		if second > 1 {
			return
		}
		episodes++
		for k, value := range e.truth {
			p := &m.Parameters[k]
			p.Low, p.High = min(p.Low, value), max(p.High, value)
			p.Least, p.Greatest = p.Low, p.High
		}
	})
	if err == nil && episodes < LeastEpisodes {
		return fmt.Errorf("the parameters can be learnt from %d episodes or more, and the robot is driven in %d",
			LeastEpisodes, episodes)
	}
	return err
}

// gather returns the examples, in the order of their episodes. Where there are too many, it keeps every stride-th.
func (m *Model) gather(signals int, rate float64, read func(Visit) error) (examples []example, err error) {
	features, targets := m.shape(signals)
	most := max(4*LeastEpisodes, mostValues/max(features*targets, int(math.Sqrt(mostValues))))
	seen, stride, provisional := 0, 1, false
	err = m.replay(signals, rate, read, func(s *summary, e example, second int) {
		early := second <= 2*exampleSeconds
		if provisional = provisional && second > 1; !early && second%exampleSeconds != 0 {
			return
		}
		if provisional {
			examples = examples[:len(examples)-1]
		} else if seen++; seen%stride != 0 {
			return
		}
		e.truth, e.coefficients = slices.Clone(e.truth), make([]float64, features*targets)
		if provisional = false; s.regress(m.Prior, e.coefficients) {
			examples, provisional = append(examples, e), second < 2*exampleSeconds
		}
		if len(examples) > most && !provisional { // a third is prime to the usual number in an episode
			examples, stride = slices.DeleteFunc(examples, func(example) bool { seen++; return seen%3 != 0 }), 3*stride
		}
	})
	return examples, err
}

// fitInteractions regresses the misses on the estimates' products, takes off what that explains, and measures the rest.
func (m *Model) fitInteractions(truths, misses [][]float64, episodes int) {
	sums, share := stats.NewLeastSquares(m.pairs(), len(truths)), float64(m.pairs())/float64(episodes)
	var products [][]float64
	for n := range truths[0] {
		estimates := stats.Column(truths, func(truth *[]float64) float64 { return (*truth)[n] })
		missed := stats.Column(misses, func(miss *[]float64) float64 { return (*miss)[n] })
		products = append(products, m.products(nil, floats.SubTo(estimates, estimates, missed)))
		sums.Add(products[n], missed, 1)
	}
	m.Interactions = sums.Solve(share + math.SmallestNonzeroFloat32)
	corrections := make([]float64, len(truths))
	for n, x := range products {
		m.Interactions.Predict(x, corrections)
		for k, correction := range corrections {
			misses[k][n] -= correction
		}
	}
	for k := range m.Parameters {
		// These errors are on the episodes that the correction saw, and Akaike's factor allows for that.
		p, variance := &m.Parameters[k], (1+2*share)*floats.Dot(misses[k], misses[k])/float64(len(products))
		p.Spread, p.Explained = math.Sqrt(variance), max(0, 1-variance/stat.Variance(truths[k], nil))
	}
}

func (m *Model) findTwins(misses [][]float64) {
	for k := range m.Parameters {
		p, closest := &m.Parameters[k], twinCorrelation
		p.Twin, p.Slope, p.PairSpread = "", 0, 0
		for other, q := range m.Parameters {
			together := stat.Correlation(misses[k], misses[other], nil)
			if other != k && math.Abs(together) > closest && min(p.Explained, q.Explained) < twinShare {
				p.Twin, closest = q.Name, math.Abs(together)
				p.Slope, p.PairSpread = together*p.Spread/q.Spread, p.Spread*math.Sqrt(1-min(together*together, 0.99))
			}
		}
	}
}
