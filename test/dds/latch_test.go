//go:build fastdds

package dds

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/test/peer"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

func TestALatchOutlivesKillsUntilAReset(t *testing.T) {
	t.Parallel()
	p := drivingPuppet(t, setting{})
	p.trip()
	p.awaitSaved("tripped: true")
	swap := p.awaitCommand(gentle, p.drive(usualSpeed))

	p.monitor.Kill()
	p.mux.Kill()
	restart := time.Now()
	p.monitor, p.mux = p.start(monitorNode, ""), p.start(muxNode, "")
	if got := p.awaitState("alarm", restart).Message; !strings.Contains(got.Cause, "vx is lower") || got.Alarms != 0 {
		t.Errorf("restored %+v", got)
	}
	p.score.AwaitCount(10, restart)
	p.staysCautious(swap)

	cyclone := peer.Start(t, p.domain)
	stack.Await(t, "a reset outside any input fault", func() bool {
		accepted, _ := cyclone.Trigger("/ood_monitor/reset")
		return accepted
	})
	p.awaitCommand(bold, swap)
	p.awaitSaved("tripped: false")

	p.monitor.Kill()
	restart = time.Now()
	p.start(monitorNode, "")
	p.awaitCommand(bold, p.awaitState("normal", restart).At)
}

// awaitSaved waits for the state file, which is written beside the scoring loop.
func (r *robot) awaitSaved(text string) {
	r.tb.Helper()
	paths, err := filepath.Glob(filepath.Join(r.home, "ood_monitor/*/ood_monitor.state"))
	if err != nil || len(paths) != 1 {
		r.tb.Fatalf("found the state files %q (%v)", paths, err)
	}
	stack.Await(r.tb, "the state file to say "+text, func() bool {
		content, err := os.ReadFile(paths[0])
		must(r.tb, err)
		return strings.Contains(string(content), text)
	})
}

// The peers share neither the DDS library nor the codec with the monitor.
func TestCycloneFeedsReadingsReadsScoresAndJoinsLate(t *testing.T) {
	t.Parallel()
	r := newSite(t).robot("", "puppet")
	r.Run()
	r.start(monitorNode, "")
	cyclone := peer.Start(t, r.domain)
	cyclone.Subscribe("/ood_monitor/score", peer.Float64, ros.Reliable(10))
	cyclone.Advertise("/odom", peer.Odometry, ros.BestEffort(10))
	cyclone.AwaitMatch("/ood_monitor/score")

	// The readings go on for a second after the alarm, for the two ends to match.
	var stamp time.Duration
	stack.Await(t, "the alarm", func() bool {
		stamp += puppetPeriod
		cyclone.SendOdometry("/odom", stamp, "base_link", peer.Velocity{VX: 0.2, VY: 0.4})
		alarm, found := r.status.Find(always, func(m msgs.Status) bool { return m.State == "alarm" })
		return found && len(r.score.After(alarm.At)) >= 100
	})
	deviation := puppetSpread * math.Sqrt(puppetReadings/(puppetReadings-1.0))
	if got, want := cyclone.NextFloat64("/ood_monitor/score"), math.Hypot(0.2-usualSpeed, 0.4)/deviation; !(math.Abs(got-want) < 1e-9) {
		t.Errorf("got a score of %v, want %v", got, want)
	}

	late := peer.Start(t, r.domain)
	late.Subscribe("/ood_monitor/fallback", peer.Bool, ros.Latched())
	if !late.NextBool("/ood_monitor/fallback") {
		t.Error("a late joiner was told that all is well")
	}
}
