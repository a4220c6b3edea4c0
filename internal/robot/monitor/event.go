package monitor

import "github.com/ood-monitor/ood_monitor/ood"

// An event is over when the monitor has recovered and the evidence has stayed under
// calmEvidence for another window, or it has not alarmed in longestLull seconds of
// driving. A small change takes longer than the recovery to trip it again.
const (
	calmEvidence = ood.CautionEvidence
	longestLull  = 30.0
)

// event joins the alarms that one change raises in a monitor that re-arms.
type event struct {
	open bool
	// Seconds of normal driving since the last alarm, and since the evidence was high.
	lull, calm float64
}

// begin notes an alarm, and reports whether it is the first of an event.
func (e *event) begin() bool {
	first := !e.open
	*e = event{open: true}
	return first
}

// observe takes the verdict of a model on each reading.
func (e *event) observe(status *ood.Status, w *watch) {
	if !e.open || status.Fallback || !w.judged(status) {
		return
	}
	e.lull += 1 / w.info.Rate
	if e.calm += 1 / w.info.Rate; status.Evidence >= calmEvidence {
		e.calm = 0
	}
	e.open = e.calm < w.core.Window() && e.lull < longestLull
}
