package monitor

import (
	"fmt"
	"reflect"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/statefile"
	"github.com/ood-monitor/ood_monitor/ood"
)

// trendPeriod is the driving that a kill can cost a trend measured in hours. It
// also spares a flash disk.
const trendPeriod = time.Minute

// store is a *statefile.File.
type store interface {
	Load() (statefile.State, error)
	Save(statefile.State)
	Err() error
	Close() error
}

type storeOpener func(path string) (store, error)

func openStateFile(path string) (store, error) { return statefile.Open(path) }

// keeper saves the latch and the trend when they change. Its zero value keeps nothing.
type keeper struct {
	path  string
	store store
	saved statefile.State
	// failing is set while the log's last word is that the file cannot be written.
	failing bool
}

// open takes the state file, and with it the right to the files beside it.
func (k *keeper) open(path string, open storeOpener) (err error) {
	if k.path = path; path != "" {
		k.store, err = open(path)
	}
	return err
}

// restore takes over the state of the process before, and keeps it from now on.
func (m *monitor) restore() {
	k := &m.keeper
	if k.store == nil {
		return
	}
	state, err := k.store.Load()
	if err != nil {
		// It might have held a stop, if the severe level is in use.
		state.Latch = ood.Latch{
			Tripped: true, Severe: m.config.options.SevereScore > 0,
			Cause: ood.Cause{Text: fmt.Sprintf("the state file %s is unreadable: %v", k.path, err)},
		}
	}
	// A new model ends the trend, but only a reset ends an alarm, and only driving a reset.
	m.core.Restore(state.Latch)
	if state.Recovering {
		m.core.AwaitDriving()
	}
	if state.Model == m.model.Hash {
		if err := m.core.RestoreTrend(state.Trend); err != nil {
			m.node.Log.Warn().Err(err).Msg("starting the drift trend afresh")
		}
	}
	k.saved = state
	m.node.Every(trendPeriod, m.keepTrend)
	m.node.OnClose(func() {
		m.keepTrend()
		if err := k.store.Close(); err != nil {
			m.node.Log.Error().Err(err).Msg("the state was not saved")
		}
	})
}

func (m *monitor) keepLatch(status *ood.Status) {
	k := &m.keeper
	if k.store != nil && (m.core.Latch() != k.saved.Latch || (status.Awaited > 0) != k.saved.Recovering) {
		m.save()
	}
}

func (m *monitor) keepTrend() {
	if !reflect.DeepEqual(m.core.Trend(), m.keeper.saved.Trend) {
		m.save()
	}
}

func (m *monitor) save() {
	m.keeper.saved = statefile.State{
		Latch: m.core.Latch(), Recovering: m.core.Status().Awaited > 0, Model: m.model.Hash, Trend: m.core.Trend(),
	}
	m.keeper.store.Save(m.keeper.saved)
}

// check returns why the state file cannot be written, and logs when that begins.
func (k *keeper) check(log zerolog.Logger) error {
	if k.store == nil {
		return nil
	}
	err := k.store.Err()
	if err != nil && !k.failing {
		log.Error().Err(err).Msg("cannot write the state file, so a restart would clear an alarm")
	}
	k.failing = err != nil
	return err
}
