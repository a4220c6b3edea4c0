package identify

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// WriteRanges writes each signal's 90% intervals as YAML, for a simulator's domain
// randomization. A parameter that the log does not pin down is null.
func (r Result) WriteRanges(to io.Writer) error {
	scalar := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
	signals := &yaml.Node{Kind: yaml.MappingNode, HeadComment: "90% intervals of v = gain x, where\n" +
		"dx/dt = (command(t - delay) - x) / time_constant, and |x| rises by at most slew and falls by at most brake."}
	for _, name := range slices.Sorted(maps.Keys(r.Signals)) {
		signal := &yaml.Node{Kind: yaml.MappingNode}
		for _, p := range r.Signals[name].Posterior.Parameters() {
			value := scalar("null")
			value.LineComment = "the log does not show it"
			if p.Estimate != nil {
				low, high := p.Estimate.Rounded()
				value = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, LineComment: p.Unit,
					Content: []*yaml.Node{scalar(low), scalar(high)}}
			}
			signal.Content = append(signal.Content, scalar(p.Name), value)
		}
		key := scalar(name)
		key.Tag = "!!str"
		signals.Content = append(signals.Content, key, signal)
	}
	encoder := yaml.NewEncoder(to)
	encoder.SetIndent(2)
	if err := encoder.Encode(signals); err != nil {
		return fmt.Errorf("ranges: %w", err)
	}
	return encoder.Close()
}
