package report

import (
	"math"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/report/page"
)

func TestVerdictIsGoodOnlyWhenEverythingWasWatched(t *testing.T) {
	parked := runOf("parked", 0)
	parked.Samples[0].Command = []float64{0}
	slow := noise("slow", 1000, 1)
	for i := range slow.Samples {
		slow.Samples[i].Time *= 2
	}
	for _, c := range []struct {
		runs []testRun
		tone page.Tone
		says string
	}{
		{[]testRun{runOf("a", 0, 9, 0)}, page.Good, "No alarm in 0.3 s of driving."},
		{[]testRun{runOf("a", 9, 9, 9)}, page.Bad, "Alarm at 0.20 s: vx is higher than in training."},
		{[]testRun{runOf("a", 0), runOf("b", 9, 9, 9)}, page.Bad, "Alarm in 1 of 2 runs.\nThe first is in b at 0.20 s"},
		{[]testRun{runOf("a", 0, math.NaN())}, page.Warning, "first in a at 0.10 s: input not finite (1 reading)"},
		{[]testRun{runOf("a", math.NaN())}, page.Warning, "No reading could be judged."},
		{[]testRun{runOf("a", 0), runOf("b", math.NaN())}, page.Warning, "Nothing was scored in 1 run, first b."},
		{[]testRun{slow}, page.Warning, "The readings of slow come at 5 Hz, but the model was fitted at 10 Hz."},
		{[]testRun{parked}, page.Warning, "The robot never drove."},
	} {
		summary := summarise(t, c.runs...)
		if tone, _, _ := summary.verdict(); tone != c.tone || !strings.Contains(summary.String(), c.says) {
			t.Errorf("want %s and %q, got %s and\n%s", c.tone, c.says, tone, summary)
		}
	}
}
