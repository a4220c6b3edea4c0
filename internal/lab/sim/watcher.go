package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/ood"
)

// watcher shows each reading of an episode to the record, the monitor and the guard.
type watcher struct {
	Trial
	monitor *ood.Monitor // nil for none
	// watched gives the place of each of the model's signals among the robot's.
	watched         []int
	reading, picked ood.Sample
	status          ood.Status
}

func (t Trial) newWatcher() (w *watcher, err error) {
	w = &watcher{Trial: t}
	if !t.Watched() {
		return w, nil
	}
	options := *cmp.Or(t.Monitor, new(ood.DefaultOptions()))
	if w.monitor, err = ood.NewMonitor(t.Model, options); err != nil {
		return nil, err
	}
	info, names, rate := t.Model.Info(), ood.Names(t.Signals()), t.Robot.Rate()
	for _, name := range ood.Names(slices.Concat(info.Signals, info.Controls)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("the model watches %s, but the robot has only %s", name, strings.Join(names, ", "))
		}
		w.watched = append(w.watched, slices.Index(names, name))
	}
	// The monitor would hold a rate fault throughout, and so never be tested.
	if options.RateTolerance > 0 && max(info.Rate/rate, rate/info.Rate) > options.RateTolerance {
		return nil, fmt.Errorf("the model was fitted at %.3g Hz, but the robot runs at %g Hz", info.Rate, rate)
	}
	// The robot has waited on the start line.
	rest := make([]float64, len(w.watched))
	w.monitor.Step(ood.Sample{Values: rest, Command: rest})
	w.monitor.Restart()
	return w, nil
}

// watch takes the latest reading, the command that led to it, and the one that the policy would follow it with.
func (w *watcher) watch(e *Episode, issued, proposed r2.Vec) {
	if !w.Record && w.monitor == nil {
		return
	}
	r := &w.reading
	r.Time, r.Values = e.Seconds, append(r.Values[:0], w.Robot.Read()...)
	if w.Driver.Uncertainty != nil {
		r.Values = append(r.Values, w.Driver.Uncertainty())
	}
	entries := func(into []float64, command r2.Vec) []float64 {
		return append(append(into[:0], command.X, command.Y), make([]float64, len(r.Values)-2)...)
	}
	r.Command, r.Proposed = entries(r.Command, issued), entries(r.Proposed, proposed)
	if w.Record {
		e.Samples = append(e.Samples, ood.Sample{Time: r.Time, Values: r.Values, Command: r.Command}.Clone())
	}
	if w.monitor == nil {
		return
	}
	s := &w.picked
	s.Time, s.Values = r.Time, w.pick(s.Values, r.Values)
	s.Command, s.Proposed = w.pick(s.Command, r.Command), w.pick(s.Proposed, r.Proposed)
	w.status = w.monitor.Step(*s)
	if event := w.status.Event; event.Kind != 0 && !e.Flagged {
		e.Flagged, e.FlagTime, e.Cause = true, e.Seconds, event.Cause
	}
	e.Alarmed = e.Alarmed || w.status.Alarm
}

func (w *watcher) pick(into, all []float64) []float64 {
	into = into[:0]
	for _, i := range w.watched {
		into = append(into, all[i])
	}
	return into
}

// pass returns what the robot gets of the policy's command.
func (w *watcher) pass(e *Episode, command r2.Vec) r2.Vec {
	if w.Guard == nil || w.OpenSteps > 0 {
		return command
	}
	passed, guarded := w.Guard.Pass(&w.reading, &w.status, command)
	if guarded {
		e.Guarded++
	}
	return passed
}
