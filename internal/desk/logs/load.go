package logs

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/ood-monitor/ood_monitor/internal/core/display"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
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
	o.fitting, o.choosing = true, model == nil
	entries, err := recogniseAll(paths, model, &o)
	if err != nil {
		return ood.Log{}, signal.Layout{}, err
	}
	var truth *parameters
	if o.Parameters != "" {
		if truth, err = readParameters(o.Parameters, &o); err != nil {
			return ood.Log{}, signal.Layout{}, err
		}
	}
	var logs []*training
	var unhealthy alarms
	for _, e := range entries {
		t := &training{entry: e, options: &o, truth: truth}
		// The pass that reads the log will tell of its damage.
		if err := e.use(o.quiet(), func(log logFile) (err error) {
			if t.layout, err = choose(log, model, &o); err != nil || !o.SkipAlarms {
				return err
			}
			return unhealthy.scan(t, log)
		}); err != nil {
			return ood.Log{}, signal.Layout{}, err
		}
		if model == nil {
			o.model = t.layout
		}
		// Any of the logs may be the first to name a frame, or to show that the base holds its commands.
		model = &o.model
		model.Frame, model.Timeouts = cmp.Or(model.Frame, t.layout.Frame), model.Timeouts.Or(t.layout.Timeouts)
		model.ByArrival = model.ByArrival || t.layout.ByArrival
		logs = append(logs, t)
	}
	if unhealthy.dropCautions(); len(unhealthy) > 0 {
		o.Log.Warn().Msgf("left out %s of the journal, with %v before and after; the first began at %s. "+
			"If the robot was healthy there, add --learn-alarms",
			display.Counted(len(unhealthy), "alarm"), alarmMargin, display.Time(unhealthy[0].from))
	}
	opened := model.Log()
	if truth != nil {
		opened.Parameters = truth.names
	}
	for _, t := range logs {
		t.layout.Timeouts = t.layout.Timeouts.Or(model.Timeouts)
		opened.Streams = append(opened.Streams, ood.Stream{Name: t.path, Read: t.read})
	}
	return opened, *model, nil
}

// training is a log whose layout is settled.
type training struct {
	entry
	layout  signal.Layout
	options *Options
	alarms  *alarms     // those to leave out, or nil
	truth   *parameters // or nil
	spoken  atomic.Bool // a reading has given the warnings
}

// badReadings counts those of one kind, and words the first.
type badReadings struct {
	count int
	first string
}

func (b *badReadings) add(describe func() string) {
	b.count++
	if b.count == 1 {
		b.first = describe()
	}
}

// pace refuses a log that is far too fast for a fit from its first readings, and not after all of them.
type pace struct {
	start float64
	count int
}

func (p *pace) check(r *Reading, o *Options) error {
	if p.count++; r.First {
		p.start, p.count = r.Time, 0
	}
	if seconds := r.Time - p.start; o.choosing && p.count == 2*ood.MaxRate && seconds > 0 && seconds < 1 {
		return fmt.Errorf("%s: %w", r.Path, ood.CheckRate(float64(p.count)/seconds))
	}
	return nil
}

// read visits the samples that a fit can use.
func (t *training) read(visit func(s ood.Sample, first bool)) error {
	o := t.options
	if t.spoken.Swap(true) {
		o = o.quiet()
	}
	var all int
	var stale, values, commands badReadings
	var first bool // the run has had no good reading yet
	err := t.use(o, func(log logFile) error {
		var truth []float64
		var pace pace
		return streamLog(log, t.layout, o, func(r *Reading) (err error) {
			if r.First && t.truth != nil {
				if truth, err = t.truth.of(r); err != nil {
					return err
				}
			}
			if err := pace.check(r, o); err != nil {
				return err
			}
			s := r.Sample
			s.Parameters = truth
			all, first = all+1, first || r.First
			describe := func() string { return r.Where() + ": " + t.layout.Log().NotFinite(&r.Sample) }
			switch {
			case t.alarms.hold(r):
				first = true
				return nil
			case t.alarms != nil && r.State == ood.StateFault.String():
				return nil
			case r.Stale != "":
				stale.add(r.Missing)
				return nil
			case !stats.AllFinite(s.Values) && !s.Inhibited:
				values.add(describe)
				return nil
			case !stats.AllFinite(s.Command):
				commands.add(describe)
				s.Command, s.Unaligned = make([]float64, len(s.Command)), true
			}
			if t.mode != "" || o.choosing { // a lesson keeps the mode that its black box recorded
				s.Mode = t.mode
			}
			visit(s, first)
			first = false
			return nil
		})
	})
	switch {
	case err != nil:
		return err
	case stale.count == all:
		return fmt.Errorf("%s: at every reading %s (see --feature-timeout)", t.path, stale.first)
	case float64(values.count) > mostBad*float64(all):
		return fmt.Errorf("%s, and %d of the %d readings are so; mend them, or leave them out with --start, --end or --axes",
			values.first, values.count, all)
	}
	if stale.count > 0 {
		o.Log.Warn().Msgf("%s: left out %d readings at which %s (see --feature-timeout)", t.path, stale.count, stale.first)
	}
	if values.count > 0 {
		o.Log.Warn().Msgf("%s; left out %d such readings of %d", values.first, values.count, all)
	}
	if commands.count > 0 {
		o.Log.Warn().Msgf("%s; %d of the %d readings have no known command, and teach nothing of the response",
			commands.first, commands.count, all)
	}
	return nil
}
