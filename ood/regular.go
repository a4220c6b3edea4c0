package ood

import (
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Regular returns the log's rate, and its runs with exactly one sample in each period. They are cut
// wherever their timing would make a Monitor start afresh. A repeated reading is left out, and
// a lost one has no Values.
func (l Log) Regular() (rate float64, regular [][]Sample, err error) {
	runs, err := l.Runs()
	if err != nil {
		return 0, nil, err
	}
	rate, cadence, err := timing(runs)
	if err != nil {
		return 0, nil, err
	}
	for _, run := range runs {
		inputs := newScreen(rate, cadence, nil, DefaultOptions().Timeout)
		var clock response.Metronome
		for _, s := range slices.DeleteFunc(run, func(s Sample) bool { return !stats.Finite(s.Time) }) {
			switch a := inputs.admit(&s); {
			case a.skip:
			case a.resync:
				regular, clock = append(regular, []Sample{s}), response.Metronome{}
			default:
				last, lost := &regular[len(regular)-1], s
				lost.Values = nil
				if steps := clock.Steps(a.dt * rate); steps > 0 {
					*last = append(append(*last, slices.Repeat([]Sample{lost}, steps-1)...), s)
				}
			}
		}
	}
	return rate, regular, nil
}
