package ood

import "slices"

// Kind says what a signal reads on a robot at rest, and so what "parked", "silent" and "zero" mean for it.
type Kind string

// The kinds of signal.
const (
	// KindOther is any signal of which none of the others is known.
	KindOther Kind = ""
	// KindRate is zero at rest, like a velocity. A command for one lapses to zero when it falls silent.
	KindRate Kind = "rate"
	// KindPosition keeps any value at rest. A command for one is held when it falls silent,
	// and asks for motion only when it changes.
	KindPosition Kind = "position"
	// KindEffort is a force, a torque or a current. A robot may need some of it to stand still.
	KindEffort Kind = "effort"
	// KindSupply is a voltage. One that stays near its usual value, as a battery's does, is slow context: it
	// is not watched, but where it is off by some share, the other signals may be too.
	KindSupply Kind = "supply"
)

// Signal is one named number that a robot measures, or that it is told.
type Signal struct {
	// Unit is only for people, and may be empty.
	Name, Unit string
	Kind       Kind
	// Motion marks a rate that says how the robot moves, such as a base's velocity or an arm's
	// joint speed. Where there are no commands, these explain the other signals.
	Motion bool
	// KeepConstant has FitDynamics watch the signal even if it is constant in the log.
	KeepConstant bool
}

// Velocities describes signals that say how a robot moves.
func Velocities(names ...string) []Signal {
	signals := make([]Signal, len(names))
	for i, name := range names {
		signals[i] = Signal{Name: name, Kind: KindRate, Motion: true}
	}
	return signals
}

// Names lists the names of some signals.
func Names(signals []Signal) []string {
	names := make([]string, len(signals))
	for i, signal := range signals {
		names[i] = signal.Name
	}
	return names
}

// positions marks the entries of Sample.Command that ask for a position.
func positions(signals, controls []Signal) []bool {
	var marks []bool
	for _, signal := range slices.Concat(signals, controls) {
		marks = append(marks, signal.Kind == KindPosition)
	}
	return marks
}
