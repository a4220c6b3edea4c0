package signal

import "github.com/ood-monitor/ood_monitor/ood"

// Missing words what Stale and Lacks say.
func (r *Reading) Missing() string {
	if r.Lacks != "" {
		return r.Stale + " had no " + r.Lacks
	}
	return r.Stale + " was silent"
}

// Step passes the reading and its faults to a monitor.
func (r *Reading) Step(monitor *ood.Monitor) ood.Status {
	if r.watch == nil || !monitor.NeedsCommands() {
		return r.score(monitor)
	}
	r.watch.follow(&r.Sample)
	r.Unaligned = r.Unaligned || r.watch.doubted()
	status := r.score(monitor)
	r.watch.observe(&status, r.Time)
	return status
}

func (r *Reading) score(monitor *ood.Monitor) ood.Status {
	if r.WrongFrame {
		monitor.Fault(ood.FaultFrame)
	}
	if r.Stale == "" {
		return monitor.Step(r.Sample)
	}
	monitor.Step(r.Sample)
	// The monitor saw only a NaN, so it is told the reason.
	monitor.Fault(ood.FaultStale)
	status := monitor.Status()
	if status.State == ood.StateFault {
		status.Cause = ood.Cause{Text: r.staleCause}
		if r.staleCause == "" { // a column, which no Aligner has worded
			status.Cause.Text = ood.FaultStale.String() + ": " + r.Stale
		}
	}
	return status
}
