package ood

import "slices"

// Role is what a signal is to the detector.
type Role uint8

// The roles.
const (
	// RoleVelocity is a feature that says how the robot moves. Where there are
	// no commands, the velocities explain the other features.
	RoleVelocity Role = iota
	// RoleMeasured is any other feature, such as a motor's current.
	RoleMeasured
	// RoleControl is a command with no feature of its name, such as a throttle.
	RoleControl
)

// Signal is one named quantity. Its Unit is only for people, and may be empty.
type Signal struct {
	Name, Unit string
	Role       Role
	// KeepConstant has FitDynamics watch the feature even if it is constant in the log.
	KeepConstant bool
}

// Signals describes the features of a log or a model, and lists its controls.
// A feature that it leaves out is a velocity of no known unit.
type Signals []Signal

// Find returns the description of a feature or a control.
func (s Signals) Find(name string) Signal {
	if i := slices.IndexFunc(s, func(signal Signal) bool { return signal.Name == name }); i >= 0 {
		return s[i]
	}
	return Signal{Name: name}
}

// Controls names the entries of Sample.Controls, in order.
func (s Signals) Controls() []string {
	var names []string
	for _, signal := range s {
		if signal.Role == RoleControl {
			names = append(names, signal.Name)
		}
	}
	return names
}

// of returns the description of the given features, and of every control.
func (s Signals) of(features []string) Signals {
	return slices.DeleteFunc(slices.Clone(s), func(signal Signal) bool {
		return signal.Role != RoleControl && !slices.Contains(features, signal.Name)
	})
}

// fitted returns what a model of the given features keeps of the description.
func (s Signals) fitted(features []string) Signals {
	kept := s.of(features)
	for k := range kept {
		kept[k].KeepConstant = false
	}
	return kept
}
