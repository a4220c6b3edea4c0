package events

import (
	"math"
	"strconv"

	"github.com/ood-monitor/ood_monitor/internal/desk/tape"
)

// Numbers is a list whose JSON has five digits, and null for NaN.
type Numbers []float32

// MarshalJSON implements json.Marshaler.
func (n Numbers) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for k, x := range n {
		if k > 0 {
			text = append(text, ',')
		}
		if math.IsNaN(float64(x)) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, float64(x), 'g', 5, 32)
		}
	}
	return append(text, ']'), nil
}

// Series is one line of a chart. Low and High are the extremes around each Mean, and are absent where a
// point is a single reading or where they would add nothing.
type Series struct {
	Mean Numbers `json:"mean"`
	Low  Numbers `json:"low,omitempty"`
	High Numbers `json:"high,omitempty"`
}

// Traces are those of one signal.
type Traces struct {
	// Signal is its place in Columns.Signals.
	Signal    int    `json:"signal"`
	Value     Series `json:"value"`
	Predicted Series `json:"predicted"`
	Residual  Series `json:"residual"`
	Limit     Series `json:"limit"`
	Mean      Series `json:"mean"`
}

// Window is what the charts draw of a stretch of a run.
type Window struct {
	Time     []float64 `json:"time"`
	Evidence Series    `json:"evidence"`
	Score    Series    `json:"score,omitzero"`
	Signals  []Traces  `json:"signals"`
	// Commands has an entry for each of Columns.Commands.
	Commands []Series `json:"commands"`
}

// Window returns a stretch of some signals of a recorded run, in at most so many points.
func (c *Columns) Window(run *Run, from, to float64, points int, signals []int) (Window, error) {
	columns := []int{evidenceColumn, scoreColumn}
	for _, signal := range signals {
		for part := range perSignal {
			columns = append(columns, columnOf(signal, part))
		}
	}
	for k := range c.Commands {
		columns = append(columns, columnOf(len(c.Signals), k))
	}
	from, to = run.within(from, to)
	bins, err := run.tape.Bins(from, to, points, columns)
	first, last := 0, len(bins.Time)
	for first < last && bins.Time[first] < run.origin { // those are of the runs beside it
		first++
	}
	for last > first && bins.Time[last-1] > run.origin+run.Seconds {
		last--
	}
	next := -1
	take := func(extremes bool) Series {
		next++
		return cut(&bins, next, first, last, extremes)
	}
	w := Window{Time: []float64{}, Evidence: take(true), Signals: []Traces{}, Commands: []Series{}}
	if score := take(true); c.Severe > 0 {
		w.Score = score
	}
	for _, time := range bins.Time[first:last] {
		w.Time = append(w.Time, math.Round(1e4*(time-run.origin))/1e4)
	}
	for _, signal := range signals {
		w.Signals = append(w.Signals, Traces{signal, take(true), take(false), take(true), take(false), take(false)})
	}
	for range c.Commands {
		w.Commands = append(w.Commands, take(false))
	}
	return w, err
}

// within turns two times of a run into the tape's.
func (r *Run) within(from, to float64) (float64, float64) {
	from = min(max(from, 0), r.Seconds)
	return r.origin + from, r.origin + min(max(to, from), r.Seconds)
}

func cut(bins *tape.Bins, column, first, last int, extremes bool) Series {
	s := Series{Mean: bins.Mean[column][first:last]}
	if extremes && !bins.Exact {
		s.Low, s.High = bins.Low[column][first:last], bins.High[column][first:last]
	}
	return s
}

// frame finds the event's CloseUp. The change began about where the evidence began to rise.
func (r *Run) frame(e *Event) error {
	const leadSeconds, longestRise, shownSeconds, quietEvidence = 5, 120, 30, 0.2
	rise := e.Start
	from, to := r.within(e.Start-longestRise, e.Start)
	err := r.tape.Each(from, to, func(time float64, row []float32) {
		if row[evidenceColumn] < quietEvidence && time >= from && time <= to {
			rise = time - r.origin
		}
	})
	e.CloseUp = [2]float64{max(0, rise-leadSeconds), min(r.Seconds, min(e.End, e.Start+shownSeconds)+leadSeconds)}
	return err
}
