package evaluate

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// unitModel expects a standard normal vx at 1 Hz, and alarms at one score over 3.
func unitModel() ood.Model {
	return modeltest.Unit(1, 1, 1, "vx")
}

// conditionOf scores runs, named a, b and so on, of a reading a second.
func conditionOf(t *testing.T, name string, onset float64, runs ...[]float64) *Condition {
	t.Helper()
	condition := NewCondition(name, onset, unitModel().Info())
	scorer := replay.New(unitModel(), ood.DefaultOptions(), condition)
	for i, values := range runs {
		var run []ood.Sample
		for k, value := range values {
			run = append(run, ood.Sample{Time: 50 + float64(k), Values: []float64{value}})
		}
		if err := scorer.Streams(ood.NewStream(string(rune('a'+i)), run)); err != nil {
			t.Fatal(err)
		}
	}
	return condition
}

func evaluated(t *testing.T, nominal *Condition, shifted ...*Condition) Result {
	t.Helper()
	result, err := Evaluate(unitModel().Info(), nominal, shifted...)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := json.Marshal(result); err != nil {
		t.Fatal(err)
	}
	return result
}

// mixedResult has a run of every kind.
func mixedResult(t *testing.T) Result {
	t.Helper()
	return evaluated(t,
		conditionOf(t, "nominal", 0, []float64{0, 1, 0, 0}, []float64{0, 6, 0, 0}, []float64{math.NaN()}),
		conditionOf(t, "shifted", 2, []float64{0, 0, 9}, []float64{0, 0, 0, 0, 9}, []float64{9, 0, 9}, []float64{0, 2.9, 1.5}, []float64{0}))
}

func TestFalseAlarmsCountOnlyRunsAndHoursThatCouldHaveAlarmed(t *testing.T) {
	got := mixedResult(t).Nominal
	if want := stats.NewRate(1, 2); got.FalseAlarms != want || got.Idle != 1 || got.DrivingTime != 6 {
		t.Errorf("got %+v", got)
	}
	// Tables give 0.0253 to 5.572 for a Poisson count of one.
	if hourly := got.PerHourInterval; math.Abs(got.PerHour-600) > 1e-9 || math.Abs(hourly.Low/600-0.0253) > 1e-4 || math.Abs(hourly.High/600-5.572) > 1e-3 {
		t.Errorf("%g an hour, in %v", got.PerHour, hourly)
	}
}

func TestDetectionCountsFromTheOnsetAndGivesNoCreditBeforeIt(t *testing.T) {
	got := mixedResult(t).Shifted[0]
	if got.Detection.Count != 2 || got.Detection.Of != 3 || got.EarlyAlarms != 1 || got.Idle != 1 {
		t.Errorf("got %+v", got)
	}
	if diff := cmp.Diff(&Delay{Median: 1, Longest: 2}, got.Delay); diff != "" {
		t.Error(diff)
	}
	// Of the peaks 3, 3 and 0.5, all beat 1/3 and two beat 2.
	if missed := got.Runs[3]; missed.PeakEvidence != 0.5 || math.Abs(got.RunROC.AUC-5.0/6) > 1e-12 {
		t.Errorf("missed run %+v, AUC %g", missed, got.RunROC.AUC)
	}
}

func TestMedianDelayLiesWhereHalfTheRunsMayHaveAlarmed(t *testing.T) {
	delays := make([]float64, 100)
	for i := range delays {
		delays[i] = float64(100 - i)
	}
	// Wilson's interval holds one half from 41 of 100 to 59, so until the 60th alarm.
	if got := NewDelay(delays); got.Median != 50.5 || *got.Interval != (stats.Interval{Low: 41, High: 60}) {
		t.Errorf("median %g in %v", got.Median, *got.Interval)
	}
}

func TestConditionWithNothingToJudgeIsAnError(t *testing.T) {
	_, err := Evaluate(unitModel().Info(), nil, conditionOf(t, "shifted", 60, []float64{0, 9}))
	if err == nil || !strings.Contains(err.Error(), "after the onset at 60 s") {
		t.Errorf("got %v", err)
	}
}
