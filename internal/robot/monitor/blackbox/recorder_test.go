package blackbox

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// monitor is there to be saved, and scores nothing.
var unit = modeltest.Unit(1, 1, 1, "vx")

var monitor, _ = ood.NewMonitor(unit, ood.DefaultOptions())

func testRecorder(t *testing.T) *Recorder {
	return New(Options{Directory: t.TempDir(), Before: 2 * time.Second, After: 2 * time.Second, Quota: 1e6}, testModel("vx"), zerolog.Nop())
}

func testModel(signals ...string) Model {
	return Model{Model: modeltest.Unit(1, 1, 1, signals...), Facts: map[string]string{"model": "0123abcd"}}
}

// add records a reading each second, whose value is its time and whose command is ten times that.
func add(r *Recorder, from, to float64) {
	for at := from; at <= to; at++ {
		r.Add(&ood.Sample{Time: at, Values: []float64{at}, Command: []float64{10 * at}}, time.Unix(int64(at), 0), monitor)
		r.Tick(0)
	}
}

// saved returns the one file of a kind.
func saved(t *testing.T, r *Recorder, extension string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(r.Directory(), "*"+extension))
	if err != nil || len(paths) != 1 || r.Err() != nil {
		t.Fatalf("saved %v (%v, %v)", paths, err, r.Err())
	}
	return paths[0]
}

// wantSaved compares the CSV file's rows, but for their clock and checkpoint.
func wantSaved(t *testing.T, r *Recorder, want string) {
	t.Helper()
	text, err := os.ReadFile(saved(t, r, ".csv"))
	must(t, err)
	got := regexp.MustCompile(`,[\w-]*(,\d+),1970-.*Z`).ReplaceAllString(string(text), "$1")
	if want = "time,vx,cmd_vx,checkpoint,episode,clock\n" + want; got != want {
		t.Errorf("saved\n%swant\n%s", got, want)
	}
}

func TestTheCSVFileNamesEverySignalAndHasAClock(t *testing.T) {
	r := testRecorder(t)
	add(r, 1, 2)
	model := testModel("vx", "current")
	fitted.Open(model.Model).Controls = []ood.Signal{{Name: "throttle"}}
	r.SetModel(model)
	r.Add(&ood.Sample{Time: 3, Values: []float64{1, 2}, Command: []float64{3, 0, 4}, Unaligned: true},
		time.Unix(1800000000, 25e7), monitor)
	r.Trigger(0, time.Unix(0, 0), "")
	r.Close()
	got, err := os.ReadFile(saved(t, r, ".csv"))
	const want = `^time,vx,current,cmd_vx,cmd_throttle,unaligned,checkpoint,episode,clock\n` +
		`3,1,2,3,4,1,[\w-]+,0,2027-01-15T08:00:00.250Z\n$`
	if err != nil || !regexp.MustCompile(want).Match(got) {
		t.Errorf("saved\n%swant\n%s", got, want)
	}
}

func TestSavesTheSecondsBeforeAndAfterAnAlarm(t *testing.T) {
	r := testRecorder(t)
	add(r, 0, 100)
	r.Trigger(0, time.Unix(0, 0), "")
	add(r, 101, 101)
	r.SetModel(testModel("vx"))
	r.Trigger(0, time.Unix(1, 0), "")
	add(r, 102, 200)
	r.Close()
	wantSaved(t, r, "98,98,990,0\n99,99,1000,0\n100,100,1010,0\n101,101,1020,0\n102,102,1020,0\n")
}

func TestARestartOrATimeJumpBeginsAnEpisode(t *testing.T) {
	r := testRecorder(t)
	add(r, 7, 8)
	add(r, 1, 1)
	r.Restart()
	add(r, 2, 2)
	r.Trigger(0, time.Unix(0, 0), "")
	r.Close()
	wantSaved(t, r, "7,7,80,0\n8,8,80,0\n1,1,10,1\n2,2,20,2\n")
}

func TestAnAlarmAfterWhichTheReadingsStopIsSavedAllTheSame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := testRecorder(t)
		defer r.Close()
		add(r, 1, 1)
		r.Trigger(time.Minute, time.Unix(0, 0), "")
		r.Tick(time.Minute + 2*time.Second)
		if synctest.Wait(); len(files(t, r.Directory())) > 0 {
			t.Error("saved too early")
		}
		r.Tick(time.Minute + 3*time.Second)
		synctest.Wait()
		wantSaved(t, r, "1,1,10,0\n")
	})
}

func TestAHungDiskCostsTheLogAndNotTheCaller(t *testing.T) {
	// Nothing ever writes.
	hung := &Recorder{ring: newRing(4, 1, 0), memory: mostBytes, captures: make(chan capture), log: zerolog.Nop()}
	add(hung, 1, 1)
	hung.Trigger(0, time.Unix(0, 0), "")
	add(hung, 2, 2)
	if hung.Err() == nil {
		t.Error("the loss is not reported")
	}
}
