package monitor

import (
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

func TestShadowModeMeasuresACandidateAgainstTheDrivingPolicy(t *testing.T) {
	r := healthy(t, "shadow:=true", "candidate_topic:=cmd_vel_next")
	difference := nodetest.Record[msgs.Float64](r.Bench, "/ood_monitor/candidate_difference")
	driving, trial := forward(1), msgs.Twist{Linear: msgs.Vector3{X: 0.25}, Angular: msgs.Vector3{Z: 1}}
	drive := func() { r.Send("/cmd_vel", &driving) }
	report := r.diagnosis(drive, func() { r.Send("/cmd_vel_next", &trial) })
	if got := difference.Last().Data; got != 1.25 {
		t.Errorf("the difference is %v", got)
	}
	if mean := nodetest.Value(report, "candidate_difference_mean"); mean != "1.25" {
		t.Errorf("the mean, which leaves parked time out, is %s", mean)
	}
	r.sendTruncated("/cmd_vel_next", &trial)
	r.drive(time.Second, usual, drive)
	if got, largest := difference.Last().Data, nodetest.Value(r.diagnosis(), "candidate_difference_max"); got != 1 || largest != "1.25" {
		t.Errorf("a silent candidate differs by %v, and the maximum is %s", got, largest)
	}
	if state := r.status.Last().State; state != "normal" {
		t.Errorf("the candidate made the state %s", state)
	}
}
