package ood

// patienceSeconds is how long a new monitor may wait for its first sight of driving,
// with the flag up, before its blindness is a fault.
const patienceSeconds = 10

// sight decides, for each reading, whether the monitor is blind: the robot moves or is
// told to, and the reading is no evidence.
type sight struct {
	motion motion
	frost  frost
	// active says that the robot moves. A creeping one counts if it is told to, or
	// is flagged, since the fallback itself slows a robot to a creep.
	active bool
	// seen is set once any driving has been judged. Until then, waited counts the
	// seconds of blindness, and hindrance is the reason for it at the latest reading.
	seen      bool
	waited    float64
	hindrance finding
	// sighted says that the reading before was not blind. One alone may be noise, or a bump.
	sighted bool
}

// finding is a fault and what is behind it: a signal or -1, and any words about the topics.
type finding struct {
	fault  Fault
	signal int
	detail string
}

// look takes each finite sample, before it is screened.
func (v *sight) look(s *Sample, flagged bool) {
	v.motion.step(s.Values)
	v.active = v.motion.moving() || v.motion.creeping() && (flagged || s.told())
	s.Unaligned = s.Unaligned || s.Unheard && v.motion.creeping()
}

// blindness returns why a reading that should have been judged was not, if so.
func (v *sight) blindness(s *Sample, withheld, judged bool) finding {
	byMotion := finding{signal: v.motion.leader, detail: s.Trouble}
	switch {
	case judged:
		v.seen = v.seen || v.active
	case s.Inhibited:
		// Under an e-stop the commands do not reach the wheels, so only motion counts.
		if v.active {
			byMotion.fault = FaultInhibited
			return byMotion
		}
	case withheld && !s.Unaligned:
		return finding{fault: FaultUnjudged, signal: -1}
	case v.active && (!withheld || s.Trouble != ""):
		byMotion.fault = FaultUncommanded
		return byMotion
	case withheld && (v.active || s.told()):
		return finding{fault: FaultUnjudged, signal: -1, detail: s.Trouble}
	}
	return finding{}
}

// excuse reports whether a blind reading still belongs to the monitor's start. A few
// moments of blindness are forgiven only to a monitor that has seen the robot drive.
func (v *sight) excuse(blind finding, dt float64) bool {
	alone := v.sighted
	v.hindrance, v.sighted = finding{}, blind.fault == FaultNone
	if v.seen || blind.fault == FaultNone || blind.fault == FaultUnjudged {
		return false
	}
	if !alone {
		v.hindrance = blind
	}
	v.waited += dt
	return v.waited < patienceSeconds
}

// frozen returns the fault of a frozen sensor, if there is one that matters now.
func (v *sight) frozen(s *Sample, dt float64) finding {
	if !v.active {
		dt = 0
	}
	signal := v.frost.step(s, dt)
	if signal < 0 || !v.active && (s.Inhibited || !s.told()) {
		return finding{}
	}
	found := finding{fault: FaultFrozen, signal: signal}
	if s.Stuck {
		found.detail = s.Trouble
	}
	return found
}

// wording keeps the words of the last finding, so that one which lasts does not allocate.
type wording struct {
	signals []Signal
	last    finding
	cause   Cause
}

func (w *wording) of(f finding) Cause {
	if f == w.last {
		return w.cause
	}
	w.last, w.cause = f, Cause{Text: f.fault.String()}
	if f.signal >= 0 {
		joint := ": "
		if f.fault == FaultImpossible {
			joint = " of "
		}
		w.cause.Signal = w.signals[f.signal].Name
		w.cause.Text += joint + w.cause.Signal
	}
	if f.detail != "" {
		w.cause.Text += " (" + f.detail + ")"
	}
	return w.cause
}
