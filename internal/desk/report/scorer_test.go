package report

import (
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// unitModel expects zeros at 10 Hz, and scores a reading by its length.
func unitModel(signals ...string) ood.Model {
	return modeltest.Unit(10, 5, 3, signals...)
}

// testRun is a run with a name.
type testRun struct {
	Name    string
	Samples []ood.Sample
}

// runOf returns readings of one signal at 10 Hz, from time 100.
func runOf(name string, values ...float64) testRun {
	run := testRun{Name: name}
	for i, value := range values {
		run.Samples = append(run.Samples, ood.Sample{Time: 100 + float64(i)/10, Values: []float64{value}})
	}
	return run
}

// noise returns readings at 10 Hz that stay well under unitModel's threshold.
func noise(name string, readings, signals int) testRun {
	rng := rand.New(rand.NewPCG(1, uint64(readings)))
	run := testRun{Name: name, Samples: make([]ood.Sample, readings)}
	for i := range run.Samples {
		sample := ood.Sample{Time: float64(i) / 10}
		for range signals {
			sample.Values = append(sample.Values, rng.Float64()-0.5)
			sample.Command = append(sample.Command, math.Sin(float64(i/50))+0.1)
		}
		run.Samples[i] = sample
	}
	return run
}

func score(t *testing.T, model ood.Model, runs []testRun, sinks ...replay.Sink) {
	t.Helper()
	scorer := replay.New(model, ood.DefaultOptions(), sinks...)
	for _, run := range runs {
		if err := scorer.Streams(ood.NewStream(run.Name, run.Samples)); err != nil {
			t.Fatal(err)
		}
	}
}

func summarise(t *testing.T, runs ...testRun) *Summary {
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
	scorer := replay.New(model, ood.DefaultOptions(), NewSummary(model.Info()), NewCSV(io.Discard, model.Info()),
		recorderOf(t, model))
	var allocations float64
	err := scorer.Streams(ood.Stream{Read: func(visit func(ood.Sample, bool)) error {
		var sample ood.Sample
		for k, s := range noise("long", 5000, 2).Samples {
			visit(s, k == 0)
			sample = s
		}
		allocations = testing.AllocsPerRun(1, func() {
			for range 20_000 {
				sample.Time += 0.1
				visit(sample, false)
			}
		})
		return nil
	}})
	// The runtime's own allocations are counted too, so a few are let pass.
	if err != nil || allocations > 20 {
		t.Errorf("%g allocations in 20,000 readings, %v", allocations, err)
	}
}

func BenchmarkScorer(b *testing.B) {
	model := unitModel("vx", "wz")
	samples := noise("run", 1000, 2).Samples
	for name, sink := range map[string]replay.Sink{"summary": NewSummary(model.Info()),
		"csv": NewCSV(io.Discard, model.Info()), "page": recorderOf(b, model)} {
		b.Run(name, func(b *testing.B) {
			err := replay.New(model, ood.DefaultOptions(),
				sink).Streams(ood.Stream{Read: func(visit func(ood.Sample, bool)) error {
				for i := 0; b.Loop(); i++ {
					sample := samples[i%len(samples)]
					sample.Time = float64(i) / 10
					visit(sample, i == 0)
				}
				return nil
			}})
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}

// shifted returns run with its first signal far off, from a reading on.
func shifted(run testRun, from int) testRun {
	for _, sample := range run.Samples[from:] {
		sample.Values[0] += 5
	}
	return run
}

func recorderOf(tb testing.TB, model ood.Model) *Recorder {
	tb.Helper()
	recorder, err := NewRecorder(model, ood.DefaultOptions(), tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	return recorder
}
