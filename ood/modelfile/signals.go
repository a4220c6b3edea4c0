package modelfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// signalsRecord is an ood.Signals as flat parameters.
type signalsRecord struct {
	units, roles           []string
	controls, controlUnits []string
}

// roleNames is indexed by the ood.Role of a feature.
func roleNames() []string {
	return []string{ood.RoleVelocity: "velocity", ood.RoleMeasured: "measured"}
}

func newSignalsRecord(info ood.Info) signalsRecord {
	r := signalsRecord{controls: info.Signals.Controls()}
	for _, name := range info.Features {
		s := info.Signals.Find(name)
		r.units, r.roles = append(r.units, s.Unit), append(r.roles, roleNames()[min(s.Role, ood.RoleMeasured)])
	}
	for _, name := range r.controls {
		r.controlUnits = append(r.controlUnits, info.Signals.Find(name).Unit)
	}
	return r
}

// describe returns the features and then the controls. What the file does not
// say, as in format 1, follows from the names.
func (r signalsRecord) describe(features []string) (ood.Signals, error) {
	var layout Layout
	for _, name := range features {
		layout.Features = append(layout.Features, Feature{Name: name})
	}
	if err := errors.Join(
		pad(&r.units, "units", len(features)), pad(&r.roles, "roles", len(features)), pad(&r.controlUnits, "control_units", len(r.controls)),
	); err != nil {
		return nil, err
	}
	signals := layout.Signals()
	for i := range signals {
		signals[i].Unit = cmp.Or(r.units[i], signals[i].Unit)
		if role := slices.Index(roleNames(), r.roles[i]); role >= 0 {
			signals[i].Role = ood.Role(role)
		} else if r.roles[i] != "" {
			return nil, fmt.Errorf("model.roles has %q, which is not one of %q", r.roles[i], roleNames())
		}
	}
	for i, name := range r.controls {
		if err := signal.CheckName(name); err != nil {
			return nil, fmt.Errorf("model.controls: %w", err)
		}
		if slices.Contains(features, name) || slices.Index(r.controls, name) != i {
			return nil, fmt.Errorf("the model has two signals named %s", name)
		}
		signals = append(signals, ood.Signal{Name: name, Unit: r.controlUnits[i], Role: ood.RoleControl})
	}
	return signals, nil
}

func (r *signalsRecord) table() param.Table {
	return param.Table{
		param.Bind(prefix+"units", &r.units, nil, "The unit of each feature, for people."),
		param.Bind(prefix+"roles", &r.roles, nil, "Whether each is a velocity, or another measured signal."),
		param.Bind(prefix+"controls", &r.controls, nil, "The commands that belong to no one feature."),
		param.Bind(prefix+"control_units", &r.controlUnits, nil, "Their units."),
	}
}

// pad checks that a list has n entries. One that was left out gets n blanks.
func pad[T any](list *[]T, name string, n int) error {
	if len(*list) == 0 {
		*list = make([]T, n)
	}
	if len(*list) != n {
		return fmt.Errorf("model.%s has %d entries, but needs %d", name, len(*list), n)
	}
	return nil
}
