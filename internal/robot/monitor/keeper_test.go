package monitor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func (r *rig) defaultStateFile() string {
	return filepath.Join(r.home, "ood_monitor", "domain_0", "ood_monitor.state")
}

func TestALatchIsOnDiskBeforeAnyShutdownAndIsFlaggedBeforeAnyReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := healthy(t)
		r.drive(3*period, strange)
		synctest.Wait()
		atPowerCut, err := os.ReadFile(r.defaultStateFile())
		must(t, err)
		r.monitor.Kill()
		must(t, os.WriteFile(r.defaultStateFile(), atPowerCut, 0o644))

		r.restart()
		if !r.fallback.Last().Data {
			t.Error("the first flag is false")
		}
		r.drive(time.Minute, usual)
		r.want(ood.StateAlarm, "vx is lower")
	})
}

func TestOnlyAResetClearsTheSavedLatch(t *testing.T) {
	r := healthy(t)
	r.drive(time.Second, strange)
	r.restart("shadow:=true")
	r.drive(time.Second, usual)
	r.reset()
	r.restart("model.threshold:=9.0")
	r.drive(time.Second, usual)
	r.want(ood.StateAlarm, "")
	r.reset()
	r.restart()
	r.drive(4*period, usual)
	r.want(ood.StateRecovering, "") // a restart is no way round the proof
	r.drive(period, usual)
	r.restart()
	r.drive(period, usual)
	r.want(ood.StateNormal, "")
}

func TestAFaultIsNotSaved(t *testing.T) {
	r := healthy(t)
	r.wait(time.Minute)
	r.restart()
	r.drive(period, usual)
	r.want(ood.StateNormal, "")
}

func TestAnUnreadableStateFileMeansTripped(t *testing.T) {
	for parameter, state := range map[string]ood.State{"severe_score:=0": ood.StateAlarm, "severe_score:=10": ood.StateSevere} {
		r := healthy(t)
		must(t, os.Truncate(r.defaultStateFile(), 100))
		for range 2 {
			r.restart(parameter)
			r.drive(time.Second, usual)
			r.want(state, "is unreadable")
		}
		r.reset()
		r.restart(parameter)
		r.drive(5*period, usual)
		r.want(ood.StateNormal, "")
	}
}

func TestABrokenDiskDelaysNoFlagAndShowsInDiagnostics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := healthy(t)
		directory := filepath.Dir(r.defaultStateFile())
		must(t, os.RemoveAll(directory))
		must(t, os.WriteFile(directory, nil, 0o644))
		r.drive(3*period, strange)
		r.want(ood.StateAlarm, "")
		r.drive(time.Minute, usual)
		synctest.Wait()
		wantDiagnosis(t, r.diagnosis(), msgs.LevelError, "would not survive a restart", "black box")
	})
}

func TestEachNamespaceAndDomainHasItsOwnLatch(t *testing.T) {
	r := healthy(t)
	if _, err := r.TryStart(Program(), r.args()...); err == nil || !strings.Contains(err.Error(), "another monitor") {
		t.Errorf("a second monitor on the same file got %v", err)
	}
	t.Setenv("ROS_DOMAIN_ID", "7")
	r.Start(Program(), append(r.args(), "-r", "__ns:=/fleet/robot1")...)
	want := filepath.Join(r.home, "ood_monitor", "domain_7", "fleet", "robot1", "ood_monitor.state")
	if got := nodetest.Value(r.Diagnosis("fleet/robot1/ood_monitor", r.wait), "state_file"); got != want {
		t.Errorf("the state file is %s, want %s", got, want)
	}
}

func TestWithNoStateFileNothingIsWritten(t *testing.T) {
	r := healthy(t, "state_file:=")
	r.drive(time.Minute, strange)
	must(t, r.monitor.Close())
	if entries, err := os.ReadDir(r.home); err != nil || len(entries) > 0 {
		t.Errorf("found %v (%v)", entries, err)
	}
}

func TestWithNoHomeTheStateFileMustBeNamed(t *testing.T) {
	r := newRig(t, testModel())
	t.Setenv("ROS_HOME", "")
	t.Setenv("HOME", "")
	if _, err := r.TryStart(Program(), r.args()...); err == nil || !strings.Contains(err.Error(), "state_file") {
		t.Errorf("got %v", err)
	}
	r.start("state_file:=" + filepath.Join(r.home, "robot.state"))
	if got := nodetest.Value(r.diagnosis(), "black_box"); got != "none" {
		t.Errorf("the black box is %q", got)
	}
}

func TestAMonitorThatCannotSaveItsLatchDoesNotArm(t *testing.T) {
	r := newRig(t, testModel())
	// No file can be made there, even by root.
	_, err := r.TryStart(Program(), r.args("state_file:=/proc/self/robot.state")...)
	if r.Advance(time.Second); err == nil || !strings.Contains(err.Error(), "cannot keep the latch") ||
		len(r.fallback.Messages) > 0 {
		t.Errorf("got %v, and %d flags", err, len(r.fallback.Messages))
	}
}
