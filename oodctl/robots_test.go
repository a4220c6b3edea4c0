package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/desk/report"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// flaggedFrom counts the runs with a caution or an alarm at or after an onset.
func flaggedFrom(summary report.Summary, onset float64) (flagged int) {
	for _, run := range summary.Runs {
		if slices.ContainsFunc(run.Events, func(e report.Event) bool { return e.Start >= onset }) {
			flagged++
		}
	}
	return flagged
}

func TestARealCarThatDrivesWithItsCommandsZeroedIsFlagged(t *testing.T) {
	t.Parallel()
	model := fitTo(t, shareddata.Path(t, "robots/dart/train.csv"), "--signal", "auto", "--command", "throttle",
		"--command", "steering")
	rows := readScores(t, shareddata.Path(t, "robots/dart/normal.csv"))
	text := strings.Join(rows[0], ",") + "\n"
	for _, row := range rows[1:] {
		row[slices.Index(rows[0], "throttle")], row[slices.Index(rows[0], "steering")] = "0", "0"
		text += strings.Join(row, ",") + "\n"
	}
	log := filepath.Join(t.TempDir(), "zeroed.csv")
	if err := os.WriteFile(log, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, run := range succeedJSON[report.Summary](t, "score", log, "--model", model).Runs {
		if run.Fallback < run.Samples/2 {
			t.Errorf("%s is flagged at %d of %d readings", run.Name, run.Fallback, run.Samples)
		}
	}
}

func warehouseLog(t *testing.T, name string) string {
	t.Helper()
	return shareddata.Path(t, "warehouse", name+".csv")
}

// expectWarehouse checks the quiet logs, and that each change is flagged in every run.
func expectWarehouse(t *testing.T, model string, quiet []string, changes ...string) {
	t.Helper()
	for _, name := range quiet {
		if got := scoreAgainst(t, model, warehouseLog(t, name)); got.Alarms > 0 || got.Total.Fallback > got.Total.Samples/20 {
			t.Errorf("%d alarms on %s, and the flag up at %d readings", got.Alarms, name, got.Total.Fallback)
		}
	}
	for _, name := range changes {
		if flagged := flaggedFrom(scoreAgainst(t, model, warehouseLog(t, name)), 30); flagged < 5 {
			t.Errorf("%s is flagged in %d runs of 5", name, flagged)
		}
	}
	for _, run := range scoreAgainst(t, model, warehouseLog(t, "brake")).Runs {
		if cause := run.Events[len(run.Events)-1].Cause; !strings.HasPrefix(cause, "current_left") ||
			!strings.Contains(cause, "normal") {
			t.Errorf("the left brake gives %q", cause)
		}
	}
}

func TestWarehouseRobot(t *testing.T) {
	t.Parallel()
	expectWarehouse(t, fitTo(t, warehouseLog(t, "train"), "--signal", "auto"), []string{"normal"}, "brake", "delay",
		"payload")
}

func TestWarehouseModesFittedOrTaught(t *testing.T) {
	t.Parallel()
	both, taught := filepath.Join(t.TempDir(), "both.yaml"), filepath.Join(t.TempDir(), "taught.yaml")
	succeed(t, "fit", "--mode", "empty="+warehouseLog(t, "train"), "--mode", "loaded="+warehouseLog(t, "train_loaded"), "--signal", "auto", "-o", both)
	succeed(t, "teach", fitTo(t, warehouseLog(t, "train"), "--signal", "auto"), warehouseLog(t, "train_loaded"), "--mode", "loaded", "-o", taught)
	for _, model := range []string{both, taught} {
		expectWarehouse(t, model, []string{"normal", "normal_loaded"}, "brake", "delay")
		for _, run := range scoreAgainst(t, model, warehouseLog(t, "normal_loaded")).Runs {
			if run.Mode != "loaded" {
				t.Errorf("%s drove in mode %q", run.Name, run.Mode)
			}
		}
	}
}

// Each 25 s of two real drives is fitted alone, and judges all the others.
func TestShortClipsOfATurtleBot(t *testing.T) {
	t.Parallel()
	bags, _ := filepath.Glob(shareddata.Path(t, "bags", "db3_tb3_humble", "rosbag2_*[0-9]"))
	log, _, err := logs.Open(bags, nil, logs.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	var clips [][]ood.Sample
	for _, run := range runsOf(t, log) {
		clips = append(clips, slices.DeleteFunc(slices.Collect(slices.Chunk(run, 500)),
			func(c []ood.Sample) bool { return len(c) < 400 })...)
	}
	pairs, alarms := 0, map[float64]int{}
	for k, clip := range clips {
		model, _, err := ood.FitDynamics(ood.NewLog(log.Signals, clip), ood.DefaultDynamicsOptions())
		if err != nil {
			t.Fatal(err)
		}
		for _, sibling := range slices.Delete(slices.Clone(clips), k, k+1) {
			pairs++
			selected, _ := ood.NewLog(log.Signals, sibling).Select(ood.Names(model.Info().Signals))
			for _, speed := range []float64{1, 0.5} {
				monitor, _ := ood.NewMonitor(model, ood.DefaultOptions())
				flagged := false
				for n, s := range runsOf(t, selected)[0] {
					if n > 150 {
						s.Values = []float64{speed * s.Values[0], speed * s.Values[1]}
					}
					flagged = monitor.Step(s).Event.Kind != 0 || flagged
				}
				if monitor.Latch().Tripped || flagged && speed < 1 {
					alarms[speed]++
				}
			}
		}
	}
	t.Logf("of %d pairs, %d alarm when healthy, and %d are flagged at half the speed", pairs, alarms[1], alarms[0.5])
	if pairs != 72 || alarms[1] > 0 || alarms[0.5] < 65 {
		t.Error("want at most 4%, and at least 60%")
	}
}

func TestOrdinaryBasesAreNeitherJumpyNorBlind(t *testing.T) {
	t.Parallel()
	never := math.Inf(1)
	for name, window := range map[string][2]float64{
		"steering_angle": {never, never}, "top_speed": {never, never},
		"unequal_acceleration": {60, 65}, "wild_command": {0, 10}, "dropped_axis": {60, 62},
	} {
		model := fitTo(t, shareddata.Path(t, "../cases", name, "train.csv"))
		if at := alarmTimes(t, shareddata.Path(t, "../cases", name, "test.csv"), model)[0]; at < window[0] || at > window[1] {
			t.Errorf("%s alarms at %g s", name, at)
		}
	}
}

func TestAFilterOnTheWarthogIsANotice(t *testing.T) {
	t.Parallel()
	file, err := modelfile.Read(fitTo(t, shareddata.Path(t, "warthog", "asphalt_train.csv"), "--false-alarms-per-hour", "6"))
	if err != nil {
		t.Fatal(err)
	}
	log, _, err := logs.Open([]string{shareddata.Path(t, "warthog", "asphalt_test.csv")}, nil, logs.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	latched := 0
	for name, sensor := range map[string]func(now, last float64) float64{
		"filter": func(now, last float64) float64 { return (now + last) / 2 }, "rounded": func(now, _ float64) float64 { return math.Round(10*now) / 10 },
	} {
		noticed := 0
		for _, run := range runsOf(t, log) {
			monitor, _ := ood.NewMonitor(file.Model, ood.DefaultOptions())
			notice := ""
			for k, s := range run {
				last := run[max(0, k-1)].Values
				s.Values = []float64{sensor(s.Values[0], last[0]), sensor(s.Values[1], last[1])}
				notice = max(notice, monitor.Step(s).Notice)
			}
			if strings.Contains(notice, name) {
				noticed++
			}
			if monitor.Latch().Tripped {
				latched++
			}
		}
		if noticed < 7 {
			t.Errorf("%s: a notice in %d clips of 10", name, noticed)
		}
	}
	if latched > 0 {
		t.Errorf("%d clips latch", latched)
	}
}

// sway writes a log of a robot whose wz is only noise, and whose vx has the given gain.
func sway(t *testing.T, seed int, seconds, gain float64) string {
	t.Helper()
	text := "time,vx,wz,cmd_vx\n"
	for k := range int(10 * seconds) {
		u, noise := 0.3+0.2*float64((k/30+seed)%3), func(n int) float64 { return 0.01 * math.Sin(float64(n*n+seed)) }
		text += fmt.Sprintf("%g,%g,%g,%g\n", float64(k)/10, gain*u+noise(k), noise(3*k+1), u)
	}
	path := filepath.Join(t.TempDir(), fmt.Sprintf("day%d.csv", seed))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFitSaysWhatEachSignalCanShowAndWhichLogDisagrees(t *testing.T) {
	t.Parallel()
	flags := []string{"fit", sway(t, 1, 150, 1), sway(t, 2, 150, 1), "-o", filepath.Join(t.TempDir(), "model.yaml"), "--ignore-vibration"}
	got := succeedJSON[advice.Summary](t, flags...)
	if vx, wz := got.Signals[0], got.Signals[1]; vx.Blind || valueOr(vx.Detects, 1) > 0.1 || !wz.Blind || wz.Why == "" ||
		len(got.Warnings) != 0 || got.Budget.OwnAlarms > 0 {
		t.Errorf("got %+v", got)
	}
	got = succeedJSON[advice.Summary](t, slices.Insert(flags, 1, sway(t, 3, 40, 0.6))...)
	if len(got.Warnings) == 0 || !strings.Contains(got.Warnings[0], "day3.csv disagrees") {
		t.Errorf("got %q", got.Warnings)
	}
}

func TestTeachKeepsWhatItMustCatch(t *testing.T) {
	t.Parallel()
	model, taught := fitTo(t, sway(t, 1, 200, 1)), filepath.Join(t.TempDir(), "taught.yaml")
	carpet, stall := sway(t, 2, 30, 0.8), sway(t, 3, 30, 0.4)
	got := oodctl("teach", model, carpet, "-o", taught, "--must-catch", stall, "--must-catch", sway(t, 4, 30, 0.8))
	if _, err := os.Stat(taught); got.status != exitFailed || err == nil || !strings.Contains(got.stderr, "day4.csv") || strings.Contains(got.stderr, "day3.csv") {
		t.Errorf("teaching away a fault: %+v", got)
	}
	succeed(t, "teach", model, carpet, "-o", taught, "--mode", "<carpet>", "--must-catch", stall)
	if run := scoreAgainst(t, taught, sway(t, 5, 60, 0.8)).Runs[0]; run.AlarmTime != nil || run.Mode != "<carpet>" {
		t.Errorf("on the carpet: %+v", run)
	}
	diff := succeedJSON[advice.Diff](t, "diff", model, taught)
	if !diff.Taught || !slices.Contains(diff.Notes, "normal 1 is unchanged") ||
		!strings.Contains(strings.Join(diff.Notes, "\n"), "normal 2 (<carpet>) is new") {
		t.Errorf("got %+v", diff)
	}
	if text := succeed(t, "diff", model, fitTo(t, sway(t, 1, 30, 1))).stdout; !strings.Contains(text,
		"least offset flagged") {
		t.Errorf("against a shorter fit:\n%s", text)
	}
	refuses(t, map[string][]string{
		"only a dynamics model": {"teach", fitTo(t, carpet, "--method", "gaussian"), carpet, "-o", taught},
		"too much sensitivity":  {"teach", model, stall, "-o", taught},
		"overwrite":             {"teach", model, carpet, "-o", model},
		"cannot name a mode":    {"teach", model, carpet, "-o", taught, "--mode=-"},
		"NAME=LOG":              {"fit", "--mode", carpet, "-o", taught},
	})
}

func runsOf(t *testing.T, log ood.Log) [][]ood.Sample {
	t.Helper()
	runs, err := log.Runs()
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func TestScoreListsEveryEventThoughTheFirstAlarmLatches(t *testing.T) {
	t.Parallel()
	rows := readScores(t, sway(t, 2, 200, 1))
	text := "time,vx,wz,cmd_vx\n"
	for k, row := range rows[1:] {
		if k/50 == 6 || k/50 == 30 { // stalls at 30 s and at 150 s
			row[1] = row[2]
		}
		text += strings.Join(row, ",") + "\n"
	}
	log := filepath.Join(t.TempDir(), "stalls.csv")
	if err := os.WriteFile(log, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	run := scoreAgainst(t, fitTo(t, sway(t, 1, 200, 1)), log).Runs[0]
	var got []string
	for _, e := range run.Events {
		got = append(got, fmt.Sprint(e.Kind, " ", int(e.Start/10)*10, " ", e.End > e.Start && e.End < e.Start+40))
	}
	want := []string{"caution 30 true", "alarm 30 true", "caution 150 true", "alarm 150 true"}
	if !slices.Equal(got, want) || *run.AlarmTime != run.Events[1].Start || run.Fallback < 1690 {
		t.Errorf("got %+v", run)
	}
}

func TestAutoTakesAVoltageAsContextAndADeadTwistIsCalledBlind(t *testing.T) {
	t.Parallel()
	text := "time,vx,wz,cmd_vx,cmd_wz,battery_voltage\n"
	for k := range 1500 {
		u, turn, noise := 0.3+0.2*float64(k/30%3), 0.4*float64(k/50%3-1), 0.01*math.Sin(float64(k*k))
		text += fmt.Sprintf("%g,%g,%g,%g,%g,%g\n", float64(k)/10, u+noise, 0.01*math.Sin(float64(3*k*k)), u, turn,
			25-float64(k)/3000)
	}
	log := filepath.Join(t.TempDir(), "log.csv")
	if err := os.WriteFile(log, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	got := succeedJSON[advice.Summary](t, "fit", log, "--signal", "auto", "-o",
		filepath.Join(t.TempDir(), "model.yaml")).Signals
	if len(got) != 3 || got[0].Blind || !got[1].Blind || !strings.Contains(got[2].Why, "only explains") {
		t.Errorf("got %+v", got)
	}
}
