package monitor

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// loadedCart is a rig whose model knows a cart empty and loaded, and which drives it loaded.
type loadedCart struct {
	*rig
	samples []ood.Sample
}

func newLoadedCart(t *testing.T) *loadedCart {
	c, random := cart{rate: 20, lag: 0.3, noise: 0.02}, rand.New(rand.NewPCG(1, 1))
	drive := func(mode string, gain float64) []ood.Sample {
		samples := c.drive(random, 90, gain)[80:]
		for k := range samples {
			samples[k].Mode = mode
		}
		return samples
	}
	return &loadedCart{newRig(t, fitCart(t, drive("empty", 1), drive("loaded", 0.6))), drive("", 0.6)}
}

// roll drives on, and says a mode before each reading unless it is "".
func (c *loadedCart) roll(d time.Duration, mode string) {
	twist := func(v []float64) msgs.Twist {
		return msgs.Twist{Linear: msgs.Vector3{X: v[0]}, Angular: msgs.Vector3{Z: v[1]}}
	}
	for _, s := range c.samples[:d/period] {
		if mode != "" {
			c.Send("/load", &msgs.String{Data: mode})
		}
		command := twist(s.Command)
		c.Send("/cmd_vel", &command)
		c.wait(period)
		c.Send("/odom", c.odometry(twist(s.Values)))
	}
	c.samples = c.samples[d/period:]
}

func TestTheModeComesFromItsTopicOrElseFromMatching(t *testing.T) {
	c := newLoadedCart(t)
	shown := nodetest.Record[msgs.String](c.Bench, "/ood_monitor/mode")
	c.start("mode_topic:=load")
	for _, step := range []struct {
		said            string
		level           msgs.Level
		message, source string
	}{
		{"", msgs.LevelWarn, "no mode has been heard on /load, so the mode is found by matching", "best match"},
		{"loaded", msgs.LevelOK, "normal", "/load"},
		{"", msgs.LevelWarn, "the mode on /load is stale", "best match"},
		{"towing", msgs.LevelWarn, `the mode "towing" on /load is none of the model's ["empty" "loaded"]`, "best match"},
	} {
		c.roll(5*time.Second, step.said)
		report := c.Diagnosis("ood_monitor", func(d time.Duration) { c.roll(d, step.said) })
		wantDiagnosis(t, report, step.level, step.message)
		if nodetest.Value(report, "mode") != "loaded" || shown.Last().Data != "loaded" || nodetest.Value(report, "mode_source") != step.source {
			t.Errorf("told %q, it shows %q and %+v", step.said, shown.Last().Data, report.Values)
		}
	}
	c.wantNoFlag()
	c.roll(10*time.Second, "empty")
	if c.want(ood.StateAlarm, ""); shown.Last().Data != "empty" {
		t.Errorf("it shows %q", shown.Last().Data)
	}
}

func TestALatchedModeNeedNotBeRepeated(t *testing.T) {
	c := newLoadedCart(t)
	c.SendBytes(ros.Endpoint{Name: "/load", Type: new(msgs.String).TypeName(), QoS: ros.Latched()}, new(msgs.Codec).Encode(&msgs.String{Data: "loaded"}))
	c.start("mode_topic:=load", "mode_timeout:=0")
	c.roll(10*time.Second, "")
	if got := nodetest.Value(c.Diagnosis("ood_monitor", func(d time.Duration) { c.roll(d, "") }), "mode_source"); got != "/load" {
		t.Errorf("the mode comes from %q", got)
	}
}

func TestANoticeGoesToTheDiagnosticsAndRaisesNoFlag(t *testing.T) {
	c := newLoadedCart(t)
	for k := len(c.samples) - 1; k > 0; k-- { // a new filter
		for i, before := range c.samples[k-1].Values {
			c.samples[k].Values[i] = (c.samples[k].Values[i] + before) / 2
		}
	}
	c.start()
	c.roll(40*time.Second, "")
	wantDiagnosis(t, c.Diagnosis("ood_monitor", func(d time.Duration) { c.roll(d, "") }), msgs.LevelWarn, "normal", "has changed")
	c.wantNoFlag()
}

func TestAModeTopicBesideAModelWithoutModesIsNamed(t *testing.T) {
	wantDiagnosis(t, healthy(t, "mode_topic:=load").diagnosis(), msgs.LevelWarn, "the model has no modes, so /load is ignored")
}

func TestABlackBoxIsScoredAndTaughtUnderTheModeThatWasTold(t *testing.T) {
	c := newLoadedCart(t)
	c.start("mode_topic:=load")
	c.roll(10*time.Second, "loaded")
	c.roll(15*time.Second, "empty")
	must(t, c.monitor.Close())
	model, err := modelfile.Read(c.modelPath)
	must(t, err)
	for _, extension := range []string{"csv", "mcap"} {
		path := only(t, c.home+"/ood_monitor/*/*.alarms/*."+extension)
		got := firstAlarm(t, path, model, func(*logs.Reading) {})
		if live := c.status.Last().Cause; live == "" || got.Cause.Text != live || got.Mode != "empty" {
			t.Errorf("%s: %q in the mode %s, and live %q", extension, got.Cause, got.Mode, live)
		}
		lesson, _, err := logs.Open([]string{path}, &model.Layout, logs.DefaultOptions())
		must(t, err)
		taught, _, err := model.Model.Teach(lesson)
		must(t, err)
		got = firstAlarm(t, path, modelfile.File{Model: taught, Layout: model.Layout}, func(*logs.Reading) {})
		if normals := fitted.Open(taught).Normals; got.Alarm || len(normals) != 2 {
			t.Errorf("%s: the taught model has %d normals, and the alarm %q", extension, len(normals), got.Cause)
		}
	}
}
