package identify

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// WriteRanges writes each axis's 90% intervals as YAML, for a simulator's domain
// randomization. A parameter that the log does not pin down is null.
func (r Result) WriteRanges(to io.Writer) error {
	scalar := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
	axes := &yaml.Node{Kind: yaml.MappingNode, HeadComment: "90% intervals of v = gain x, where\n" +
		"dx/dt = (command(t - delay) - x) / time_constant, and |x| rises by at most slew and falls by at most brake."}
	for _, name := range slices.Sorted(maps.Keys(r.Axes)) {
		axis := &yaml.Node{Kind: yaml.MappingNode}
		for _, p := range r.Axes[name].Posterior.Parameters() {
			value := scalar("null")
			value.LineComment = "the log does not show it"
			if p.Estimate != nil {
				low, high := p.Estimate.Rounded()
				value = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, LineComment: p.Unit, Content: []*yaml.Node{scalar(low), scalar(high)}}
			}
			axis.Content = append(axis.Content, scalar(p.Name), value)
		}
		key := scalar(name)
		key.Tag = "!!str"
		axes.Content = append(axes.Content, key, axis)
	}
	encoder := yaml.NewEncoder(to)
	encoder.SetIndent(2)
	if err := encoder.Encode(axes); err != nil {
		return fmt.Errorf("ranges: %w", err)
	}
	return encoder.Close()
}

// Rounded gives the interval's ends, rounded outward to the digits that its width
// deserves.
func (e Estimate) Rounded() (low, high string) {
	const most = 6
	digits := int(max(1, min(most, 1-math.Floor(math.Log10(e.High-e.Low)))))
	unit := math.Pow10(digits)
	return strconv.FormatFloat(math.Floor(e.Low*unit)/unit, 'f', digits, 64), strconv.FormatFloat(math.Ceil(e.High*unit)/unit, 'f', digits, 64)
}
