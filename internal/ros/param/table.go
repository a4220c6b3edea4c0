package param

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// Param is the one declaration of a parameter: its name, variable, type,
// default, checks and description. It is read-only while a node runs, unless it
// is made Writable.
type Param struct {
	name, description, rules string
	preset                   Value // the default; not set when the parameter is required
	writable                 bool

	get func() Value
	// prepare checks a value and returns the action that stores it.
	prepare func(Value) (store func(), err error)
	// onSet does the same for what a running node makes of the value. It may be nil.
	onSet func(Value) (commit func(), err error)
}

// Table lists parameters, in the order in which files and references show them.
type Table []Param

// Bind declares a parameter with a default. The variable is untouched until
// Table.Apply. A good description says what goes wrong if the value is wrong.
func Bind[T Type](name string, variable *T, preset T, description string, checks ...Check[T]) Param {
	p := Require(name, variable, description, checks...)
	p.preset = Of(preset)
	return p
}

// Require declares a parameter that has no default.
func Require[T Type](name string, variable *T, description string, checks ...Check[T]) Param {
	return Param{
		name:        name,
		description: description,
		rules:       strings.Join(mapped(checks, func(c Check[T]) string { return c.Rule }), ", "),
		get:         func() Value { return Of(*variable) },
		prepare: func(value Value) (func(), error) {
			v, err := As[T](value)
			if err != nil {
				return nil, err
			}
			for _, check := range checks {
				if !check.OK(v) {
					return nil, fmt.Errorf("must be %s, not %s", check.Rule, Format(value))
				}
			}
			return func() { *variable = v }, nil
		},
	}
}

// Fixed declares values that were read and checked elsewhere, such as a model's,
// so that a node lists them and does not report them as unknown.
func Fixed(values Values, description string) Table {
	return mapped(slices.Sorted(maps.Keys(values)), func(name string) Param {
		value := values[name]
		return Param{
			name: name, description: description, preset: value,
			get:     func() Value { return value },
			prepare: func(Value) (func(), error) { return func() {}, nil },
		}
	})
}

// Writable lets `ros2 param set` change the variable while the node runs.
func (p Param) Writable() Param {
	p.writable = true
	return p
}

// OnSet makes the parameter Writable, and lets the running node refuse a value, or
// act on it. prepare sees a value that has passed the checks, and must change
// nothing, since another parameter of the same request may yet be refused. Its
// commit runs once every variable is set. Neither runs at the start.
func (p Param) OnSet(prepare func(Value) (commit func(), err error)) Param {
	p.onSet = prepare
	return p.Writable()
}

// Value returns the variable's present value.
func (p Param) Value() Value { return p.get() }

// Descriptor returns what `ros2 param describe` shows.
func (p Param) Descriptor() msgs.ParameterDescriptor {
	return msgs.ParameterDescriptor{
		Name: p.name, Type: p.get().Type, Description: p.description,
		AdditionalConstraints: p.rules, ReadOnly: !p.writable,
	}
}

// Names lists the parameters' names.
func (t Table) Names() []string { return mapped(t, func(p Param) string { return p.name }) }

// Find returns the parameter of that name.
func (t Table) Find(name string) (Param, bool) {
	if i := slices.IndexFunc(t, func(p Param) bool { return p.name == name }); i >= 0 {
		return t[i], true
	}
	return Param{}, false
}

// Without returns a table of the parameters whose names do not start with prefix.
func (t Table) Without(prefix string) Table {
	return slices.DeleteFunc(slices.Clone(t), func(p Param) bool { return strings.HasPrefix(p.name, prefix) })
}

// Values returns the present values of the variables.
func (t Table) Values() Values {
	values := Values{}
	for _, p := range t {
		values[p.name] = p.get()
	}
	return values
}

// Apply sets every variable, to its entry in values or else to its default. The
// error names every parameter that is missing or wrong.
func (t Table) Apply(values Values) error {
	var errs []error
	for _, p := range t {
		value, given := values[p.name]
		if !given {
			value = p.preset
		}
		if value.Type == msgs.ParameterNotSet {
			errs = append(errs, fmt.Errorf("parameter %s is missing", p.name))
		} else if store, err := p.prepare(value); err != nil {
			errs = append(errs, fmt.Errorf("parameter %s: %w", p.name, err))
		} else {
			store()
		}
	}
	return errors.Join(errs...)
}

// Unknown lists, sorted, the names in values that the table lacks.
func (t Table) Unknown(values Values) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool {
		_, known := t.Find(name)
		return known
	})
}

// Set changes parameters of a running node: all of them, or none and an error.
func (t Table) Set(changes ...msgs.Parameter) error {
	var stores, commits []func()
	for _, change := range changes {
		p, known := t.Find(change.Name)
		if !known {
			return fmt.Errorf("there is no parameter %s", change.Name)
		}
		if !p.writable {
			return fmt.Errorf("parameter %s is read-only while the node runs", p.name)
		}
		store, err := p.prepare(change.Value)
		if err == nil && p.onSet != nil {
			var commit func()
			commit, err = p.onSet(change.Value)
			commits = append(commits, commit)
		}
		if err != nil {
			return fmt.Errorf("parameter %s: %w", p.name, err)
		}
		stores = append(stores, store)
	}
	for _, act := range append(stores, commits...) {
		act()
	}
	return nil
}
