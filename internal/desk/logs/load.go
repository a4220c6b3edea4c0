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
	var logs []*training
	var unhealthy alarms
	for _, e := range entries {
		t := &training{entry: e, options: &o}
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
		return streamLog(log, t.layout, o, func(r *Reading) error {
			s := r.Sample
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
