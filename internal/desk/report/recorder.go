package report

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/desk/events"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/digest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// sampled readings of a kind show the shape of a cloud, in 15 kB.
const sampled = 1200

// reading is what the scatter charts need of a scored sample.
type reading struct {
	score                  float64
	predictions, residuals []float64
}

// take copies a status to a slot, reusing its buffers. A nil slot takes nothing.
func (slot *reading) take(status *ood.Status) {
	if slot != nil {
		slot.score = status.Score
		slot.predictions = append(slot.predictions[:0], status.Predictions...)
		slot.residuals = append(slot.residuals[:0], status.Residuals...)
	}
}

// Recorder is a replay.Sink that keeps what the page draws.
type Recorder struct {
	info    ood.Info
	columns *events.Columns
	finder  *events.Finder

	fits   []fit
	scores *digest.Histogram
	// all samples every scored reading, and under and over those on each side of the
	// threshold, so that a few outliers are not lost among millions.
	all, under, over *digest.Reservoir[reading]
	worst            reading
}

// NewRecorder returns a recorder of readings that were scored under a model. It keeps them in a scratch folder.
func NewRecorder(model ood.Model, o ood.Options, folder string) (r *Recorder, err error) {
	info := model.Info()
	r = &Recorder{
		info: info, columns: events.NewColumns(model, o), fits: make([]fit, len(info.Signals)),
		scores: digest.NewHistogram(info.Threshold),
		all:    digest.NewReservoir[reading](sampled),
		under:  digest.NewReservoir[reading](sampled),
		over:   digest.NewReservoir[reading](sampled),
	}
	r.finder, err = events.NewRecorder(r.columns, folder)
	return r, err
}

// StartRun implements replay.Sink.
func (r *Recorder) StartRun(origin replay.Origin) { r.finder.StartRun(origin) }

// Add implements replay.Sink.
func (r *Recorder) Add(sample *ood.Sample, status *ood.Status) {
	if r.finder.Add(sample, status); !status.Scored {
		return
	}
	for i := 0; i < len(r.fits) && status.Driving; i++ {
		r.fits[i].add(status.Residuals[i], math.Hypot(status.Noise[i], status.Ignorance[i]))
	}
	r.scores.Add(status.Score)
	r.all.Next().take(status)
	if status.Score <= r.info.Threshold {
		r.under.Next().take(status)
		return
	}
	r.over.Next().take(status)
	if status.Score > r.worst.score {
		r.worst.take(status)
	}
}
