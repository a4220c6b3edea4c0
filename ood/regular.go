package ood

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

// Regular returns the log's rate, and its Runs as a Simulator steps through them:
// cut wherever their timing would make a Monitor start afresh, and with one sample
// in each period. A repeated reading is left out, and a lost one has no Values.
func (l Log) Regular() (rate float64, runs []Run, err error) {
	rate, cadence, err := l.timing()
	if err != nil {
		return 0, nil, err
	}
	for _, run := range l.Runs {
		inputs := newScreen(rate, cadence, slices.Repeat([]float64{math.Inf(1)}, len(l.Features)), DefaultOptions().Timeout)
		var clock predict.Metronome
		for _, s := range run.Samples {
			if !finite(s.Time) {
				continue
			}
			switch a := inputs.admit(&s); {
			case a.skip:
			case a.resync:
				runs, clock = append(runs, Run{Name: run.Name, Samples: []Sample{s}}), predict.Metronome{}
			default:
				last := &runs[len(runs)-1]
				for left := clock.Steps(a.dt * rate); left > 0; left-- {
					tick := s
					if left > 1 {
						tick.Values = nil
					}
					last.Samples = append(last.Samples, tick)
				}
			}
		}
	}
	return rate, runs, nil
}
