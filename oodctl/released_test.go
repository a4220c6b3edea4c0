package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
)

// The models in testdata were fitted by the release that wrote format 1. The counts are what it flagged with them.
func TestModelsOfFormat1StillCatchWhatTheyCaught(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		model, log string
		flagged    int
	}{
		{"warthog", "warthog/asphalt_test.csv", 0},
		{"warthog", "warthog/ice.csv", 10},
		{"warthog", "warthog/sand.csv", 0},
		{"warthog_gaussian", "warthog/asphalt_test.csv", 2},
		{"warehouse", "warehouse/delay.csv", 5},
		{"warehouse", "warehouse/payload.csv", 0},
		{"turtlebot", "bags/db3_tb3_humble/rosbag2_2025_11_25-15_11_34", 0},
	} {
		alarms := 0
		for _, run := range scoreAgainst(t, filepath.Join("testdata", c.model+".yaml"), shareddata.Path(t, c.log)).Runs {
			if run.AlarmTime != nil {
				alarms++
			}
		}
		if math.Abs(float64(alarms-c.flagged)) > min(1, float64(c.flagged)) {
			t.Errorf("%s on %s: %d alarms, for %d", c.model, c.log, alarms, c.flagged)
		}
	}
}
