package identify

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

const (
	// heldOutShare of the rows, the last ones, are kept from the trial fit.
	heldOutShare = 0.3
	// horizonSeconds spans a wheeled robot's response, so that copying the last
	// reading no longer passes for a model.
	horizonSeconds = 1
	// settlingTimes time constants leave under 1% of the last velocity.
	settlingTimes = 5
)

// HeldOut is the root-mean-square error, on the log's last 30%, of a model
// fitted to the rest, lag included.
type HeldOut struct {
	OneStep float64 `json:"one_step"`
	// ManyStep is the error after Steps steps on the commands alone.
	ManyStep float64 `json:"many_step"`
	Steps    int     `json:"steps"`
	// Unchanged is the error over as many steps of having no model, and
	// predicting that the velocity stays as it is.
	Unchanged float64 `json:"unchanged"`
}

func (t timeline) holdOut(s series) *HeldOut {
	split := len(s.rows) - int(heldOutShare*float64(len(s.rows)))
	training, test := s, s
	training.rows, test.rows = s.rows[:split], s.rows[split:]
	_, fit, err := scan(training, t.maxLag)
	if err != nil || split < minRows {
		return nil
	}
	steps := t.steps(horizonSeconds)
	result := HeldOut{
		OneStep: fit.errorAfter(test, 1), ManyStep: fit.errorAfter(test, steps), Steps: steps,
		Unchanged: response{a: 1}.errorAfter(test, steps),
	}
	if !finite(result.OneStep, result.ManyStep, result.Unchanged) {
		return nil
	}
	return &result
}

// errorAfter rolls the model through every window of consecutive rows. It is
// NaN if there is none.
func (r response) errorAfter(s series, steps int) float64 {
	var sum, windows float64
	for i := 0; i+steps <= len(s.rows); i++ {
		first, last := s.rows[i], s.rows[i+steps-1]
		if last-first != steps-1 {
			continue
		}
		v := s.v[first-1]
		for k := first; k <= last; k++ {
			v = r.next(s, k, v)
		}
		sum += (s.v[last] - v) * (s.v[last] - v)
		windows++
	}
	return math.Sqrt(sum / windows)
}

// standStillNoise measures the readings taken once the robot has had the time
// to stop.
func (t timeline) standStillNoise(s series, r response) *float64 {
	if !r.stable() {
		return nil
	}
	settled := float64(r.lag) + settlingTimes/(1-math.Abs(r.a))
	var parked []float64
	for k, v := range s.v {
		if float64(s.idle[k]) > settled && finite(v) {
			parked = append(parked, v)
		}
	}
	if len(parked) < minRows {
		return nil
	}
	return new(stat.StdDev(parked, nil))
}
