package logs

import (
	"cmp"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
)

// splitSpan is how far apart in time an export may put the parts of one message.
const splitSpan = 2 * time.Millisecond

// mender joins the parts of a message that an export spread over several rows.
type mender struct {
	visit   func(*event) error
	waiting []event // at most one for each topic
}

func (m *mender) add(e *event) error {
	for len(m.waiting) > 0 && e.time-m.waiting[0].time > splitSpan {
		if err := m.release(0); err != nil {
			return err
		}
	}
	i := slices.IndexFunc(m.waiting, func(w event) bool { return w.topic == e.topic })
	if i >= 0 && !m.waiting[i].join(e) {
		if err := m.release(i); err != nil {
			return err
		}
		i = -1
	}
	switch incomplete := func(e *event) bool { return slices.ContainsFunc(e.message.Values, msgdef.IsAbsent) }; {
	case i >= 0 && !incomplete(&m.waiting[i]):
		return m.release(i)
	case i < 0 && !incomplete(e):
		return m.visit(e)
	case i < 0:
		kept := *e
		kept.message.Values = slices.Clone(e.message.Values)
		m.waiting = append(m.waiting, kept)
	}
	return nil
}

func (m *mender) release(i int) error {
	err := m.visit(&m.waiting[i])
	m.waiting = slices.Delete(m.waiting, i, i+1)
	return err
}

func (m *mender) flush() (err error) {
	for len(m.waiting) > 0 && err == nil {
		err = m.release(0)
	}
	return err
}

// join takes over the values of a part that has none of e's own.
func (e *event) join(part *event) bool {
	for i, value := range part.message.Values {
		if !msgdef.IsAbsent(value) && !msgdef.IsAbsent(e.message.Values[i]) {
			return false
		}
	}
	for i, value := range part.message.Values {
		if !msgdef.IsAbsent(value) {
			e.message.Values[i] = value
		}
	}
	e.message.Stamp, e.message.Frame = cmp.Or(e.message.Stamp, part.message.Stamp), cmp.Or(e.message.Frame, part.message.Frame)
	return true
}
