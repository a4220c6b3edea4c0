package monitor

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/metrics"
	"github.com/ood-monitor/ood_monitor/ood"
)

// exporter feeds the Prometheus endpoint, if there is one.
type exporter struct {
	err      error // why there is none, though it was asked for
	snapshot metrics.Snapshot
}

// export starts the endpoint. One that cannot listen is no reason not to monitor.
func (m *monitor) export() error {
	if m.config.metricsAddress == "" {
		return nil
	}
	address, err := metrics.Address(m.config.metricsAddress)
	if err != nil {
		return fmt.Errorf("parameter metrics_address: %w", err)
	}
	self, _ := os.Executable() // without it, the server is looked for on the PATH
	feed, err := metrics.Start(address, filepath.Join(filepath.Dir(self), metrics.Program), m.node.Log)
	if err != nil {
		m.exporter.err = err
		m.node.Log.Error().Err(err).Msg("there will be no metrics")
		return nil
	}
	m.node.Log.Info().Msg("serving http://" + feed.Address() + "/metrics")
	m.node.Every(heartbeatPeriod, func() { feed.Update(m.snapshot()) })
	m.node.OnClose(feed.Close)
	return nil
}

// count takes the verdict on each reading, and the model's period.
func (e *exporter) count(status *ood.Status, period float64) {
	if status.Withheld {
		e.snapshot.Withheld++
	} else if status.Driving {
		e.snapshot.DrivingSeconds += period
	}
}

func (m *monitor) snapshot() *metrics.Snapshot {
	s := &m.exporter.snapshot
	s.Updated, s.Status, s.Info, s.Model, s.Fitted = m.node.Wall(), m.core.Status(), m.info, m.model.Hash, m.model.Fitted
	s.Shadow, s.Unsaved = m.config.shadow, m.keeper.failing || m.swap.err != nil
	s.Readings, s.Alarms, s.Cautions = m.readings, m.alarms, m.cautions
	return s
}
