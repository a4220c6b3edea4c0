package monitor

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

func weakened(share float64) toy.World {
	world := toy.Nominal()
	world.Thrust *= share
	return world
}

func TestACautionRaisesTheFlagShowsEverywhereAndClears(t *testing.T) {
	y := newToy(t)
	evidence := nodetest.Record[msgs.Float64](y.Bench, "/ood_monitor/evidence")
	y.start()
	y.roll(10*time.Second, 1, "/cmd_vel")
	y.robot.SetWorld(weakened(0.7))
	for y.status.Last().State == ood.StateNormal.String() {
		y.roll(toyPeriod, 1, "/cmd_vel")
	}
	y.robot.SetWorld(toy.Nominal())
	y.want(ood.StateCaution, "vx")
	if got := evidence.Last().Data; got <= ood.CautionEvidence || got > 1 {
		t.Errorf("the evidence is %g", got)
	}
	report := y.Diagnosis("ood_monitor", func(d time.Duration) { y.roll(d, 1, "/cmd_vel") })
	wantDiagnosis(t, report, msgs.LevelWarn, "caution: vx", "clears by itself")
	if !slices.Contains(report.Values, msgs.KeyValue{Key: "cautions", Value: "1"}) {
		t.Errorf("the values are %v", report.Values)
	}
	y.roll(15*time.Second, 1, "/cmd_vel")
	y.want(ood.StateNormal, "")
}

// readings counts those of a journal that a fit would be given.
func readings(t *testing.T, journal string, model modelfile.File, skipAlarms bool) (count int) {
	options := logs.DefaultOptions()
	options.SkipAlarms = skipAlarms
	log, _, err := logs.Open([]string{journal}, &model.Layout, options)
	must(t, err)
	runs, err := log.Runs()
	must(t, err)
	return len(slices.Concat(runs...))
}

func TestTheJournalReplaysTheAlarmAndKeepsItOutOfALesson(t *testing.T) {
	for _, shadow := range []string{"false", "true"} {
		y := newToy(t)
		y.start("journal.quota_mb:=10", "shadow:="+shadow)
		// No disk keeps up with the rig's clock, so the drive waits for this one.
		roll := func(seconds int) {
			for range seconds {
				y.roll(time.Second, 1, "/cmd_vel")
				time.Sleep(2 * time.Millisecond)
			}
		}
		roll(60)
		y.robot.SetWorld(weakened(0.5))
		roll(10)
		live := y.status.Messages[slices.IndexFunc(y.status.Messages, func(s msgs.Status) bool { return s.Alarms > 0 })]
		must(t, y.monitor.Close())

		journal, model := only(t, y.home+"/ood_monitor/*/*.journal"), toyModel(t, ood.MethodDynamics)
		if got := firstAlarm(t, journal, model, func(*logs.Reading) {}); !strings.HasPrefix(live.Cause, got.Cause.Text) ||
			!got.Alarm {
			t.Errorf("shadow %s: the journal gives %q, and the node %q", shadow, got.Cause, live.Cause)
		}
		all, healthy := readings(t, journal, model, false), readings(t, journal, model, true)
		if all != 280 || healthy < 115 || healthy > 125 {
			t.Errorf("shadow %s: %d readings of %d count as healthy, want those of the first 30 s", shadow, healthy, all)
		}
	}
}

// The journal in testdata was written by the release that introduced its format, and may never change.
func TestAJournalOfFormat1StillOpensWhole(t *testing.T) {
	journal, model := filepath.Join("testdata", "v1", "journal"), toyModel(t, ood.MethodDynamics)
	if all, healthy := readings(t, journal, model, false), readings(t, journal, model, true); all != 280 ||
		healthy != 122 {
		t.Errorf("%d readings of %d count as healthy", healthy, all)
	}
}

func TestAfterItsBlackBoxIsTaughtALastingChangeIsQuietOnTheNode(t *testing.T) {
	y := newToy(t)
	y.start()
	y.roll(40*time.Second, 1, "/cmd_vel")
	y.robot.SetWorld(weakened(0.8))
	y.roll(20*time.Second, 1, "/cmd_vel")
	y.want(ood.StateAlarm, "vx")
	must(t, y.monitor.Close())
	model := toyModel(t, ood.MethodDynamics)
	box, _, err := logs.Open([]string{only(t, y.home+"/ood_monitor/*/*.alarms/*.mcap")}, &model.Layout,
		logs.DefaultOptions())
	must(t, err)
	model.Model, _, err = model.Model.Teach(box)
	must(t, err)
	must(t, modelfile.Write(y.modelPath, model))

	y.start(`state_file:=""`)
	for _, world := range []toy.World{weakened(0.8), toy.Nominal()} {
		y.robot.SetWorld(world)
		y.roll(2*time.Second, 1, "/cmd_vel")
		y.fallback.Take()
		if y.roll(10*time.Minute, 1, "/cmd_vel"); slices.Contains(y.fallback.Messages, msgs.Bool{Data: true}) {
			t.Errorf("with a thrust of %g the flag rose", world.Thrust)
		}
	}
	y.robot.SetWorld(weakened(0.3))
	y.roll(10*time.Second, 1, "/cmd_vel")
	y.want(ood.StateAlarm, "vx")
}
