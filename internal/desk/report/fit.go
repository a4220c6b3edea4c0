package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
)

// bandDeviations is the reach of the band around a prediction. It holds 95% of
// normal residuals.
const bandDeviations = 2

// fit is how well one signal kept to its prediction.
type fit struct {
	readings, above, below int
	// deviation is a running mean, which cannot overflow as a sum could.
	deviation float64
}

func (f *fit) add(residual, deviation float64) {
	f.readings++
	f.deviation += (deviation - f.deviation) / float64(f.readings)
	switch {
	case residual > bandDeviations*deviation:
		f.above++
	case residual < -bandDeviations*deviation:
		f.below++
	}
}

// ranked orders the signals by interest: the one that the first alarm's cause
// names, and then those that left their band most often.
func (r *Recorder) ranked(summary *Summary) []int {
	var culprit string
	if alarmed := summary.runsWhere(func(run *Run) bool { return run.AlarmTime != nil }); len(alarmed) > 0 {
		culprit = alarmed[0].culprit
	}
	order, interest := make([]int, len(r.fits)), make([]float64, len(r.fits))
	for i, f := range r.fits {
		order[i], interest[i] = i, float64(f.above+f.below)
		if r.info.Signals[i].Name == culprit {
			interest[i] = math.Inf(1)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(interest[b], interest[a]) })
	return order
}

func (r *Recorder) fitTable(ranked []int) display.Table {
	table := display.NewTable(1, "signal", "band", "readings above it", "below it")
	table.Note = "A healthy signal has a few readings in a hundred on each side."
	for _, i := range ranked {
		if f, name := r.fits[i], r.info.Signals[i].Name; f.readings > 0 {
			table.Rows = append(table.Rows, []string{
				name, "± " + display.Quantity(bandDeviations*f.deviation, r.info.Signals[i].Unit),
				display.Percent(ratio(f.above, f.readings)), display.Percent(ratio(f.below, f.readings)),
			})
		}
	}
	return table
}
