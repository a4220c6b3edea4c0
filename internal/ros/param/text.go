package param

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// ParseValue reads a value written in YAML, as after `-p name:=`. No text at all
// is the empty string, since a shell turns `name:=""` into that.
func ParseValue(text string) (Value, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return Value{}, err
	}
	if len(document.Content) == 0 {
		return Of(text), nil
	}
	return nodeValue(document.Content[0])
}

func nodeValue(node *yaml.Node) (Value, error) {
	switch node.Kind {
	case yaml.ScalarNode:
		if node.Value == "" && node.Style == 0 {
			return Value{}, errors.New(`it has no value; write "" for an empty string`)
		}
		return scalarValue(node), nil
	case yaml.SequenceNode: // whatever its tag: launch writes !!python/tuple
		return listValue(node.Content)
	case yaml.AliasNode:
		return Value{}, errors.New("ROS 2 does not read YAML aliases; write the value out")
	default:
		return Value{}, errors.New("a map is not a value")
	}
}

// scalarValue types a scalar as rcl does, which is YAML 1.1 with C's numbers.
func scalarValue(node *yaml.Node) Value {
	text := node.Value
	if node.Style != 0 && node.ShortTag() == "!!str" { // quoted, a block, or tagged as a string
		return Of(text)
	}
	switch strings.ToLower(text) {
	case "true", "yes", "y", "on":
		return Of(true)
	case "false", "no", "n", "off":
		return Of(false)
	case ".inf", "+.inf", "-.inf", ".nan":
		text = strings.Replace(text, ".", "", 1)
	}
	if i, err := strconv.ParseInt(text, 0, 64); err == nil {
		return Value{Type: msgs.ParameterInteger, Integer: i}
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return Of(f)
	}
	return Of(text)
}

// listValue reads a list of one type. Integers among doubles become doubles.
func listValue(items []*yaml.Node) (Value, error) {
	var list Value
	for _, item := range items {
		if item.Kind == yaml.SequenceNode {
			return Value{}, errors.New("ROS 2 has no nested arrays; write one flat list, row after row")
		}
		v, err := nodeValue(item)
		if err != nil {
			return Value{}, err
		}
		switch v.Type {
		case msgs.ParameterBool:
			list.Bools = append(list.Bools, v.Bool)
		case msgs.ParameterInteger:
			list.Integers = append(list.Integers, v.Integer)
			list.Doubles = append(list.Doubles, float64(v.Integer))
		case msgs.ParameterDouble:
			list.Doubles = append(list.Doubles, v.Double)
		default:
			list.Strings = append(list.Strings, v.String)
		}
	}
	switch len(items) {
	case len(list.Strings):
		return Of(list.Strings), nil
	case len(list.Bools):
		return Of(list.Bools), nil
	case len(list.Integers):
		return Value{Type: msgs.ParameterIntegerArray, Integers: list.Integers}, nil
	case len(list.Doubles):
		return Of(list.Doubles), nil
	}
	return Value{}, errors.New("the list mixes types; quote its items if they are strings")
}

// Format writes v in YAML that ParseValue, rcl and PyYAML all read back exactly.
func Format(v Value) string {
	integer := func(i int64) string { return strconv.FormatInt(i, 10) }
	switch v.Type {
	case msgs.ParameterBool:
		return strconv.FormatBool(v.Bool)
	case msgs.ParameterInteger:
		return integer(v.Integer)
	case msgs.ParameterDouble:
		return formatDouble(v.Double)
	case msgs.ParameterString:
		return strconv.Quote(v.String) // Go's escapes are a subset of YAML's
	case msgs.ParameterByteArray:
		return formatList(v.Bytes, func(b byte) string { return integer(int64(b)) })
	case msgs.ParameterBoolArray:
		return formatList(v.Bools, strconv.FormatBool)
	case msgs.ParameterIntegerArray:
		return formatList(v.Integers, integer)
	case msgs.ParameterDoubleArray:
		return formatList(v.Doubles, formatDouble)
	case msgs.ParameterStringArray:
		return formatList(v.Strings, strconv.Quote)
	}
	return "null"
}

func formatList[T any](items []T, format func(T) string) string {
	return fmt.Sprintf("[%s]", strings.Join(mapped(items, format), ", "))
}

// formatDouble always writes a point: rcl reads 1 as an integer, and PyYAML
// reads 1e-05 as a string.
func formatDouble(f float64) string {
	switch {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 1):
		return ".inf"
	case math.IsInf(f, -1):
		return "-.inf"
	}
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if strings.Contains(text, ".") {
		return text
	}
	if mantissa, exponent, found := strings.Cut(text, "e"); found {
		return mantissa + ".0e" + exponent
	}
	return text + ".0"
}
