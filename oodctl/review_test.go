package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/events"
	"github.com/ood-monitor/ood_monitor/internal/desk/fleet"
	"github.com/ood-monitor/ood_monitor/internal/desk/labels"
	"github.com/ood-monitor/ood_monitor/internal/desk/review"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/internal/testkit/drivetest"
)

type reviewed struct {
	Events     []review.Event
	Unreadable []fleet.Failure
}

func fitShuttle(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	healthy := drivetest.Shift{Seed: 1, Seconds: 600}.Write(t, "healthy.csv")
	succeed(t, append([]string{"fit", healthy, "-o", "model.yaml"}, drivetest.Signals()...)...)
}

func TestReviewNamesThePhysicalCauseOrNone(t *testing.T) {
	fitShuttle(t)
	for want, shift := range map[string]drivetest.Shift{
		events.LeftDrags: {Drag: 0.4}, events.Heavier: {Load: 1}, events.Late: {Delay: 0.2}, events.Slippery: {Slip: true},
		events.SensorMoved: {Tilt: 1.5}, "": {Sill: true},
	} {
		shift.Seed, shift.Seconds, shift.Onset = 2, 150, 60
		got := succeedJSON[reviewed](t, "review", shift.Write(t, "shift.csv"), "--model", "model.yaml").Events
		if len(got) == 0 || got[0].Likely != want {
			t.Errorf("%q: got %+v", want, got)
		}
		for _, e := range got {
			if e.Likely != "" && e.Likely != want || e.CloseUp[0] > e.Start-4 {
				t.Errorf("%q: got %+v", want, e)
			}
		}
	}
}

func TestReviewFindsEachRobotsBagsAndJournalBesideAnUnreadableLog(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, bag := range map[string][]byte{
		"monday/monday_0.mcap": recordDrive(t, 1, 150, 1, 1), "fleet/a/bag/bag_0.mcap": recordDrive(t, 4, 60, 2, 1),
		"fleet/b/loose.mcap": recordDrive(t, 5, 40, 1, 2), "fleet/b/torn.mcap": []byte("torn"),
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		bagtest.SaveIn(t, ".", path, bag)
	}
	keepJournal(t, "fleet/c/ood_monitor.journal", bagtest.SaveIn(t, ".", "c.mcap", recordDrive(t, 6, 7, 3, 1)))
	got := succeedJSON[reviewed](t, "review", "fleet", "--model", fitTo(t, "monday", "--signal", "auto"))
	var robots string
	for _, e := range got.Events {
		robots += e.Robot
	}
	if robots != "abc" || len(got.Unreadable) != 1 || got.Unreadable[0].Log != "fleet/b/torn.mcap" {
		t.Errorf("got %+v", got)
	}
}

func TestTeachLearnsNormalLabelsUnlessThatHidesALabelledFault(t *testing.T) {
	fitShuttle(t)
	label := func(log, verdict string) error {
		path, err := filepath.Abs(log)
		return errors.Join(err, labels.File("labels.yaml").Set(labels.Label{Log: path, End: 200, Verdict: verdict},
			labels.Label{}))
	}
	sill := drivetest.Shift{Seed: 2, Seconds: 200, Sill: true}.Write(t, "sill.csv")
	again := drivetest.Shift{Seed: 3, Seconds: 200, Sill: true}.Write(t, "again.csv")
	brake := drivetest.Shift{Seed: 4, Seconds: 100, Onset: 50, Drag: 0.5}.Write(t, "brake.csv")
	if err := errors.Join(label(sill, labels.Normal), label(brake, labels.Fault)); err != nil {
		t.Fatal(err)
	}
	succeed(t, "teach", "model.yaml", "--labels", "labels.yaml", "-o", "taught.yaml")
	got := succeedJSON[reviewed](t, "review", again, brake, "--model", "taught.yaml").Events
	if len(got) != 1 || got[0].Run != brake || got[0].Verdict != labels.Fault {
		t.Errorf("got %+v", got)
	}
	if err := label(again, labels.Fault); err != nil {
		t.Fatal(err)
	}
	refused := oodctl("teach", "model.yaml", "--labels", "labels.yaml", "-o", "blind.yaml")
	if _, err := os.Stat("blind.yaml"); err == nil || !strings.Contains(refused.stderr, "again.csv") {
		t.Errorf("got %+v", refused)
	}
}
