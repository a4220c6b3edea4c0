package report

import (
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
	summary, recorder := NewSummary(model.Info()), NewRecorder(model.Info())
	score(t, model, runs, summary, recorder)
	var html strings.Builder
	if err := recorder.WriteHTML(&html, summary, ood.DefaultOptions(), "model.yaml"); err != nil {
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
		"<b>Evidence</b>", "alarms above 1", "</i>predicted", "</i>band", "<b>wz</b>", "commanded", "training ellipse", "102 over", "<b>Scores</b>")
	if link := regexp.MustCompile(`<script|<link|src=|href=|url\(|@import`).FindString(html); link != "" {
		t.Errorf("the page holds %q", link)
	}
}

func TestTenHoursStayLightAndKeepOneGlitchInSightButOffTheScale(t *testing.T) {
	run := noise("shift", 10*3600*10, 2)
	run.Samples[123_456].Values[1] = 125
	html := pageOf(t, unitModel("vx", "wz"), run)
	mustContain(t, html, "No alarm in 10.0 h of driving", "rad/s; × is off the scale, as far as 125", "time (h)", "1 over")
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
	mustContain(t, html, "Alarm in 3,000 of 3,000 runs", "The first alarm", "and 2,950 more")
	if len(html) > 300_000 {
		t.Errorf("the page has %d bytes", len(html))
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
func told(t *testing.T, info ood.Info, start time.Time, readings int, amend func(i int, sample *ood.Sample, status *ood.Status)) string {
	t.Helper()
	n := len(ood.Names(info.Signals))
	summary, recorder := NewSummary(info), NewRecorder(info)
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
	if err := recorder.WriteHTML(&html, summary, ood.DefaultOptions(), "model.yaml"); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestUnfamiliarCommandsAreShadedAndSpoilAGoodVerdict(t *testing.T) {
	html := told(t, unitModel("vx").Info(), time.Time{}, 10, func(i int, _ *ood.Sample, status *ood.Status) { status.Unfamiliar = i >= 7 })
	mustContain(t, html, `<header class="warning">`, "commands of 30.0% of the readings", "</i>unfamiliar")
}

func TestPageShowsNoticesModesAndControlsInWallClockTime(t *testing.T) {
	info, start := unitModel("vx").Info(), time.Date(2026, 3, 2, 3, 0, 0, 0, time.Local)
	info.Modes, info.Controls = []string{"empty", "<loaded>"}, []ood.Signal{{Name: "throttle"}}
	html := told(t, info, start, 600, func(i int, sample *ood.Sample, status *ood.Status) {
		sample.Command, status.Mode = append(sample.Command, float64(i)), info.Modes[i/300]
		if i >= 200 {
			status.Notice = "vx is smoother"
		}
	})
	mustContain(t, html, `<header class="warning">`, "</i>notice", "</i>&lt;loaded&gt;", "<b>throttle</b>", ">03:00:30<",
		"Notice, first in a at 20.00 s ("+html5.Replace(display.Time(start.Add(20*time.Second)))+"): vx is smoother.")
}

// html5 escapes the sign of a zone that has no name.
var html5 = strings.NewReplacer("+", "&#43;")

func TestThirtySignalsLeadWithTheEvidenceAndTheOneThatChanged(t *testing.T) {
	var signals []string
	for i := range 30 {
		signals = append(signals, fmt.Sprint("joint", i))
	}
	html := told(t, unitModel(signals...).Info(), time.Time{}, 6000, func(i int, sample *ood.Sample, status *ood.Status) {
		if i >= 5000 {
			sample.Values[17] += 9
			status.Alarm, status.Cause = i == 5010, ood.Cause{Signal: "joint28", Text: "joint28 is higher"}
		}
	})
	open, folded, _ := strings.Cut(html, "<details>")
	var titles []string
	for _, match := range regexp.MustCompile(`<figcaption><b>(.*?)</b>`).FindAllStringSubmatch(open, -1) {
		titles = append(titles, match[1])
	}
	if want := slices.Repeat([]string{"Evidence", "joint28", "joint17", "joint0", "joint1"}, 2); !slices.Equal(titles, want) {
		t.Errorf("the page opens with %q", titles)
	}
	mustContain(t, folded, "<b>joint2</b>", "<b>joint29</b>", `<td>joint17</td><td class="number">± 2</td><td class="number">16.7%</td>`)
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
