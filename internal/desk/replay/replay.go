// Package replay passes recorded driving through a monitor, as the live node would, and hands each verdict on.
package replay

import (
	"cmp"
	"iter"
	"math"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Sink takes a log's readings, each with the status that the monitor gave it.
// It must not keep either.
type Sink interface {
	StartRun(Origin)
	Add(*ood.Sample, *ood.Status)
}

// Origin says where a run comes from.
type Origin struct {
	// Name is LOG or LOG#EPISODE.
	Name, Log string
	// Start is zero where the log has no dates.
	Start time.Time
}

// Player gives each run a fresh monitor, so that no state crosses from one to the next.
type Player struct {
	model   ood.Model
	options ood.Options
	sinks   []Sink

	monitor *ood.Monitor
	// These are kept here, which saves two allocations a reading.
	sample ood.Sample
	status ood.Status
}

// New returns a player that tells the sinks.
func New(model ood.Model, options ood.Options, sinks ...Sink) *Player {
	return &Player{model: model, options: options, sinks: sinks}
}

// Logs plays bags and CSV files, whose signals it finds by the model's layout.
func (p *Player) Logs(paths []string, layout signal.Layout, o logs.Options) error {
	layout.Timeouts = layout.Timeouts.Or(signal.Timeouts{Signal: signal.Timeout(p.options.Timeout)}) // as in the node
	return logs.Stream(paths, layout, o, func(r *logs.Reading) error {
		if r.First {
			if err := p.start(Origin{Name: r.Run, Log: r.Path, Start: r.Wall()}); err != nil {
				return err
			}
		}
		r.Step(p.monitor, &p.status)
		p.tell(&r.Sample)
		return nil
	})
}

// Streams plays samples that have the model's signals.
func (p *Player) Streams(streams ...ood.Stream) (err error) {
	for _, stream := range streams {
		readErr := stream.Read(func(s ood.Sample, first bool) {
			if first && err == nil {
				err = p.start(Origin{Name: stream.Name, Log: stream.Name})
			}
			if err == nil {
				p.sample, p.status = s, p.monitor.Step(s)
				p.tell(&p.sample)
			}
		})
		if err := cmp.Or(readErr, err); err != nil {
			return err
		}
	}
	return nil
}

func (p *Player) start(origin Origin) (err error) {
	if p.monitor != nil {
		p.monitor = p.monitor.Fresh()
	} else if p.monitor, err = ood.NewMonitor(p.model, p.options); err != nil {
		return err
	}
	for _, sink := range p.sinks {
		sink.StartRun(origin)
	}
	return nil
}

func (p *Player) tell(sample *ood.Sample) {
	for _, sink := range p.sinks {
		sink.Add(sample, &p.status)
	}
}

// FirstEvent returns the time of the first caution or alarm in one run of a valid model's signals, or +Inf.
func FirstEvent(model ood.Model, run iter.Seq[ood.Sample]) float64 {
	monitor, _ := ood.NewMonitor(model, ood.DefaultOptions()) // the defaults suit any model
	for s := range run {
		if monitor.Step(s).Event.Kind != 0 {
			return s.Time
		}
	}
	return math.Inf(1)
}
