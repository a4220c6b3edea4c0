package monitor

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/history"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// diskPatience bounds the wait for a model to be read or saved.
	diskPatience = 5 * time.Second
	// A new model needs provingSeconds of driving to gather the evidence of a small
	// change. Until then, the model that it replaced goes on judging.
	provingSeconds = 30
	// That one can trip the latch while its evidence is at least pendingEvidence, for
	// at most pendingWindows of its windows of driving.
	pendingEvidence = 0.25
	pendingWindows  = 2
)

// swap is the change from one model to the next. The flag never rests on a model
// that has no readings yet, and evidence that was gathering is followed to its end.
type swap struct {
	history   history.History
	folder    string // where new models may lie, or ""
	directory string // where the history is saved, or ""
	// saving is closed when the latest save is over, and err is why that failed.
	saving chan struct{}
	err    error

	// incoming takes over at its first good reading, or else at incomingDue.
	incoming    *watch
	incomingDue time.Duration
	// outgoing judges on until the model in force has driven for unproven seconds more.
	outgoing *watch
	unproven float64
	// It can trip the latch for pending seconds of driving. After a hasty swap, which
	// replaced a model that was itself unproven, it can throughout.
	pending float64
	hasty   bool
}

// resume returns the watch to start on: that of the model last in force, if the
// node is launched as it was then.
func (m *monitor) resume(launched *watch, directory string) *watch {
	s := &m.swap
	s.history, s.directory = history.New(launched.model), directory
	if directory == "" {
		return launched
	}
	saved, err := history.Open(directory, launched.model)
	w, refused := launched, error(nil)
	if saved.Top().Hash != launched.model.Hash {
		w, refused = m.newWatch(saved.Top())
	}
	if s.err = errors.Join(err, refused); s.err != nil {
		m.node.Log.Error().Err(s.err).Msg("the model last in force may be lost")
	}
	if refused != nil {
		return launched
	}
	s.history = saved
	return w
}

// setModelFile checks a new model, and returns the action that swaps it in.
func (m *monitor) setModelFile(value param.Value) (commit func(), err error) {
	path, err := param.As[string](value)
	if err != nil || path == "" {
		return nil, errors.New("it must name a model's file; ~/rollback returns to the model before")
	}
	var model history.Model
	err = m.patiently(func() (err error) {
		if !liesIn(m.swap.folder, path) {
			return fmt.Errorf("a new model must lie in model_directory, which is %q", m.swap.folder)
		}
		model, err = history.Read(path)
		return err
	})
	var w *watch
	if err == nil {
		w, err = m.newWatch(model)
	}
	if err != nil {
		err = fmt.Errorf("keeping model %s: %w", m.swap.history.Top().Hash, err)
		m.node.Log.Warn().Msg(err.Error())
		return nil, err
	}
	if model.Hash == m.swap.history.Top().Hash {
		return func() {}, nil
	}
	return func() { m.swapIn(w, m.swap.history.Push(model)) }, nil
}

// liesIn reports whether a file lies in a folder, or below it. Anyone on the domain can name
// a file, but only those who may write to that folder can put one there.
func liesIn(folder, file string) bool {
	resolve := func(path string) (string, error) {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(absolute)
	}
	root, rootErr := resolve(folder)
	parent, parentErr := resolve(filepath.Dir(file))
	relative, err := filepath.Rel(root, parent)
	return folder != "" && errors.Join(rootErr, parentErr, err) == nil && filepath.IsLocal(relative)
}

func (m *monitor) rollback(_ *msgs.TriggerRequest, reply *msgs.TriggerResponse) {
	earlier, err := m.swap.history.Pop()
	var w *watch
	if err == nil {
		w, err = m.newWatch(earlier.Top())
	}
	if err != nil {
		reply.Message = err.Error()
		m.node.Log.Warn().Msg("rollback refused: " + reply.Message)
		return
	}
	m.swapIn(w, earlier)
	reply.Success, reply.Message = true, "rolled back to model "+w.model.Hash
}

// swapIn starts a model beside the one in force, and saves the history that it tops.
func (m *monitor) swapIn(w *watch, topped history.History) {
	s := &m.swap
	m.declare(w.model)
	s.history, s.incoming, s.incomingDue = topped, w, m.node.Steady()+m.config.grace
	if err := m.connect(w); err != nil {
		m.node.Quit(err)
	}
	if s.directory == "" {
		return
	}
	// A save that outlasts the node's patience must still not overtake the next.
	before, done, directory := s.saving, make(chan struct{}), s.directory
	s.saving = done
	s.err = m.patiently(func() error {
		defer close(done)
		if before != nil {
			<-before
		}
		return topped.Save(directory)
	})
	if s.err != nil {
		m.node.Log.Error().Err(s.err).Msg("a restart may not come back on this model")
	}
}

// declare shows a model in the node's parameters.
func (m *monitor) declare(model history.Model) {
	m.config.modelFile = model.Path
	m.node.Redeclare(history.Prefix, model.Parameters())
}

// patiently keeps the heartbeat going while work waits for the disk. No reading is
// scored meanwhile, so a long wait is stale input.
func (m *monitor) patiently(work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	beat, limit := time.NewTicker(heartbeatPeriod/2), time.After(diskPatience)
	defer beat.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-beat.C:
			m.heartbeat()
		case <-limit:
			return fmt.Errorf("the disk did not answer within %v", diskPatience)
		}
	}
}

// tryIncoming takes the verdict of the incoming model on a reading.
func (m *monitor) tryIncoming(status ood.Status) {
	if status.Scored && status.Fault == ood.FaultNone {
		m.promote()
	}
}

// hurryIncoming ends the wait for the incoming model's topics once it is over, or
// the model in force is no better off.
func (m *monitor) hurryIncoming(now time.Duration) {
	if m.swap.incoming != nil && (now >= m.swap.incomingDue || m.readings == 0 || m.core.Status().Fault != ood.FaultNone) {
		m.promote()
	}
}

// promote puts the incoming model in force. It inherits whatever holds the flag up.
func (m *monitor) promote() {
	s, old, was := &m.swap, m.watch, m.core.Status()
	m.watch, s.incoming = s.incoming, nil
	m.core.Restore(old.core.Latch())
	if was.Awaited > 0 {
		m.core.AwaitDriving()
	}
	if was.Fault != ood.FaultNone {
		m.fault(was.Fault, old.detail.text)
	}
	s.retain(old, was.Evidence)
	m.describeModel()
	if m.blackBox != nil {
		m.blackBox.SetModel(m.recordedModel())
	}
	m.journal.SetLayout(m.journalLayout())
	m.node.Log.Info().Str("model", m.model.Hash).Str("before", old.model.Hash).Strs("features",
		ood.Names(m.info.Signals)).Msg("a new model is in force")
	m.decide(m.core.Status())
}

// retain keeps the replaced model at work, unless an earlier one has seen more.
func (s *swap) retain(old *watch, evidence float64) {
	s.hasty, s.unproven = s.unproven > 0, provingSeconds
	switch {
	case old.core.Latch().Tripped:
	case evidence >= pendingEvidence && (s.outgoing == nil || evidence > s.outgoing.core.Status().Evidence):
		s.outgoing, s.pending = old, pendingWindows*old.core.Window()
	case s.outgoing == nil:
		s.outgoing, s.pending = old, 0
	}
}

// prove counts seconds of driving that the model in force has judged.
func (s *swap) prove(seconds float64) {
	s.unproven -= seconds
	s.pending -= seconds
	if s.unproven <= 0 {
		s.outgoing = nil
	}
}

// retireOutgoing takes the verdict of the replaced model on a reading.
func (m *monitor) retireOutgoing(status ood.Status) {
	s := &m.swap
	if status.Evidence < pendingEvidence {
		s.pending = 0
	}
	if !status.Alarm {
		return
	}
	if (s.hasty || s.pending > 0) && !m.core.Latch().Tripped {
		latch := s.outgoing.core.Latch()
		latch.Cause.Text += ", by the model that was just replaced"
		m.core.Restore(latch)
		m.countAlarm()
		m.decide(m.core.Status())
	}
	s.outgoing = nil
}
