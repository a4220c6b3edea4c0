package ood

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/infer"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Parameter is one that a simulator randomized, and that the model estimates.
type Parameter struct {
	Name string `json:"name"`
	// Low and High are its range in training.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Explained is the share of its variance that the signals explain. Told says that this is enough to judge it by.
	Explained float64 `json:"explained"`
	Told      bool    `json:"told"`
	// Twin names a parameter that the signals cannot tell from this one, or is "".
	Twin string `json:"twin,omitempty"`
}

// Estimate is a parameter's Value, and its 90% interval from Low to High. They are NaN until the robot has
// driven enough.
type Estimate = infer.Estimate

func (m *model) parameters() (parameters []Parameter) {
	for k := 0; m.Estimator != nil && k < len(m.Estimator.Parameters); k++ {
		p := &m.Estimator.Parameters[k]
		parameters = append(parameters, Parameter{p.Name, p.Low, p.High, p.Explained, p.Told(), p.Twin})
	}
	return parameters
}

// spreads returns how far each command, and then each signal, varies in the excerpts.
func (t *training) spreads() []float64 {
	samples, n := t.usable(), len(t.log.Signals)
	spreads := make([]float64, 2*n+len(t.log.Controls))
	for place := range spreads {
		column := stats.Column(samples, func(s *Sample) float64 {
			if signal := place - (len(spreads) - n); signal >= 0 {
				return s.Values[signal]
			} else if s.Command != nil {
				return s.Command[place]
			}
			return 0
		})
		if deviation := stat.StdDev(column, nil); deviation > constantSpread {
			spreads[place] = deviation
		}
	}
	return spreads
}

// withSensors returns the training of a simulator's log as real sensors might have read it.
func (t *training) withSensors() (*training, error) {
	samples, scales := t.usable(), make([]float64, len(t.log.Signals))
	for i := range scales {
		values := stats.Column(samples, func(s *Sample) float64 { return s.Values[i] })
		scales[i] = (stats.Quantile(values, largeShare) - stats.Quantile(values, 1-largeShare)) / 2
	}
	t.excerpts = nil // to save memory
	imperfect, err := newTraining(t.log.imperfect(sharedScales(t.log.Signals, scales), t.rate))
	if err != nil {
		return nil, err
	}
	imperfect.notices = t.notices
	for i, clean := range t.stillness {
		imperfect.stillness[i] = min(imperfect.stillness[i], clean)
	}
	return imperfect, nil
}

// fitEstimator learns the log's parameters, for a model that has its normals.
func (t *training) fitEstimator(m *model) (*infer.Model, error) {
	active := m.complete(m.Normals[0].Model).Active
	return infer.Fit(t.log.Parameters, t.spreads(), len(m.Signals), m.Rate, func(visit infer.Visit) error {
		var idle float64
		return t.log.each(func(s Sample, at place) {
			reading := s.reading()
			if idle += 1 / m.Rate; active(&reading) {
				idle = 0
			}
			if stats.AllFinite(s.Values) {
				visit(&reading, s.Parameters, at.first, idle < coastSeconds && !s.Inhibited && !s.Unaligned)
			}
		})
	})
}

// coastSeconds after its last command, a robot is about parked.
const coastSeconds = 0.6

// accept widens what the parameters may be, until the estimates in a lesson are no evidence. The ranges of
// training stay.
func (m *model) accept(log Log) (notices []string, err error) {
	if m.Estimator == nil {
		return nil, nil
	}
	taught := *m.Estimator
	taught.Parameters = slices.Clone(taught.Parameters)
	err = m.replay(log, func(_ *Monitor, status *Status, _ *Sample, _ place) {
		for k, estimate := range status.Estimates {
			if p := &taught.Parameters[k]; p.Told() && stats.Finite(estimate.Value) {
				p.Accept(estimate.Value)
			}
		}
	})
	for k, p := range taught.Parameters {
		if before := m.Estimator.Parameters[k]; p.Least < before.Least || p.Greatest > before.Greatest {
			notices = append(notices, fmt.Sprintf("%s may now read from %s to %s, where training had %s to %s",
				p.Name, rounded(p.Least, &p), rounded(p.Greatest, &p), rounded(p.Low, &p), rounded(p.High, &p)))
		}
	}
	m.Estimator = &taught
	return notices, err
}

// blame returns the parameter that lies outside its range, and its estimate, or nil.
func (d *dynamicsDetector) blame() (*infer.Parameter, Estimate) {
	if e := d.estimator; e != nil && e.Evidence > CautionEvidence {
		return &d.model.Estimator.Parameters[e.Culprit], e.Estimates[e.Culprit]
	}
	return nil, Estimate{}
}

// outdates reports whether a cause fails to name the parameter that is to blame, or gives a value that it no
// longer has.
func (d *dynamicsDetector) outdates(cause *Cause) bool {
	p, estimate := d.blame()
	return p != nil && (cause.Parameter != p.Name || math.Abs(cause.Size-estimate.Value) > (p.High-p.Low)/10)
}

func parameterCause(p *infer.Parameter, value float64) Cause {
	text := fmt.Sprintf("%s is %s, and training had %s to %s", p.Name, rounded(value, p), rounded(p.Low, p),
		rounded(p.High, p))
	if p.Twin != "" {
		text += ", or else " + p.Twin + " has changed"
	}
	return Cause{Parameter: p.Name, Size: value, Text: text}
}

// rounded words a parameter's value, to about a thirtieth of its range.
func rounded(value float64, p *infer.Parameter) string {
	unit := math.Pow(10, -math.Round(math.Log10((p.High-p.Low)/30)))
	return strconv.FormatFloat(math.Round(value*unit)/unit+0, 'f', -1, 64)
}
