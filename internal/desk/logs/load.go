package logs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// mostBad is the share of a log's readings that may be left out for not being finite.
const mostBad = 0.2

// Open prepares logs for a fit that reads them as often as it needs, with one
// Stream for each. It follows a model's layout, or for nil chooses one from the
// first log, and returns it. Readings with a silent signal are left out, and so
// are a few that are not finite; more are an error that names the first.
// One whose command is not finite is Unaligned.
func Open(paths []string, model *signal.Layout, o Options) (ood.Log, signal.Layout, error) {
	logs, layout, err := openTraining(paths, model, &o)
	opened := emptyLog(layout)
	for _, log := range logs {
		opened.Streams = append(opened.Streams, ood.Stream{Name: log.path, Read: func(visit func(ood.Sample, bool)) error {
			return log.read(func(r *Reading) { visit(r.Sample, r.First) })
		}})
	}
	return opened, layout, err
}

// Load is Open with no model, but holds the samples in Runs.
func Load(paths []string, o Options) (ood.Log, signal.Layout, error) {
	logs, layout, err := openTraining(paths, nil, &o)
	loaded := emptyLog(layout)
	for _, log := range logs {
		if err := log.read(func(r *Reading) { appendReading(&loaded, r) }); err != nil {
			return ood.Log{}, signal.Layout{}, err
		}
	}
	return loaded, layout, err
}

// emptyLog has a fit keep the constant features that somebody chose. A twist has six
// velocities whatever the robot, and most bases leave four of them at zero.
func emptyLog(layout signal.Layout) ood.Log {
	log := ood.Log{Features: layout.Names(), Signals: layout.Signals()}
	for k, s := range log.Signals {
		_, usual := signal.Directions(s.Name)
		log.Signals[k].KeepConstant = usual || s.Role == ood.RoleMeasured || (s.Role == ood.RoleVelocity && layout.Readings.Type == "")
	}
	return log
}

// training is a log whose layout is settled.
type training struct {
	entry
	layout  signal.Layout
	options *Options
	spoken  atomic.Bool // a reading has given the warnings
}

func openTraining(paths []string, model *signal.Layout, o *Options) ([]*training, signal.Layout, error) {
	o.fitting, o.choosing = true, model == nil
	entries, err := recogniseAll(paths, model, o)
	if err != nil {
		return nil, signal.Layout{}, err
	}
	var logs []*training
	for _, e := range entries {
		t := &training{entry: e, options: o}
		if err := e.use(o, func(log logFile) (err error) {
			t.layout, err = settle(log, model, o)
			return err
		}); err != nil {
			return nil, signal.Layout{}, err
		}
		if model == nil {
			model = &t.layout
			o.remember(model)
		}
		// Any of the logs may be the first to name a frame, or to show that the base holds its commands.
		chosen := *model
		chosen.Frame, chosen.Timeouts = cmp.Or(chosen.Frame, t.layout.Frame), chosen.Timeouts.Or(t.layout.Timeouts)
		model, logs = &chosen, append(logs, t)
	}
	for _, t := range logs {
		t.layout.Timeouts = t.layout.Timeouts.Or(model.Timeouts)
	}
	return logs, *model, nil
}

// read visits the readings that a fit can use.
func (t *training) read(visit func(*Reading)) error {
	o := *t.options
	if t.spoken.Swap(true) {
		o.Log = zerolog.Nop()
	}
	var s screen
	err := t.use(&o, func(log logFile) error {
		return streamLog(log, t.layout, &o, func(r *Reading) error {
			if r = s.admit(t, r); r != nil {
				visit(r)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	return s.report(t.path, &o)
}

// screen keeps bad readings from a fit, and counts them.
type screen struct {
	all                     int
	stale, values, commands badReadings
	first                   bool // the run has had no good reading yet
	// steady holds the value of each feature that has not yet changed, and NaN for the others.
	steady []float64
}

type badReadings struct {
	count int
	first string
}

func (b *badReadings) add(describe func() string) {
	if b.count++; b.count == 1 {
		b.first = describe()
	}
}

// admit returns the reading as a fit may see it, or nil.
func (s *screen) admit(t *training, r *Reading) *Reading {
	s.all, s.first = s.all+1, s.first || r.First
	describe := func() string { return t.describeBad(r) }
	switch {
	case r.Stale != "":
		s.stale.add(r.Missing)
		return nil
	case !allFinite(r.Values) && !r.Inhibited:
		s.values.add(describe)
		return nil
	}
	if s.steady == nil {
		s.steady = slices.Clone(r.Values)
	}
	for i, value := range r.Values {
		if value != s.steady[i] {
			s.steady[i] = math.NaN()
		}
	}
	if !allFinite(r.Command) || !allFinite(r.Controls) {
		known := *r
		known.Command, known.Controls = zeroed(r.Command), zeroed(r.Controls)
		// Some bases are sent NaN for an axis that they lack, and that a fit will drop.
		matters := !allFinite(r.Controls)
		for i, command := range r.Command {
			matters = matters || notFinite(command) && math.IsNaN(s.steady[i])
		}
		if matters {
			s.commands.add(describe)
			known.Unaligned = true
		}
		r = &known
	}
	r.First, s.first = s.first, false
	if t.mode != "" || t.options.choosing { // a lesson keeps the mode that its black box recorded
		r.Mode = t.mode
	}
	return r
}

// zeroed returns a copy with zero for whatever is not finite.
func zeroed(values []float64) []float64 {
	values = slices.Clone(values)
	for i, value := range values {
		if notFinite(value) {
			values[i] = 0
		}
	}
	return values
}

func (s *screen) report(path string, o *Options) error {
	if s.stale.count == s.all {
		return fmt.Errorf("%s: at every reading %s (see --feature-timeout)", path, s.stale.first)
	}
	if s.stale.count > 0 {
		o.Log.Warn().Msgf("%s: left out %d readings at which %s (see --feature-timeout)", path, s.stale.count, s.stale.first)
	}
	if bad := s.values; float64(bad.count) > mostBad*float64(s.all) {
		return fmt.Errorf("%s, and %d of the %d readings are so; mend them, or leave them out with --start, --end or --axes", bad.first, bad.count, s.all)
	} else if bad.count > 0 {
		o.Log.Warn().Msgf("%s; left out %d such readings of %d", bad.first, bad.count, s.all)
	}
	if bad := s.commands; bad.count > 0 {
		o.Log.Warn().Msgf("%s; %d of the %d readings have no known command, and teach nothing of the response (--axes can leave an axis out)", bad.first, bad.count, s.all)
	}
	return nil
}

func (t *training) describeBad(r *Reading) string {
	names, values := t.layout.Names(), slices.Concat(r.Values, r.Command, r.Controls)
	for _, name := range names[:len(r.Command)] {
		names = append(names, "the command for "+name)
	}
	for _, c := range t.layout.Controls() {
		names = append(names, "the command "+c.Name)
	}
	i := slices.IndexFunc(values, notFinite)
	return fmt.Sprintf("%s: %s is not finite (%g)", r.Where(), names[i], values[i])
}

func appendReading(log *ood.Log, r *Reading) {
	if r.First {
		log.Runs = append(log.Runs, ood.Run{Name: r.Run})
	}
	s := r.Sample
	s.Values, s.Command, s.Proposed, s.Controls = slices.Clone(s.Values), slices.Clone(s.Command), slices.Clone(s.Proposed), slices.Clone(s.Controls)
	run := &log.Runs[len(log.Runs)-1]
	run.Samples = append(run.Samples, s)
}

func notFinite(value float64) bool { return !(math.Abs(value) <= math.MaxFloat64) }

func allFinite(values []float64) bool { return !slices.ContainsFunc(values, notFinite) }
