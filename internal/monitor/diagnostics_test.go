package monitor

import (
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/nodetest"
	"github.com/ood-monitor/ood_monitor/msgs"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

func TestDiagnosticsGiveTheModelsAgeAndHashOnceASecond(t *testing.T) {
	r := healthy(t)
	model, err := modelfile.FromParams(r.monitor.Overrides())
	must(t, err)
	heard := nodetest.Record[msgs.DiagnosticArray](r.Bench, "/diagnostics")
	if r.drive(5*time.Second, usual); len(heard.Messages) != 5 {
		t.Errorf("%d diagnostics in 5 s", len(heard.Messages))
	}
	for key, want := range map[string]string{"model_hash": model.Hash, "model_age_days": "10.0", "state": "normal", "score": "1"} {
		if got := nodetest.Value(heard.Last().Status[0], key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}

func TestDiagnosticsNameAFaultBehindAnAlarm(t *testing.T) {
	r := healthy(t)
	r.drive(time.Second, strange)
	r.wait(time.Second)
	wantDiagnosis(t, r.Diagnosis("ood_monitor", r.wait), msgs.LevelError, "alarm: vx is lower", "nothing on /odom", "/ood_monitor/reset")
}
