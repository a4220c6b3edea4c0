//go:build fastdds

package dds

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

func TestOnlyScoredDrivingEndsARecoveryAndTeleopCounts(t *testing.T) {
	t.Parallel()
	c := drivingCart(t, "")
	c.change(0.5)
	c.park()
	c.Do(func() { c.gain = 1 })
	waiting := c.awaitState("recovering", c.reset())
	var seconds float64
	if _, err := fmt.Sscanf(waiting.Message.Cause, "reset, and waiting for %f s of scored driving", &seconds); err != nil {
		t.Fatalf("the cause is %q", waiting.Message.Cause)
	}
	c.awaitSaved("recovering: true")
	c.monitor.Kill()
	restart := time.Now()
	c.start(monitorNode, "-p startup_grace:=0.0")
	c.score.AwaitCount(20+int(math.Ceil(seconds/puppetPeriod.Seconds())), c.awaitState("recovering", restart).At)
	if h, found := c.status.Find(waiting.At, func(m msgs.Status) bool { return !m.Fallback }); found {
		t.Fatalf("parked, the state became %s", h.Message.State)
	}
	c.earn(restart)
}

func TestAResumedMonitorActsOnNoBacklog(t *testing.T) {
	t.Parallel()
	for _, qos := range []string{"reliable:=false", "reliable:=true"} {
		t.Run(qos, func(t *testing.T) {
			t.Parallel()
			c := drivingCart(t, "-p "+qos)
			c.odom.AwaitCount(int(7*time.Second/puppetPeriod), signal(c.monitor, syscall.SIGSTOP))
			resumed := signal(c.monitor, syscall.SIGCONT)
			if waited := c.awaitState("normal", c.awaitState("fault", resumed).At).At.Sub(resumed); waited < time.Second {
				t.Errorf("it said normal after %v, which is no healthy window", waited)
			}
			c.awaitPolicy(resumed)
			c.staysQuiet()
		})
	}
}

func TestARestartedMuxThatFindsTheBaseFirstLatchesNothing(t *testing.T) {
	t.Parallel()
	c := drivingCart(t, "")
	c.mux.Kill()
	restart := c.Do(func() { c.unheardUntil = time.Now().Add(2500 * time.Millisecond) })
	c.start(muxNode, cartMux)
	c.awaitPolicy(c.wheels.AwaitCount(40, restart)[39].At)
	c.staysQuiet()
}

func TestADamagedStateFileStillKeepsASecondMonitorOut(t *testing.T) {
	t.Parallel()
	r := newSite(t).robot("", "puppet")
	r.Run()
	path := filepath.Join(r.home, "robot.state")
	must(t, os.WriteFile(path, []byte("damaged"), 0o644))
	r.start(monitorNode, "-p state_file:="+path)
	r.awaitState("alarm", always)
	second := r.start(monitorNode, "-p state_file:="+path)
	if status := second.Wait(); status != 1 || !strings.Contains(second.Output(), "another monitor") {
		t.Errorf("the second monitor ended with status %d", status)
	}
}
