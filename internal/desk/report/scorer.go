package report

import (
	"time"

	"github.com/ood-monitor/ood_monitor/ood"
)

// Sink takes a log's readings, each with the status that the monitor gave it.
// It must not keep either.
type Sink interface {
	StartRun(Origin)
	Add(*ood.Sample, *ood.Status)
}

// Scorer steps a monitor through runs and tells its sinks. Each run gets a
// fresh monitor, so that no state crosses from one to the next.
type Scorer struct {
	model   ood.Model
	options ood.Options
	sinks   []Sink

	monitor *ood.Monitor
}

// NewScorer returns a scorer that is ready for StartRun.
func NewScorer(model ood.Model, options ood.Options, sinks ...Sink) *Scorer {
	return &Scorer{model: model, options: options, sinks: sinks}
}

// StartRun begins a run. It fails if the model or the options are unusable.
func (s *Scorer) StartRun(origin Origin) (err error) {
	if s.monitor, err = ood.NewMonitor(s.model, s.options); err != nil {
		return err
	}
	for _, sink := range s.sinks {
		sink.StartRun(origin)
	}
	return nil
}

// Monitor returns the run's monitor, for a caller that knows of more faults than
// a sample shows and so steps it itself.
func (s *Scorer) Monitor() *ood.Monitor { return s.monitor }

// Add tells the sinks of a sample and the status that the run's monitor gave it.
func (s *Scorer) Add(sample *ood.Sample, status *ood.Status) {
	for _, sink := range s.sinks {
		sink.Add(sample, status)
	}
}

// Score scores a whole run that is held in memory.
func (s *Scorer) Score(run ood.Run) error {
	if err := s.StartRun(Origin{Name: run.Name, Log: run.Name}); err != nil {
		return err
	}
	var status ood.Status // outside the loop, which saves an allocation a reading
	for k := range run.Samples {
		status = s.monitor.Step(run.Samples[k])
		s.Add(&run.Samples[k], &status)
	}
	return nil
}

// Origin says where a run comes from.
type Origin struct {
	// Name is LOG or LOG#EPISODE.
	Name, Log string
	// Start is zero where the log has no dates.
	Start time.Time
}
