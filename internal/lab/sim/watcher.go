package sim

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/ood"
)

// Features names the toy robot's velocities, in the order of its samples.
func Features() []string {
	return []string{"vx", "vy"}
}

// watcher shows the robot to a monitor, in the features of the monitor's model.
type watcher struct {
	monitor *ood.Monitor
	// axes maps each of the model's features to one of Features.
	axes   []int
	sample ood.Sample
}

func newWatcher(model ood.Model, options ood.Options) (*watcher, error) {
	monitor, err := ood.NewMonitor(model, options)
	if err != nil {
		return nil, err
	}
	info := model.Info()
	w := &watcher{monitor: monitor}
	for _, name := range info.Features {
		axis := slices.Index(Features(), name)
		if axis < 0 {
			return nil, fmt.Errorf("the model watches %s, but the toy robot has only vx and vy", name)
		}
		w.axes = append(w.axes, axis)
	}
	// The monitor would hold a rate fault throughout, and so never be tested.
	if ratio := info.Rate * Period; options.RateTolerance > 0 && max(ratio, 1/ratio) > options.RateTolerance {
		return nil, fmt.Errorf("the model was fitted at %.3g Hz, but the toy robot runs at %g Hz", info.Rate, 1/Period)
	}
	w.watch(0, r2.Vec{}, r2.Vec{}, r2.Vec{}) // the robot waits on the start line
	monitor.Restart()
	return w, nil
}

// watch scores a reading, given the command that led to it and the one that the
// policy would like to follow it with.
func (w *watcher) watch(time float64, reading, issued, proposed r2.Vec) ood.Status {
	s := &w.sample
	s.Time = time
	s.Values = w.pick(s.Values[:0], reading)
	s.Command = w.pick(s.Command[:0], issued)
	s.Proposed = w.pick(s.Proposed[:0], proposed)
	return w.monitor.Step(*s)
}

func (w *watcher) pick(features []float64, v r2.Vec) []float64 {
	for _, axis := range w.axes {
		features = append(features, [...]float64{v.X, v.Y}[axis])
	}
	return features
}
