package ood

import (
	"errors"
	"fmt"
	"math"
)

// A severe score must last this long, and this many readings, so that a glitch
// or a bump cannot stop the robot.
const (
	severeSeconds  = 0.5
	severeReadings = 3
)

// Monitor scores one stream of samples and decides on the fallback. Alarms
// latch until a Reset; input faults clear after a healthy window. It is not
// safe for concurrent use.
type Monitor struct {
	options       Options
	controls      int
	needsCommands bool
	detector      detector
	health        health
	drift         *drift     // nil for a Gaussian model
	lookahead     *lookahead // nil without an envelope

	latch       Latch
	unproven    int // readings still to be scored before a reset lowers the flag
	severeRun   int // consecutive severe scores
	severeAfter int
	started     bool
	inhibited   bool
	status      Status
}

// NewMonitor checks the model and the options. The monitor asks for the
// fallback until it has scored a reading.
func NewMonitor(model Model, options Options) (*Monitor, error) {
	if model == nil {
		return nil, errors.New("there is no model")
	}
	detector, err := model.newDetector()
	if err != nil {
		return nil, err
	}
	info := model.Info()
	if err := options.validate(info.Threshold); err != nil {
		return nil, err
	}
	n := len(info.Features)
	m := &Monitor{
		options:       options,
		controls:      len(info.Signals.Controls()),
		needsCommands: info.NeedsCommands,
		detector:      detector,
		health:        newHealth(info.Rate, options),
		drift:         newDrift(detector),
		severeAfter:   max(severeReadings, int(math.Ceil(severeSeconds*info.Rate))),
		status: Status{
			Score: math.NaN(), Threshold: info.Threshold,
			Shares: make([]float64, n), Residuals: make([]float64, n), Drift: make([]float64, n),
			Noise: make([]float64, n), Ignorance: make([]float64, n), Predictions: make([]float64, n),
		},
	}
	if m.lookahead, err = newLookahead(detector, options.Envelope); err != nil {
		return nil, err
	}
	return m, nil
}

// Step scores one sample. It allocates only for the cause of an alarm.
func (m *Monitor) Step(s Sample) Status {
	if m.options.Rearm && m.latch.Tripped {
		m.release()
	}
	m.started = true
	before := m.latch
	if fault := m.score(s); fault != FaultNone {
		m.health.raise(fault)
		m.status.Scored, m.status.Score, m.status.Driving = false, math.NaN(), false
		clear(m.status.Shares)
	}
	status := m.Status()
	status.Alarm = m.latch != before
	return status
}

// score runs the detector and the latch, or returns why it could not.
func (m *Monitor) score(s Sample) Fault {
	if fault := m.inspect(s); fault != FaultNone {
		return fault
	}
	// Velocities in another frame would trip the latch, and faults must not.
	suspended := s.Inhibited || m.health.fault == FaultFrame
	m.inhibited = s.Inhibited
	dt, follows := m.health.observe(s.Time)
	if follows != unbroken {
		m.detector.resync()
	}
	if follows == afterJump {
		m.acquit()
	}
	m.detector.step(s, dt, suspended, &m.status)
	if !finite(m.status.Score) {
		m.detector.resync()
		return FaultNotFinite
	}
	m.status.Scored = true
	m.lookahead.step(s, dt)
	if !suspended {
		m.judge()
		if !m.latch.Tripped {
			m.drift.step(dt, &m.status)
		}
	}
	return FaultNone
}

func (m *Monitor) inspect(s Sample) Fault {
	n := len(m.status.Shares)
	optional := func(values []float64) bool { return values == nil || len(values) == n }
	lacksCommands := m.needsCommands && (len(s.Controls) != m.controls || (s.Command == nil && m.controls == 0))
	if len(s.Values) != n || !optional(s.Command) || !optional(s.Proposed) || lacksCommands {
		return FaultMalformed
	}
	if !finite(s.Time) || !allFinite(s.Values) || !allFinite(s.Command) || !allFinite(s.Proposed) || !allFinite(s.Controls) {
		return FaultNotFinite
	}
	return FaultNone
}

// judge trips the latch on the evidence of a reading that counts.
func (m *Monitor) judge() {
	m.unproven = max(0, m.unproven-1)
	m.severeRun++
	if m.options.SevereScore == 0 || m.status.Score <= m.options.SevereScore {
		m.severeRun = 0
	}
	severe := m.severeRun >= m.severeAfter
	if !m.latch.Tripped && (severe || m.status.Evidence > 1) {
		m.latch = Latch{Tripped: true, Cause: m.detector.cause(&m.status)}
	}
	m.latch.Severe = m.latch.Severe || severe
}

// Status returns the current verdict.
func (m *Monitor) Status() Status {
	status := m.status
	status.State, status.Cause = m.verdict()
	status.Fallback = status.State != StateNormal && status.State != StateInhibited
	status.Stop = m.latch.Severe
	status.Fault = m.health.fault
	return status
}

func (m *Monitor) verdict() (State, string) {
	switch {
	case m.latch.Severe:
		return StateSevere, m.latch.Cause
	case m.latch.Tripped:
		return StateAlarm, m.latch.Cause
	case m.health.fault != FaultNone:
		return StateFault, m.health.fault.String()
	case m.unproven > 0:
		return StateRecovering, "scoring a fresh window after the reset"
	case !m.started:
		return StateStarting, "no reading yet"
	case m.lookahead.warning() != "":
		return StateAhead, m.lookahead.warning()
	case m.inhibited:
		return StateInhibited, ""
	}
	return StateNormal, ""
}

// Fault reports what only the caller can see, such as silence on the steady
// clock or a wrong frame. Report it again for as long as it lasts.
func (m *Monitor) Fault(fault Fault) {
	if fault != FaultNone {
		m.health.raise(fault)
	}
}

// Restart begins a new run, whose time need not follow the last one's. It
// clears the windows, and neither the latch nor a fault.
func (m *Monitor) Restart() {
	m.health.started = false
	m.acquit()
}

// Reset clears the latch and the evidence. A flag that an alarm raised stays up
// until a fresh window has been scored. It is refused during an input fault.
func (m *Monitor) Reset() error {
	if m.health.fault != FaultNone {
		return fmt.Errorf("reset refused during an input fault: %s", m.health.fault)
	}
	m.release()
	return nil
}

func (m *Monitor) release() {
	if m.latch.Tripped {
		m.unproven = m.detector.window()
	}
	m.latch = Latch{}
	m.acquit()
}

// acquit forgets the evidence, so a window that was being proven starts again.
func (m *Monitor) acquit() {
	m.detector.acquit()
	m.status.Evidence, m.severeRun = 0, 0
	if m.unproven > 0 {
		m.unproven = m.detector.window()
	}
}

// Latch returns the latch, to be saved.
func (m *Monitor) Latch() Latch { return m.latch }

// Restore takes over a saved latch. It can trip the monitor, and never clears it.
func (m *Monitor) Restore(saved Latch) {
	if saved.Tripped || saved.Severe {
		m.latch = Latch{Tripped: true, Severe: m.latch.Severe || saved.Severe, Cause: saved.Cause}
	}
}
