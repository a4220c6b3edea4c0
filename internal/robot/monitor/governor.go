package monitor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/governor"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

type governorConfig struct {
	governor.Config
	velocity, command string
}

func (c *governorConfig) table() param.Table {
	preset := governor.DefaultConfig()
	return param.Table{
		param.Bind("governor.velocity", &c.velocity, "",
			"Turns the [governor](governor.md) on: the model's signal for the forward speed over the ground, in m/s. "+
				"It must come from another topic than the odometry."),
		param.Bind("governor.command", &c.command, "vx", "The signal whose command asks for that speed, or a command signal, in m/s."),
		param.Bind("governor.distance", &c.Distance, preset.Distance, "Metres within which the governed robot must stop.", param.Above(0.0)),
		param.Bind("governor.probability", &c.Probability, preset.Probability, "Probability that it does, below 1.", param.AtLeast(0.5)),
	}
}

// governed is a governor, and where a model's samples hold what it reads.
type governed struct {
	*governor.Governor
	speeds [2]int
	// command is the place of the speed that is asked for in Sample.Command.
	command int
}

// bind returns a model's governor, or nil if none is asked for.
func (c *governorConfig) bind(w *watch) (*governed, error) {
	if c.velocity == "" {
		return nil, nil
	}
	names := ood.Names(w.info.Signals)
	g := &governed{command: slices.Index(append(names, ood.Names(w.info.Controls)...), c.command)}
	odometry := c.command
	if g.command >= len(names) {
		odometry = "vx"
	}
	g.speeds = [2]int{w.info.Index(c.velocity), w.info.Index(odometry)}
	topic := func(i int) string { return w.layout.Signals[i].From.Topic }
	switch {
	case g.speeds[0] < 0:
		return nil, fmt.Errorf("governor.velocity is %s, but the model's signals are %v", c.velocity, names)
	case len(w.layout.Commands) == 0:
		return nil, errors.New("the governor needs a model that reads commands")
	case g.command < 0 || g.command < len(names) && !w.info.Signals[g.command].Motion:
		return nil, fmt.Errorf("governor.command is %s, which is none of the model's velocities or commands", c.command)
	case g.speeds[1] < 0 || topic(g.speeds[0]) == topic(g.speeds[1]):
		return nil, fmt.Errorf("governor.velocity is %s, but to wheels a skid looks like perfect brakes: "+
			"fit a model with both the odometry's %s and a speed over the ground from another topic, and name that one",
			c.velocity, odometry)
	}
	var err error
	g.Governor, err = governor.New(c.Config, w.info, [2]string{c.velocity, odometry})
	return g, err
}

func (g *governed) reading(s *ood.Sample) governor.Reading {
	return governor.Reading{
		Time: s.Time, Command: s.Command[g.command], Suspended: s.Inhibited || s.Unaligned,
		Speeds: [2]float64{s.Values[g.speeds[0]], s.Values[g.speeds[1]]},
	}
}

// speedLimit is the governor's topic.
type speedLimit struct {
	topic *ros.Topic[*msgs.Float64] // nil without a governor, and in shadow mode
	// standing is set while the latest message was a limit.
	standing bool
}

func (m *monitor) advertiseSpeedLimit() {
	if m.governor != nil {
		m.speedLimit.topic = ros.Advertise[msgs.Float64](m.node, "~/speed_limit", ros.Reliable(1))
	}
}

// govern sends a limit only for a reading, so that the mux lets it lapse without one.
func (m *monitor) govern(s *ood.Sample, status *ood.Status) {
	if m.speedLimit.topic == nil {
		return
	}
	if limit := m.governor.Step(m.governor.reading(s), status); limit.Reason == governor.Governing {
		m.outputs.publishNumber(m.speedLimit.topic, limit.Speed)
		m.speedLimit.standing = true
	}
}

// checkSpeedLimit withdraws a limit as soon as it no longer holds.
func (m *monitor) checkSpeedLimit(status *ood.Status) {
	if m.speedLimit.topic == nil {
		return
	}
	if limit := m.governor.Check(status); limit.Reason != governor.Governing && m.speedLimit.standing {
		m.outputs.publishNumber(m.speedLimit.topic, limit.Speed)
		m.speedLimit.standing = false
	}
}

// governorValues are for diagnostics.
func (m *monitor) governorValues(status *ood.Status) []msgs.KeyValue {
	if m.speedLimit.topic == nil {
		return nil
	}
	limit := m.governor.Check(status)
	values := []msgs.KeyValue{{Key: "governor", Value: string(limit.Reason)}}
	if limit.Reason != governor.Governing {
		return values
	}
	r := m.governor.Estimate()
	return append(values, msgs.KeyValue{Key: "governor_speed", Value: strconv.FormatFloat(limit.Speed, 'f', 2, 64) + " m/s"},
		msgs.KeyValue{Key: "governor_estimate", Value: fmt.Sprintf("gain %.2f, delay %.2f s, time constant %.2f s, brakes at %.2f m/s²", r.Gain, r.Delay, r.TimeConstant, r.Gain*r.Brake)})
}
