package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/adapt"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

func TestAdaptBeatsStaticRangesOnTheToy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ranges.yaml")
	got := succeedJSON[adapt.Result[train.Ranges, toy.Policy]](t, "adapt", "--delay", "3", "--episodes", "200",
		"--write-ranges", path)
	if !got.Agreed || len(got.Rounds) != 2 || got.Static.Count > 80 || got.Adapted.Count != 200 {
		t.Errorf("got %+v", got)
	}
	if written, err := train.LoadRanges(path, train.Ranges{}); err != nil || written != got.Rounds[1].Ranges {
		t.Errorf("wrote %v, %v", written, err)
	}
}

func TestAdaptMakesRoundsFromRecordedRollOuts(t *testing.T) {
	log := simulatedLog(t, "--robot", robotFile(t, 1.1), "--excite", "20", "--episodes", "1")
	folder := t.TempDir()
	ranges, policy := filepath.Join(folder, "ranges.yaml"), filepath.Join(folder, "policy.yaml")
	flags := []string{"adapt", "--robot", robotFile(t, 2), "--log", log}
	if got := succeed(t, append(flags, "--write-ranges", ranges)...).stdout; !strings.Contains(got, "the ranges moved") {
		t.Errorf("got %s", got)
	}
	got := succeedJSON[adaptation[train.DriveRanges, warehouse.Follower]](t, append(flags, "--ranges", ranges, "-o", policy)...)
	if written, err := warehouse.LoadFollower(policy); !got.Agreed || got.Ranges.Forward.Brake[0] > 1.1 || err != nil || written != got.Policy {
		t.Errorf("got %+v, and wrote %v, %v", got, written, err)
	}
}

func TestAdaptNamesWhatItCannotDo(t *testing.T) {
	robot := robotFile(t, 1)
	refuses(t, map[string][]string{
		"need each other": {"adapt", "--robot", robot},
		"takes the place": {"adapt", "--log", "a.csv", "--delay", "1"},
		"at least 1":      {"adapt", "--rounds", "0"},
		"for the toy":     {"adapt", "--robot", robot, "--target", robot, "--world", "load"},
		"top speed":       {"adapt", "--robot", robot, "--target", robot, "--top-speed", "0"},
		"overwrite":       {"adapt", "--robot", robot, "--target", "mujoco", "-o", robot},
	})
}
