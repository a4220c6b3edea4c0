package report

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

func pageOf(t *testing.T, model ood.Model, runs ...testRun) string {
	t.Helper()
	summary, recorder := NewSummary(model.Info()), recorderOf(t, model)
	score(t, model, runs, summary, recorder)
	var html strings.Builder
	if err := recorder.WriteHTML(&html, summary, "model.yaml"); err != nil {
		t.Fatal(err)
	}
	if broken := regexp.MustCompile(`NaN|Inf\b|ZgotmplZ|%!`).FindString(html.String()); broken != "" {
		t.Errorf("the page holds %q", broken)
	}
	return html.String()
}

func mustContain(t *testing.T, html string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(html, part) {
			t.Errorf("the page lacks %q", part)
		}
	}
}

func TestPageGivesTheVerdictAndChartsAndNeedsNoOtherFile(t *testing.T) {
	html := pageOf(t, unitModel("vx", "wz"), shifted(noise("drive", 300, 2), 198))
	mustContain(t, html, "<h1>Alarm at 20.00 s: vx is higher than in training</h1>",
		"training ellipse", "102 over", "<b>Scores</b>")
	if link := regexp.MustCompile(`<link|src=|href=|url\(|@import|(?m:^import )`).FindString(html); link != "" {
		t.Errorf("the page holds %q", link)
	}
}

func TestTenHoursStayLightAndKeepOneGlitchInSight(t *testing.T) {
	run := noise("shift", 10*3600*10, 2)
	run.Samples[123_456].Values[1] = 125
	html := pageOf(t, unitModel("vx", "wz"), run)
	mustContain(t, html, "No alarm in 10.0 h of driving", "1 over")
	whole := galleryOf(t, html).Exhibits[0].Window
	if high := slices.Concat(whole.Signals[0].Value.High, whole.Signals[1].Value.High); slices.Max(high) != 125 {
		t.Errorf("%d points leave out the glitch", len(whole.Time))
	}
	if len(html) > 300_000 {
		t.Errorf("the page has %d bytes", len(html))
	}
}

func TestEverySignalIsDrawnAgainstTheTrainingData(t *testing.T) {
	signals := []string{"vx", "vy", "vz", "wx", "wy", "wz"}
	for n, titles := range map[int][]string{
		1: {"training limits"},
		3: {"vx and vy", "vx and vz"},
		6: {"vx and vy", "vz and wx", "wy and wz"},
	} {
		mustContain(t, pageOf(t, unitModel(signals[:n]...), noise("a", 50, n)), titles...)
	}
}

func TestThousandsOfRunsStayLight(t *testing.T) {
	var runs []testRun
	for i := range 3000 {
		runs = append(runs, shifted(noise(fmt.Sprint("run", i), 20, 1), 10))
	}
	html := pageOf(t, unitModel("vx"), runs...)
	mustContain(t, html, "Alarm in 3,000 of 3,000 runs", "and 2,950 more")
	if listed := len(galleryOf(t, html).Exhibits); listed != 3000+mostOverviews || len(html) > 3_000_000 {
		t.Errorf("the page lists %d exhibits in %d bytes", listed, len(html))
	}
}

func TestPageCopesWithLittleOrNothingToDraw(t *testing.T) {
	model := unitModel("vx")
	mustContain(t, pageOf(t, model), "No reading could be judged")
	mustContain(t, pageOf(t, model, runOf("a", math.NaN(), math.Inf(1))), "No reading could be judged", "input fault")
	mustContain(t, pageOf(t, model, runOf("a", 0)), "No alarm")
	mustContain(t, pageOf(t, model, runOf("a", 1e150, -1e150, 1.7e308, -1.7e308)), "off the scale")
}

// told returns the page of a run whose statuses a test makes up.
func told(t *testing.T, model ood.Model, start time.Time, readings int,
	amend func(i int, sample *ood.Sample, status *ood.Status)) string {
	t.Helper()
	n := len(model.Info().Signals)
	summary, recorder := NewSummary(model.Info()), recorderOf(t, model)
	for _, sink := range []replay.Sink{summary, recorder} {
		sink.StartRun(replay.Origin{Name: "a", Start: start})
		for i, sample := range noise("a", readings, n).Samples {
			status := ood.Status{
				Scored: true, Driving: true, Interval: 0.1, Elapsed: sample.Time, Residuals: sample.Values,
				Predictions: make([]float64, n), Ignorance: make([]float64, n), Noise: slices.Repeat([]float64{1}, n),
			}
			amend(i, &sample, &status)
			sink.Add(&sample, &status)
		}
	}
	var html strings.Builder
	if err := recorder.WriteHTML(&html, summary, "model.yaml"); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestUnfamiliarCommandsSpoilAGoodVerdict(t *testing.T) {
	html := told(t, unitModel("vx"), time.Time{}, 10,
		func(i int, _ *ood.Sample, status *ood.Status) { status.Unfamiliar = i >= 7 })
	mustContain(t, html, `<header class="warning">`, "commands of 30.0% of the readings")
}

func TestPageShowsNoticesInWallClockTime(t *testing.T) {
	start := time.Date(2026, 3, 2, 3, 0, 0, 0, time.Local)
	html := told(t, unitModel("vx"), start, 600, func(i int, _ *ood.Sample, status *ood.Status) {
		if i >= 200 {
			status.Notice = "vx is smoother"
		}
	})
	mustContain(t, html, `<header class="warning">`,
		"Notice, first in a at 20.00 s ("+html5.Replace(display.Time(start.Add(20*time.Second)))+"): vx is smoother.")
}

// html5 escapes the sign of a zone that has no name.
var html5 = strings.NewReplacer("+", "&#43;")

func TestThirtySignalsLeadWithTheEvidenceAndTheOneThatChanged(t *testing.T) {
	var signals []string
	for i := range 30 {
		signals = append(signals, fmt.Sprint("joint", i))
	}
	html := told(t, unitModel(signals...), time.Time{}, 6000, func(i int, sample *ood.Sample, status *ood.Status) {
		if i >= 5000 {
			sample.Values[17] += 9
			status.Alarm, status.Cause = i == 5010, ood.Cause{Signal: "joint28", Text: "joint28 is higher"}
		}
	})
	var drawn []int
	for _, traces := range galleryOf(t, html).Exhibits[0].Window.Signals {
		drawn = append(drawn, traces.Signal)
	}
	if !slices.Equal(drawn, []int{28, 17, 0, 1}) {
		t.Errorf("the page draws the signals %v", drawn)
	}
	mustContain(t, html, `<td>joint17</td><td class="number">± 2</td><td class="number">16.7%</td>`)
	if len(html) > 1_000_000 {
		t.Errorf("the page has %d bytes", len(html))
	}
}

func TestSampleThatDoesNotFitTheModelIsAHoleInTheCharts(t *testing.T) {
	run := noise("a", 50, 2)
	run.Samples[20].Values = []float64{1, 2, 3}
	run.Samples[30].Values = nil
	mustContain(t, pageOf(t, unitModel("vx", "wz"), run), "malformed input")
}

func galleryOf(t *testing.T, html string) (g gallery) {
	t.Helper()
	_, text, _ := strings.Cut(html, `id="gallery">`)
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&g); err != nil {
		t.Fatal(err)
	}
	return g
}

func TestEveryEventHasACloseUpFromBeforeItBeganAndNamesStayText(t *testing.T) {
	const name = "</script><img>"
	html := pageOf(t, unitModel("vx"), shifted(noise(name, 300, 1), 200), shifted(noise("b", 300, 1), 100))
	exhibits := galleryOf(t, html).Exhibits
	if strings.Contains(html, name) || len(exhibits) != 4 || exhibits[1].Name != name {
		t.Fatalf("got %+v", exhibits)
	}
	for k, onset := range []float64{10, 20} {
		if x := exhibits[k]; x.Event.Kind != "alarm" || x.Window.Time[0] > onset-4 || slices.Max(x.Window.Time) < onset+5 {
			t.Errorf("the change at %g s is shown as %+v from %g s", onset, x.Event, x.Window.Time[0])
		}
	}
}
