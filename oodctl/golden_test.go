package main

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
)

var update = flag.Bool("update", false, "rewrite the golden scores, after a correction")

// goldenRun is a digest of one run's scores. Alarm is -1 where there is none.
type goldenRun struct {
	Readings         int
	Mean, Max, Alarm float64
}

// The models in testdata/golden were fitted by the release that wrote format 1.
func TestReleasedModelsKeepTheirScores(t *testing.T) {
	logs := map[string][]string{
		"warthog":          {"warthog/asphalt_test.csv", "warthog/ice.csv", "warthog/sand.csv"},
		"warthog_gaussian": {"warthog/asphalt_test.csv"},
		"warehouse":        {"warehouse/delay.csv", "warehouse/payload.csv"},
		"turtlebot":        {"bags/db3_tb3_humble/rosbag2_2025_11_25-15_11_34"},
	}
	got := map[string][]goldenRun{}
	for model, paths := range logs {
		for _, path := range paths {
			got[model+" on "+path] = digestScores(t, "testdata/golden/"+model+".yaml", shareddata.Path(t, path))
		}
	}
	const golden = "testdata/golden/scores.json"
	if *update {
		text, _ := json.MarshalIndent(got, "", " ")
		if err := os.WriteFile(golden, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var want map[string][]goldenRun
	text, err := os.ReadFile(golden)
	if err == nil {
		err = json.Unmarshal(text, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		t.Errorf("(-released +now)\n%s", diff)
	}
}

func digestScores(t *testing.T, model, log string) []goldenRun {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scores.csv")
	result := succeedJSON[scoredRuns](t, "score", log, "--model", model, "-o", path)
	rows := readScores(t, path)
	column := slices.Index(rows[0], "score")
	var runs []goldenRun
	for _, run := range result.Runs {
		digest := goldenRun{Alarm: valueOr(run.AlarmTime, -1)}
		own := slices.DeleteFunc(slices.Clone(rows[1:]), func(row []string) bool { return row[0] != run.Name })
		// The evidence of a delay first raises the flag without the latch.
		if late := slices.IndexFunc(own, func(row []string) bool { return slices.Contains(row, "recovering") }); late >= 0 {
			start, _ := strconv.ParseFloat(own[0][1], 64)
			flagged, _ := strconv.ParseFloat(own[late][1], 64)
			digest.Alarm = min(digest.Alarm, flagged-start)
		}
		for _, row := range own {
			if score, _ := strconv.ParseFloat(row[column], 64); !math.IsNaN(score) {
				digest.Readings++
				digest.Mean += (score - digest.Mean) / float64(digest.Readings)
				digest.Max = max(digest.Max, score)
			}
		}
		if digest.Readings == 0 {
			t.Fatalf("%s has no score", run.Name)
		}
		runs = append(runs, digest)
	}
	return runs
}
