package msgs

import definitions "github.com/ood-monitor/ood_monitor/msgs"

// Status is ood_monitor/msg/Status. msgs/msg/Status.msg documents its fields.
type Status struct {
	Header       Header
	State, Cause string

	Fallback, Stop, Shadow bool
	Alarms                 uint32

	Score, Threshold, Evidence float64
	Unfamiliar, Drifting       bool

	Features                                   []string
	Shares, Residuals, Noise, Ignorance, Drift []float64
}

// TypeName implements Message.
func (*Status) TypeName() string { return "ood_monitor/msg/Status" }

// Definition returns the text of msg/Status.msg.
func (*Status) Definition() string { return definitions.Status }

func (m *Status) walk(c *Codec) {
	c.header(&m.Header)
	c.string(&m.State)
	c.string(&m.Cause)
	c.bool(&m.Fallback)
	c.bool(&m.Stop)
	c.bool(&m.Shadow)
	c.uint32(&m.Alarms)
	c.float64(&m.Score)
	c.float64(&m.Threshold)
	c.float64(&m.Evidence)
	c.bool(&m.Unfamiliar)
	c.bool(&m.Drifting)
	sequence(c, &m.Features, (*Codec).string)
	sequence(c, &m.Shares, (*Codec).float64)
	sequence(c, &m.Residuals, (*Codec).float64)
	sequence(c, &m.Noise, (*Codec).float64)
	sequence(c, &m.Ignorance, (*Codec).float64)
	sequence(c, &m.Drift, (*Codec).float64)
}
