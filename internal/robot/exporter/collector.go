package exporter

import (
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/metrics"
	"github.com/ood-monitor/ood_monitor/ood"
)

// collector turns the latest snapshot into metrics. Its signals and modes change
// with the model, so it describes none ahead.
type collector struct {
	latest *atomic.Pointer[metrics.Snapshot]
}

func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	s := c.latest.Load()
	status := &s.Status
	// Labels are pairs of a name and a value.
	add := func(name, help string, value float64, labels ...string) {
		kind, named := prometheus.GaugeValue, prometheus.Labels{}
		if strings.HasSuffix(name, "_total") {
			kind = prometheus.CounterValue
		}
		for i := 0; i < len(labels); i += 2 {
			named[labels[i]] = strings.ToValidUTF8(labels[i+1], "?")
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("ood_monitor_"+name, help, nil, named), kind, value)
	}
	add("updated_timestamp_seconds", "When the scoring loop last ran.", float64(s.Updated.UnixMilli())/1000)
	add("model_info", "The model in force.", 1, "hash", s.Model, "method", s.Info.Method)
	add("model_fitted_timestamp_seconds", "When that model was fitted.", float64(s.Fitted.Unix()))
	add("shadow", "1 in shadow mode.", one(s.Shadow))
	add("unsaved", "1 while the latch or the model would not survive a restart.", one(s.Unsaved))
	add("fallback", "1 while the flag is raised, or would be in shadow mode.", one(status.Fallback))
	add("score", "The latest reading's Mahalanobis distance.", status.Score)
	add("threshold", "The score above which a reading exceeds.", status.Threshold)
	add("evidence", "The monitor cautions above 0.5, and alarms above 1.", status.Evidence)
	add("drifting", "1 while a gain has drifted enough to be warned of.", one(status.Drifting))
	add("readings_total", "Readings received.", float64(s.Readings))
	add("withheld_readings_total", "Readings that trouble with the input kept from the evidence.", float64(s.Withheld))
	add("alarms_total", "Alarms, or events in shadow mode.", float64(s.Alarms))
	add("cautions_total", "Cautions, which raise the flag and clear by themselves.", float64(s.Cautions))
	add("driving_seconds_total", "Driving that was scored.", s.DrivingSeconds)
	for state := range ood.StateSevere + 1 {
		add("state", "1 for the present state.", one(status.State == state), "state", state.String())
	}
	for fault := ood.FaultNone + 1; fault <= ood.FaultImpossible; fault++ {
		add("fault", "1 for the present input fault.", one(status.Fault == fault), "fault", fault.String())
	}
	for _, mode := range s.Info.Modes {
		add("mode", "1 for the mode in force.", one(status.Mode == mode), "mode", mode)
	}
	for i, watched := range s.Info.Signals {
		name := watched.Name
		add("signal_share", "A signal's share of the score.", status.Shares[i], "signal", name)
		add("signal_drift", "Relative change of a signal's gain since the fit.", status.Drift[i], "signal", name)
		add("signal_residual", "Reading less prediction.", status.Residuals[i], "signal", name, "unit", watched.Unit)
	}
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
