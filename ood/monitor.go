package ood

import (
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// A severe score must last this long, and this many readings, so that a glitch
// or a bump cannot stop the robot.
const (
	severeSeconds  = 0.5
	severeReadings = 3
)

// Monitor scores one stream of samples and decides on the fallback. Alarms
// latch until a Reset; cautions and input faults clear by themselves. It is not
// safe for concurrent use.
type Monitor struct {
	model         *model
	options       Options
	needsCommands bool
	period        float64
	intent        intent
	clock         clock
	group         group
	screen        *screen
	detector      detector
	sight         sight
	health        health
	wording       wording
	drift         *drift     // nil for a Gaussian model
	lookahead     *lookahead // nil without an envelope

	latch       Latch
	events      events
	recovery    recovery
	severeRun   int // consecutive severe scores
	severeAfter int
	started     bool
	inhibited   bool
	status      Status
}

// NewMonitor checks the model and the options. The monitor asks for the
// fallback until it has scored a reading.
func NewMonitor(of Model, options Options) (*Monitor, error) {
	model, err := of.open().prepared()
	if err != nil {
		return nil, err
	}
	return newMonitor(model, model.newDetector(), options)
}

// Fresh returns a new monitor with the same model and options. The two share what never changes, which
// saves time and memory.
func (m *Monitor) Fresh() *Monitor {
	fresh, _ := newMonitor(m.model, m.model.newDetector(), m.options) // these made m itself
	return fresh
}

func newMonitor(model *model, detector detector, options Options) (_ *Monitor, err error) {
	if err := options.validate(model.Threshold); err != nil {
		return nil, err
	}
	vector := func() []float64 { return make([]float64, len(model.Signals)) }
	m := &Monitor{
		model:         model,
		options:       options,
		needsCommands: model.info().NeedsCommands,
		intent:        intent{positions: positions(model.Signals, model.Controls)},
		screen:        newScreen(model.Rate, model.Cadence, model.sigmas(), options.Timeout),
		clock:         newClock(model.unpaced().Rate, options.Timeout),
		group:         newGroup(model.Group, len(model.Signals), len(model.Controls)),
		sight:         sight{motion: motion{gauges: detector.gauges()}, frost: newFrost(model)},
		wording:       wording{signals: model.Signals},
		detector:      detector,
		health:        newHealth(model, options),
		period:        1 / model.Rate,
		drift:         newDrift(detector),
		severeAfter:   max(severeReadings, int(math.Ceil(severeSeconds*model.Rate))),
		status: Status{
			Score: math.NaN(), Threshold: model.Threshold,
			Shares: vector(), Residuals: vector(), Drift: vector(),
			Noise: vector(), Ignorance: vector(), Predictions: vector(),
		},
	}
	for range model.parameters() {
		m.status.Estimates = append(m.status.Estimates, Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN()})
	}
	m.screen.timeless = model.Gaussian != nil
	if m.lookahead, err = newLookahead(detector, options); err != nil {
		return nil, err
	}
	return m, nil
}

// sigmas are the residuals' standard deviations, as the screen needs them. What training
// showed is possible, however quiet a signal has been since.
func (m *model) sigmas() []float64 {
	sigmas := make([]float64, len(m.Signals))
	for i := range sigmas {
		sigmas[i] = max(math.Sqrt(m.Covariance()[i*len(sigmas)+i]), m.Scale(i)*impossiblePeaks/impossibleSigmas)
	}
	return sigmas
}

// NeedsCommands reports whether the model predicts from the commands.
func (m *Monitor) NeedsCommands() bool { return m.needsCommands }

// Step scores one sample. It allocates only for a new cause.
func (m *Monitor) Step(s Sample) Status {
	if m.options.Rearm && m.latch.Tripped {
		m.release()
	}
	m.started = true
	m.status.Interval, m.status.Elapsed = m.clock.elapse(s.Time)
	before := m.latch
	if fault := m.score(&s); fault != FaultNone {
		m.Fault(fault)
		m.status.Scored, m.status.Score = false, math.NaN()
		m.status.Driving, m.status.Blind = false, true
		clear(m.status.Shares)
	}
	if s.Checkpoint != "" {
		m.resume(s.Checkpoint)
	}
	if m.latch.Tripped && !before.Tripped {
		m.events.raise(StateAlarm, false)
		m.events.Cause = m.latch.Cause
	}
	m.conclude(m.latch.Tripped != before.Tripped || m.latch.Severe != before.Severe)
	return m.status
}

// score runs the detector and the latch, or returns why it could not.
func (m *Monitor) score(s *Sample) Fault {
	if fault := m.inspect(s); fault != FaultNone {
		m.group.restart()
		return fault
	}
	if !m.group.add(s) {
		return FaultNone
	}
	m.intent.observe(s)
	m.sight.look(s, m.status.Fallback)
	a := m.screen.admit(s)
	m.inhibited, m.status.Withheld = s.Inhibited, a.suspend
	// A window of single readings must not span a bag's loop. Accumulated evidence
	// stays, or a clock that keeps jumping would hide every change.
	if a.order == afterJump && m.screen.timeless {
		m.forget()
	}
	defer m.watch(s, a)
	if a.skip && !m.screen.timeless {
		return FaultNone
	}
	// Velocities in another frame would trip the latch, and faults must not.
	excused := s.Inhibited || m.health.fault == FaultFrame
	if a.resync || excused { // under an e-stop the commands do not reach the wheels
		m.detector.resync()
	}
	m.detector.step(*s, a.dt, excused || a.suspend, &m.status)
	if !stats.Finite(m.status.Score) {
		m.detector.resync()
		return FaultNotFinite
	}
	m.status.Scored = true
	m.lookahead.step(s, a.dt)
	if !excused {
		m.judge(s, a)
	}
	return FaultNone
}

// watch keeps the input's health, once the detector has had a reading.
func (m *Monitor) watch(s *Sample, a admission) {
	// A Gaussian model judges a parked robot too.
	judged := !a.suspend && !s.Inhibited && (m.status.Driving || m.screen.timeless)
	blind := m.sight.blindness(s, a.suspend, judged)
	m.status.Blind = blind.fault != FaultNone
	explained := m.health.fault == FaultFrame || m.health.fault == FaultStale && s.Inhibited
	if m.sight.excuse(blind, a.dt) || explained {
		blind = finding{}
	}
	m.health.observe(a, blind, s.Inhibited)
	switch frozen := m.sight.frozen(s, a.dt); {
	case frozen.fault == FaultNone:
	case !judged || !m.sight.frost.saturated(s, frozen.signal):
		m.health.raise(frozen)
	case !m.latch.Tripped:
		m.latch = Latch{Tripped: true}
		m.latch.Cause.Text = m.model.Signals[frozen.signal].Name + " is pinned far beyond its range in training"
	}
	if m.health.fault != FaultNone && (m.sight.active || s.told()) {
		m.status.Blind = true
	}
}

func (m *Monitor) inspect(s *Sample) Fault {
	n := len(m.model.Signals)
	commands := len(s.Command) == n+len(m.model.Controls) || s.Command == nil && !m.needsCommands
	if len(s.Values) != n || !commands || s.Proposed != nil && len(s.Proposed) != n {
		return FaultMalformed
	}
	if !stats.Finite(s.Time) || !stats.AllFinite(s.Values) || !stats.AllFinite(s.Command) || !stats.AllFinite(s.Proposed) {
		return FaultNotFinite
	}
	return FaultNone
}

// judge trips the latch on the evidence. A withheld reading changes nothing, but
// that an impossible one may be severe.
func (m *Monitor) judge(s *Sample, a admission) {
	counts := !a.suspend
	exceeds := m.options.SevereScore > 0 && m.status.Score > m.options.SevereScore
	if exceeds && (counts || a.impossible > 0) {
		m.severeRun++
	} else if counts {
		m.severeRun = 0
	}
	severe := m.severeRun >= m.severeAfter
	if !m.latch.Tripped && (severe || m.status.Evidence > 1) {
		cause, symptom := m.explain(s)
		m.latch = Latch{Tripped: true, Cause: cause, Symptom: symptom}
	}
	m.latch.Severe = m.latch.Severe || severe
	if counts && m.status.Driving && m.model.Gaussian == nil {
		m.followEvent(s, a.dt)
	}
	if !counts || m.latch.Tripped {
		return
	}
	m.drift.step(a.dt, &m.status)
	// A model that ignores the commands may never be given any.
	if m.recovering() && m.events.Kind == 0 && m.sight.motion.creeping() && (m.status.Driving || m.screen.timeless) {
		m.recovery.step(m.detector, s.Values)
		m.latch.Symptom = m.recovery.symptom
	}
}

// followEvent takes the evidence after dt seconds of driving.
func (m *Monitor) followEvent(s *Sample, dt float64) {
	kind := StateCaution
	if m.status.Evidence > 1 {
		kind = StateAlarm
	} else if m.status.Evidence <= CautionEvidence {
		m.events.calm(dt)
		return
	}
	if m.events.raise(kind, m.detector.abrupt()) {
		cause, _ := m.explain(s)
		m.events.name(cause)
	}
	// An estimate takes some seconds, so a signal often raises the flag before its parameter is known.
	if m.detector.outdates(&m.events.Cause) {
		if m.events.Cause, _ = m.explain(s); m.latch.Tripped && m.events.Kind == StateAlarm {
			m.latch.Cause = m.events.Cause
		}
	}
}

func (m *Monitor) explain(s *Sample) (Cause, Symptom) {
	cause, symptom := m.detector.explain(&m.status)
	if s.Trouble != "" { // a lost topic looks like a runaway
		cause.Text += "; " + s.Trouble
	}
	return cause, symptom
}

func (m *Monitor) recovering() bool { return m.recovery.left() > 0 }

// Status returns the current verdict.
func (m *Monitor) Status() Status {
	m.conclude(false)
	return m.status
}

// conclude brings the verdict in m.status up to date.
func (m *Monitor) conclude(alarm bool) {
	status := &m.status
	status.State, status.Cause = m.verdict()
	status.Fallback = status.State != StateNormal && status.State != StateInhibited
	status.Stop, status.Alarm = m.latch.Severe, alarm
	status.Fault, status.Event = m.health.fault, m.events.Event
	status.Awaited, status.Wanted = m.recovery.left()*m.period, m.recovery.wanted
}

func (m *Monitor) verdict() (State, Cause) {
	switch {
	case m.latch.Severe:
		return StateSevere, m.latch.Cause
	case m.latch.Tripped:
		return StateAlarm, m.latch.Cause
	case m.health.fault != FaultNone:
		return StateFault, m.wording.of(m.health.finding)
	case m.recovering():
		return StateRecovering, Cause{Text: "reset"}
	case m.events.Kind == StateCaution:
		return StateCaution, m.events.Cause
	case !m.started:
		return StateStarting, Cause{Text: "no reading yet"}
	case m.sight.hindrance.fault != FaultNone:
		return StateStarting, m.wording.of(m.sight.hindrance)
	case m.lookahead.warning() != Cause{}:
		return StateAhead, m.lookahead.warning()
	case m.inhibited:
		return StateInhibited, Cause{}
	}
	return StateNormal, Cause{}
}

// Fault reports what only the caller can see, such as silence on the steady
// clock or a wrong frame. Report it again for as long as it lasts.
func (m *Monitor) Fault(fault Fault) {
	if fault != FaultNone {
		m.health.raiseFault(fault)
	}
}

// Restart begins a new run, whose time need not follow the last one's. It
// clears the windows, and neither the latch nor a fault.
func (m *Monitor) Restart() {
	m.screen.restart()
	m.group.restart()
	m.clock.timed = false
	m.sight.motion.started = false
	m.forget()
}

// Reset clears the latch and the evidence. A flag that an alarm raised stays up
// until the robot has been driven in a way that could have shown the fault again.
// It is refused during an input fault.
func (m *Monitor) Reset() error {
	if m.health.fault != FaultNone {
		return fmt.Errorf("reset refused during an input fault: %s", m.health.fault)
	}
	m.release()
	return nil
}

func (m *Monitor) release() {
	if m.latch.Tripped {
		m.AwaitDriving()
	}
	m.latch, m.events = Latch{Symptom: m.latch.Symptom}, events{}
	m.forget()
}

// forget clears the evidence, so a window that was being proven starts again.
func (m *Monitor) forget() {
	m.detector.forget()
	m.status.Evidence, m.severeRun = 0, 0
	if m.recovering() {
		m.AwaitDriving()
	}
}

// AwaitDriving raises the flag until a reset has been earned. It is for a monitor that
// takes over from one that was recovering, and follows the Restore of that one's Latch.
func (m *Monitor) AwaitDriving() {
	m.recovery = newRecovery(m.detector.window(), m.latch.Symptom, m.model)
}

// Window is the seconds of driving that make one full judgement.
func (m *Monitor) Window() float64 { return float64(m.detector.window()) * m.period }

// Latch returns the latch, to be saved.
func (m *Monitor) Latch() Latch { return m.latch }

// Restore takes over a saved latch. It can trip the monitor, and never clears it.
func (m *Monitor) Restore(saved Latch) {
	if saved.Tripped || saved.Severe {
		m.latch = Latch{Tripped: true, Severe: m.latch.Severe || saved.Severe, Cause: saved.Cause, Symptom: saved.Symptom}
	} else if !m.latch.Tripped {
		m.latch.Symptom = saved.Symptom
	}
}
