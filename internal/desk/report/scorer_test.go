package report

import (
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

// unitModel expects zeros at 10 Hz, and scores a reading by its length.
func unitModel(features ...string) *ood.Gaussian {
	n := len(features)
	model := &ood.Gaussian{
		Features: features, Rate: 10, Samples: 100, Mean: make([]float64, n),
		Covariance: make([]float64, n*n), Threshold: 3, Window: 5, Count: 3,
		Signals: ood.Signals{{Name: "wz", Unit: "rad/s"}},
	}
	for i := range n {
		model.Covariance[i*n+i] = 1
	}
	return model
}

// runOf returns readings of one feature at 10 Hz, from time 100.
func runOf(name string, values ...float64) ood.Run {
	run := ood.Run{Name: name}
	for i, value := range values {
		run.Samples = append(run.Samples, ood.Sample{Time: 100 + float64(i)/10, Values: []float64{value}})
	}
	return run
}

// noise returns readings at 10 Hz that stay well under unitModel's threshold.
func noise(name string, readings, features int) ood.Run {
	rng := rand.New(rand.NewPCG(1, uint64(readings)))
	run := ood.Run{Name: name, Samples: make([]ood.Sample, readings)}
	for i := range run.Samples {
		sample := ood.Sample{Time: float64(i) / 10}
		for range features {
			sample.Values = append(sample.Values, rng.Float64()-0.5)
			sample.Command = append(sample.Command, math.Sin(float64(i/50))+0.1)
		}
		run.Samples[i] = sample
	}
	return run
}

func score(t *testing.T, model ood.Model, runs []ood.Run, sinks ...Sink) {
	t.Helper()
	scorer := NewScorer(model, ood.DefaultOptions(), sinks...)
	for _, run := range runs {
		if err := scorer.Score(run); err != nil {
			t.Fatal(err)
		}
	}
}

func summarise(t *testing.T, runs ...ood.Run) *Summary {
	t.Helper()
	model := unitModel("vx")
	summary := NewSummary(model.Info())
	score(t, model, runs, summary)
	return summary
}

func TestNoStateCrossesRuns(t *testing.T) {
	summary := summarise(t, runOf("alarm", 9, 9, 9, math.NaN()), runOf("two", 9, 9), runOf("one more", 9, 0))
	if summary.Alarms != 1 || summary.Runs[1].Fallback != 0 || summary.Runs[2].Fallback != 0 {
		t.Errorf("got %+v", summary.Runs)
	}
}

func TestScoringALongRunAllocatesNothing(t *testing.T) {
	model := unitModel("vx", "wz")
	scorer := NewScorer(model, ood.DefaultOptions(), NewSummary(model.Info()), NewCSV(io.Discard, model.Info()), NewRecorder(model.Info()))
	run := noise("long", 5000, 2)
	if err := scorer.Score(run); err != nil {
		t.Fatal(err)
	}
	sample := run.Samples[len(run.Samples)-1]
	var status ood.Status
	allocations := testing.AllocsPerRun(1, func() {
		for range 20_000 {
			sample.Time += 0.1
			status = scorer.Monitor().Step(sample)
			scorer.Add(&sample, &status)
		}
	})
	// The runtime's own allocations are counted too, so a few are let pass.
	if allocations > 20 {
		t.Errorf("%g allocations in 20,000 readings", allocations)
	}
}

func BenchmarkScorer(b *testing.B) {
	model := unitModel("vx", "wz")
	samples := noise("run", 1000, 2).Samples
	for name, sink := range map[string]Sink{"summary": NewSummary(model.Info()), "csv": NewCSV(io.Discard, model.Info()), "page": NewRecorder(model.Info())} {
		b.Run(name, func(b *testing.B) {
			scorer := NewScorer(model, ood.DefaultOptions(), sink)
			if err := scorer.StartRun(Origin{Name: "run"}); err != nil {
				b.Fatal(err)
			}
			var sample ood.Sample
			var status ood.Status
			for i := 0; b.Loop(); i++ {
				sample = samples[i%len(samples)]
				sample.Time = float64(i) / 10
				status = scorer.Monitor().Step(sample)
				scorer.Add(&sample, &status)
			}
		})
	}
}
