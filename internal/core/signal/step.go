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
func (r *Reading) Step(monitor *ood.Monitor, status *ood.Status) {
	watched := r.watch != nil && monitor.NeedsCommands()
	if watched {
		r.watch.follow(&r.Sample)
		r.Unaligned = r.Unaligned || r.watch.doubted()
	}
	if r.WrongFrame {
		monitor.Fault(ood.FaultFrame)
	}
	if *status = monitor.Step(r.Sample); r.Stale != "" {
		r.tellStale(monitor, status)
	}
	if watched {
		r.watch.observe(status, r.Time)
	}
}

// tellStale gives the reason to a monitor that saw only a NaN.
func (r *Reading) tellStale(monitor *ood.Monitor, status *ood.Status) {
	monitor.Fault(ood.FaultStale)
	if *status = monitor.Status(); status.State == ood.StateFault {
		status.Cause = ood.Cause{Text: r.staleCause}
		if r.staleCause == "" { // a column, which no Aligner has worded
			status.Cause.Text = ood.FaultStale.String() + ": " + r.Stale
		}
	}
}
