//go:build fastdds

package dds

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
	"github.com/ood-monitor/ood_monitor/test/peer"
)

// A swap takes a few milliseconds, so the kills fall before, within and after it.
func TestAKillAtAnyPointOfASwapLeavesAWholeModel(t *testing.T) {
	t.Parallel()
	r := newSite(t).robot("", "puppet")
	r.Run()
	model, err := modelfile.Read(r.model)
	must(t, err)
	gaussian, path := fitted.Open(model.Model), shared("next.yaml")
	before, answered := gaussian.Threshold, false
	for _, delay := range []time.Duration{0, time.Millisecond, 3 * time.Millisecond, 10 * time.Millisecond, -1, 0} {
		started := time.Now()
		monitor := r.start(monitorNode, "")
		got := r.status.Await("the new monitor", started, func(m msgs.Status) bool { return sentAfter(m, started) }).Message
		if got.State == "alarm" || got.Threshold != gaussian.Threshold && (answered || got.Threshold != before) {
			t.Fatalf("between thresholds %g and %g, it came back as %+v", before, gaussian.Threshold, got)
		}
		before, gaussian.Threshold = got.Threshold, gaussian.Threshold+1
		must(t, modelfile.Write(path, model))
		operator := &scope{TB: t}
		t.Cleanup(operator.end)
		answer := peer.Start(operator, r.domain).SetString("/ood_monitor", "model_file", path)
		if answered = delay < 0; answered {
			if accepted, reason := answer(); !accepted {
				t.Fatal(reason)
			}
		}
		time.Sleep(delay)
		monitor.Kill()
		operator.end() // or it would repeat its request to the next monitor
	}
}

func TestAnAlarmIsTaughtFromTheBlackBoxAndTheLessonRolledBack(t *testing.T) {
	t.Parallel()
	c := drivingCart(t, "-p black_box.before:=0.0 -p black_box.after:=20.0")
	c.change(0.7)
	var boxes []string
	c.teleop(func() bool { // while the black box records
		boxes, _ = filepath.Glob(filepath.Join(c.home, "ood_monitor/*/ood_monitor.alarms/*.csv")) // the pattern is sound
		return len(boxes) > 0
	})
	taught := shared("taught.yaml")
	_, err := oodctl("teach", c.model, boxes[0], "--mode", "loaded", "-o", taught)
	must(t, err)
	if accepted, reason := c.operator.SetString("/ood_monitor", "model_file", taught)(); !accepted {
		t.Fatal(reason)
	}
	c.monitor.AwaitOutput("a new model is in force")
	if got := c.status.AwaitCount(5, time.Now())[4].Message; got.State != "alarm" {
		t.Fatalf("after the swap the state is %s", got.State)
	}

	reset := c.reset()
	c.earn(reset)
	c.awaitPolicy(reset)
	if got := c.status.AwaitCount(100, time.Now())[99].Message; got.Alarms != 1 {
		t.Fatalf("the taught model alarmed: %s", got.Cause)
	}

	if accepted, reason := c.operator.Trigger("/ood_monitor/rollback"); !accepted {
		t.Fatal(reason)
	}
	c.status.Await("the old model's alarm", reset, func(m msgs.Status) bool { return m.Alarms == 2 })
}
