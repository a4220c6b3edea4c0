package chart

import (
	"slices"
	"testing"
	"time"

	"gonum.org/v1/plot"
)

func TestWallClockLabelsRoundTimesAcrossABreakAndANewDay(t *testing.T) {
	night := time.Date(2026, 3, 2, 23, 57, 30, 0, time.Local)
	var clock WallClock
	clock.Set(0, night)
	clock.Set(100, night.Add(100*time.Second))
	clock.Set(110, night.Add(3*time.Hour))
	want := []plot.Tick{{Value: 30, Label: "23:58"}, {Value: 90, Label: "23:59"}, {Value: 140, Label: "Mar 3 02:58"}, {Value: 200, Label: "02:59"}}
	if got := clock.Axis("time", Range{0, 240}, 490); !slices.Equal(got.Ticks, want) || got.Label != night.Format("time of day (MST), from 2006-01-02") {
		t.Errorf("got %+v", got)
	}

	clock.Set(250, time.Time{})
	if got := clock.Axis("time", Range{0, 260}, 490); got.Ticks != nil || got.Label != "time (s)" {
		t.Errorf("with a run that has no clock: %+v", got)
	}
}
