package logs

import (
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/ood"
)

// alarmMargin, before and after, counts as part of an alarm: a change begins before it shows, and
// may go on after a reset.
const alarmMargin = 30 * time.Second

// span is a stretch of a journal, by the clock.
type span struct {
	from, to time.Time
	alarmed  bool
}

// alarms lists the stretches of a journal in which the robot may not have been healthy. They run on
// from one of its files to the next.
type alarms []span

// scan adds the alarms of a log, if it is part of a journal. The cautions that led up to one belong to it.
func (a *alarms) scan(t *training, log logFile) error {
	if plain, ok := log.(*plainLog); !ok || plain.header.index(plaincsv.State) < 0 {
		return nil
	}
	t.alarms = a
	return log.quiet().stream(t.layout, func(r *Reading) error {
		alarmed := r.State == ood.StateAlarm.String() || r.State == ood.StateSevere.String() ||
			r.State == ood.StateRecovering.String()
		if !alarmed && r.State != ood.StateCaution.String() {
			return nil
		}
		if now := r.Wall(); len(*a) == 0 || !(*a)[len(*a)-1].near(now) {
			*a = append(*a, span{from: now})
		}
		last := &(*a)[len(*a)-1]
		last.to, last.alarmed = r.Wall(), last.alarmed || alarmed
		return nil
	})
}

func (s span) near(t time.Time) bool {
	return t.After(s.from.Add(-alarmMargin)) && t.Before(s.to.Add(alarmMargin))
}

// dropCautions leaves the spans that hold an alarm.
func (a *alarms) dropCautions() { *a = slices.DeleteFunc(*a, func(s span) bool { return !s.alarmed }) }

// hold reports whether a reading belongs to an alarm. A nil list has none.
func (a *alarms) hold(r *Reading) bool {
	return a != nil && slices.ContainsFunc(*a, func(s span) bool { return s.near(r.Wall()) })
}
