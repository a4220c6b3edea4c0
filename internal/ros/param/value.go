// Package param reads and writes ROS 2 parameter files, and binds parameters to
// Go variables through one table that also checks and documents them.
package param

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// Value is a parameter's value, as the parameter services carry it.
type Value = msgs.ParameterValue

// Values maps dotted parameter names to their values.
type Values map[string]Value

// Type lists the Go types that a parameter can have. A time.Duration is a
// double, in seconds.
type Type interface {
	bool | int | float64 | string | time.Duration | []bool | []int | []float64 | []string
}

// Of returns the Value that holds v.
func Of[T Type](v T) Value {
	var out Value
	switch v := any(v).(type) {
	case bool:
		out = Value{Type: msgs.ParameterBool, Bool: v}
	case int:
		out = Value{Type: msgs.ParameterInteger, Integer: int64(v)}
	case float64:
		out = Value{Type: msgs.ParameterDouble, Double: v}
	case string:
		out = Value{Type: msgs.ParameterString, String: v}
	case time.Duration:
		out = Value{Type: msgs.ParameterDouble, Double: v.Seconds()}
	case []bool:
		out = Value{Type: msgs.ParameterBoolArray, Bools: slices.Clone(v)}
	case []int:
		out = Value{Type: msgs.ParameterIntegerArray, Integers: mapped(v, func(i int) int64 { return int64(i) })}
	case []float64:
		out = Value{Type: msgs.ParameterDoubleArray, Doubles: slices.Clone(v)}
	case []string:
		out = Value{Type: msgs.ParameterStringArray, Strings: slices.Clone(v)}
	}
	return out
}

// As returns v as a T. It accepts integers where doubles are wanted, and refuses
// NaN. An empty list of any type is an empty T, and so is [""], which ROS users
// write because rcl cannot read [].
func As[T Type](v Value) (T, error) {
	var out T
	v, err := coerce(v, Of(out).Type)
	if err != nil {
		return out, err
	}
	switch p := any(&out).(type) {
	case *bool:
		*p = v.Bool
	case *int:
		*p = int(v.Integer)
	case *float64:
		*p = v.Double
	case *string:
		*p = v.String
	case *time.Duration:
		nanoseconds := math.Round(v.Double * float64(time.Second))
		if math.Abs(nanoseconds) >= math.MaxInt64 {
			return out, fmt.Errorf("%s seconds is too long", Format(v))
		}
		*p = time.Duration(nanoseconds)
	case *[]bool:
		*p = slices.Clone(v.Bools)
	case *[]int:
		*p = mapped(v.Integers, func(i int64) int { return int(i) })
	case *[]float64:
		*p = slices.Clone(v.Doubles)
	case *[]string:
		*p = slices.Clone(v.Strings)
	}
	return out, nil
}

// coerce converts v to the wanted type, as far as As allows.
func coerce(v Value, want msgs.ParameterType) (Value, error) {
	switch {
	case math.IsNaN(v.Double) || slices.ContainsFunc(v.Doubles, math.IsNaN):
		return v, errors.New("NaN is not a value")
	case isList(want) && (isEmptyList(v) || slices.Equal(v.Strings, []string{""})):
		return Value{Type: want}, nil
	case v.Type == want:
		return v, nil
	case v.Type == msgs.ParameterInteger && want == msgs.ParameterDouble:
		return Of(float64(v.Integer)), nil
	case v.Type == msgs.ParameterIntegerArray && want == msgs.ParameterDoubleArray:
		return Of(mapped(v.Integers, func(i int64) float64 { return float64(i) })), nil
	}
	return v, fmt.Errorf("wants type %s, but %s has type %s", typeName(want), Format(v), typeName(v.Type))
}

func isList(t msgs.ParameterType) bool { return t >= msgs.ParameterByteArray }

func isEmptyList(v Value) bool {
	return isList(v.Type) && len(v.Bytes)+len(v.Bools)+len(v.Integers)+len(v.Doubles)+len(v.Strings) == 0
}

func typeName(t msgs.ParameterType) string {
	names := [...]string{"not set", "bool", "integer", "double", "string",
		"byte array", "bool array", "integer array", "double array", "string array"}
	if int(t) >= len(names) {
		return "unknown"
	}
	return names[t]
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	var out []To
	for _, item := range items {
		out = append(out, convert(item))
	}
	return out
}
