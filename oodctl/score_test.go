package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/desk/report"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// scoredRuns is the part of score's JSON that scripts have been promised.
type scoredRuns struct {
	Runs []scoredRun `json:"runs"`
}

type scoredRun struct {
	Name      string   `json:"name"`
	Samples   int      `json:"samples"`
	AlarmTime *float64 `json:"alarm_time"`
	Cause     string   `json:"cause"`
}

// inScoringFolder moves to an empty folder with these files and model.yaml,
// which expects vx near 1 at 4 Hz and alarms at two in a row beyond 0.7 to 1.3.
func inScoringFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	model := modeltest.Unit(4, 2, 2, "vx")
	gaussian := fitted.Open(model).Gaussian
	gaussian.Mean[0], gaussian.Covariance[0] = 1, 0.01
	err := modelfile.Write("model.yaml", modelfile.File{Model: model})
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func readScores(t *testing.T, path string) [][]string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

const twoEpisodes = "time,vx,episode\n100,1,a\n100.25,0.5,a\n100.5,0.6,a\n100.75,1,a\n7,0.5,b\n7.25,1.1,b\n"

func TestScoreLatchesWithinARunAndKeepsTheLogsOwnTime(t *testing.T) {
	inScoringFolder(t, map[string]string{"log.csv": twoEpisodes})
	got := succeedJSON[scoredRuns](t, "score", "log.csv", "--model", "model.yaml", "-o", "scores.csv")
	want := []scoredRun{{"log.csv#a", 4, new(0.5), "vx is lower than in training"}, {"log.csv#b", 2, nil, ""}}
	if diff := cmp.Diff(want, got.Runs); diff != "" {
		t.Error(diff)
	}

	rows := readScores(t, "scores.csv")
	if header := strings.Join(rows[0][:4], ","); header != "run,time,score,fallback" || len(rows) != 7 {
		t.Fatalf("got %q", rows)
	}
	for i, want := range []struct {
		time     string
		score    float64
		fallback string
	}{{"100", 0, "0"}, {"100.25", 5, "0"}, {"100.5", 4, "1"}, {"100.75", 0, "1"}, {"7", 5, "0"}, {"7.25", 1, "0"}} {
		row := rows[i+1]
		if score, err := strconv.ParseFloat(row[2], 64); err != nil || math.Abs(score-want.score) > 1e-9 || row[1] != want.time || row[3] != want.fallback {
			t.Errorf("got %q, want %+v", row, want)
		}
	}
}

func TestScoreRaisesTheFlagForAFaultUntilAHealthyWindowHasPassed(t *testing.T) {
	inScoringFolder(t, map[string]string{"log.csv": "time,vx\n0,1\n0.25,nan\n0.5,1\n0.75,1\n1,1\n1.25,1\n1.5,1\n2.5,1\n"})
	for _, c := range []struct{ window, timeout, want string }{
		{"0.8", "0.5", "01110001"},
		{"1.3", "0.5", "01111101"},
		{"0.8", "1.1", "01111000"}, // the window is never shorter than the time-out
	} {
		got := succeedJSON[scoredRuns](t, "score", "log.csv", "--model", "model.yaml", "-o", "scores.csv", "--healthy-window", c.window, "--timeout", c.timeout)
		var flags string
		for _, row := range readScores(t, "scores.csv")[1:] {
			flags += row[3]
		}
		if flags != c.want || got.Runs[0].AlarmTime != nil {
			t.Errorf("%+v: flags %s; %+v", c, flags, got)
		}
	}
}

func TestScoringDefaultsAreTheMonitors(t *testing.T) {
	var flags ScoringFlags
	if _, err := kong.Must(&flags).Parse(nil); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(ood.DefaultOptions(), flags.monitorOptions()); diff != "" {
		t.Error(diff)
	}
}

func TestFailOnAlarmPassesOnlyALogThatWasJudgedAndQuiet(t *testing.T) {
	inScoringFolder(t, map[string]string{"alarm.csv": twoEpisodes, "quiet.csv": "time,vx\n0,1\n", "blind.csv": "time,vx\n0,nan\n"})
	for log, want := range map[string]int{"alarm.csv": exitAlarm, "quiet.csv": 0, "blind.csv": exitFailed} {
		succeed(t, "score", log, "--model", "model.yaml")
		got := oodctl("score", log, "--model", "model.yaml", "--fail-on-alarm", "--report", log+".html")
		if page, _ := os.ReadFile(log + ".html"); got.status != want || !strings.Contains(got.stdout, log) || !strings.Contains(string(page), "<svg") {
			t.Errorf("%s: got %+v and a page of %d bytes", log, got, len(page))
		}
	}
}

func TestFailOnAlarmNamesAnInhibitUnderWhichTheRobotDroveOn(t *testing.T) {
	log := "time,vx,inhibit\n"
	for k := range 120 {
		log += fmt.Sprintf("%g,%g,%d\n", float64(k)/4, 1+float64(k%3)/10, min(k/60, 1))
	}
	inScoringFolder(t, map[string]string{"stuck.csv": log})
	got := oodctl("score", "stuck.csv", "--model", "model.yaml", "--fail-on-alarm")
	for _, said := range []string{got.stdout, got.stderr} {
		if got.status != exitFailed || !strings.Contains(said, "blind") ||
			!strings.Contains(said, "motion under an inhibit: vx") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestFailedScoreNamesTheCauseAndChangesNoFile(t *testing.T) {
	files := map[string]string{"log.csv": twoEpisodes, "turn.csv": "time,wz\n0,1\n", "old.csv": scoresKind.mark}
	inScoringFolder(t, files)
	for cause, args := range map[string][]string{
		"overwrite the input log.csv":    {"-o", "log.csv"},
		"overwrite the input model.yaml": {"--report", "model.yaml"},
		"cannot write no/page.html":      {"-o", "old.csv", "--report", "no/page.html"},
		"vx":                             {"turn.csv", "-o", "old.csv", "--report", "page.html"},
	} {
		got := oodctl(append([]string{"score", "--model", "model.yaml", "log.csv"}, args...)...)
		if got.status != exitFailed || !strings.Contains(got.stderr, cause) || got.stdout != "" {
			t.Errorf("%q: got %+v", args, got)
		}
	}
	for name, want := range files {
		if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf("%s now holds %q", name, got)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != len(files)+1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestScoreNamesAFrameThatIsNotTheModels(t *testing.T) {
	bag := shareddata.Path(t, "bags", "db3_tb3_humble", "rosbag2_2025_11_25-15_11_34")
	model := filepath.Join(t.TempDir(), "model.yaml")
	succeed(t, "fit", bag, "-o", model)
	got := succeed(t, "score", bag, "--model", model, "--frame", "camera")
	if !strings.Contains(got.stderr, `frame "base_footprint", not "camera"`) || !strings.Contains(got.stdout, "wrong frame (2,299 readings)") {
		t.Errorf("got %+v", got)
	}
}

func TestScoreSummarisesARealRobotsLogsOneByOne(t *testing.T) {
	log := func(name string) string { return shareddata.Path(t, "warthog", name+".csv") }
	model, page := filepath.Join(t.TempDir(), "model.yaml"), filepath.Join(t.TempDir(), "page.html")
	succeed(t, "fit", log("asphalt_train"), "-o", model)
	got := succeed(t, "score", log("asphalt_test"), log("ice"), log("sand"), "--model", model, "--report", page).stdout
	if strings.Count(got, " of 10") != 3 || !strings.Contains(got, "18,000 scored, in 30 runs") ||
		strings.Count(got, "\n") > 48 {
		t.Errorf("got\n%s", got)
	}
	if html, _ := os.ReadFile(page); !strings.Contains(string(html), "wz residual (rad/s)") {
		t.Error("the page does not draw the residuals")
	}
}

func TestScoreReplaysASevereScore(t *testing.T) {
	inScoringFolder(t, map[string]string{"log.csv": "time,vx\n0,1\n0.25,3\n0.5,3\n0.75,3\n1,3\n"})
	for limit, want := range map[string]string{"10": "severe", "25": "alarm"} {
		got := succeed(t, "score", "log.csv", "--model", "model.yaml", "--severe-score", limit, "-o", "scores.csv", "--report", "page.html")
		page, _ := os.ReadFile("page.html")
		stopped := strings.Contains(got.stdout, "stopped the robot in 1 run, first in log.csv at 0.75 s")
		if state := readScores(t, "scores.csv")[5][5]; state != want || stopped != (want == "severe") ||
			!strings.Contains(string(page), `"severe":`+limit) {
			t.Errorf("at %s the state is %s:\n%s", limit, state, got.stdout)
		}
	}
}

func TestScoreReplaysAnEnvelope(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log.csv")
	succeed(t, "simulate", "--episodes", "1", "-o", log)
	for top, leaves := range map[string]bool{"0.1,inf": true, "9,inf": false} {
		got := succeedJSON[report.Summary](t, "score", log, "--model", "../config/toy_model.yaml", "--fail-on-alarm",
			"--envelope-min=-inf,-inf", "--envelope-max", top)
		if run := got.Runs[0]; (run.AheadTime != nil) != leaves || run.Ahead != run.Fallback || got.Alarms != 0 {
			t.Errorf("up to %s: %+v", top, run)
		}
	}
}
