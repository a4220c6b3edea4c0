package report

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestAlarmTimeCountsFromTheFirstReadingAndFaultsAreListedApart(t *testing.T) {
	got := summarise(t, runOf("a", 0, math.NaN(), -9, -9, -9, 0)).Runs[0]
	want := Run{
		Name: "a", Log: "a", AlarmTime: new(0.4), Cause: "vx is lower than in training", FaultTime: new(0.1),
		BlindCause: "input not finite", culprit: "vx", open: ood.StateAlarm,
		Events: []Event{{Start: 0.4, End: 0.5, Kind: "alarm", Cause: "vx is lower than in training"}},
		Tally: Tally{
			Samples: 6, Scored: 5, Exceeding: 3, Fallback: 5, Duration: 0.6, Driving: 0.5, Blind: 0.4, PeakEvidence: 3,
			Faults: map[string]int{"input not finite": 5},
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9), cmpopts.EquateEmpty(),
		cmp.AllowUnexported(Run{})); diff != "" {
		t.Error(diff)
	}
}

func TestFaultAloneIsNoAlarm(t *testing.T) {
	run := runOf("a", 0, 0, 0)
	run.Samples[2].Time += 3600
	got := summarise(t, run).Runs[0]
	if got.AlarmTime != nil || got.Cause != "" || got.Faults["stale input"] != 1 || got.Driving > 0.31 {
		t.Errorf("got %+v", got)
	}
}

func TestJSONSurvivesTimesAndValuesThatAreNotFinite(t *testing.T) {
	run := runOf("a", math.Inf(1), 1e308, 9, 9, 9, 9)
	for i, at := range []float64{math.NaN(), -1e308, math.Inf(1), 1e308, 1e308, 1e308} {
		run.Samples[i].Time = at
	}
	if _, err := json.Marshal(summarise(t, run, runOf("empty"))); err != nil {
		t.Error(err)
	}
}

func TestDriftIsKeptFromTheLastWarning(t *testing.T) {
	summary := NewSummary(unitModel("vx", "wz").Info())
	summary.StartRun(replay.Origin{Name: "a"})
	for i, drift := range []float64{-0.01, -0.04, -0.05, -0.02} {
		summary.Add(&ood.Sample{Time: float64(i)},
			&ood.Status{Elapsed: float64(i), Scored: true, Drift: []float64{0.01, drift}, Drifting: drift < -0.03})
	}
	if run := &summary.Runs[0]; *run.DriftTime != 1 || summary.largestDrift(run) != "wz -5.0%" {
		t.Errorf("got %+v", run)
	}
}

func TestRunsModeIsTheOneThatItDroveInLongest(t *testing.T) {
	summary := NewSummary(unitModel("vx").Info())
	// Capitals are parked.
	for _, modes := range []string{"aabbbAAAA", "ccb", ""} {
		summary.StartRun(replay.Origin{Name: modes})
		for i, mode := range modes {
			summary.Add(&ood.Sample{Time: float64(i) / 10},
				&ood.Status{Interval: 0.1, Mode: strings.ToLower(string(mode)), Driving: mode >= 'a'})
		}
	}
	if got := column(summary.Runs, func(r Run) string { return r.Mode }); !cmp.Equal(got, []string{"b", "c", ""}) {
		t.Errorf("got %q", got)
	}
}
