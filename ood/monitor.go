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

// A robot is moving when its velocities exceed their standard deviations by this
// factor. A Gaussian model's span all of its driving, and the others' only the noise.
const (
	movingSigmas         = 5
	movingGaussianSigmas = 0.5
)

// Monitor scores one stream of samples and decides on the fallback. Alarms
// latch until a Reset; input faults clear after a healthy window. It is not
// safe for concurrent use.
type Monitor struct {
	options          Options
	controls         int
	needsCommands    bool
	period           float64
	velocities       []int    // the features that say how the robot moves
	restSquared      float64  // their largest sum of squares at rest
	impossibleCauses []string // by feature, worded ahead so that a fault does not allocate
	screen           *screen
	detector         detector
	health           health
	drift            *drift     // nil for a Gaussian model
	lookahead        *lookahead // nil without an envelope

	latch       Latch
	unproven    int // readings of driving still to be scored before a reset lowers the flag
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
		health:        newHealth(info, options),
		period:        1 / info.Rate,
		drift:         newDrift(detector),
		severeAfter:   max(severeReadings, int(math.Ceil(severeSeconds*info.Rate))),
		status: Status{
			Score: math.NaN(), Threshold: info.Threshold,
			Shares: make([]float64, n), Residuals: make([]float64, n), Drift: make([]float64, n),
			Noise: make([]float64, n), Ignorance: make([]float64, n), Predictions: make([]float64, n),
		},
	}
	m.describeInputs(info)
	if m.lookahead, err = newLookahead(detector, options.Envelope); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Monitor) describeInputs(info Info) {
	n, gaussian, factor := len(info.Features), info.Method == MethodGaussian, float64(movingSigmas)
	if gaussian {
		factor = movingGaussianSigmas
	}
	sigmas := make([]float64, n)
	for i, name := range info.Features {
		variance := info.Covariance[i*n+i]
		sigmas[i] = math.Sqrt(variance)
		if info.Scales != nil { // what training showed is possible, however quiet the signal has been since
			sigmas[i] = max(sigmas[i], info.Scales[i]*impossiblePeaks/impossibleSigmas)
		}
		m.impossibleCauses = append(m.impossibleCauses, fmt.Sprintf("%s of %s", FaultImpossible, name))
		if info.Signals.Find(name).Role == RoleVelocity {
			m.velocities, m.restSquared = append(m.velocities, i), m.restSquared+factor*factor*variance
		}
	}
	m.screen = newScreen(info.Rate, info.Cadence, sigmas, m.options.Timeout)
	m.screen.timeless = gaussian
}

// Step scores one sample. It allocates only for the cause of an alarm.
func (m *Monitor) Step(s Sample) Status {
	if m.options.Rearm && m.latch.Tripped {
		m.release()
	}
	m.started = true
	before := m.latch
	if fault := m.score(&s); fault != FaultNone {
		m.health.raise(fault)
		m.status.Scored, m.status.Score, m.status.Driving = false, math.NaN(), false
		clear(m.status.Shares)
	}
	m.conclude(m.latch != before)
	return m.status
}

// score runs the detector and the latch, or returns why it could not.
func (m *Monitor) score(s *Sample) Fault {
	if fault := m.inspect(s); fault != FaultNone {
		return fault
	}
	a := m.admit(s)
	if a.skip && !m.screen.timeless {
		return FaultNone
	}
	// Velocities in another frame would trip the latch, and faults must not.
	excused := s.Inhibited || m.health.fault == FaultFrame
	if a.resync || excused { // under an e-stop the commands do not reach the wheels
		m.detector.resync()
	}
	m.detector.step(*s, a.dt, excused || a.suspend, &m.status)
	if !finite(m.status.Score) {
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

// admit screens a sample, and keeps the input's health.
func (m *Monitor) admit(s *Sample) admission {
	a := m.screen.admit(s)
	m.inhibited, m.status.Withheld = s.Inhibited, a.suspend
	// Nothing is missed under an e-stop, or while a parked robot's command is unknown.
	idle := s.Inhibited || s.Unaligned && !commanded(s.Command) && !m.moving(s)
	m.health.observe(a, !idle)
	// A window of single readings must not span a bag's loop. Accumulated evidence
	// stays, or a clock that keeps jumping would hide every change.
	if a.order == afterJump && m.screen.timeless {
		m.forget()
	}
	return a
}

// moving also holds for a robot that has no velocities to show that it is at rest.
func (m *Monitor) moving(s *Sample) bool {
	var squares float64
	for _, i := range m.velocities {
		squares += s.Values[i] * s.Values[i]
	}
	return squares >= m.restSquared
}

func (m *Monitor) inspect(s *Sample) Fault {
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
		m.latch = Latch{Tripped: true, Cause: m.detector.cause(&m.status)}
	}
	m.latch.Severe = m.latch.Severe || severe
	if !counts || m.latch.Tripped {
		return
	}
	m.drift.step(a.dt, &m.status)
	// A model that ignores the commands may never be given any.
	if m.unproven > 0 && (m.status.Driving || m.screen.timeless && m.moving(s)) {
		m.unproven--
	}
}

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
	status.Fault = m.health.fault
	status.Awaited = float64(m.unproven) * m.period
}

func (m *Monitor) verdict() (State, string) {
	switch {
	case m.latch.Severe:
		return StateSevere, m.latch.Cause
	case m.latch.Tripped:
		return StateAlarm, m.latch.Cause
	case m.health.fault == FaultImpossible:
		return StateFault, m.impossibleCauses[m.screen.culprit]
	case m.health.fault != FaultNone:
		return StateFault, m.health.fault.String()
	case m.unproven > 0:
		return StateRecovering, "waiting for a fresh window of driving after the reset"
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
	m.screen.restart()
	m.forget()
}

// Reset clears the latch and the evidence. A flag that an alarm raised stays up
// until a fresh window of driving has been scored. It is refused during an input fault.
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
	m.latch = Latch{}
	m.forget()
}

// forget clears the evidence, so a window that was being proven starts again.
func (m *Monitor) forget() {
	m.detector.forget()
	m.status.Evidence, m.severeRun = 0, 0
	if m.unproven > 0 {
		m.unproven = m.detector.window()
	}
}

// AwaitDriving raises the flag until a Window of driving has been scored, as a
// reset does. It is for a monitor that takes over from one that was recovering.
func (m *Monitor) AwaitDriving() { m.unproven = m.detector.window() }

// Window is the seconds of driving that make one full judgement.
func (m *Monitor) Window() float64 { return float64(m.detector.window()) * m.period }

// Latch returns the latch, to be saved.
func (m *Monitor) Latch() Latch { return m.latch }

// Restore takes over a saved latch. It can trip the monitor, and never clears it.
func (m *Monitor) Restore(saved Latch) {
	if saved.Tripped || saved.Severe {
		m.latch = Latch{Tripped: true, Severe: m.latch.Severe || saved.Severe, Cause: saved.Cause}
	}
}
