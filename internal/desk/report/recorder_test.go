package report

import (
	"math"
	"testing"
)

// shifted returns run with its first signal far off, from a reading on.
func shifted(run testRun, from int) testRun {
	for _, sample := range run.Samples[from:] {
		sample.Values[0] += 5
	}
	return run
}

func TestCloseUpHoldsEveryReadingAroundTheFirstAlarm(t *testing.T) {
	model := unitModel("vx")
	recorder := NewRecorder(model.Info())
	score(t, model, []testRun{noise("quiet", 500, 1), shifted(noise("first", 9000, 1), 4998),
		shifted(noise("second", 50, 1), 0)}, recorder)
	near := recorder.closeUp
	if span := near.timeline.span; near.run != "first" || near.alarm != 500 || span.Min != 480 || span.Max != 510 || near.timeline.readings != 301 {
		t.Errorf("run %s, alarm at %g, %d readings over %v", near.run, near.alarm, near.timeline.readings, span)
	}
}

func TestTimelineDrawsAPauseToScaleAndClosesUpAJumpOfTheClock(t *testing.T) {
	run := runOf("a", 0, 0, 0, 0)
	for i, at := range []float64{0, 30, 1.7e9, 5} {
		run.Samples[i].Time = at
	}
	model := unitModel("vx")
	recorder := NewRecorder(model.Info())
	score(t, model, []testRun{run}, recorder)
	if got := recorder.whole.span.Max; math.Abs(got-30.2) > 1e-9 {
		t.Errorf("the timeline ends at %g", got)
	}
}
