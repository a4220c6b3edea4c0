//go:build fastdds

package dds

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/msgs"
	"github.com/ood-monitor/ood_monitor/ood"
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
	gaussian, path := model.Model.(*ood.Gaussian), filepath.Join(t.TempDir(), "next.yaml")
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
		answer := peer.Start(t, r.domain).SetString("/ood_monitor", "model_file", path)
		if answered = delay < 0; answered {
			if accepted, reason := answer(); !accepted {
				t.Fatal(reason)
			}
		}
		time.Sleep(delay)
		monitor.Kill()
	}
}
