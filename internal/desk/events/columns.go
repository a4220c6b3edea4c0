package events

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/tape"
	"github.com/ood-monitor/ood_monitor/ood"
)

// meanSeconds is the memory of the slow test that a mean residual stands for.
const meanSeconds = 6

// A row on the tape begins with these. Each signal's part follows, and then the commands.
const (
	evidenceColumn = iota
	scoreColumn
	drivingColumn
	signalColumns
)

// A signal's part of a row.
const (
	value = iota
	predicted
	// residual is the smoothed one, and limit the size beyond which its CUSUM counts it.
	residual
	limit
	mean
	perSignal
)

// Signal describes one that can be drawn.
type Signal struct {
	Name string `json:"name"`
	Unit string `json:"unit"`
	// Lasting is the mean residual that raises the flag by itself, or zero where the slow tests add nothing.
	Lasting float64 `json:"lasting,omitempty"`
	// Command is the place of its own among the Commands, or -1.
	Command int `json:"command"`
}

// Columns says what is kept of a model's readings.
type Columns struct {
	Signals  []Signal `json:"signals"`
	Commands []string `json:"commands"`
	// Severe is the score that stops the robot, or zero. Only then does the score decide anything.
	Severe float64 `json:"severe,omitempty"`

	info ood.Info
	// places holds each command's in a sample.
	places []int
	// allowances holds, by mode, the deviations of each signal that are no evidence.
	allowances map[string][]float64
	roles      roles
}

// NewColumns returns those of a model, under a monitor's options.
func NewColumns(model ood.Model, o ood.Options) *Columns {
	info, numbers := model.Info(), fitted.Open(model)
	c := &Columns{Severe: o.SevereScore, info: info, Commands: []string{}, roles: findRoles(info)}
	c.allowances = map[string][]float64{"": slices.Repeat([]float64{info.Threshold}, len(info.Signals))}
	for _, normal := range numbers.Normals {
		c.allowances[normal.Mode] = normal.Allowances
	}
	for i, signal := range slices.Concat(info.Signals, info.Controls) {
		own := -1
		if len(numbers.Normals) > 0 && numbers.Normals[0].Correction.Scales[i] > 0 {
			own, c.Commands, c.places = len(c.places), append(c.Commands, signal.Name), append(c.places, i)
		}
		if i < len(info.Signals) {
			c.Signals = append(c.Signals, Signal{Name: signal.Name, Unit: signal.Unit, Command: own})
		}
	}
	for _, offsets := range model.Offsets() {
		for i, offset := range offsets {
			if stats.Finite(offset) {
				c.Signals[i].Lasting = max(c.Signals[i].Lasting, offset)
			}
		}
	}
	return c
}

func columnOf(signal, part int) int { return signalColumns + perSignal*signal + part }

// recorder turns readings into rows.
type recorder struct {
	columns *Columns
	tape    *tape.Tape
	row     []float32
	means   []float64
}

func newRecorder(c *Columns, folder string) (r *recorder, err error) {
	r = &recorder{columns: c, row: make([]float32, columnOf(len(c.Signals), len(c.Commands)))}
	r.means = make([]float64, len(c.Signals))
	r.tape, err = tape.New(folder, len(r.row))
	return r, err
}

func (r *recorder) startRun() *tape.Tape {
	clear(r.means)
	return r.tape
}

// small makes a number fit a row. What is not finite becomes a hole in the charts.
func small(x float64) float32 {
	if !stats.Finite(x) {
		return float32(math.NaN())
	}
	return float32(stats.Clamp(x, -1e30, 1e30))
}

func (r *recorder) add(time float64, sample *ood.Sample, status *ood.Status) {
	for k := range r.row {
		r.row[k] = float32(math.NaN())
	}
	r.row[evidenceColumn], r.row[drivingColumn] = small(status.Evidence), 0
	if status.Scored {
		r.row[scoreColumn] = small(status.Score)
	}
	if status.Driving {
		r.row[drivingColumn] = 1
	}
	c, n := r.columns, len(r.means)
	allowances := c.allowances[status.Mode]
	for i := 0; i < n && len(sample.Values) == n; i++ {
		own := r.row[columnOf(i, 0):]
		if own[value] = small(sample.Values[i]); !status.Scored {
			continue
		}
		if status.Driving {
			r.means[i] += min(1, status.Interval/meanSeconds) * (status.Residuals[i] - r.means[i])
		}
		own[predicted], own[residual] = small(status.Predictions[i]), small(status.Residuals[i])
		own[limit], own[mean] = small(allowances[i]*status.Noise[i]), small(r.means[i])
	}
	for k, place := range c.places {
		if place < len(sample.Command) {
			r.row[columnOf(n, k)] = small(sample.Command[place])
		}
	}
	r.tape.Add(time, r.row)
}
