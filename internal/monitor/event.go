package monitor

import "github.com/ood-monitor/ood_monitor/ood"

// An event is over when the monitor has recovered and the evidence is under
// calmEvidence, or has not alarmed again in calmSeconds of driving. A small change
// may take longer than the recovery to trip it again.
const (
	calmEvidence = 0.5
	calmSeconds  = 10.0
)

// event joins the alarms that one change raises in a monitor that re-arms.
type event struct {
	open bool
	calm float64 // seconds of normal driving since the last alarm
}

// begin notes an alarm, and reports whether it is the first of an event.
func (e *event) begin() bool {
	first := !e.open
	*e = event{open: true}
	return first
}

func (e *event) observe(status *ood.Status, period float64) {
	if !e.open || status.Fallback {
		return
	}
	if status.Driving {
		e.calm += period
	}
	e.open = status.Evidence >= calmEvidence && e.calm < calmSeconds
}
