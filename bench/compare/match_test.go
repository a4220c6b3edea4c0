package main

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

func clipOf(values ...float64) clip { return clip{Times: []float64{0, 1, 2}, Values: values} }

func TestMatchSpendsTheAllowedFalseAlarmsAndCreditsNothingBeforeTheOnset(t *testing.T) {
	clips := tested{
		append(slices.Repeat([]clip{{}}, clipsPerFalseAlarm-2), clipOf(9, 0, 0), clipOf(0, 0, 5)),
		{clipOf(0, 5, 6), clipOf(6, 6, 6), clipOf(5, 5, 5)},
	}
	got := clips.at(clips.matched(), 1)
	if clips.matched() != 5 || len(got[0].delays) != 1 || got[1].String() != "1/3 at 1.0 s" {
		t.Errorf("at %g: %v", clips.matched(), got)
	}
}

func caught(count, of int) alarms { return alarms{of, make([]float64, count)} }

func TestEachRobotCountsAlikeHoweverManyShiftsAndClipsItHas(t *testing.T) {
	one := outcome{caught(1, 4), caught(7, 10)}
	if got, want := pool(one).interval, stats.Wilson(7,
		10); math.Abs(got.Low-want.Low)+math.Abs(got.High-want.High) > 1e-12 {
		t.Errorf("one shift has the interval %v, want %v", got, want)
	}
	if got := pool(one, outcome{caught(0, 6), caught(0, 100), caught(1, 1)}); math.Abs(got.caught-0.6) > 1e-12 ||
		got.falseAlarms != stats.NewRate(1, 10) {
		t.Errorf("got %v", got)
	}
}

func TestPeerIsUsedInOneWayWhichOnlyTheRealRobotsChoose(t *testing.T) {
	var p peers
	for way, counts := range map[string][]int{"even": {6, 6, 0}, "lopsided": {10, 0, 10}} {
		for _, count := range counts {
			p.keep("svm", way, outcome{caught(0, 1), caught(count, 10)})
		}
	}
	best, _ := p.best([]robot{{}, {}, {simulated: true}})
	if len(best) != 1 || best[0].matched[0][1].rate().Count != 6 {
		t.Errorf("got %v", best)
	}
}

func TestScoresAreCutIntoClipsThatStartAtZero(t *testing.T) {
	got, err := parseScores([]byte("run,time,score,fallback,evidence\na,10,NaN,1,0\na,11,2,0,0.5\nb,7,3,1,2\n"))
	if diff := cmp.Diff([]clip{{[]float64{0, 1}, []float64{0, 0.5}}, {[]float64{0}, []float64{2}}}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}
