package ros

import (
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// serveParameters offers the six services behind `ros2 param`, and its events. An
// unknown name is answered as not set.
func (n *Node) serveParameters() {
	n.events = Advertise[msgs.ParameterEvent](n, "/parameter_events", Reliable(serviceDepth))
	Serve(n, "~/list_parameters", n.listParameters)
	Serve(n, "~/get_parameters", func(q *msgs.GetParametersRequest, r *msgs.GetParametersResponse) {
		for _, name := range q.Names {
			r.Values = append(r.Values, n.parameterValue(name))
		}
	})
	Serve(n, "~/get_parameter_types", func(q *msgs.GetParameterTypesRequest, r *msgs.GetParameterTypesResponse) {
		for _, name := range q.Names {
			r.Types = append(r.Types, n.parameterValue(name).Type)
		}
	})
	Serve(n, "~/describe_parameters", func(q *msgs.DescribeParametersRequest, r *msgs.DescribeParametersResponse) {
		for _, name := range q.Names {
			descriptor := msgs.ParameterDescriptor{Name: name}
			if p, known := n.parameters.Find(name); known {
				descriptor = p.Descriptor()
			}
			r.Descriptors = append(r.Descriptors, descriptor)
		}
	})
	Serve(n, "~/set_parameters", func(q *msgs.SetParametersRequest, r *msgs.SetParametersResponse) {
		for _, change := range q.Parameters {
			r.Results = append(r.Results, n.setParameters(change))
		}
	})
	Serve(n, "~/set_parameters_atomically", func(q *msgs.SetParametersAtomicallyRequest, r *msgs.SetParametersAtomicallyResponse) {
		r.Result = n.setParameters(q.Parameters...)
	})
}

func (n *Node) parameterValue(name string) msgs.ParameterValue {
	if p, known := n.parameters.Find(name); known {
		return p.Value()
	}
	return msgs.ParameterValue{}
}

func (n *Node) setParameters(changes ...msgs.Parameter) msgs.SetParametersResult {
	if err := n.Set(changes...); err != nil {
		return msgs.SetParametersResult{Reason: err.Error()}
	}
	return msgs.SetParametersResult{Successful: true}
}

// Set changes writable parameters as `ros2 param set` does: all of them, with a
// line in the log and an event, or none and an error.
func (n *Node) Set(changes ...msgs.Parameter) error {
	if err := n.parameters.Set(changes...); err != nil {
		return err
	}
	event := n.newEvent()
	for _, change := range changes {
		change.Value = n.parameterValue(change.Name) // an integer may have become a double
		event.Changed = append(event.Changed, change)
		n.Log.Info().Str("parameter", change.Name).Str("value", param.Format(change.Value)).Msg("parameter changed")
	}
	n.events.Publish(event)
	return nil
}

// announceParameters sends the first event. A model makes it large, so it is not
// built unless someone listens.
func (n *Node) announceParameters() {
	if n.events.Matched() == 0 {
		return
	}
	event := n.newEvent()
	for _, name := range n.parameters.Names() {
		event.New = append(event.New, msgs.Parameter{Name: name, Value: n.parameterValue(name)})
	}
	n.events.Publish(event)
}

func (n *Node) newEvent() *msgs.ParameterEvent {
	return &msgs.ParameterEvent{Stamp: msgs.TimeAt(n.Now()), Node: n.FullName()}
}

func (n *Node) listParameters(q *msgs.ListParametersRequest, r *msgs.ListParametersResponse) {
	for _, name := range n.parameters.Names() {
		if !listed(name, q) {
			continue
		}
		r.Names = append(r.Names, name)
		if dot := strings.LastIndex(name, "."); dot >= 0 && !slices.Contains(r.Prefixes, name[:dot]) {
			r.Prefixes = append(r.Prefixes, name[:dot])
		}
	}
}

// listed reports whether a name lies under one of the prefixes, within the depth.
func listed(name string, q *msgs.ListParametersRequest) bool {
	shallow := func(rest string) bool { return q.Depth == 0 || uint64(strings.Count(rest, ".")) < q.Depth }
	if len(q.Prefixes) == 0 {
		return shallow(name)
	}
	return slices.ContainsFunc(q.Prefixes, func(prefix string) bool {
		rest, under := strings.CutPrefix(name, prefix+".")
		return name == prefix || under && shallow(rest)
	})
}
