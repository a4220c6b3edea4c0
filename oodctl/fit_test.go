package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// rowsCSV writes a log of 200 rows at 10 Hz, with the columns that row gives.
func rowsCSV(t *testing.T, header string, row func(x, u float64) string) string {
	t.Helper()
	text := "time," + header + "\n"
	for k := range 200 {
		text += fmt.Sprintf("%g,%s\n", float64(k)/10, row(math.Sin(float64(k*k)), float64(1+k/20%2)))
	}
	path := filepath.Join(t.TempDir(), "log.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFitChoosesTheMethod(t *testing.T) {
	bare := rowsCSV(t, "vx,vy", func(x, _ float64) string { return fmt.Sprint(x, ",0") })
	commanded := rowsCSV(t, "vx,cmd_vx", func(x, u float64) string { return fmt.Sprint(u+x/10, ",", u) })
	for _, c := range []struct {
		args           []string
		method, notice string
	}{
		{[]string{bare}, "gaussian", "dropped vy"},
		{[]string{commanded}, "dynamics", "wrote"},
		{[]string{commanded, "--method", "gaussian"}, "gaussian", "wrote"},
		{[]string{commanded, "--window", "2"}, "gaussian", "wrote"},
	} {
		path := filepath.Join(t.TempDir(), "model.yaml")
		got := succeed(t, append([]string{"fit", "-o", path}, c.args...)...)
		file, err := modelfile.Read(path)
		if err != nil || file.Model.Info().Method != c.method || !strings.Contains(got.stdout, c.method) || !strings.Contains(got.stderr, c.notice) {
			t.Errorf("%v: %v, %+v", c.args, err, got)
		}
	}
}

func TestFitTellsOfTheInputFaultsInItsOwnLog(t *testing.T) {
	t.Chdir(t.TempDir())
	log := "time,vx,cmd_vx\n"
	for k := range 2400 { // the readings pause for a second after every twenty
		speed := 0.5 + 0.3*math.Sin(float64(k)/50)
		log += fmt.Sprintf("%g,%g,%g\n", float64(k)/20+float64(k/20), speed+0.01*math.Sin(float64(k*k)), speed)
	}
	if err := os.WriteFile("log.csv", []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, method := range []string{ood.MethodDynamics, ood.MethodGaussian} {
		got := succeed(t, "fit", "log.csv", "--method", method, "-o", "model.yaml")
		if strings.Contains(got.stdout, "alarms on the logs themselves") ||
			!strings.Contains(got.stdout, "raise the flag on 99") ||
			!strings.Contains(got.stderr, "stale input") {
			t.Errorf("%s: got %+v", method, got)
		}
	}
}

func TestFitRefusesAndKeepsTheOldModel(t *testing.T) {
	bare := rowsCSV(t, "vx", func(x, _ float64) string { return fmt.Sprint(x) })
	for want, args := range map[string][]string{
		"open_loop":         {rowsCSV(t, "vx,cmd_vx", func(_, u float64) string { return fmt.Sprint(u, ",", u) })},
		"wz is collinear":   {rowsCSV(t, "vx,wz", func(x, _ float64) string { return fmt.Sprint(x, ",", 2*x) })},
		"not finite":        {rowsCSV(t, "vx", func(float64, float64) string { return "nan" })},
		"--method gaussian": {rowsCSV(t, "vx,cmd_vx", func(x, _ float64) string { return fmt.Sprint(x, ",0") })},
	} {
		path := filepath.Join(t.TempDir(), "model.yaml")
		if err := os.WriteFile(path, []byte(modelKind.mark), 0o600); err != nil {
			t.Fatal(err)
		}
		got := oodctl(append([]string{"fit", "-o", path}, args...)...)
		if kept, _ := os.ReadFile(path); got.status != exitFailed || !strings.Contains(got.stderr, want) ||
			string(kept) != modelKind.mark {
			t.Errorf("want an error with %q, got %+v, and the file holds %q", want, got, kept)
		}
	}
	if got := oodctl("fit", bare, "-o", bare); !strings.Contains(got.stderr, "overwrite the input") {
		t.Errorf("writing over the log: %+v", got)
	}
}

func TestTheShippedToyModelIsWhatMakeModelWrites(t *testing.T) {
	t.Parallel()
	log, path := filepath.Join(t.TempDir(), "nominal.csv"), filepath.Join(t.TempDir(), "model.yaml")
	succeed(t, "simulate", "--world", "nominal", "--policy", "tight", "--episodes", "1000", "--seed", "1", "-o", log)
	succeed(t, "fit", log, "-o", path)
	fresh, err := modelfile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	shipped, err := modelfile.Read("../config/toy_model.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// Another processor rounds differently, and the search then ends a little elsewhere.
	if diff := cmp.Diff(fitted.Open(fresh.Model), fitted.Open(shipped.Model), cmpopts.EquateApprox(0.03, 0.01),
		cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("run `make model` (-fresh +shipped):\n%s", diff)
	}
}

// alarmTimes scores a log, and returns when each run alarmed, or +Inf.
func alarmTimes(t *testing.T, log, model string) []float64 {
	t.Helper()
	var times []float64
	for _, run := range succeedJSON[struct {
		Runs []struct {
			AlarmTime *float64 `json:"alarm_time"`
		}
	}](t, "score", log, "--model", model).Runs {
		times = append(times, valueOr(run.AlarmTime, math.Inf(1)))
	}
	return times
}

func TestWarthogIsFlaggedOnIceAndNotOnAsphalt(t *testing.T) {
	t.Parallel()
	model := fitTo(t, shareddata.Path(t, "warthog", "asphalt_train.csv"))
	flagged := func(name string) int {
		return flaggedFrom(scoreAgainst(t, model, shareddata.Path(t, "warthog", name)), 0)
	}
	if asphalt, ice := flagged("asphalt_test.csv"), flagged("ice.csv"); asphalt > 1 || ice < 9 {
		t.Errorf("of 10 clips, %d are flagged on asphalt and %d on ice", asphalt, ice)
	}
}

// slowed writes a bag as CSV, with its velocities 15% lower from onset seconds on.
func slowed(t *testing.T, bag string, onset float64) string {
	t.Helper()
	log, _, err := logs.Open([]string{bag}, nil, logs.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	samples := runsOf(t, log)[0]
	for _, s := range samples {
		if s.Time-samples[0].Time >= onset {
			for i := range s.Values {
				s.Values[i] *= 0.85
			}
		}
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "slowed.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := plaincsv.Write(file, ood.NewLog(log.Signals, samples)); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func TestTurtleBotIsQuietOnItsOtherDriveUntilItSlows(t *testing.T) {
	t.Parallel()
	bags := []string{
		shareddata.Path(t, "bags", "db3_tb3_humble", "rosbag2_2025_11_25-14_27_38"),
		shareddata.Path(t, "bags", "db3_tb3_humble", "rosbag2_2025_11_25-15_11_34"),
	}
	for i, bag := range bags {
		model, other := filepath.Join(t.TempDir(), "model.yaml"), bags[1-i]
		if got := succeedJSON[advice.Summary](t, "fit", bag, "-o", model); got.Method != ood.MethodDynamics || got.Sensitivity == nil || got.Sensitivity.Loss > 0.15 {
			t.Errorf("fit: %+v", got)
		}
		healthy := scoreAgainst(t, model, other)
		t.Logf("fitted on bag %d, the flag is up at %d of the other's %d readings", i, healthy.Total.Fallback,
			healthy.Total.Samples)
		if healthy.Total.Fallback > 0 {
			t.Error("want no alarm, and at most an eighth")
		}
		for _, onset := range []float64{30, 60, 90} {
			delay := alarmTimes(t, slowed(t, other, onset), model)[0] - onset
			t.Logf("fitted on bag %d, slowed at %g s: an alarm %.2f s later", i, onset, delay)
			if delay < 0 || delay > 6 {
				t.Error("want one within 6 s")
			}
		}
	}
}
